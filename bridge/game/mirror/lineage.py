"""Which UUIDs are one maid. The game revives her with a new UUID, and each UUID is one of her lives.

A life has one successor and one predecessor at most, so her lives form a chain. All of them share one
`_Line`, so that no question about her walks the chain. Only undoing a link does, which is rare. The chain
outlives the records, because bindings, entries and plugins keep her old UUIDs.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Literal, NamedTuple

from attrs import define, field

from bridge.base.text import name_key

MAX_LIVES = 50_000
MAX_FORMER_NAMES = 4

# The game named her; her name and owner fitted; a restored world brought an older UUID of hers back.
Evidence = Literal["was", "guess", "restored"]


class Replacement(NamedTuple):
    new: str
    evidence: Evidence
    time: float  # Unix time.
    names: tuple[str, ...] = ()  # What she had been called until then, the latest first.

    @property
    def guessed(self) -> bool:
        return self.evidence == "guess"


@define(eq=False)
class _Line:
    first: str  # It heads the chain, unless a restored world has changed the order.
    newest: str
    bound: list[str] = field(factory=list)  # The lives that a chat is, or was, bound to.
    name_keys: frozenset[str] = frozenset()  # What it stands under in `_by_former_name`.


class Lineage:
    def __init__(self, changed: Callable[[str], None], is_bound: Callable[[str], bool]) -> None:
        """`changed` is told each UUID whose replacement or first UUID is made, altered or dropped."""
        self.replaced: dict[str, Replacement] = {}  # By the old UUID.
        self.predecessor: dict[str, str] = {}
        self._lines: dict[str, _Line] = {}  # By each of its lives, the oldest first.
        self._by_former_name: dict[str, dict[_Line, None]] = {}
        self._changed, self._is_bound = changed, is_bound

    # Questions.

    def __contains__(self, uuid: str) -> bool:
        return uuid in self._lines

    def first(self, uuid: str) -> str:
        """The first UUID under which we knew her. The store's thread may ask this too."""
        return line.first if (line := self._lines.get(uuid)) else uuid

    def newest(self, uuid: str) -> str:
        return line.newest if (line := self._lines.get(uuid)) else uuid

    def family(self, uuid: str) -> list[str]:
        """The UUIDs under which something may be kept about her: her newest, the bound ones, her first."""
        if (line := self._lines.get(uuid)) is None:
            return [uuid]
        return list(dict.fromkeys([line.newest, *filter(self._is_bound, line.bound), line.first]))

    def before(self, uuid: str) -> Iterator[str]:
        """Her lives before this one, the latest first."""
        while older := self.predecessor.get(uuid):
            yield (uuid := older)

    def last_sure(self, uuid: str) -> str:
        """The last life that follows from this one with no guess between."""
        while (replacement := self.replaced.get(uuid)) and not replacement.guessed:
            uuid = replacement.new
        return uuid

    def former_names(self, uuid: str) -> tuple[str, ...]:
        return self.replaced[older].names if (older := self.predecessor.get(uuid)) else ()

    def former_name_keys(self) -> Iterable[str]:
        return self._by_former_name.keys()

    def once_called(self, key: str) -> list[str]:
        """The newest UUIDs of the maids who had a name with this key before a revival."""
        return [line.newest for line in self._by_former_name.get(key, ())]

    # Changes.

    def load(self, replaced: Iterable[tuple[str, Replacement]], firsts: Mapping[str, str]) -> None:
        """Rows from either side of a crash may disagree. Then the later wins, and the store is mended."""
        links = {each.new: (old, each) for old, each in replaced}
        self.replaced = dict(links.values())
        self.predecessor = {new: old for new, (old, _) in links.items()}
        for newest in dict.fromkeys(chain(firsts, links)):
            if newest not in self.replaced:
                lives = [newest, *self.before(newest)]
                self._make_line(lives, firsts.get(newest), firsts)
        for old in [old for old in self.replaced if old not in self._lines]:  # They make a ring.
            self._unlink(old)

    def remember(self, uuid: str) -> None:
        """Know this UUID even without a record or a replacement."""
        if uuid not in self._lines:
            self._make_line([uuid], uuid, {})

    def note_bound(self, uuid: str) -> None:
        if (line := self._lines.get(uuid)) and uuid not in line.bound:
            line.bound = [uuid, *filter(self._is_bound, line.bound)]

    def replace(self, old: str, replacement: Replacement) -> None:
        """The two must not be one maid already, or the chain would become a ring."""
        new = replacement.new
        self.undo(old)
        if other := self.predecessor.get(new):
            self.undo(other)
        self.remember(old)
        self.remember(new)
        line, joining = self._lines[old], self._lines[new]
        for uuid in [joining.newest, *self.before(joining.newest)]:
            self._lines[uuid] = line
            self._changed(uuid)
        line.newest, line.bound = joining.newest, joining.bound + line.bound
        self._link(old, replacement)
        self._index_names(joining, ())
        self._index_names(line, self.former_names(line.newest))

    def confirm(self, old: str) -> None:
        self._link(old, self.replaced[old]._replace(evidence="was"))

    def undo(self, old: str) -> None:
        """Make two maids of her. The one who has the first UUID keeps it."""
        if old in self.replaced:
            line = self._lines[old]
            self._unlink(old)
            self._index_names(line, ())
            for newest in (old, line.newest):
                lives = [newest, *self.before(newest)]
                self._make_line(lives, line.first, dict.fromkeys(lives, line.first))

    def put_last(self, uuid: str, time: float, names: tuple[str, ...]) -> None:
        """Make a replaced life her newest again. `names` are those of the life that it takes over from."""
        line = self._lines[uuid]
        for each in self.before(line.newest):  # So that the store gets the new order in one write.
            self._changed(each)
        self._take_out(uuid)
        self._link(line.newest, Replacement(uuid, "restored", time, names))
        line.newest = uuid
        self._index_names(line, names)

    def skip(self, old: str) -> None:
        """Forget a replaced life, unless it is her first or a chat is bound to it."""
        if old != self.first(old) and not self._is_bound(old):
            self._take_out(old)
            line = self._lines.pop(old)
            line.bound = [each for each in line.bound if each != old]

    def trim(self) -> None:
        """Past the limit, old lives in the middle go, and then whole maids whom no chat is bound to."""
        if len(self._lines) <= MAX_LIVES:
            return
        room = MAX_LIVES * 9 // 10  # So that the search is seldom made.
        for uuid in [each for each in self._lines if each in self.replaced]:
            if len(self._lines) > room:
                self.skip(uuid)
        lines = dict.fromkeys(self._lines.values())
        unbound = (line for line in lines if not any(map(self._is_bound, line.bound)))
        for line in islice(unbound, max(0, len(self._lines) - room)):
            self.drop(line.newest)

    def drop(self, uuid: str) -> None:
        """Forget all her lives."""
        if line := self._lines.get(uuid):
            self._index_names(line, ())
            for life in [line.newest, *self.before(line.newest)]:
                if life in self.replaced:
                    self._unlink(life)
                del self._lines[life]
                self._changed(life)

    def _make_line(self, lives: list[str], first: str | None, stored_firsts: Mapping[str, str]) -> None:
        first = first if first and first in lives else lives[-1]
        line = _Line(first, lives[0], list(filter(self._is_bound, lives)))
        for uuid in reversed(lives):
            self._lines[uuid] = line
            if stored_firsts.get(uuid) != first:
                self._changed(uuid)
        self._index_names(line, self.former_names(line.newest))

    def _link(self, old: str, replacement: Replacement) -> None:
        self.replaced[old], self.predecessor[replacement.new] = replacement, old
        self._changed(old)

    def _unlink(self, old: str) -> Replacement:
        replacement = self.replaced.pop(old)
        del self.predecessor[replacement.new]
        self._changed(old)
        return replacement

    def _take_out(self, old: str) -> None:
        """Join the lives on either side of a replaced one. Two links are as sure as the weaker."""
        later = self._unlink(old)
        if older := self.predecessor.get(old):
            self._link(older, later._replace(evidence="guess") if self._unlink(older).guessed else later)

    def _index_names(self, line: _Line, names: Iterable[str]) -> None:
        keys = frozenset(map(name_key, names))
        for key in line.name_keys - keys:
            del self._by_former_name[key][line]
            if not self._by_former_name[key]:
                del self._by_former_name[key]
        for key in keys - line.name_keys:
            self._by_former_name.setdefault(key, {})[line] = None
        line.name_keys = keys
