"""What the kit asks of a bot, done in Nekro's way, and the plugin's one kit."""

import asyncio
from contextlib import suppress
from typing import Any

from nekro_agent.api.schemas import AgentCtx
from nekro_agent.models.db_chat_channel import DBChatChannel
from nekro_agent.models.db_chat_message import DBChatMessage

from ..kit import Bot, Greeting, Kit, Line, Settings
from . import runs
from .settings import plugin, settings

MODEL_TELLS_WITHIN = 180.0


class Nekro(Bot):
    command_prefix = "/maid."

    def settings(self) -> Settings:
        given = settings()
        return Settings(
            url=str(given.URL),
            token=str(given.TOKEN),
            language=str(given.LANGUAGE),
            players=dict(given.PLAYERS),
            bind_on_pair=given.BIND_ON_PAIR is True,
        )

    async def load(self, key: str, chat: str = "") -> str | None:
        value: str | None = await plugin.store.get(chat_key=chat, store_key=key)
        return value

    async def save(self, key: str, value: str, chat: str = "") -> None:
        await plugin.store.set(chat_key=chat, store_key=key, value=value)

    def warn(self, message: str) -> None:
        plugin.logger.warning(message)

    async def post(self, chat: str, text: str, by_model: bool) -> None:
        if not (await DBChatChannel.get_channel(chat_key=chat)).is_active:
            return
        if by_model and await _model_tells(chat, text):
            return
        ctx = await AgentCtx.create_by_chat_key(chat)
        # Nekro counts every recorded message of the bot against the chat's quota of replies, but no note.
        await ctx.send_text(text, record=False)
        with suppress(Exception):  # It has been told, and must not be told again.
            await ctx.push_system(kit.words.say("was_told", text))

    async def answer(self, line: Line) -> None:
        """Nekro's model gives no text back. It speaks with `maid_say`."""
        trigger = runs.Trigger(line.player, f"{line.name} {line.text}", line.maid)
        await _run_model(line.chat, f"{runs.LINE_NOTE}{note_of(line)} Answer with maid_say.", trigger)

    async def greet(self, greeting: Greeting) -> None:
        how = f'Do it with maid_say(text, maid="{greeting.maid}"), and send nothing to this chat.'
        await _run_model(greeting.chat, f"{greeting.request}\n{how}")


kit = Kit(Nekro())
plugin.on_enabled()(kit.start)
plugin.on_disabled()(kit.stop)
plugin.mount_cleanup_method()(kit.stop)


@plugin.mount_on_user_message()
async def on_user_message(_ctx: AgentCtx, message: Any) -> None:
    """Never raises: in Nekro that would lose the message."""
    await runs.note_message(message, kit.pairing.player_of)


def note_of(line: Line) -> str:
    return f"{line.player_name} said to {line.name} (reply_to={line.id}): {line.quoted}"


async def _run_model(chat: str, note: str, trigger: runs.Trigger | None = None) -> None:
    """Returns when the run has ended, or at once where Nekro would start none."""
    channel = await DBChatChannel.get_channel(chat_key=chat)
    if channel.is_active and not channel.observe_mode:
        ctx = await AgentCtx.create_by_chat_key(chat)
        if trigger:
            runs.add_trigger(chat, trigger)
        await ctx.push_system(note, trigger_agent=True)
        await runs.until_idle(chat)


async def _model_tells(chat: str, text: str) -> bool:
    """Whether the bot posted anything after the note. A run may fail, or never start."""
    replies = DBChatMessage.filter(chat_key=chat, sender_id="-1").exclude(sender_name="SYSTEM")
    before = await replies.order_by("-id").first()
    with suppress(TimeoutError):
        async with asyncio.timeout(MODEL_TELLS_WITHIN):
            await _run_model(chat, kit.words.say("for_agent", text))
    return bool(await replies.filter(id__gt=before.id if before else 0).exists())
