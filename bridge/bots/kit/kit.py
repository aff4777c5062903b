"""The kit's parts, put together for one bot."""

import asyncio
from contextlib import suppress

from .bot import Bot
from .daemon import Daemon
from .greetings import Greetings
from .journal import Follower
from .pairing import Pairing
from .voice import Voice
from .words import Words


class Kit:
    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.words = Words(bot)
        self.daemon = Daemon(bot)
        self.pairing = Pairing(bot, self.daemon, self.words)
        self.voice = Voice(bot, self.daemon)
        self.greetings = Greetings(bot, self.daemon, self.voice)
        self.follower = self._new_follower()
        self._following: asyncio.Task[None] | None = None

    def _new_follower(self) -> Follower:
        return Follower(self.bot, self.daemon, self.words, self.voice, self.greetings)

    async def start(self) -> None:
        """It returns at once, whether or not the daemon is there."""
        await self.stop()
        self._following = asyncio.create_task(self.follower.run())

    async def stop(self) -> None:
        if task := self._following:
            self._following = None
            task.cancel()
            await asyncio.wait([task])
            with suppress(Exception):  # The last save is at most a moment old.
                await self.follower.save()
            self.follower = self._new_follower()
