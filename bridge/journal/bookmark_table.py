"""How far into the journal each chat's turns have come."""

import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

from bridge.base.store.database import Database

Key = tuple[str, str]  # The chat, and "" or the one maid that its turns are about.


class Bookmark(NamedTuple):
    id: int
    time: float


async def load(database: Database) -> dict[Key, Bookmark]:
    query = "SELECT chat, maid, id, time FROM bookmarks ORDER BY time"
    return await database.read(
        lambda db: {(chat, maid): Bookmark(id, time) for chat, maid, id, time in db.execute(query)}
    )


async def save(database: Database, changes: Mapping[Key, Bookmark | None]) -> None:
    def work(db: sqlite3.Connection) -> None:
        for key, bookmark in changes.items():
            if bookmark is None:
                db.execute("DELETE FROM bookmarks WHERE (chat, maid) = (?, ?)", key)
            else:
                db.execute("REPLACE INTO bookmarks VALUES (?, ?, ?, ?)", (*key, *bookmark))

    await database.write(work)
