"""Takes back what a setup has changed, so that a failure leaves no half of it."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bridge.app.setup import phrases
from bridge.app.setup.lines import Refusal

MAX_KEPT_BYTES = 16 * 1024 * 1024


class Undo:
    """Tell it of each file before that is changed."""

    def __init__(self, on_failure: ExitStack, on_success: ExitStack) -> None:
        self._on_failure, self._on_success = on_failure, on_success

    def will_write(self, file: Path) -> None:
        """The file may be made, with its folders, or changed."""
        for folder in reversed([each for each in file.parents if not each.exists()]):
            self._on_failure.callback(_remove_if_empty, folder)
        if file.is_file():
            if file.stat().st_size > MAX_KEPT_BYTES:
                raise Refusal(phrases.TOO_LARGE, file=file)
            self._on_failure.callback(_restore, file, file.read_bytes())
        elif not os.path.lexists(file):
            self._on_failure.callback(_remove, file)

    def remove(self, file: Path) -> None:
        """Until all has gone well it is only renamed. Windows refuses that while the game has it open."""
        aside = file.with_name(f"{secrets.token_hex(4)}.replaced")
        file.rename(aside)
        self._on_failure.callback(aside.replace, file)
        self._on_success.callback(_remove, aside)


@contextmanager
def all_or_nothing() -> Iterator[Undo]:
    with ExitStack() as on_failure:
        on_success = ExitStack()
        try:
            yield Undo(on_failure, on_success)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):  # Such an error names no file.
                raise Refusal(phrases.DISK_FULL) from None
            why = error.strerror or error
            raise Refusal(phrases.CANNOT_WRITE, file=error.filename or "?", why=why) from None
        on_failure.pop_all()
        on_success.close()


def _restore(file: Path, content: bytes) -> None:
    if not file.exists() or file.read_bytes() != content:
        file.write_bytes(content)  # In place, so its owner and mode stay.


def _remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
