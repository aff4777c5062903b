"""Which UUID took the place of which. A revived maid is the same maid, with a new UUID.

Each UUID has one successor and one predecessor at most, so a maid's UUIDs form a chain. The chain outlives
the records, because bindings and the journal keep the old UUIDs.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

MAX_REPLACEMENTS = 50_000  # About 15 MB.

Evidence = Literal["was", "died", "guess"]  # The game named her; her twin had died; her twin had vanished.


class Replacement(NamedTuple):
    new: str
    evidence: Evidence
    time: float  # Unix time.


class Lineage:
    def __init__(self, changed: Callable[[str], None], is_bound: Callable[[str], bool]) -> None:
        """`changed` is told each old UUID whose replacement is made, altered or dropped."""
        self.replaced: dict[str, Replacement] = {}  # By the old UUID; the oldest first.
        self.predecessor: dict[str, str] = {}
        self._changed, self._is_bound = changed, is_bound

    def newest(self, uuid: str) -> str:
        while replacement := self.replaced.get(uuid):
            uuid = replacement.new
        return uuid

    def family(self, uuid: str) -> list[str]:
        """All the UUIDs that she has had, the newest first."""
        family = [self.newest(uuid)]
        while older := self.predecessor.get(family[-1]):
            family.append(older)
        return family

    def replace(self, old: str, replacement: Replacement) -> None:
        """The new UUID must have no successor, so that no chain can become a ring."""
        self.undo(old)
        if other := self.predecessor.get(replacement.new):
            self.undo(other)
        self.restore(old, replacement)
        self._changed(old)
        if len(self.replaced) > MAX_REPLACEMENTS:
            self.skip(next((each for each in self.replaced if not self._is_bound(each)), old))

    def restore(self, old: str, replacement: Replacement) -> None:
        if self.newest(replacement.new) != old:  # Rows from either side of a crash could make a ring.
            self.replaced[old], self.predecessor[replacement.new] = replacement, old

    def undo(self, old: str) -> None:
        if replacement := self.replaced.pop(old, None):
            if self.predecessor.get(replacement.new) == old:
                del self.predecessor[replacement.new]
            self._changed(old)

    def skip(self, old: str) -> None:
        """Take a replaced UUID out of its chain, and join the two ends."""
        new = self.replaced[old].new
        self.undo(old)
        if older := self.predecessor.pop(old, None):
            self.restore(older, self.replaced[older]._replace(new=new))
            self._changed(older)
