"""The clock that ages are measured on."""

import sys
import time
from collections.abc import Callable
from functools import partial

Clock = Callable[[], float]


def system_clock() -> Clock:
    """A monotonic clock that runs on while the machine sleeps, which Trio's does not.

    On Trio's clock, state from before a night's suspend would look seconds old.
    """
    if sys.platform == "linux":
        return partial(time.clock_gettime, time.CLOCK_BOOTTIME)
    elif sys.platform == "win32":  # noqa: RET505 (mypy skips only a branch)
        return time.monotonic  # On Windows it counts sleep.
    else:
        return partial(time.clock_gettime, time.CLOCK_MONOTONIC)  # On macOS this one counts sleep.
