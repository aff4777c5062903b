"""Runs of a chat's model that no message in the chat has started: for a line, a greeting or an alert.

They go through AstrBot's whole pipeline as an event, since only that way has the chat's persona, its history
and the hooks of memory plugins.
"""

import asyncio
import uuid
from typing import Any
from weakref import WeakValueDictionary

from astrbot.api.message_components import Plain
from astrbot.api.platform import (
    AstrBotMessage,
    AstrMessageEvent,
    MessageMember,
    MessageType,
    PlatformMetadata,
)

from ..kit import Greeting, Line

PLUGIN = "astrbot_plugin_maidlink"

_turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()


class GameEvent(AstrMessageEvent):
    """It reaches no command and no listener, and nothing that answers it reaches the chat."""

    def __init__(self, chat: str, group: str, text: str, cause: Line | Greeting | None) -> None:
        """An alert has no `cause`."""
        platform, kind, session = chat.split(":", 2)
        message = AstrBotMessage()
        message.type, message.session_id = MessageType(kind), session
        if message.type == MessageType.GROUP_MESSAGE:
            message.group_id = group or session  # The operator's allow-list may name the chat by it.
        message.self_id, message.message_id, message.raw_message = "maidlink", uuid.uuid4().hex, None
        message.message_str, message.message = text, [Plain(text)]
        # With the prefix, it is no id from `admins_id`.
        who = (cause.player, cause.player_name) if cause else ("news", "Minecraft")
        message.sender = MessageMember(f"mc:{who[0]}", who[1])
        # Under the adapter's name, `unique_session` would give this sender a conversation of his own.
        source = PlatformMetadata("maidlink", "Minecraft", platform, support_proactive_message=False)
        super().__init__(text, message, source, session)
        self.is_wake = self.is_at_or_wake_command = True
        self.set_extra("enable_streaming", False)
        self.cause, self.ended = cause, asyncio.Event()
        self.answer: str | None = None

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


async def run(context: Any, event: GameEvent) -> str | None:
    """The model's answer. There is none if it failed or was stopped, or if AstrBot dropped the event."""
    chat = event.unified_msg_origin
    config = context.get_config(umo=chat)
    plugins = config.get("plugin_set", ["*"])
    if (
        plugins != ["*"] and PLUGIN not in plugins
    ):  # Our hooks would not be called, so nothing would guard it.
        return None
    event.message_str = config["provider_settings"].get("wake_prefix", "") + event.message_str
    # AstrBot would merge a sender's second line into the run for his first, which may be for another maid.
    async with _turns.setdefault((chat, event.get_sender_id()), asyncio.Lock()):
        context.get_event_queue().put_nowait(event)
        try:
            await event.ended.wait()
            # A stopped run ends with words of AstrBot's, in the model's role.
            return None if event.is_stopped() or event.get_extra("agent_user_aborted") else event.answer
        finally:  # If we have given up, the model must not act later.
            event.set_extra("agent_stop_requested", True)
            event.stop_event()
