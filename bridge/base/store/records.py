"""Small records that are read from memory: bindings, pairings, and the shelves of JSON for bots and orders.

A change never waits for the disk. All changes up to a moment are written in one transaction, so an alert and
the place in the journal from which it was made are on disk together or not at all.
"""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, MutableMapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
import trio

from bridge.base.errors import StoreError
from bridge.base.store.database import Database

log = logging.getLogger(__name__)

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
RETRY_AFTER = 2.0
Statement = tuple[str, Sequence[object]]


class Records:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._shelves: dict[str, Shelf[Any]] = {}
        self._unsaved: dict[
            tuple[Callable[[Any], Statement], Hashable], None
        ] = {}  # In the order of the changes.
        self._changes = self._saved = 0  # How many there have been, and how many of them are on disk.
        self._wanted = trio.Event()
        self._saving = trio.StrictFIFOLock()

    def shelf(self, name: str, record_type: type[T]) -> "Shelf[T]":
        """The name, and the names of the type's fields, are a part of the store's format."""
        self._shelves[name] = shelf = Shelf(self, name, record_type)
        return shelf

    async def load(self) -> None:
        query = "SELECT shelf, key, value FROM chat_records ORDER BY rowid"
        for name, key, value in await self.database.read(lambda db: db.execute(query).fetchall()):
            try:
                self._shelves[name].restore(key, value)
            except (KeyError, msgspec.DecodeError):
                log.warning("one of the stored %s cannot be read, and is left out", name)

    def note_change(self, as_it_is: Callable[[K], Statement], key: K, *, urgent: bool = True) -> None:
        """At the next write, `as_it_is(key)` gives the statement that makes the store agree with memory."""
        self._unsaved[as_it_is, key] = None
        self._changes += 1
        if urgent:
            self._wanted.set()

    async def save(self) -> None:
        """Return when every change so far is on disk, or raise `StoreError`."""
        wanted = self._changes
        async with self._saving:
            if self._saved >= wanted:  # An earlier write took them along, so a later failure is not theirs.
                return
            keys, self._unsaved, changes = self._unsaved, {}, self._changes
            try:
                await self._write([as_it_is(key) for as_it_is, key in keys])
                self._saved = changes
            except BaseException:
                self._unsaved = keys | self._unsaved
                self._wanted.set()
                raise

    async def write_first(self, statements: Iterable[Statement]) -> None:
        """For a change that must fail if the disk does. Make it in memory before the next checkpoint."""
        with trio.CancelScope(shield=True):  # Or the file and memory could end up different.
            async with self._saving:
                await self._write(list(statements))

    async def _write(self, statements: list[Statement]) -> None:
        await self.database.write(lambda db: [db.execute(*each).rowcount for each in statements])

    async def try_to_save(self) -> bool:
        """`status` tells of a failure, and `keep_saving` tries again."""
        with suppress(StoreError):
            await self.save()
            return True
        return False

    async def keep_saving(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted = trio.Event()
            if not await self.try_to_save():
                await trio.sleep(RETRY_AFTER)


class Shelf(MutableMapping[str, T]):
    """The records of one type, oldest first."""

    def __init__(self, records: Records, name: str, record_type: type[T]) -> None:
        self._records, self._name, self._type = records, name, record_type
        self._values: dict[str, T] = {}

    def __getitem__(self, key: str) -> T:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __setitem__(self, key: str, value: T) -> None:
        if self._values.get(key) != value:
            self._values[key] = value
            self._records.note_change(self._as_it_is, key)

    def __delitem__(self, key: str) -> None:
        del self._values[key]
        self._records.note_change(self._as_it_is, key)

    def set_quietly(self, key: str, value: T) -> None:
        """For a change that is not worth a write of its own. It goes to the disk with the next."""
        self._values[key] = value
        self._records.note_change(self._as_it_is, key, urgent=False)

    def restore(self, key: str, encoded: str) -> None:
        self._values[key] = msgspec.json.decode(encoded, type=self._type)

    def _as_it_is(self, key: str) -> Statement:
        if key not in self._values:
            return "DELETE FROM chat_records WHERE (shelf, key) = (?, ?)", (self._name, key)
        value = msgspec.json.encode(self._values[key]).decode()
        query = "INSERT INTO chat_records VALUES (?, ?, ?) ON CONFLICT (shelf, key) DO UPDATE SET value = ?"
        return query, (self._name, key, value, value)
