"""Opens the store, and runs all work on it off the event loop.

It uses a rollback journal, not WAL: the store stays one file, and reading needs no free space.
"""

import fcntl
import logging
import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import trio

from bridge.errors import StoreError, Unavailable, UnusableStore
from bridge.store import schema

log = logging.getLogger(__name__)

T = TypeVar("T")
FILE_NAME = "maidlink.db"
MAX_WAITING = 1024
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_NO_SPACE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self.error: str | None = None  # Of the last write.
        self._connection: sqlite3.Connection | None = None
        self._folder_lock: int | None = None
        self._version = 0
        self._damaged = False
        self._turn = trio.CapacityLimiter(1)  # Work runs in the order that it was asked for.

    async def open(self) -> None:
        await self._in_thread(self._open)

    async def close(self) -> None:
        with trio.CancelScope(shield=True):
            await self._in_thread(self._close)

    async def upgrade(self) -> None:
        """Bring the file to today's format. Call it after loading, so that a damaged file is not changed."""
        await self._in_thread(self._migrate_if_there_is_room)

    async def read(self, work: Callable[[sqlite3.Connection], T], empty: T, since: int = 1) -> T:
        """`empty` is the answer while the file is older than the format `since`, which made the tables."""
        return await self._in_thread(lambda: work(self._opened()) if self._version >= since else empty)

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """One transaction, which is on disk when this returns."""

        def transact() -> T:
            if self._damaged:
                raise self.unusable("is damaged")
            self._migrate()
            with self._opened() as connection:
                connection.execute("BEGIN IMMEDIATE")
                result = work(connection)
            self.error = None
            return result

        return await self._in_thread(transact)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        if self._turn.statistics().tasks_waiting >= MAX_WAITING:
            raise StoreError("the store is too busy; the disk may be stuck")
        # A caller that is cancelled does not wait for a slow disk. Its write is whole or absent, and the
        # limiter stays taken until the thread is done, so two threads never share the connection.
        return await trio.to_thread.run_sync(
            self._explained, work, limiter=self._turn, abandon_on_cancel=True
        )

    def _explained(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except sqlite3.Error as error:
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
            self._folder_lock = os.open(self.path.parent, os.O_RDONLY)
            fcntl.flock(self._folder_lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600))
        except BlockingIOError:
            raise Unavailable(
                f"another daemon is using {self.path.parent}; stop it, or give this one its own state_dir"
            ) from None
        except OSError as error:
            raise StoreError(f"cannot open {self.path}: {error.strerror}; check state_dir") from None
        self._connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        self._check(self._connection)
        self._connection.execute("PRAGMA synchronous = EXTRA")

    def _migrate_if_there_is_room(self) -> None:
        """If there is none, each later write tries again."""
        try:
            self._migrate()
        except sqlite3.Error as error:
            if _code(error) not in (*_NO_SPACE, sqlite3.SQLITE_BUSY):
                raise
            self.error = f"the store cannot be made or upgraded: {error}; is the disk full?"
            log.error("%s Reads and commands go on.", self.error)

    def _check(self, connection: sqlite3.Connection) -> None:
        def ask(query: str) -> object:
            return connection.execute(query).fetchone()[0]

        self._version = int(str(ask("PRAGMA user_version")))
        # SQLite takes a file of one byte for an empty database.
        if self.path.stat().st_size and ask("PRAGMA application_id") != schema.APPLICATION_ID:
            raise self.unusable("is not a maidlink store")
        if self._version > len(schema.MIGRATIONS):
            raise UnusableStore(
                f"{self.path} is from a newer maidlink (format {self._version}; this one reads up to "
                f"{len(schema.MIGRATIONS)}). It was not changed. Upgrade maidlink, or move the file away "
                "to start with an empty store."
            )
        if ask("PRAGMA quick_check(1)") != "ok":
            raise self.unusable("is damaged")

    def _migrate(self) -> None:
        for step in schema.MIGRATIONS[self._version :]:
            with self._opened() as connection:
                connection.executescript(
                    f"BEGIN IMMEDIATE; {step}; PRAGMA application_id = {schema.APPLICATION_ID};"
                    f"PRAGMA user_version = {self._version + 1};"
                )
            self._version += 1

    def unusable(self, problem: str) -> UnusableStore:
        return UnusableStore(
            f"{self.path} {problem}. It was not changed. Stop the daemon, then restore the file from a "
            "backup, or move it away to start with an empty store."
        )

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        if self._folder_lock is not None:
            os.close(self._folder_lock)
        self._connection = self._folder_lock = None


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
