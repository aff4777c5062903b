"""How a process of ours is told from outside to reload or to stop."""

import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")
_STOP = (signal.SIGINT, signal.SIGTERM)
_CLOSES_WITHIN = 0.2  # Seconds. Some terminals signal first, and close then.

if sys.platform == "win32":
    RELOAD: tuple[int, ...] = ()
    USER: tuple[int, ...] = ()
    # For `Popen`. Ctrl-Break is the only request to stop that can be sent, and it goes to a whole group.
    STOPPABLE: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

    def ask_to_stop(process: "subprocess.Popen[Any]") -> None:
        """For a process of ours that was started with `STOPPABLE`."""
        from bridge.base.system.windows import send_ctrl_break

        if process.poll() is None and not send_ctrl_break(process.pid):
            process.terminate()

    def _hear_of_closing() -> None:
        from bridge.base.system.windows import turn_console_events_into_sigterm

        turn_console_events_into_sigterm()

else:
    RELOAD: tuple[int, ...] = (signal.SIGHUP,)
    USER: tuple[int, ...] = (signal.SIGUSR1, signal.SIGUSR2)
    STOPPABLE: dict[str, Any] = {}

    def ask_to_stop(process: "subprocess.Popen[Any]") -> None:
        process.terminate()

    def _hear_of_closing() -> None:
        """A terminal that closes sends SIGHUP by itself."""


@contextmanager
def signals_until_stop(meanings: Mapping[int, T]) -> Iterator[AsyncIterator[T]]:
    """Gives an iterator with the meaning of each signal that comes. It ends at a request to stop.

    A terminal that closes is one. It sends the same signal as a request to reload.
    """
    import trio

    terminals = _terminals()
    with trio.open_signal_receiver(*_STOP, *meanings) as signals:

        async def until_stop() -> AsyncIterator[T]:
            while (number := await anext(signals)) in meanings:
                if terminals and number in RELOAD:
                    await trio.sleep(_CLOSES_WITHIN)
                    if not all(map(os.isatty, terminals)):
                        return
                yield meanings[number]

        _hear_of_closing()
        yield until_stop()


def _terminals() -> list[int]:
    """The streams without which we should not run on: a log, or the input of a job in the foreground."""
    with suppress(OSError):
        if sys.platform != "win32" and os.tcgetpgrp(0) == os.getpgrp():
            return [0]
    return [2] if os.isatty(2) else []


def treat_any_stop_as_ctrl_c() -> None:
    """For a command that blocks, and must clean up however it is ended."""
    for number in (*_STOP, *RELOAD):
        if number != signal.SIGINT:
            signal.signal(number, signal.default_int_handler)
    _hear_of_closing()
