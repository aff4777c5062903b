"""Which maids each chat is about."""

from attrs import astuple, evolve, field, frozen

from bridge.base.methods.results import Access
from bridge.base.store.database import Database
from bridge.game.mirror.targets import Target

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
    her_owner: str | None = None  # When it was made; "" for none. None for an owner's, or until it is known.
    lapsed: bool = field(default=False, converter=bool)

    @property
    def target(self) -> Target:
        return self.server, self.uuid

    def under(self, owner: str | None) -> "Binding":
        """What it is while she has this owner. What one owner allowed does not pass to the next."""
        if not self.server or not owner:
            return self
        if self.her_owner is None:
            return evolve(self, her_owner=owner.lower())
        if self.her_owner != owner.lower() and (self.voice or self.access == "control"):
            return evolve(self, access="read", voice=0, lapsed=True)
        return self


async def load(database: Database) -> list[Binding]:
    query = "SELECT * FROM bindings ORDER BY rowid"
    return await database.read(lambda db: [Binding(*row) for row in db.execute(query)])


async def save(database: Database, bindings: list[Binding]) -> None:
    query = (
        "INSERT INTO bindings VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (chat, kind, server, target) "
        "DO UPDATE SET access = excluded.access, voice = excluded.voice, "
        "her_owner = excluded.her_owner, lapsed = excluded.lapsed"
    )
    await database.write(lambda db: db.executemany(query, map(astuple, bindings)).rowcount)


async def delete(database: Database, bindings: list[Binding]) -> None:
    query = "DELETE FROM bindings WHERE (chat, kind, server, target) = (?, ?, ?, ?)"
    rows = [(each.chat, each.kind, each.server, each.uuid) for each in bindings]
    await database.write(lambda db: db.executemany(query, rows).rowcount)
