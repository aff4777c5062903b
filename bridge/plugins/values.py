"""One plugin's strings."""

import sqlite3

from bridge.base.errors import StoreError
from bridge.base.store.database import Database

MAX_KEY_BYTES = 4096
MAX_VALUE_BYTES = 64 * 1024
MAX_PLUGIN_BYTES = 32 * 1024 * 1024
_ROW_BYTES = 64
_ROW = "(plugin, chat, user, key) = (?, ?, ?, ?)"

Key = tuple[str, str, str]


class Values:
    def __init__(self, database: Database, plugin: str) -> None:
        self._database, self._plugin = database, plugin
        # An upper bound: it is counted again before anything is refused.
        self._used = MAX_PLUGIN_BYTES

    async def get(self, key: Key) -> str | None:
        row = self._row(key)
        query = f"SELECT value FROM plugin_values WHERE {_ROW}"
        found: list[tuple[str]] = await self._database.read(lambda db: db.execute(query, row).fetchall())
        return found[0][0] if found else None

    async def set(self, key: Key, value: str) -> None:
        row = self._row(key)
        size = _ROW_BYTES + _size("value", value, MAX_VALUE_BYTES) + len("".join(key).encode())

        def work(db: sqlite3.Connection) -> None:
            if self._used + size > MAX_PLUGIN_BYTES:
                query = "SELECT total(size) FROM plugin_values WHERE plugin = ?"
                self._used = int(db.execute(query, (self._plugin,)).fetchone()[0])
                old = db.execute(f"SELECT total(size) FROM plugin_values WHERE {_ROW}", row).fetchone()[0]
                if self._used - old + size > MAX_PLUGIN_BYTES:
                    raise StoreError(f"the plugin {self._plugin} has stored its 32 MiB; delete something")
            self._used += size
            db.execute("REPLACE INTO plugin_values VALUES (?, ?, ?, ?, ?, ?)", (*row, value, size))

        await self._database.write(work)

    async def delete(self, key: Key) -> None:
        row = self._row(key)
        await self._database.write(
            lambda db: db.execute(f"DELETE FROM plugin_values WHERE {_ROW}", row).rowcount
        )

    def _row(self, key: Key) -> tuple[str, ...]:
        for name, part in zip(("chat_key", "user_key", "store_key"), key, strict=True):
            _size(name, part, MAX_KEY_BYTES)
        return (self._plugin, *key)


def _size(name: str, text: object, limit: int) -> int:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a str, not {type(text).__name__}")
    if (size := len(text.encode())) > limit:
        raise ValueError(f"{name} is {size} bytes long, and the store takes {limit} at most")
    return size
