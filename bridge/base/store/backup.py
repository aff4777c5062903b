"""A whole and consistent copy of the store, also while a daemon is writing to it."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from urllib.parse import quote

from bridge.base.errors import StoreError
from bridge.base.store import numbers
from bridge.base.store.schema import APPLICATION_ID
from bridge.base.system.wording import AS_ADMINISTRATOR

WAIT_FOR_LOCK = 30.0
# By the time that a copy is put back, its orders may have run or been cancelled.
_MARK_ORDERS = """UPDATE chat_records SET value = json_set(value, '$.is_from_backup', json('true'))
WHERE shelf = 'orders' AND json_valid(value)"""


def back_up(store: Path, target: Path) -> Path | None:
    """`target` appears whole or not at all. Give where the earlier backup that was there is now."""
    try:
        store.stat()
        if target.exists() and (target.is_dir() or target.samefile(store) or not _is_store(target)):
            raise StoreError(f"{target} is there already, and is not an earlier backup; choose another file")
        # Opened for writing, so that half a transaction from a crash is rolled back and not copied.
        # `as_uri` would make a host of a network drive's server, and SQLite refuses that.
        uri = f"file:{quote(bytes(store.resolve()))}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True, timeout=WAIT_FOR_LOCK)) as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise StoreError(f"{store} is not a maidlink store")
            with _copy(db, target) as copy:
                earlier = target.replace(_place_for(target, copy)) if target.exists() else None
                copy.replace(target)
                return earlier
    except OSError as error:
        path = store if error.filename == str(store) else target
        advice = f"; try it {AS_ADMINISTRATOR}" if isinstance(error, PermissionError) else ""
        raise StoreError(f"cannot back up: {path}: {error.strerror}{advice}") from None
    except sqlite3.Error as error:
        raise StoreError(f"cannot back up {store}: {error}") from None


def _place_for(earlier: Path, new: Path) -> Path:
    """A nightly backup keeps one before it. But one that the new does not go on from is kept for good.

    That is so when the store was lost or put back, and then the earlier backup may be the last good one.
    """
    previous = earlier.with_stem(f"{earlier.stem}.previous")
    (was, had), (now, has) = _progress(earlier), _progress(new)
    if was is not None and was == now and had <= has and (not previous.exists() or _is_store(previous)):
        return previous
    return _unused(earlier.with_stem(f"{earlier.stem}.kept"))


def _progress(file: Path) -> tuple[float | None, int]:
    """Which store it is, and how many entries that has ever had."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as db:
        entries = db.execute("SELECT total(seq) FROM sqlite_sequence WHERE name = 'journal'").fetchone()[0]
        return numbers.get(db, numbers.STORE_ID), int(entries)
    return None, 0


def keep_copy(db: sqlite3.Connection, wanted: Path) -> Path:
    """Copy the store to that name or, if it is taken, to one with a number."""
    with _copy(db, wanted) as copy:
        return copy.rename(_unused(wanted))


def _unused(wanted: Path) -> Path:
    numbered = (wanted.with_stem(f"{wanted.stem}.{number}") for number in count(2))
    return next(each for each in chain([wanted], numbered) if not os.path.lexists(each))


@contextmanager
def _copy(db: sqlite3.Connection, beside: Path) -> Iterator[Path]:
    """A checked copy that is on disk. It is deleted unless it is renamed."""
    descriptor, name = tempfile.mkstemp(dir=beside.parent, prefix=f".{beside.name}.")
    try:
        # Windows does not rename a file that is open.
        with open(descriptor, "wb") as opened, closing(sqlite3.connect(name)) as copy:
            db.execute("BEGIN")
            db.execute("PRAGMA user_version")  # This takes the lock, with a timeout that `backup` lacks.
            db.backup(copy)
            db.rollback()
            if copy.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise StoreError("the store is damaged, so no copy was written")
            if copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'chat_records'").fetchone():
                copy.executescript(_MARK_ORDERS)
            copy.execute("VACUUM")  # The unused pages were copied too.
            os.fsync(opened)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


def _is_store(file: Path) -> bool:
    """SQLite keeps the application's id at byte 68. An empty file holds nothing that could be lost."""
    with file.open("rb") as opened:
        head = opened.read(72)
    return not head or head[68:] == APPLICATION_ID.to_bytes(4)
