"""Interrupts plugin code that holds the event loop, which no cancel scope can do.

A timer's signal raises `Interrupted` inside that code, as Ctrl-C would raise `KeyboardInterrupt`. The timer
is set by the first call and lapses once it finds nothing running, so most calls make no system call.
"""

import atexit
import signal
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

import trio

T = TypeVar("T")

LOOK_EVERY = 0.25  # Seconds.

_MAIN_THREAD = threading.main_thread().ident
_running: tuple[float, float] | None = None  # When the present call began, and the seconds that it has.
_timer_set = False


class Interrupted(BaseException):
    """It is not an `Exception`, so that a plugin's own retry loop does not swallow it."""


@trio.lowlevel.disable_ki_protection
def run_interruptibly(function: Callable[[Any], T], argument: object, seconds: float) -> T:
    """Call `function(argument)`. Only the main thread gets signals, so on another there is no limit."""
    global _running
    if _running or threading.get_ident() != _MAIN_THREAD:
        return function(argument)
    _running = (time.monotonic(), seconds)
    try:
        if not _timer_set:
            _set_timer()
        return function(argument)
    finally:
        _running = None


def _set_timer() -> None:
    global _timer_set
    handler = signal.getsignal(signal.SIGALRM)
    if handler == signal.SIG_DFL:
        signal.signal(signal.SIGALRM, _look)
        atexit.register(signal.setitimer, signal.ITIMER_REAL, 0)  # A late signal would kill the process.
    elif handler is not _look:
        return  # A plugin has taken the signal for itself.
    _timer_set = True
    signal.setitimer(signal.ITIMER_REAL, LOOK_EVERY)


def _look(signal_number: int, frame: FrameType | None) -> None:
    global _timer_set
    _timer_set = False
    if _running is None:
        return
    _set_timer()
    started, seconds = _running
    # An exception in this module, or in the middle of Trio's bookkeeping, would harm more than the plugin.
    if frame is None or frame.f_globals is globals() or trio.lowlevel.currently_ki_protected():
        return
    if time.monotonic() - started > seconds:
        raise Interrupted(f"it was stopped, since it had blocked for {seconds:g} s")
