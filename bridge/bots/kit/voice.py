"""Players' lines from the game. Each goes to the chat that has her voice, and ends in `say` or `decline`."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from .bot import Bot, Line
from .calls import ACTED
from .daemon import Daemon, Problem, reference
from .text import inert, plain

REPLY_WITHIN = 60.0
TIME_TO_DECLINE = 2.0  # The daemon takes a decline only while it would take an answer.
MAX_WAITING = 200
MAX_TEXT = 500
PERSONA = "maidlink_persona"
_MAY_BE_RETRIED = ("INVALID", "OFFLINE", "BUSY")


class Voice:
    def __init__(self, bot: Bot, daemon: Daemon) -> None:
        self._bot, self._daemon = bot, daemon
        self._waiting: dict[int, Line] = {}

    def waiting_in(self, chat: str) -> list[Line]:
        """The lines that have no answer yet, oldest first."""
        return [line for line in self._waiting.values() if line.chat == chat]

    async def hear(self, entry: Any, spoken_at: float) -> None:
        """See an entry of the kind `chat` through. One that is too old to be answered starts nothing."""
        data, time_left = entry["data"], REPLY_WITHIN - max(0.0, time.time() - spoken_at)
        if time_left <= 0 or not entry["chats"]:
            return
        line = Line(
            id=entry["id"],
            chat=entry["chats"][0],  # A line is private to one chat.
            maid=f"{entry['server']}/{entry['maid']}",
            name=inert(plain(entry["name"])),
            player=data.get("player") or None,
            player_name=inert(plain(data.get("player_name") or "A player", 40)),
            text=inert(plain(data.get("text", ""), MAX_TEXT)),
        )
        if len(self._waiting) >= MAX_WAITING or time_left <= TIME_TO_DECLINE:
            await self._decline(line, "busy")
            return
        self._waiting[line.id] = line
        try:
            async with asyncio.timeout(time_left - TIME_TO_DECLINE):
                words = await self._bot.answer(line)
            if words and line.id in self._waiting:
                await self.say_all_that_fits(line.chat, words, reply_to=line.id)
        except Exception as error:
            why = error.kind if isinstance(error, Problem) else type(error).__name__
            self._bot.warn(f"maidlink: a line from the game got no answer ({why})")
        finally:  # Also when the plugin is switched off.
            if self._waiting.pop(line.id, None):
                await self._decline(line, "failed")

    async def _decline(self, line: Line, reason: str) -> None:
        body = {"reply_to": line.id, "reason": reason, "chat": line.chat}
        # An older daemon lacks the route. The game then tells the player when his time is up.
        with suppress(Problem):
            await self._daemon.ask("POST", "decline", body=body, wait=TIME_TO_DECLINE)

    async def say(
        self,
        chat: str,
        text: str,
        maid: str | None = None,
        reply_to: int | None = None,
        player: str | None = None,
    ) -> str:
        """Gives the outcome, for the model. Raises `Problem` unless she has said it, or may have."""
        result = await self._daemon.command_with(
            "say", text=text, maid=maid, reply_to=reply_to, chat=chat, player=player
        )
        line = self._waiting.get(reply_to or 0)
        if line and line.chat == chat and result["code"] not in _MAY_BE_RETRIED:
            del self._waiting[line.id]
        if result["code"] not in (*ACTED, "UNKNOWN"):
            raise Problem(result["code"], result["text"])
        return inert(f"{result['code']}: {result['text']}")

    async def say_all_that_fits(
        self, chat: str, text: str, maid: str | None = None, reply_to: int | None = None
    ) -> None:
        """For words that no model will shorten. Only the daemon knows how long they are once cleaned."""
        try:
            await self.say(chat, text, maid, reply_to)
        except Problem as problem:
            if problem.kind.lower() != "invalid" or len(text) <= MAX_TEXT:
                raise
            await self.say(chat, text.rpartition("</think>")[2][: MAX_TEXT - 1] + "…", maid, reply_to)

    async def persona(self, maid: str) -> str:
        """Her persona as the game has it, or nothing. Show it only for her own lines and greetings."""
        with suppress(Problem):
            return inert((await self._daemon.ask("GET", "maids", maid, "context", PERSONA))["text"])
        return ""

    async def speaks_for(self, chat: str, maid: str) -> bool:
        rows = await self._daemon.bindings(chat)
        return any(has_voice(row) and maid in map(reference, row["maids"]) for row in rows)


def has_voice(binding: Any) -> bool:
    """Whether the chat answers for the binding's maids: those of now, or else those that its owner gets."""
    if not binding["maids"]:
        return bool(binding["voice"] and "owner" in binding)
    return bool(binding.get("voice_in_effect", binding["voice"]))  # An older daemon has only the wish.
