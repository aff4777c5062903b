"""Bounds the time that one pass over a call's arguments may hold the event loop."""

import time

from bridge.schemas.shape import UnusableSchema

MAX_SECONDS = 0.25  # Of this thread's CPU time, so a busy machine causes no refusal.
_UNCOUNTED_SECONDS = 0.005


class TooSlow(UnusableSchema):
    def __init__(self) -> None:
        super().__init__("checking these arguments against it takes too long")


class Deadline:
    """Reading CPU time is a system call, so it is counted only once a pass has proved slow."""

    def __init__(self) -> None:
        self._slow_at = time.monotonic() + _UNCOUNTED_SECONDS
        self._cpu_limit: float | None = None

    def check(self) -> None:
        if time.monotonic() < self._slow_at:
            return
        if self._cpu_limit is None:
            self._cpu_limit = time.thread_time() + MAX_SECONDS
        elif time.thread_time() > self._cpu_limit:
            raise TooSlow
