"""Interrupts plugin code that holds the event loop, which no cancel scope can do.

An alarm raises `Interrupted` inside that code, as Ctrl-C would raise `KeyboardInterrupt`. Trio's protection
from Ctrl-C marks where that is not safe: in its own bookkeeping, and in ours around the plugin's code.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import trio

from bridge.base.system.alarm import start_alarm, stop_alarm

T = TypeVar("T")


class Interrupted(BaseException):
    """It is not an `Exception`, so that a plugin's own retry loop does not swallow it."""


def interrupt_after(seconds: float) -> None:
    """Until `stop_alarm`."""
    start_alarm(seconds, partial(_interrupt, seconds))


def _interrupt(seconds: float) -> None:
    if not trio.lowlevel.currently_ki_protected():
        raise Interrupted(f"it was stopped, since it had blocked for {seconds:g} s")


@trio.lowlevel.enable_ki_protection
def run_interruptibly(function: Callable[[], T], seconds: float) -> T:
    interrupt_after(seconds)
    try:
        return _call_unprotected(function)
    finally:
        stop_alarm()


@trio.lowlevel.disable_ki_protection
def _call_unprotected(function: Callable[[], T]) -> T:
    return function()
