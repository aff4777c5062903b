"""Follows the daemon's journal on one stream for all chats, and hands on alerts, lines and logins."""

import asyncio
import json
import time
from contextlib import aclosing, suppress
from dataclasses import asdict
from typing import Any

from . import alerts, greetings
from .alerts import Subscription
from .bot import Bot
from .daemon import Daemon, Problem
from .greetings import Greetings
from .voice import Voice
from .words import Words

STORE_KEY = "journal"
KINDS = ",".join([*alerts.KINDS, "chat", greetings.KIND])
TICK = 0.25
FINISH_SENDING_WITHIN = 3.0
RETRY_AFTER = (0.5, 1.0, 2.0, 5.0)


class Follower:
    """All that must outlast a restart is one value in the bot's store, so it is never half written.

    After a restart the stream resumes in front of the oldest alert that was not sent. Each chat's `told`,
    and `read` for lines and logins, keep what comes again from being handed on twice.
    """

    def __init__(self, bot: Bot, daemon: Daemon, words: Words, voice: Voice, greeter: Greetings) -> None:
        self._bot, self._daemon, self._words = bot, daemon, words
        self._hearers = {"chat": voice.hear, greetings.KIND: greeter.hear}
        self.subscriptions: dict[str, Subscription] = {}
        self._place: int | None = None  # The id after which the stream goes on.
        self._read = 0  # The highest id that has ever come.
        self._saved: str | None = None
        self._lock = asyncio.Lock()

    async def load(self) -> None:
        async with self._lock:
            if self._saved is not None:
                return
            stored = await self._bot.load(STORE_KEY) or ""
            try:
                if state := json.loads(stored or "{}"):
                    chats = {chat: Subscription(**each) for chat, each in state["chats"].items()}
                    self.subscriptions, self._place, self._read = chats, state["place"], state["read"]
            except (ValueError, TypeError, KeyError):
                self._bot.warn("maidlink: the stored alerts cannot be read, and must be set again")
            self._saved = stored

    async def save(self) -> None:
        async with self._lock:
            if self._saved is None or self._place is None:
                return
            unsent = [each.bursts[0].first_id - 1 for each in self.subscriptions.values() if each.bursts]
            chats = {chat: asdict(each) for chat, each in self.subscriptions.items()}
            state = json.dumps({"place": min([self._place, *unsent]), "read": self._read, "chats": chats})
            if state != self._saved:
                await self._bot.save(STORE_KEY, state)
                self._saved = state

    async def start_from_now(self) -> int:
        """Give the newest id, which becomes the place if there is none yet."""
        await self.load()
        newest: int = (await self._daemon.ask("GET", "history", limit=1))["newest"]
        if self._place is None:
            self._place = self._read = newest
            await self.save()
        return newest

    async def subscribe(self, chat: str, mode: str, kinds: list[str]) -> None:
        await self.load()
        if mode == "off":
            self.subscriptions.pop(chat, None)
        elif known := self.subscriptions.get(chat):
            known.mode, known.kinds = mode, kinds
        else:
            self.subscriptions[chat] = Subscription(mode, kinds, told=await self.start_from_now())
        await self.save()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._keep_reading(group))
            while True:
                await asyncio.sleep(TICK)
                for chat, each in self.subscriptions.items():
                    if each.take_turn(time.time()):
                        group.create_task(self._send(chat, each))
                try:
                    await self.save()
                except Exception as error:
                    self._bot.warn(f"maidlink: cannot save its place ({type(error).__name__})")
                    await asyncio.sleep(RETRY_AFTER[-1])

    async def _send(self, chat: str, subscription: Subscription) -> None:
        sending = asyncio.create_task(alerts.send(self._bot, self._words, chat, subscription))
        try:
            await asyncio.shield(sending)
        except (
            asyncio.CancelledError
        ):  # The chat may have it already, and would get it again after a restart.
            await asyncio.wait([sending], timeout=FINISH_SENDING_WITHIN)
            sending.cancel()
            await asyncio.wait([sending])
            raise
        with suppress(Exception):  # At once, so that a crash repeats nothing. `run` tries again and logs.
            await self.save()

    async def _keep_reading(self, group: asyncio.TaskGroup) -> None:
        failures, logged = 0, ""
        while True:
            address, started = self._daemon.address(), time.monotonic()
            if address[1]:  # With no token, the plugin has not been set up.
                reading = asyncio.create_task(self._read_stream(group))
                try:
                    while not reading.done() and self._daemon.address() == address:
                        await asyncio.wait([reading], timeout=TICK)
                finally:
                    reading.cancel()
                    await asyncio.wait([reading])
                if reading.cancelled() or time.monotonic() - started > RETRY_AFTER[-1] * 2:
                    failures, logged = 0, ""
                if not reading.cancelled() and (why := reading.result()) != logged:
                    self._bot.warn(f"maidlink: no alerts or lines from the game for now ({why})")
                    logged = why
                failures += 1
            await asyncio.sleep(RETRY_AFTER[min(max(failures - 1, 0), len(RETRY_AFTER) - 1)])

    async def _read_stream(self, group: asyncio.TaskGroup) -> str:
        """Gives why it ended."""
        try:
            await self.load()
            after = await self.start_from_now() if self._place is None else self._place
            async with aclosing(self._daemon.entries(after, KINDS)) as entries:
                async for entry, happened in entries:
                    await self._take(entry, happened, group)
        except Exception as error:
            return error.kind if isinstance(error, Problem) else type(error).__name__
        return "closed"

    async def _take(self, entry: Any, happened: float, group: asyncio.TaskGroup) -> None:
        id, kind = entry["id"], entry["kind"]
        if kind == "missed" and entry["data"].get("reason") == "unknown_id":
            # The daemon's store was replaced or restored, so its ids have gone back.
            self._place = self._read = id
            for each in self.subscriptions.values():
                each.rewind(id)
            return
        is_new, self._place, self._read = id > self._read, id, max(id, self._read)
        if kind not in self._hearers:
            for chat in self.subscriptions if kind == "missed" else entry["chats"]:
                if subscription := self.subscriptions.get(chat):
                    subscription.add(self._words, entry, happened)
        elif is_new:
            with suppress(Exception):  # First, so that a crash repeats nothing. `run` tries again and logs.
                await self.save()
            group.create_task(self._hand_on(entry, happened))

    async def _hand_on(self, entry: Any, happened: float) -> None:
        try:
            await self._hearers[entry["kind"]](entry, happened)
        except Exception as error:  # It must not end the tasks beside it.
            self._bot.warn(f"maidlink: an entry of the kind {entry['kind']} failed ({type(error).__name__})")
