"""The log: one line a record, with journald's priorities under systemd, and repeats summarised."""

import logging
import re
import time
import traceback
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

import trio
from attrs import define

from bridge.app.daemon.log_writer import LogWriter, append_rotating, write_error_output
from bridge.base.system.systemd import under_journald
from bridge.base.text import one_line
from bridge.base.words import ENGLISH

FIRST_WINDOW = 60.0
LONGEST_WINDOW = 3600.0
MAX_TRACKED = 256
_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}


@define
class _Repeats:
    level: int
    text: str
    since: float
    window: float = FIRST_WINDOW
    count: int = 0


class LogHandler(logging.Handler):
    def __init__(self, write: Callable[[str], object], journal: bool, clock: Callable[[], float]) -> None:
        super().__init__()
        self._write, self._journal, self._clock = write, journal, clock
        self._repeats: dict[Hashable, _Repeats] = {}

    def emit(self, record: logging.LogRecord) -> None:
        text = one_line(record.getMessage())
        if record.levelno >= logging.WARNING:
            # The same trouble with other numbers is a repeat, but not if it is another server's.
            subject, _, rest = text.partition(":")
            key = subject, re.sub(r"\d+", "", rest), _origin(record.exc_info[1] if record.exc_info else None)
            if repeats := self._repeats.get(key):
                repeats.count, repeats.text = repeats.count + 1, text
                return
            if len(self._repeats) < MAX_TRACKED:
                self._repeats[key] = _Repeats(record.levelno, text, self._clock())
        self._line(record.levelno, text)
        if record.exc_info:
            for line in logging.Formatter().formatException(record.exc_info).splitlines():
                self._line(record.levelno, "  " + one_line(line))

    def summarise(self, *, everything: bool = False) -> None:
        """Count the repeats of each window that has ended. While they go on, windows grow."""
        now = self._clock()
        for key, repeats in list(self._repeats.items()):
            if not everything and now - repeats.since < repeats.window:
                continue
            if not repeats.count:
                del self._repeats[key]
                continue
            self._line(
                repeats.level,
                f"{repeats.text} (repeated {repeats.count} times in {ENGLISH.duration(now - repeats.since)})",
            )
            repeats.since, repeats.count, repeats.window = now, 0, min(repeats.window * 2, LONGEST_WINDOW)

    def forget(self) -> None:
        self.summarise(everything=True)
        self._repeats.clear()

    async def keep_summarising(self) -> None:
        try:
            while True:
                await trio.sleep(5)
                self.summarise()
        finally:
            self.forget()

    def _line(self, level: int, text: str) -> None:
        if self._journal:
            line = f"<{_PRIORITIES.get(level, 2)}>{text}\n"
        else:
            line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {logging.getLevelName(level):<7} {text}\n"
        self._write(line)


def _origin(error: BaseException | None) -> Hashable:
    """Equal for two exceptions of one type that took the same way, whatever values their texts name."""
    if error is None:
        return None
    if isinstance(error, BaseExceptionGroup):
        return frozenset(map(_origin, error.exceptions))
    way = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return type(error), *way


def set_up_logging(file: Path | None) -> LogHandler:
    writer = LogWriter(partial(append_rotating, file) if file else write_error_output)
    handler = LogHandler(writer.write, not file and under_journald(), time.monotonic)
    handler.flush = writer.flush  # type: ignore[method-assign]  # `logging` calls it at the exit.
    logging.getLogger().addHandler(handler)
    logging.getLogger("bridge").setLevel(logging.INFO)
    return handler
