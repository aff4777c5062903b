"""The game thread, and the faults that can be asked for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trio

from bridge.sim.world import TICKS_A_SECOND, World


class Game:
    def __init__(
        self, world: World, *, clock_ms: Callable[[], int] | None = None, ticks_a_step: int = 1
    ) -> None:
        """Larger steps make long runs in virtual time cheaper."""
        self.world = world
        self.clock_ms = clock_ms or (lambda: int(trio.current_time() * 1000))
        self.after_tick: list[Callable[[], None]] = []
        self.report: Callable[[str], None] = lambda line: None
        self._ticks_a_step = ticks_a_step
        self._stalled_until = self._cut_until = -float("inf")
        self._connections: list[trio.CancelScope] = []

    async def run(self) -> None:
        due = trio.current_time()
        while True:
            due = max(due + self._ticks_a_step / TICKS_A_SECOND, trio.current_time())
            await trio.sleep_until(due)
            await self.unstalled()
            self.world.step(self._ticks_a_step)
            for callback in list(self.after_tick):
                callback()

    def stall(self, seconds: float) -> None:
        """Stop the game thread, as a save or a long garbage collection does. The network goes on."""
        self._stalled_until = trio.current_time() + seconds

    async def unstalled(self) -> None:
        while self.stalled:
            await trio.sleep_until(min(self._stalled_until, trio.current_time() + 0.25))

    @property
    def stalled(self) -> bool:
        return trio.current_time() < self._stalled_until

    def cut(self, seconds: float) -> None:
        """Drop every connection without a goodbye, and take none for a while."""
        self._cut_until = trio.current_time() + seconds
        for scope in self._connections:
            scope.cancel()

    @contextmanager
    def connection(self) -> Iterator[None]:
        """The block is cancelled by a cut."""
        with trio.CancelScope() as scope:
            if trio.current_time() < self._cut_until:
                scope.cancel()
            self._connections.append(scope)
            try:
                yield
            finally:
                self._connections.remove(scope)
