"""The standard streams, and the keyboard."""

import io
import locale
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

ReadKeys = Callable[[float], list[str]]


def set_up_streams() -> None:
    """A console on Windows takes any text, but a pipe has the system's code page.

    A Chinese one is used, also in Python's UTF-8 mode, since `more` and PowerShell read by it. Any other
    would turn each name into `???`.
    """
    is_chosen = os.environ.get("PYTHONIOENCODING") or os.environ.get("PYTHONUTF8") == "1"
    for stream in (sys.stdin, sys.stdout, sys.stderr) if sys.platform == "win32" and not is_chosen else ():
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(
                encoding="gbk" if locale.getencoding() == "cp936" else "utf-8", errors=stream.errors
            )
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def output_is_read_as_utf8() -> bool:
    """On Windows, what reads a pipe may go by the code page, whatever we write."""
    return "utf" in (sys.stdout.encoding or "").lower() and (sys.platform != "win32" or sys.stdout.isatty())


def read_input() -> bytes:
    """Wait for some of standard input, in `sys.stdin.encoding`.

    It goes past the buffer, whose lock would hold up the exit while a thread waits here.
    """
    with open(0, "rb", buffering=0, closefd=False) as raw:
        return raw.read(4096)


@contextmanager
def keyboard() -> Iterator[ReadKeys]:
    """Gives a function that waits some seconds for keys. It gives letters, and names such as `page up`."""
    if sys.stdin and sys.stdin.isatty():
        with _key_by_key() as read:
            yield read
    else:
        yield _no_keys


def _no_keys(seconds: float) -> list[str]:
    time.sleep(seconds)
    return []


if sys.platform == "win32":

    def fail_reads_in_background() -> None:
        """A console has no background."""

    @contextmanager
    def _key_by_key() -> Iterator[ReadKeys]:
        from bridge.base.system.windows import pressed_keys

        def read(seconds: float) -> list[str]:
            end = time.monotonic() + seconds
            while not (keys := pressed_keys()) and time.monotonic() < end:
                time.sleep(0.02)
            return keys

        yield read

else:
    _KEY = re.compile(r"\x1b[\[O][\d;]*.|.", re.DOTALL)
    # Terminals differ in what they send for the same key.
    _NAMES = {"A": "up", "B": "down", "5~": "page up", "6~": "page down"}
    _NAMES |= {"H": "home", "1~": "home", "F": "end", "4~": "end"}

    def fail_reads_in_background() -> None:
        """A job in the background would be stopped for reading the terminal. This makes it an error."""
        import signal

        signal.signal(signal.SIGTTIN, signal.SIG_IGN)

    @contextmanager
    def _key_by_key() -> Iterator[ReadKeys]:
        import select
        import termios
        import tty

        def read(seconds: float) -> list[str]:
            if not select.select([sys.stdin], [], [], seconds)[0]:
                return []
            typed = read_input().decode(errors="ignore") or "q"  # The terminal has closed.
            return [_NAMES.get(key[2:], key) for key in _KEY.findall(typed)]

        before = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin)
            yield read
        finally:
            with suppress(termios.error):
                termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
