"""Writes the log in a thread, since a terminal or a pipe may block for as long as its reader likes."""

import queue
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

MAX_WAITING = 10_000  # Lines. Later ones are counted and dropped.
FLUSH_WITHIN = 1.0
MAX_FILE_BYTES = 5 * 1024 * 1024


class LogWriter:
    def __init__(self, write: Callable[[str], object]) -> None:
        self._write, self._lines, self._dropped = write, queue.Queue[str](MAX_WAITING), 0
        threading.Thread(target=self._keep_writing, name="log", daemon=True).start()

    def write(self, line: str) -> None:
        gap = (
            f"({self._dropped} lines are missing here, since the log was held up)\n" if self._dropped else ""
        )
        try:
            self._lines.put_nowait(gap + line)
            self._dropped = 0
        except queue.Full:
            self._dropped += 1

    def flush(self) -> None:
        deadline = time.monotonic() + FLUSH_WITHIN
        while self._lines.unfinished_tasks and time.monotonic() < deadline:
            time.sleep(0.005)

    def _keep_writing(self) -> None:
        while True:
            with suppress(OSError, ValueError):  # A closed terminal or a full disk costs only the line.
                self._write(self._lines.get())
            self._lines.task_done()


def write_error_output(text: str) -> None:
    """It goes past `sys.stderr`, whose lock would hold up the exit while a thread waits here."""
    with open(2, "w", encoding=sys.stderr.encoding, errors="backslashreplace", closefd=False) as output:
        output.write(text)


def append_rotating(file: Path, text: str) -> None:
    """Unlike `logging`'s own rotation, it loses no line while a viewer on Windows holds the file."""
    with suppress(OSError):
        if file.stat().st_size > MAX_FILE_BYTES:
            file.replace(file.with_stem(f"{file.stem}.old"))
    with file.open("a", encoding="utf-8", errors="backslashreplace") as output:
        output.write(text)
