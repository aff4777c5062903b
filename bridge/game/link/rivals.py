"""Notices two games that dial in under one name, as they do after a server's folder was copied.

A newer connection takes over, since the older may be a dead one of the same game. A game that lost its link
in that way dials again after 30 s. If it then ousts its successor, with the `run` that it had before, it
never restarted: there are two. From then on the one that has the link keeps it.
"""

import math
from collections import deque
from collections.abc import Callable

from protocol.limits import REDIAL_AFTER_REPLACED

MAX_OUSTED = 8
GONE_AFTER = 2.5 * REDIAL_AFTER_REPLACED  # The other game has missed two dials.


class Rivals:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._ousted: deque[str] = deque(maxlen=MAX_OUSTED)  # Runs, the latest last.
        self._seen_at = -math.inf

    @property
    def present(self) -> bool:
        return self._clock() < self._seen_at + GONE_AFTER

    def may_oust(self, run: str | None) -> bool:
        """Whether a new connection may take over from the one that has this run."""
        if self.present:
            self._seen_at = self._clock()
            return False
        if run:
            self._ousted.append(run)
        return True

    def note_live(self, run: str | None) -> None:
        if run in self._ousted and run != self._ousted[-1]:
            self._ousted.clear()
            self._seen_at = self._clock()
