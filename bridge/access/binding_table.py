"""Which maids each chat is about."""

from collections.abc import Sequence
from typing import Any

from attrs import astuple, evolve, field, fields, frozen

from bridge.base.jsontext import dumps, loads
from bridge.base.methods import Access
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
    share: bool = field(default=False, converter=bool)  # Her owner lets the chat see places.
    worlds: frozenset[str] | None = None  # Those in which an owner's binding holds. None is all.
    # The account whose pairing made the binding, or only its voice. Unpairing undoes just those.
    paired: str = ""
    voice_paired: str = ""

    @property
    def target(self) -> Target:
        return self.server, self.uuid

    def holds_in(self, world: str) -> bool:
        return self.worlds is None or world in self.worlds

    def shares_places_of(self, owner: str) -> bool:
        """An owner shares what happened in his own time only."""
        return self.share and owner == (self.her_owner if self.server else self.uuid)

    def under(self, owner: str | None) -> "Binding":
        """What it is while she has this owner. What one owner allowed does not pass to the next."""
        if not self.server or not owner:
            return self
        if self.her_owner is None:
            return evolve(self, her_owner=owner.lower())
        if self.her_owner != owner.lower() and (self.voice or self.share or self.access == "control"):
            return evolve(self, access="read", voice=0, share=False, lapsed=True)
        return self


_KEY = "chat, kind, server, target"
_OTHERS = "access, voice, her_owner, lapsed, share, worlds, paired, voice_paired"


def _from_row(row: Sequence[Any]) -> Binding:
    binding = Binding(*row)
    return binding if row[-3] is None else evolve(binding, worlds=frozenset(loads(row[-3])))


def _as_row(binding: Binding) -> tuple[object, ...]:
    worlds = None if binding.worlds is None else dumps(sorted(binding.worlds))
    return *astuple(binding, recurse=False)[:-3], worlds, binding.paired, binding.voice_paired


async def load(database: Database) -> list[Binding]:
    query = f"SELECT {_KEY}, {_OTHERS} FROM bindings ORDER BY rowid"
    return await database.read(lambda db: list(map(_from_row, db.execute(query))))


async def save(database: Database, bindings: list[Binding]) -> None:
    """An update keeps the row's place, which is the order of binding."""
    query = (
        f"INSERT INTO bindings ({_KEY}, {_OTHERS}) VALUES ({', '.join('?' * len(fields(Binding)))}) "
        f"ON CONFLICT ({_KEY}) DO UPDATE SET ({_OTHERS}) = (excluded.{_OTHERS.replace(', ', ', excluded.')})"
    )
    await database.write(lambda db: db.executemany(query, map(_as_row, bindings)).rowcount)


async def delete(database: Database, bindings: list[Binding]) -> None:
    query = "DELETE FROM bindings WHERE (chat, kind, server, target) = (?, ?, ?, ?)"
    rows = [(each.chat, each.kind, each.server, each.uuid) for each in bindings]
    await database.write(lambda db: db.executemany(query, rows).rowcount)
