"""Entries that are not on disk yet. What does not fit is counted, and becomes a `missed` entry."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import count, islice

import trio

from bridge.base.jsontext import dumps
from bridge.journal import kinds
from bridge.journal.entries import Row
from bridge.journal.kinds import COMMAND, MISSED, ROUTINE
from protocol.messages import GATHERED

# Each kind of draft may fill the backlog up to its own mark, so routine ones never crowd out the others.
ROUTINE_BYTES = 12 * 1024 * 1024
NOTABLE_BYTES = 16 * 1024 * 1024
GAME_EVENT_BYTES = 32 * 1024 * 1024
# Seconds for which writing waits for an event that would correct a draft: after the last event, and in all.
HOLD_FOR = 0.5
HOLD_AT_MOST = 3.0


def missed(server: str, world: str, time: float, lost: int, run: str = "", n: int = 0) -> Row:
    return Row(0, time, server, "", "", "", MISSED, dumps({"count": lost}), "", run, n, world)


def records_changed_by(drafts: Iterable[Row]) -> set[tuple[str, str]]:
    """The servers and UUIDs of the maids whose records must be written together with these drafts."""
    changing = (
        each for each in drafts if each.kind not in (COMMAND, GATHERED) and not kinds.of(each.kind).is_talk
    )
    return {(each.server, each.maid) for each in changing if each.maid}


def _size(draft: Row) -> int:
    return 400 + 2 * (len(draft.data) + len(draft.name))


class Backlog:
    def __init__(self) -> None:
        self.drafts: dict[int, Row] = {}  # By a ticket that only grows.
        self.has_work = trio.Event()  # The writer replaces these two when it has seen them.
        self.is_urgent = trio.Event()
        self._tickets = count(1)
        self._taken = 0  # The writer holds the drafts up to this ticket.
        self._bytes = 0
        self._lost: Counter[tuple[str, str]] = Counter()  # By server and world.
        self._held: set[int] = set()
        self._held_since = self._held_until = -math.inf
        self._released = trio.lowlevel.ParkingLot()

    def wake_writer(self, *, urgent: bool = False) -> None:
        self.has_work.set()
        if urgent:
            self.is_urgent.set()

    def has_room_for_event(self) -> bool:
        return self._bytes < GAME_EVENT_BYTES

    def add(self, draft: Row) -> int | None:
        """Give its ticket, or None if there was no room. A game's event is always taken."""
        if self._bytes >= ROUTINE_BYTES and not self._is_worth_more_room(draft):
            self._lost[draft.server, draft.world] += 1
            return None
        self.drafts[ticket := next(self._tickets)] = draft
        self._bytes += _size(draft)
        self.has_work.set()
        return ticket

    def _is_worth_more_room(self, draft: Row) -> bool:
        return bool(draft.run) or (self._bytes < NOTABLE_BYTES and draft.rank != ROUTINE)

    def hold(self, ticket: int) -> None:
        """Have the writer wait a moment, since the game's next events may correct this draft.

        All drafts wait, so that they keep their order and no record is saved before its entry.
        """
        if not self._held:
            self._held_since = trio.current_time()
        self._held.add(ticket)
        self.prolong_hold()

    def prolong_hold(self) -> None:
        if self._held:
            self._held_until = min(trio.current_time() + HOLD_FOR, self._held_since + HOLD_AT_MOST)

    def release(self, ticket: int) -> None:
        self._held.discard(ticket)
        if not self._held:
            self._released.unpark_all()

    async def wait_while_held(self) -> None:
        while self._held and trio.current_time() < self._held_until:
            with trio.move_on_at(self._held_until):
                await self._released.park()
        self._held.clear()

    def withdraw(self, ticket: int) -> Row | None:
        """Take a draft back, unless it is written or being written."""
        self.release(ticket)
        draft = self.drafts.pop(ticket, None) if ticket > self._taken else None
        if draft:
            self._bytes -= _size(draft)
        return draft

    def take(self, most: int) -> dict[int, Row]:
        """The oldest drafts. They stay here until `written`."""
        taken = dict(islice(self.drafts.items(), most))
        self._taken = max(taken, default=self._taken)
        return taken

    def written(self, taken: dict[int, Row], now: float) -> None:
        for ticket in taken:
            self._bytes -= _size(self.drafts.pop(ticket))
        while self._lost and self._bytes < ROUTINE_BYTES:
            (server, world), lost = self._lost.popitem()
            self.add(missed(server, world, now, lost))
