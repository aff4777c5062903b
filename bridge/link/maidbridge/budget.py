"""Every request runs on the game thread, so requests are spaced out, and more so when replies are slow."""

import trio

READERS = 6  # Categories being read at once. One more request may be in flight, for the maid list.
SLOW_REPLY = 0.25
MAX_DEBT = 0.5


class Budget:
    def __init__(self, per_second: float) -> None:
        self._per_second = per_second
        self._latency = 0.001  # Smoothed.
        self._next = trio.current_time()

    def rate(self) -> float:
        rate = min(self._per_second, READERS / self._latency)
        return rate / 2 if self._latency > SLOW_REPLY else rate

    def note_reply(self, seconds: float) -> None:
        # Capped, so that one long stall is not paid for long after it.
        self._latency += 0.2 * (min(max(seconds, 0.001), 1.0) - self._latency)

    async def wait_turn(self) -> None:
        turn = max(self._next, trio.current_time())
        self._next = turn + 1 / self.rate()
        await trio.sleep_until(turn)

    def jump_queue(self) -> None:
        """For a command or its read-back: it goes at once, and polling pays for it afterwards."""
        now = trio.current_time()
        self._next = max(self._next, min(max(self._next, now) + 1 / self.rate(), now + MAX_DEBT))
