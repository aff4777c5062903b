"""Entries that are not on disk yet. What does not fit is counted, and becomes a `missed` entry."""

from collections import Counter
from collections.abc import Iterable
from itertools import count, islice

import trio

from bridge.journal.entries import COMMAND, MISSED, RANKS, ROUTINE, SAID, Row
from bridge.jsontext import dumps
from protocol.messages import CHAT

# Each kind of draft may fill the backlog up to its own mark, so routine ones never crowd out the others.
ROUTINE_BYTES = 12 * 1024 * 1024
NOTABLE_BYTES = 16 * 1024 * 1024
GAME_EVENT_BYTES = 32 * 1024 * 1024


def missed(server: str, time: float, lost: int, run: str = "", n: int = 0) -> Row:
    return Row(0, time, server, "", "", "", MISSED, dumps({"count": lost}), "", run, n)


def records_changed_by(drafts: Iterable[Row]) -> set[tuple[str, str]]:
    """The servers and UUIDs of the maids whose records must be written together with these drafts."""
    return {
        (each.server, each.maid) for each in drafts if each.maid and each.kind not in (COMMAND, CHAT, SAID)
    }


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
        self._lost: Counter[str] = Counter()

    def wake_writer(self, *, urgent: bool = False) -> None:
        self.has_work.set()
        if urgent:
            self.is_urgent.set()

    def has_room_for_event(self) -> bool:
        return self._bytes < GAME_EVENT_BYTES

    def add(self, draft: Row) -> int | None:
        """Give its ticket, or None if there was no room. A game's event is always taken."""
        if self._bytes >= ROUTINE_BYTES and not self._is_worth_more_room(draft):
            self._lost[draft.server] += 1
            return None
        self.drafts[ticket := next(self._tickets)] = draft
        self._bytes += _size(draft)
        if not self.has_work.is_set():
            self.has_work.set()
        return ticket

    def _is_worth_more_room(self, draft: Row) -> bool:
        return bool(draft.run) or (self._bytes < NOTABLE_BYTES and RANKS.get(draft.kind, ROUTINE) != ROUTINE)

    def withdraw(self, ticket: int) -> Row | None:
        """Take a draft back, unless it is written or being written."""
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
            server, lost = self._lost.popitem()
            self.add(missed(server, now, lost))
