"""Which maid to read next. No I/O and no clock."""

import math
from collections import OrderedDict
from collections.abc import Collection

IN_USE_EVERY = 1.0
OTHERS_EVERY = 3.0
# Over budget, every so many turns go to whoever has waited longest, so that nobody starves.
FAIR_TURN = 4


class Schedule:
    def __init__(self) -> None:
        self._started: OrderedDict[str, float] = OrderedDict()  # Who has waited longest is first.
        self._turns = 0

    def add(self, uuid: str) -> None:
        """Make her due now."""
        self._started[uuid] = -math.inf
        self._started.move_to_end(uuid, last=False)

    def discard(self, uuid: str) -> None:
        self._started.pop(uuid, None)

    def take(self, now: float, in_use: Collection[str], round_seconds: float) -> str | None:
        """`round_seconds` is how long the budget takes to read everyone once."""
        started = self._started
        other = next((uuid for uuid in started if uuid not in in_use), None)
        if other is not None and now - started[other] < OTHERS_EVERY:
            other = None
        due = (uuid for uuid in in_use if now - started.get(uuid, now) >= IN_USE_EVERY)
        used = min(due, key=lambda uuid: (started[uuid], uuid), default=None)

        chosen = used or other
        if used and other:
            self._turns += 1
            # While the budget covers everyone, those in use get what the others leave.
            if round_seconds <= OTHERS_EVERY or self._turns % FAIR_TURN == 0:
                chosen = other
        if chosen:
            started[chosen] = now
            started.move_to_end(chosen)
        return chosen
