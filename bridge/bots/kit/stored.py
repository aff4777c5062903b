"""A JSON object in the bot's store."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from .bot import Bot


class Stored:
    def __init__(self, bot: Bot, key: str) -> None:
        self._bot, self._key, self._lock = bot, key, asyncio.Lock()

    async def read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(await self._bot.load(self._key) or "{}"))
        except (ValueError, TypeError):
            self._bot.warn(f"maidlink: the stored {self._key} cannot be read, and must be made again")
            return {}

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[dict[str, Any]]:
        """One change at a time. What was changed before an exception is saved too."""
        async with self._lock:
            before = json.dumps(value := await self.read())
            try:
                yield value
            finally:
                if (after := json.dumps(value)) != before:
                    await self._bot.save(self._key, after)
