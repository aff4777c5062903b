"""Which maids each chat is about."""

from attrs import astuple, frozen

from bridge.methods.results import Access
from bridge.mirror.bound import Target
from bridge.store.database import Database

MAID = "maid"
OWNER = "owner"


@frozen
class Binding:
    chat: str
    kind: str
    server: str  # "" for an owner.
    uuid: str
    access: Access
    voice: int = 0  # 0 unless the chat has the voice. Of two that have it, the greater number is the newer.

    @property
    def target(self) -> Target:
        return self.server, self.uuid


async def load(database: Database) -> list[Binding]:
    query = "SELECT * FROM bindings ORDER BY rowid"  # Format 1 lacks the last column.
    return await database.read(lambda db: [Binding(*row) for row in db.execute(query)], [])


async def save(database: Database, binding: Binding) -> None:
    query = (
        "INSERT INTO bindings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (chat, kind, server, target) "
        "DO UPDATE SET access = excluded.access, voice = excluded.voice"
    )
    await database.write(lambda db: db.execute(query, astuple(binding)).rowcount)


async def delete(database: Database, bindings: list[Binding]) -> None:
    query = "DELETE FROM bindings WHERE (chat, kind, server, target) = (?, ?, ?, ?)"
    rows = [(each.chat, each.kind, each.server, each.uuid) for each in bindings]
    await database.write(lambda db: db.executemany(query, rows).rowcount)
