"""Runs of the model that no message in a chat has started: for a line, a greeting or an alert.

They go through AstrBot's whole pipeline as an event, since only that way has the persona, the history and the
hooks of memory plugins.
"""

import asyncio
import uuid
from typing import Any

from astrbot.api.message_components import Plain
from astrbot.api.platform import (
    AstrBotMessage,
    AstrMessageEvent,
    MessageMember,
    MessageType,
    PlatformMetadata,
)

from ..client import Item

FRAME = "[Minecraft]"  # With this in front, a line is no command.


class GameEvent(AstrMessageEvent):
    """It reaches no command and no listener, and nothing that answers it reaches a chat."""

    def __init__(self, item: Item, chat: str, text: str, listed_as: str) -> None:
        platform, kind, session = chat.split(":", 2)
        message = AstrBotMessage()
        message.type, message.session_id = MessageType(kind), session
        message.group_id = listed_as or (session if message.type == MessageType.GROUP_MESSAGE else "")
        message.self_id, message.message_id, message.raw_message = "maidlink", uuid.uuid4().hex, None
        # AstrBot logs the chain, and gives the model the text.
        message.message, message.message_str = [Plain(FRAME)], text
        # With the prefix it is no id from `admins_id`, and AstrBot merges it into no run for another sender.
        message.sender = MessageMember(f"mc:{item.player or item.id}", item.player_name or "Minecraft")
        # Under the adapter's name, `unique_session` would give this sender a conversation of his own.
        source = PlatformMetadata("maidlink", "Minecraft", platform, support_proactive_message=False)
        super().__init__(text, message, source, session)
        self.is_wake = self.is_at_or_wake_command = True
        self.set_extra("enable_streaming", False)
        self.item, self.ended, self._listed_as = item, asyncio.Event(), listed_as
        self.answer: str | None = None
        self.successor: GameEvent | None = None

    def __copy__(self) -> "GameEvent":
        """After a bare "/" or mention, AstrBot stops that chat's next event, and queues a copy of it."""
        self.successor = GameEvent(self.item, self.unified_msg_origin, self.message_str, self._listed_as)
        return self.successor

    def set_extra(self, key: str, value: Any) -> None:
        super().set_extra(key, [] if key == "activated_handlers" else value)

    def set_result(self, result: Any) -> None:
        """With none, AstrBot makes no speech or picture of it, and no plugin that splits replies posts it."""

    async def send(self, message: Any) -> None:
        """What comes here is an error, or a note about a tool. Her words come from the hook."""

    def cleanup_temporary_local_files(self) -> None:
        """AstrBot calls this when it is done with an event, also with one that it has dropped."""
        self.ended.set()
        super().cleanup_temporary_local_files()


async def run(context: Any, item: Item, chat: str, text: str) -> str | None:
    """The model's answer in `chat`. None if it failed or was stopped, or if AstrBot dropped the event."""
    config = context.get_config(umo=chat)
    # The allow-list also passes an event whose group it names, so ours borrows the row of the item's chat.
    rows = [str(row).strip() for row in config["platform_settings"]["id_whitelist"]]
    listed_as = next((row for row in rows if row and _is_named_by(row, item.chat)), "")
    event = GameEvent(
        item, chat, f"{config['provider_settings'].get('wake_prefix', '')}{FRAME} {text}", listed_as
    )
    context.get_event_queue().put_nowait(event)
    try:
        while await event.ended.wait() and event.successor:
            event = event.successor
        # A stopped run ends with words of AstrBot's, in the model's role.
        was_stopped = any(map(event.get_extra, ("agent_stop_requested", "agent_user_aborted")))
        return None if was_stopped or event.is_stopped() else event.answer
    finally:  # If we have given up, the model must not act later.
        event.set_extra("agent_stop_requested", True)
        event.stop_event()


def _is_named_by(row: str, chat: str) -> bool:
    """A row is a chat's whole key or a group's id, which with `unique_session` follows a member's."""
    return row == chat or (":GroupMessage:" in chat and chat.endswith((f":{row}", f"_{row}", f"%{row}")))
