"""The mod's side of events: each is kept until the daemon acknowledges it."""

from collections import deque
from collections.abc import Mapping
from itertools import islice
from typing import Any

from attrs import evolve

from protocol.limits import MAX_ALIASES, MAX_EARLIER, MAX_KEPT_EVENTS
from protocol.messages import CHAT, PLACEHOLDER, Event

NOBODY = "00000000-0000-0000-0000-000000000000"


class EventLog:
    """One for each run of the game. Unlike the publisher, it outlives the connections."""

    def __init__(self, run: str) -> None:
        self.run = run
        self.last = 0  # The `n` of the newest event.
        self.kept: deque[Event] = deque(maxlen=MAX_KEPT_EVENTS)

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
        """Keep an event, with or without a link. When the log is full, the oldest is lost."""
        self.last += 1
        past = was, earlier[:MAX_EARLIER], aliases[:MAX_ALIASES]
        self.kept.append(Event(happened, self.last, happened, kind, maid, name, owner, data, *past))
        return self.kept[-1]

    def after(self, n: int, at: int, most: int = MAX_KEPT_EVENTS) -> list[Event]:
        """What to queue at the time `at` on a connection that has been sent up to `n`, which starts at 0."""
        newest = list(islice(reversed(self.kept), max(self.last - n, 0)))
        return [evolve(event, at=at) for event in islice(reversed(newest), most)]

    def to_save(self) -> list[Event]:
        """What a later run is to send. A player's line is never saved; only its number is."""
        saved = [
            Event(each.at, each.n, each.happened, PLACEHOLDER, NOBODY, "", None, {})
            if each.kind == CHAT
            else each
            for each in self.kept
        ]
        while saved and saved[-1].kind == PLACEHOLDER:
            saved.pop()
        return [evolve(each, run=self.run) for each in saved]

    def acknowledge(self, n: int) -> None:
        while self.kept and self.kept[0].n <= n:
            self.kept.popleft()
