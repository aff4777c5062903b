"""How long to wait before dialling again."""

from random import Random

FIRST = 0.5
LONGEST = 30.0
# A link must have been live this long to count as a success. Else a peer that accepts and then
# closes would be dialled twice a second for ever.
STEADY_AFTER = 10.0


class Backoff:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._ceiling = FIRST

    def next_delay(self, was_live_for: float) -> float:
        if was_live_for >= STEADY_AFTER:
            self._ceiling = FIRST
        delay = self._random.uniform(self._ceiling / 2, self._ceiling)
        self._ceiling = min(self._ceiling * 2, LONGEST)
        return delay
