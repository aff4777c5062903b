"""Which departed maid a newcomer is. docs/api/chats.md gives the rules."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise, takewhile

from bridge.base.events import Events, Revived
from bridge.base.text import name_key
from bridge.game.mirror.departed import Departures
from bridge.game.mirror.index import Index, owner_of
from bridge.game.mirror.lineage import MAX_FORMER_NAMES, Evidence, Replacement
from bridge.game.mirror.records import DIED, Departure
from protocol.messages import Maid

GUESS_WITHIN = 3600.0
LATE_DEATH_WITHIN = 60.0  # News of a death may follow the snapshot that shows her revived.

Twins = tuple[str, str]  # The name and the owner that several maids share.


def claimed_by(maid: Maid) -> list[str]:
    """The UUIDs that the game says she had, the newest first."""
    return list(dict.fromkeys(filter(None, (maid.was, *maid.earlier))))


def _twins(maid: Maid) -> Twins:
    return maid.name, owner_of(maid)


class Revivals:
    def __init__(
        self,
        server: str,
        index: Index,
        departures: Departures,
        events: Events,
        present: Callable[[], Mapping[str, Maid]],
        is_surely_here: Callable[[str], bool],
        world: Callable[[], str],
    ) -> None:
        """A maid who is present but not surely here may have a successor already."""
        self._server, self._index, self._departures, self._events = server, index, departures, events
        self._lineage, self._present, self._is_surely_here = departures.lineage, present, is_surely_here
        self._world = world
        self._unmatched: dict[str, float] = {}  # When the newcomers of the last minute came.

    def _record(self, uuid: str) -> Maid | None:
        gone = self._departures.records.get(uuid)
        return gone.maid if gone else self._present().get(uuid)

    def _names(self, uuid: str) -> tuple[str, ...]:
        """What she has been called up to and in this life."""
        maid = self._record(uuid)
        names = (*([maid.name] if maid else []), *self._lineage.former_names(uuid))
        return tuple(dict.fromkeys(names))[:MAX_FORMER_NAMES]

    def knows(self, uuid: str) -> bool:
        return uuid in self._present() or self._departures.has_known(uuid)

    # What the game says.

    def by_return(self, uuid: str, maid: Maid) -> Iterator[Revived]:
        """A replaced UUID is in the world again: the world was restored, or she is not whom we thought."""
        lineage = self._lineage
        if uuid not in lineage.replaced:
            return
        last = lineage.last_sure(uuid)
        if last == uuid or last in self._present():
            lineage.undo(uuid)
        else:
            lineage.undo(last)
            lineage.put_last(uuid, time := self._events.now(), self._names(last))
            yield Revived(self._server, time, uuid, maid.owner, maid.name, last, False, restored=True)

    def by_was(self, uuid: str, maid: Maid) -> Iterator[Revived]:
        """Link her to the newest of her earlier UUIDs that we know, unless that cannot be so."""
        lineage, claimed = self._lineage, [each for each in claimed_by(maid) if each != uuid]
        missed = list(takewhile(lambda each: not self._is_remembered(each), claimed))
        old = claimed[len(missed)] if len(missed) < len(claimed) else None
        if (guess := lineage.predecessor.get(uuid)) and lineage.replaced[guess].guessed:
            if guess == old:
                lineage.confirm(guess)
            else:
                lineage.undo(guess)
        if old is None or lineage.first(old) == lineage.first(uuid) or self._is_surely_here(old):
            return
        old = lineage.last_sure(old)  # The game may have named a successor before.
        if not self._is_surely_here(old):
            yield self._replace([old, *reversed(missed), uuid], maid, "was")

    def by_heirs(self, uuid: str, maid: Maid) -> Iterator[Revived]:
        """We have just learnt of this life. Link the maid who named it when it meant nothing to us."""
        for other in list(self._index.by_owner.get(owner_of(maid), ())):
            heir = self._record(other)
            if heir and other not in self._lineage.predecessor and uuid in claimed_by(heir):
                yield from self.by_was(other, heir)

    def _is_remembered(self, uuid: str) -> bool:
        """Even when her record has expired, a binding may lead to her."""
        return self.knows(uuid) or self._departures.is_target(uuid)

    # Guesses.

    def by_name(self, newcomers: list[str], now: float) -> Iterator[Revived]:
        """`newcomers` are those whose UUID is new to us."""
        self._forget_old_newcomers(now)
        records, maids = self._departures.records, self._present()
        if not (records and newcomers):
            return
        groups: dict[Twins, list[str]] = {}
        for uuid in newcomers:
            if (maid := maids.get(uuid)) and maid.owner and not (maid.was or maid.earlier):
                groups.setdefault(_twins(maid), []).append(uuid)
        for group in groups.values():
            self._unmatched |= dict.fromkeys(group, now)
            yield from self._guess(group, now)

    def by_late_death(self, dead: str, now: float) -> Iterator[Revived]:
        """Her death was not known when the newcomers came, so look at them again."""
        self._forget_old_newcomers(now)
        gone, maids = self._departures.records[dead], self._present()
        later = (uuid for uuid, came in self._unmatched.items() if came >= gone.left_at and uuid in maids)
        yield from self._guess([uuid for uuid in later if _twins(maids[uuid]) == _twins(gone.maid)], now)

    def _forget_old_newcomers(self, now: float) -> None:
        unmatched = self._unmatched
        for uuid in list(takewhile(lambda each: now - unmatched[each] > LATE_DEATH_WITHIN, unmatched)):
            del unmatched[uuid]

    def _guess(self, newcomers: list[str], now: float) -> Iterator[Revived]:
        """They all have one name and one owner. Of several on either side, nobody can say who is who."""
        if len(newcomers) != 1:
            return
        maid = self._present()[new := newcomers[0]]
        if new in self._lineage.predecessor or claimed_by(maid):
            return
        namesakes, owned = self._index.by_name[name_key(maid.name)], self._index.by_owner[owner_of(maid)]
        others = {
            uuid: self._departures.records.get(uuid)
            for uuid in min(namesakes, owned, key=len)
            if uuid != new and uuid not in self._lineage.replaced
            if (other := self._record(uuid)) and _twins(other) == _twins(maid)
        }
        others = {uuid: gone for uuid, gone in others.items() if not gone or gone.world == self._world()}
        may_live = sum(gone is None or gone.reason != DIED for gone in others.values())

        def fits(gone: Departure) -> bool:
            vanished = not gone.seen and now - gone.left_at <= GUESS_WITHIN and may_live == 1
            return not gone.revival_told and (gone.reason == DIED or vanished)

        fitting = [uuid for uuid, gone in others.items() if gone and fits(gone)]
        if len(fitting) == 1:
            yield self._replace([fitting[0], new], maid, "guess")

    def _replace(self, lives: list[str], maid: Maid, evidence: Evidence) -> Revived:
        """`lives` run from the last that we knew, through those that we missed, to hers."""
        time, names = self._events.now(), self._names(lives[0])
        for old, new in pairwise(lives):
            self._lineage.replace(old, Replacement(new, evidence, time, names))
        self._departures.note_revived(lives[-1])
        self._unmatched.pop(lives[-1], None)
        return Revived(self._server, time, lives[-1], maid.owner, maid.name, lives[0], evidence == "guess")
