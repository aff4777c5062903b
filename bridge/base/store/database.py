"""Opens the store, and runs all work on it off the event loop.

It uses a rollback journal, not WAL: the store stays one file, and reading needs no free space.
"""

import logging
import os
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import trio

from bridge.base.errors import StoreError, StoreLocked, Unavailable, UnusableStore
from bridge.base.store import schema
from bridge.base.store.backup import keep_copy
from bridge.base.system.locks import lock_file

log = logging.getLogger(__name__)

T = TypeVar("T")
FILE_NAME = "maidlink.db"
MAX_WAITING = 1024
WAIT_FOR_LOCK = 5.0
ONE_TRY = 0.1  # Seconds that the thread waits for a lock. Between two tries, other work has its turn.
SHRINK_FROM = 0.25  # The share of the file that must be unused.
_STEPS_BETWEEN_CHECKS = 10_000  # Of SQLite's virtual machine: about a millisecond.
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_NO_SPACE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self.error: str | None = None  # Of the last write.
        self._connection: sqlite3.Connection | None = None
        self._unlock_folder: Callable[[], None] | None = None
        self._before_upgrade: Path | None = None
        self._damaged = False
        self._turn = trio.CapacityLimiter(1)  # Work runs in the order that it was asked for.
        self._writing = trio.StrictFIFOLock()  # Writes keep their order even while one waits for a lock.
        self._abandoned: threading.Event | None = None  # Of the work on the thread, if that may be stopped.

    async def open(self) -> None:
        """Check the file, and bring it to today's format."""
        await self._in_thread(self._open)

    async def close(self) -> None:
        with trio.CancelScope(shield=True):
            await self._in_thread(self._close)

    async def read(self, work: Callable[[sqlite3.Connection], T], *, wait: float = WAIT_FOR_LOCK) -> T:
        return await self._until_abandoned(lambda: work(self._opened()), trio.current_time() + wait)

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """One transaction, which is on disk when this returns."""

        def transact() -> T:
            if self._damaged:
                raise self.unusable("is damaged")
            with self._opened() as connection:
                connection.execute("BEGIN IMMEDIATE")
                result = work(connection)
            self.error = None
            return result

        deadline = trio.current_time() + WAIT_FOR_LOCK
        _check_queue(self._writing.statistics().tasks_waiting)
        try:
            async with self._writing:
                return await self._when_unlocked(transact, deadline)
        except StoreLocked as error:
            self.error = str(error)
            raise

    async def shrink(self) -> None:
        """Give the disk back what was deleted, if that is much. SQLite would only use it again."""

        def vacuum() -> None:
            db = self._opened()
            free, pages = (db.execute(f"PRAGMA {n}_count").fetchone()[0] for n in ("freelist", "page"))
            if free > SHRINK_FROM * pages and not self._damaged:
                db.execute("VACUUM")

        await self._until_abandoned(vacuum, trio.current_time())

    async def rewrite(self) -> None:
        """Leave no scrap of deleted rows in the file. SQLite's own zeroing misses copies in moved pages."""
        try:
            with trio.CancelScope(shield=True):
                await self._when_unlocked(
                    lambda: self._opened().execute("VACUUM").close(), trio.current_time() + WAIT_FOR_LOCK
                )
        except StoreError as error:
            raise StoreError(f"it is deleted, but scraps of it may be left in the file: {error}") from error

    async def _until_abandoned(self, work: Callable[[], T], deadline: float) -> T:
        """The work stops when its caller is cancelled, so that it does not hold up the next."""
        abandoned = threading.Event()

        def watched() -> T:
            self._abandoned = abandoned
            try:
                return work()
            finally:
                self._abandoned = None

        try:
            return await self._when_unlocked(watched, deadline)
        finally:
            abandoned.set()

    def _is_abandoned(self) -> bool:
        return self._abandoned is not None and self._abandoned.is_set()

    async def _when_unlocked(self, work: Callable[[], T], deadline: float) -> T:
        while True:
            try:
                return await self._in_thread(work)
            except StoreLocked:
                if trio.current_time() >= deadline:
                    raise
            await trio.sleep(ONE_TRY)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        _check_queue(self._turn.statistics().tasks_waiting)
        # A caller that is cancelled does not wait for a slow disk. Its write is whole or absent, and the
        # limiter stays taken until the thread is done, so two threads never share the connection.
        return await trio.to_thread.run_sync(
            self._explained, work, limiter=self._turn, abandon_on_cancel=True
        )

    def _explained(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except sqlite3.Error as error:
            if _code(error) == sqlite3.SQLITE_BUSY:
                raise StoreLocked("the store is locked; close the other program that uses it") from error
            if _code(error) == sqlite3.SQLITE_INTERRUPT:
                raise StoreError("the work was abandoned") from error
            if _code(error) in _DAMAGED:
                self._damaged = True
                failure: StoreError = self.unusable(f"is damaged ({error})")
            else:
                hint = "; is the disk full?" if _code(error) in _NO_SPACE else ""
                failure = StoreError(f"the store cannot be used: {error}{hint}")
            self.error = str(failure)
            raise failure from error

    def _opened(self) -> sqlite3.Connection:
        if self._connection is None:
            raise StoreError("the store is closed")
        return self._connection

    def _open(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._unlock_folder = lock_file(self.path.with_name("maidlink.lock"))
            os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600))
        except BlockingIOError:
            raise Unavailable(
                f"another daemon is using {self.path.parent}; stop it, or give this one its own state_dir"
            ) from None
        except OSError as error:
            raise StoreError(f"cannot open {self.path}: {error.strerror}; check state_dir") from None
        self._connection = db = sqlite3.connect(
            self.path, timeout=WAIT_FOR_LOCK, isolation_level=None, check_same_thread=False
        )
        version = self._checked_format(db)
        db.execute("PRAGMA synchronous = EXTRA")
        db.execute("PRAGMA secure_delete = ON")
        if version < len(schema.MIGRATIONS):
            self._upgrade(db, version)
        db.execute(f"PRAGMA busy_timeout = {int(ONE_TRY * 1000)}")
        db.set_progress_handler(self._is_abandoned, _STEPS_BETWEEN_CHECKS)

    def _checked_format(self, connection: sqlite3.Connection) -> int:
        def ask(query: str) -> object:
            return connection.execute(query).fetchone()[0]

        version = int(str(ask("PRAGMA user_version")))
        # SQLite takes a file of one byte for an empty database.
        if self.path.stat().st_size and ask("PRAGMA application_id") != schema.APPLICATION_ID:
            raise self.unusable("is not a maidlink store")
        if version > len(schema.MIGRATIONS):
            raise UnusableStore(
                f"{self.path} is from a newer maidlink (format {version}; this one reads up to "
                f"{len(schema.MIGRATIONS)}). It was not changed. Upgrade maidlink, or move the file away "
                "to start with an empty store."
            )
        if ask("PRAGMA quick_check(1)") != "ok":
            raise self.unusable("is damaged")
        return version

    def _upgrade(self, db: sqlite3.Connection, version: int) -> None:
        """An older release cannot open the result, so the file is copied first."""
        copy = None
        try:
            if version:
                copy = keep_copy(db, self.path.with_stem(f"{self.path.stem}.format-{version}"))
            schema.migrate(db, version)
        except (OSError, sqlite3.Error) as error:
            if copy:  # Or else a service that is started again and again would fill the disk with them.
                copy.unlink()
            if isinstance(error, sqlite3.Error) and _code(error) in (sqlite3.SQLITE_BUSY, *_DAMAGED):
                raise
            is_full = isinstance(error, OSError) or _code(error) in _NO_SPACE
            advice = " Is the disk full? It needs room for two more files of that size." if is_full else ""
            raise StoreError(
                f"{self.path} cannot be {'upgraded' if version else 'made'}: {error}. "
                f"It was not changed.{advice}"
            ) from error
        if copy:
            self._before_upgrade = copy
            log.info("upgraded the store from format %d; the file as it was is kept as %s", version, copy)

    def unusable(self, problem: str) -> UnusableStore:
        copy = self._before_upgrade
        fate = f"As it was before its upgrade, it is kept as {copy}" if copy else "It was not changed"
        return UnusableStore(
            f"{self.path} {problem}. {fate}. Stop the daemon, then restore the file from a "
            "backup, or move it away to start with an empty store."
        )

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        if self._unlock_folder:
            self._unlock_folder()
        self._connection = self._unlock_folder = None


def _check_queue(waiting: int) -> None:
    if waiting >= MAX_WAITING:
        raise StoreError("the store is too busy; the disk may be stuck")


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
