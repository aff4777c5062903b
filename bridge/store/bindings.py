"""Which maids each chat is about."""

from attrs import astuple, frozen

from bridge.methods.results import Access
from bridge.store.database import Database

MAID = "maid"
OWNER = "owner"


@frozen
class Binding:
    chat: str
    kind: str
    server: str
    target: str
    access: Access

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.kind, self.server, self.target


async def load(database: Database) -> list[Binding]:
    query = "SELECT chat, kind, server, target, access FROM bindings ORDER BY rowid"
    return await database.read(lambda db: [Binding(*row) for row in db.execute(query)], [])


async def save(database: Database, binding: Binding) -> None:
    query = (
        "INSERT INTO bindings VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (chat, kind, server, target) DO UPDATE SET access = excluded.access"
    )
    await database.write(lambda db: db.execute(query, astuple(binding)).rowcount)


async def delete(database: Database, binding: Binding) -> None:
    query = "DELETE FROM bindings WHERE (chat, kind, server, target) = (?, ?, ?, ?)"
    await database.write(lambda db: db.execute(query, (binding.chat, *binding.subject)).rowcount)
