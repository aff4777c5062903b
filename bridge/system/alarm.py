"""A timer that breaks into the main thread, even while that sleeps or waits for a socket."""

import signal
import threading
from collections.abc import Callable
from types import FrameType

RING_EVERY = 0.25  # Seconds.

_ring: Callable[[], None] | None = None


def start_alarm(seconds: float, ring: Callable[[], None]) -> None:
    """Call `ring` after `seconds`, and then again and again until `stop_alarm`.

    What it raises is raised in the code that it broke into. Nothing happens on a thread other than the main
    one, which alone gets signals, or if other code has taken the signal for itself.
    """
    global _ring
    if _on_main_thread() and signal.getsignal(signal.SIGALRM) in (signal.SIG_DFL, _handle):
        _ring = ring
        signal.signal(signal.SIGALRM, _handle)
        signal.setitimer(signal.ITIMER_REAL, seconds, RING_EVERY)


def stop_alarm() -> None:
    global _ring
    if _ring and _on_main_thread():
        _ring = None
        signal.setitimer(signal.ITIMER_REAL, 0)


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _handle(signal_number: int, frame: FrameType | None) -> None:
    if _ring:
        _ring()
