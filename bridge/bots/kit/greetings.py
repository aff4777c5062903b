"""She speaks first when her owner logs in. Each greeting costs a call of the model, so they are rationed."""

import asyncio
import time
from typing import Any

from .bot import Bot, Greeting
from .daemon import Daemon, Problem
from .stored import Stored
from .text import inert, plain
from .voice import Voice

KIND = "owner_joined"
GREET_WITHIN = 60.0
DAY = 86400.0
NEWS_KINDS = "died,revived,hurt"
NEWS_AT_MOST = 7 * DAY


class Greetings:
    """Stores, for each chat that has had them, `on`, and `sent`: a day's greetings as [time, player]."""

    def __init__(self, bot: Bot, daemon: Daemon, voice: Voice) -> None:
        self._bot, self._daemon, self._voice = bot, daemon, voice
        self._chats = Stored(bot, "greetings")

    async def are_on(self, chat: str) -> bool:
        return bool((await self._chats.read()).get(chat, {}).get("on"))

    async def switch(self, chat: str, on: bool) -> None:
        async with self._chats.changing() as chats:
            if on or chat in chats:
                chats.setdefault(chat, {"sent": []})["on"] = on

    async def hear(self, entry: Any, joined_at: float) -> None:
        """Take an entry of the kind `owner_joined`. One chat at most greets him: one that has her voice."""
        if time.time() - joined_at >= GREET_WITHIN or not entry["owner"]:
            return
        maid = f"{entry['server']}/{entry['maid']}"
        try:
            for chat in entry["chats"]:
                if await self.are_on(chat) and await self._voice.speaks_for(chat, maid):
                    if await self._take_ration(chat, entry["owner"]):
                        await self._greet(chat, maid, entry)
                    return
        except Exception as error:
            why = error.kind if isinstance(error, Problem) else type(error).__name__
            self._bot.warn(f"maidlink: a greeting failed ({why})")

    async def _take_ration(self, chat: str, player: str) -> bool:
        """A greeting counts before the model is called, since one that fails may cost as much."""
        settings, now = self._bot.settings(), time.time()
        async with self._chats.changing() as chats:
            # Both ways, so that a clock that is set back holds nothing up.
            sent = [each for each in chats[chat]["sent"] if abs(now - each[0]) < DAY]
            is_too_soon = any(who == player and abs(now - at) < settings.greet_cooldown for at, who in sent)
            if is_too_soon or len(sent) >= settings.greetings_a_day:
                return False
            chats[chat]["sent"] = [*sent, [now, player]]
            return True

    async def _greet(self, chat: str, maid: str, entry: Any) -> None:
        greeting = Greeting(
            chat=chat,
            maid=maid,
            name=inert(plain(entry["name"])),
            player=entry["owner"],
            player_name=inert(plain(entry["owner_name"] or "Her owner", 40)),
            news=await self._news(chat, entry),
        )
        async with asyncio.timeout(GREET_WITHIN):
            words = await self._bot.greet(greeting)
        if words:
            await self._voice.say_all_that_fits(chat, words, maid)

    async def _news(self, chat: str, entry: Any) -> str:
        """The game does not say when he left, so it goes back to the login before this one."""
        his = {"chat": chat, "owner": entry["owner"]}
        logins = (await self._daemon.ask("GET", "history", kinds=KIND, limit=2, **his))["entries"]
        earlier = [each["time"] for each in logins if each["kind"] == KIND and each["id"] < entry["id"]]
        within = min(max(entry["time"] - earlier[-1], 0), NEWS_AT_MOST) if earlier else NEWS_AT_MOST
        news = await self._daemon.ask("GET", "history", kinds=NEWS_KINDS, within=within, **his)
        return inert(news["text"]) if news["entries"] else ""
