"""How often to ask, and about which maid. Every request costs time on the game thread."""

import math
from collections import OrderedDict
from collections.abc import Collection

import trio

READERS = 6  # Categories being read at once. One more request may be in flight, for the maid list.
SLOW_REPLY = 0.25
MAX_DEBT = 0.5  # The most seconds by which commands may hold polling back.
IN_USE_EVERY = 1.0
OTHERS_EVERY = 3.0
# Over budget, every so many turns go to whoever has waited longest, so that nobody starves.
FAIR_TURN = 4


class Budget:
    """Spaces requests out, and more so when replies are slow."""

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


class Schedule:
    """Which maid to read next."""

    def __init__(self) -> None:
        self._started: OrderedDict[str, float] = OrderedDict()  # Who has waited longest is first.
        self._turns = 0

    def follow(self, present: Collection[str]) -> None:
        """Drop the maids who have gone. Those who are new are due at once."""
        for uuid in [uuid for uuid in self._started if uuid not in present]:
            del self._started[uuid]
        for uuid in present:
            if uuid not in self._started:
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
