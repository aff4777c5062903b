"""The mod's side of events: each is kept until the daemon acknowledges it."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from attrs import evolve

from protocol.limits import (
    GATHERED_EVENTS_AT_ONCE,
    GATHERED_ITEMS_AN_EVENT,
    MAX_ALIASES,
    MAX_EARLIER,
    MAX_KEPT_EVENTS,
)
from protocol.messages import CHAT, GATHERED, PLACEHOLDER, Event

NOBODY = "00000000-0000-0000-0000-000000000000"


class EventLog:
    """One for each run of the game. Unlike the publisher, it outlives the connections."""

    def __init__(self, run: str) -> None:
        self.run = run
        self.last = 0  # The `n` of the newest event.
        self.kept: deque[Event] = deque()
        # By her UUID and her owner's: what each has gathered, as an event that has no number yet.
        self._tallies: dict[tuple[str, str | None], Event] = {}
        self._counts_kept = 0  # So many of the kept events are `gathered`. They take no other event's room.

    def record(
        self,
        happened: int,
        kind: str,
        maid: str,
        name: str,
        owner: str | None,
        data: Mapping[str, Any],
        *,
        was: str | None = None,
        earlier: tuple[str, ...] = (),
        aliases: tuple[str, ...] = (),
    ) -> Event:
        """Keep an event, with or without a link. When the log is full, the oldest is lost.

        A `gathered` is only added to her tally, and has no number until `number_tallies`.
        """
        past = was, earlier[:MAX_EARLIER], aliases[:MAX_ALIASES]
        event = Event(happened, 0, happened, kind, maid, name, owner, data, *past)
        if kind == GATHERED:
            before = self._tallies.get((maid, owner))
            items = Counter(before.data["items"] if before else {}) + Counter(data["items"])
            self._tallies[maid, owner] = evolve(event, data={"items": dict(items)})
            return event
        while len(self.kept) - self._counts_kept >= MAX_KEPT_EVENTS:
            self._drop_oldest()
        return self._keep(event)

    def _keep(self, event: Event) -> Event:
        self.last += 1
        self.kept.append(evolve(event, n=self.last))
        self._counts_kept += event.kind == GATHERED
        return self.kept[-1]

    def _drop_oldest(self) -> None:
        self._counts_kept -= self.kept.popleft().kind == GATHERED

    def number_tallies(self) -> None:
        """Call it every few seconds while a link is up. It waits until the last counts are acknowledged."""
        if not self._counts_kept:
            for key in list(islice(self._tallies, GATHERED_EVENTS_AT_ONCE)):
                for part in _parts(self._tallies.pop(key)):
                    self._keep(part)

    def after(self, n: int, at: int, most: int = MAX_KEPT_EVENTS) -> list[Event]:
        """What to queue at the time `at` on a connection that has been sent up to `n`, which starts at 0."""
        newest = list(islice(reversed(self.kept), max(self.last - n, 0)))
        return [evolve(event, at=at) for event in islice(reversed(newest), most)]

    def to_save(self) -> list[Event]:
        """What a later run is to send. A player's line is never saved; only its number is.

        Tallies get the numbers that they would get next, so a world that is restored repeats none.
        """
        saved = [
            Event(each.at, each.n, each.happened, PLACEHOLDER, NOBODY, "", None, {})
            if each.kind == CHAT
            else each
            for each in self.kept
        ]
        parts = (part for tally in self._tallies.values() for part in _parts(tally))
        saved += [evolve(part, n=n) for n, part in enumerate(parts, self.last + 1)]
        while saved and saved[-1].kind == PLACEHOLDER:
            saved.pop()
        return [evolve(each, run=self.run) for each in saved]

    def acknowledge(self, n: int) -> None:
        while self.kept and self.kept[0].n <= n:
            self._drop_oldest()


def _parts(tally: Event) -> Iterator[Event]:
    items = list(tally.data["items"].items())
    for start in range(0, len(items), GATHERED_ITEMS_AN_EVENT):
        yield evolve(tally, data={"items": dict(items[start : start + GATHERED_ITEMS_AN_EVENT])})
