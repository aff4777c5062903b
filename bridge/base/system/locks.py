"""Locks between daemons. The system lets go of one when its process ends, however that happens."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import filelock


def lock_file(file: Path) -> Callable[[], None]:
    """Gives a function that unlocks, or raises `BlockingIOError` if somebody else has the lock."""
    file.touch()  # filelock takes a folder that we may not write in for a lock that is held.
    lock = filelock.FileLock(file, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise BlockingIOError from None
    return partial(lock.release, force=True)
