"""One plugin's strings."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from bridge.base.errors import StoreError
from bridge.base.store.database import Database
from bridge.plugins.views import PluginError

MAX_KEY_BYTES = 4096
MAX_VALUE_BYTES = 64 * 1024
MAX_PLUGIN_BYTES = 32 * 1024 * 1024
MAX_STORE_REQUESTS = 8  # Of one plugin at once. The store has one queue, which the daemon needs too.
_ROW_BYTES = 64
_ROW = "(plugin, chat, user, key) = (?, ?, ?, ?)"


class PluginStore:
    """Strings by chat, user and key, private to one plugin. A write is on disk when it returns."""

    def __init__(self, plugin: str, database: Database | None = None) -> None:
        self._plugin, self._database = plugin, database
        self._requests = trio.Semaphore(MAX_STORE_REQUESTS)
        # An upper bound: it is counted again before anything is refused.
        self._used = MAX_PLUGIN_BYTES

    async def get(self, chat_key: str = "", user_key: str = "", store_key: str = "") -> str | None:
        row = self._row(chat_key, user_key, store_key)
        query = f"SELECT value FROM plugin_values WHERE {_ROW}"
        async with self._queued() as database:
            found: list[tuple[str]] = await database.read(lambda db: db.execute(query, row).fetchall())
        return found[0][0] if found else None

    async def set(self, chat_key: str = "", user_key: str = "", store_key: str = "", *, value: str) -> None:
        row = self._row(chat_key, user_key, store_key)
        size = _ROW_BYTES + _size("value", value, MAX_VALUE_BYTES) + len("".join(row[1:]).encode())

        def work(db: sqlite3.Connection) -> None:
            if self._used + size > MAX_PLUGIN_BYTES:
                query = "SELECT total(size) FROM plugin_values WHERE plugin = ?"
                self._used = int(db.execute(query, (self._plugin,)).fetchone()[0])
                old = db.execute(f"SELECT total(size) FROM plugin_values WHERE {_ROW}", row).fetchone()[0]
                if self._used - old + size > MAX_PLUGIN_BYTES:
                    raise StoreError(f"the plugin {self._plugin} has stored its 32 MiB; delete something")
            self._used += size
            db.execute("REPLACE INTO plugin_values VALUES (?, ?, ?, ?, ?, ?)", (*row, value, size))

        async with self._queued() as database:
            await database.write(work)

    async def delete(self, chat_key: str = "", user_key: str = "", store_key: str = "") -> None:
        row = self._row(chat_key, user_key, store_key)
        async with self._queued() as database:
            await database.write(
                lambda db: db.execute(f"DELETE FROM plugin_values WHERE {_ROW}", row).rowcount
            )

    @asynccontextmanager
    async def _queued(self) -> AsyncIterator[Database]:
        if self._database is None:
            raise PluginError("the store can be used only once the daemon has loaded the plugin")
        async with self._requests:
            yield self._database

    def _row(self, *key: str) -> tuple[str, ...]:
        for name, part in zip(("chat_key", "user_key", "store_key"), key, strict=True):
            _size(name, part, MAX_KEY_BYTES)
        return (self._plugin, *key)


def _size(name: str, text: object, limit: int) -> int:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a str, not {type(text).__name__}")
    if (size := len(text.encode())) > limit:
        raise ValueError(f"{name} is {size} bytes long, and the store takes {limit} at most")
    return size
