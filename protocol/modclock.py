"""What the daemon knows of the mod's clock: a lower bound, learnt from the `at` of each frame.

A frame was stamped before it arrived, so the mod's clock then read at least `at`, and it has run
on since. Delay can only make the bound too low, which makes deadlines early, never late.
"""

import math

from protocol.limits import SLOWEST_CLOCK

# The part of a caller's timeout that is kept for the answer's way back.
_ANSWER_SHARE = 0.1
_ANSWER_MOST = 0.15


class ModClock:
    """One for each connection. `now` is the daemon's clock, in seconds."""

    def __init__(self) -> None:
        # Stamps are taken from the first, because a float would round a large origin.
        self._origin: int | None = None
        self._offset = -math.inf

    def observe(self, at: int, now: float) -> None:
        if self._origin is None:
            self._origin = at
        self._offset = max(self._offset, (at - self._origin) / 1000 - SLOWEST_CLOCK * now)

    def lag(self, at: int, now: float) -> float:
        """How many seconds a stamp is behind the bound."""
        assert self._origin is not None
        return max(0.0, self._offset + SLOWEST_CLOCK * now - (at - self._origin) / 1000)

    def deadline(self, now: float, timeout: float) -> int:
        """A time on the mod's clock that is sure to have passed `timeout` from now."""
        assert self._origin is not None
        usable = timeout - min(timeout * _ANSWER_SHARE, _ANSWER_MOST)
        return self._origin + math.floor((self._offset + SLOWEST_CLOCK * (now + usable)) * 1000)
