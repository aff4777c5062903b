"""A whole and consistent copy of the store, also while a daemon is writing to it."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from bridge.base.errors import StoreError
from bridge.base.store.schema import APPLICATION_ID
from bridge.base.system.wording import AS_ADMINISTRATOR

WAIT_FOR_LOCK = 30.0


def back_up(store: Path, target: Path) -> None:
    """`target` appears whole or not at all. An earlier backup there is replaced, and nothing else is."""
    try:
        store.stat()
        if target.exists() and (target.is_dir() or target.samefile(store) or not _is_store(target)):
            raise StoreError(f"{target} is there already, and is not an earlier backup; choose another file")
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with open(descriptor, "wb") as opened:  # Windows does not rename a file that is open.
                _copy(store, name)
                os.fsync(opened)
            os.replace(name, target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        path = store if error.filename == str(store) else target
        advice = f"; try it {AS_ADMINISTRATOR}" if isinstance(error, PermissionError) else ""
        raise StoreError(f"cannot back up: {path}: {error.strerror}{advice}") from None
    except sqlite3.Error as error:
        raise StoreError(f"cannot back up {store}: {error}") from None


def _copy(store: Path, target: str) -> None:
    # Opened for writing, so that half a transaction from a crash is rolled back and not copied.
    # `as_uri` would make a host of a network drive's server, and SQLite refuses that.
    source = sqlite3.connect(f"file:{quote(bytes(store.resolve()))}?mode=rw", uri=True, timeout=WAIT_FOR_LOCK)
    with closing(source), closing(sqlite3.connect(target)) as copy:
        source.execute("BEGIN")  # The read below takes the lock, with a timeout that `backup` does not have.
        if source.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise StoreError(f"{store} is not a maidlink store")
        source.backup(copy)
        source.rollback()
        if copy.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise StoreError(f"{store} is damaged, so no backup was written")
        copy.execute("VACUUM")  # The unused pages were copied too.


def _is_store(file: Path) -> bool:
    """SQLite keeps the application's id at byte 68. An empty file holds nothing that could be lost."""
    with file.open("rb") as opened:
        head = opened.read(72)
    return not head or head[68:] == APPLICATION_ID.to_bytes(4)
