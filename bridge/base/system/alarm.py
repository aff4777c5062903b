"""A timer that breaks into the main thread.

On POSIX it does so even while that sleeps or waits for a socket. On Windows it breaks only into Python code,
so such a wait runs to its end first.
"""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from types import FrameType

RING_EVERY = 0.25  # Seconds.

_ring: Callable[[], None] | None = None


def start_alarm(seconds: float, ring: Callable[[], None]) -> None:
    """Call `ring` after `seconds`, and then again and again until `stop_alarm`.

    What it raises is raised in the code that it broke into. Nothing happens on a thread other than the main
    one, which alone gets signals, or if other code has taken the signal for itself.
    """
    global _ring
    if _on_main_thread() and signal.getsignal(_SIGNAL) in (signal.SIG_DFL, _handle):
        signal.signal(_SIGNAL, _handle)
        _set_timer(seconds)
        _ring = ring


def stop_alarm() -> None:
    global _ring
    if _ring and _on_main_thread():
        _ring = None
        _set_timer(0)


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


if sys.platform == "win32":
    # Windows has no signal to spare. Only `abort` raises this one, and that still ends the process.
    _SIGNAL = signal.SIGABRT
    _due = 0.0

    def _set_timer(seconds: float) -> None:
        global _due
        _due = time.monotonic() + seconds
        _start_watching()

    @cache
    def _start_watching() -> None:
        """One thread for all alarms, since one is set for each step of a plugin, and hardly any rings."""

        def watch() -> None:
            while True:
                time.sleep(RING_EVERY)
                if _ring and time.monotonic() >= _due:
                    _thread.interrupt_main(_SIGNAL)

        threading.Thread(target=watch, name="alarm", daemon=True).start()

    def _handle(signal_number: int, frame: FrameType | None) -> None:
        if _ring and time.monotonic() >= _due:  # Or else the thread meant the alarm before this one.
            _ring()

else:
    _SIGNAL = signal.SIGALRM

    def _set_timer(seconds: float) -> None:
        signal.setitimer(signal.ITIMER_REAL, seconds, RING_EVERY)

    def _handle(signal_number: int, frame: FrameType | None) -> None:
        if _ring:
            _ring()
