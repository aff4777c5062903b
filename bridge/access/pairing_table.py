"""Which chat account is which player."""

import sqlite3

from attrs import astuple, field, frozen

from bridge.base.store.database import Database


@frozen
class Pairing:
    """An account that has paired in several worlds or chats has one of these for each."""

    prefix: str  # The start of its client's stored chat keys.
    account: str  # "platform:id"
    world: str
    chat: str  # As stored. It is "" for one from a bot of 0.3.0 that had made nothing in any chat.
    player: str
    player_name: str
    nickname: str = ""
    widened: bool = field(default=False, converter=bool)  # It added its world to an admin's binding.

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.prefix, self.account, self.world, self.chat

    @property
    def platform(self) -> str:
        return platform_of(self.account)


def platform_of(account: str) -> str:
    return account.partition(":")[0]


async def load(database: Database) -> list[Pairing]:
    query = "SELECT * FROM pairings ORDER BY rowid"
    return await database.read(lambda db: [Pairing(*row) for row in db.execute(query)])


async def change(database: Database, added: list[Pairing], removed: list[Pairing]) -> None:
    def write(db: sqlite3.Connection) -> None:
        keys = (each.key for each in removed)
        db.executemany("DELETE FROM pairings WHERE (prefix, account, world, chat) = (?, ?, ?, ?)", keys)
        db.executemany("REPLACE INTO pairings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(astuple, added))

    await database.write(write)
