"""A journal entry as it is stored, and which entries a reader asks for and may see."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from attrs import field, frozen

from bridge.access.rights import Subject
from bridge.journal import kinds
from bridge.journal.kinds import ARRIVED, CHANGE, LINK, MISSED

NEW_MAID = '{"reason":"new"}'  # The data of an `arrived` that is a change, unlike a return.


class Row(NamedTuple):
    """`schema.py` explains the fields. `id` is 0 until the row is written."""

    id: int
    time: float
    server: str
    maid: str
    name: str
    owner: str
    kind: str
    data: str
    private: str = ""
    run: str = ""
    n: int = 0
    world: str = ""  # Its key. Only a `missed` that is made for one reader has none.

    @property
    def subject(self) -> Subject:
        return Subject(self.server, self.world, self.maid, self.owner)

    @property
    def rank(self) -> int:
        return CHANGE if self.kind == ARRIVED and self.data == NEW_MAID else kinds.of(self.kind).rank


@frozen
class Group:
    """Some maids: those with these first UUIDs, and whoever had one of these owners at the time."""

    maids: frozenset[tuple[str, str]] = frozenset()  # With their servers.
    owners: Mapping[str, frozenset[str] | None] = field(factory=dict)  # In these worlds; None is all.
    worlds: frozenset[str] = frozenset()  # Where they are, and so whose `link` entries concern them.
    first_id: Callable[[str, str], str] = lambda server, uuid: uuid

    def covers(self, row: Row) -> bool:
        if row.kind == LINK:
            return row.world in self.worlds
        worlds = self.owners.get(row.owner, ())
        return (
            worlds is None
            or row.world in worlds
            or (row.server, self.first_id(row.server, row.maid)) in self.maids
        )


@frozen
class Selection:
    # What the reader may see. None is all.
    gets_talk: Callable[[Row], bool] = lambda row: False
    visible_servers: frozenset[str] | None = None
    visible_owners: frozenset[str] | None = None
    visible_worlds: frozenset[str] | None = None
    # What it asks for.
    server: str | None = None
    groups: tuple[Group, ...] = ()  # An entry must be in each. The first is searched, so make it the least.
    kinds: frozenset[str] | None = None
    since: float | None = None
    without: frozenset[str] = frozenset()  # Kinds.

    def matches(self, row: Row) -> bool:
        if self.visible_servers is not None and row.server not in self.visible_servers:
            return False
        if row.kind in self.without or (self.since is not None and row.time < self.since):
            return False
        if row.kind == MISSED:  # Nobody knows what was lost, so it may concern any reader of that world.
            return self.visible_worlds is None or row.world in self.visible_worlds
        if self.server not in (None, row.server) or (self.kinds is not None and row.kind not in self.kinds):
            return False
        if row.kind != LINK and self.visible_owners is not None and row.owner not in self.visible_owners:
            return False
        if kinds.of(row.kind).is_talk and not self.gets_talk(row):
            return False
        return all(group.covers(row) for group in self.groups)
