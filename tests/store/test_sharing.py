"""The store beside a program that locks it, a query that never ends, and a disk that should get room back."""

import sqlite3
import time
from contextlib import closing

import pytest
import trio

from bridge.base.errors import StoreLocked
from bridge.base.store import database as store
from bridge.base.store import numbers
from bridge.base.store.backup import back_up
from bridge.base.store.database import Database
from bridge.journal import entry_table as table
from bridge.journal.entries import Row
from tests.support.live import live_daemon
from tests.support.rig import STEVE, until

ENDLESS = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@pytest.fixture
async def database(folder):
    await (database := Database(folder / "state")).open()
    yield database
    await database.close()


def another_program(folder, begin):
    other = sqlite3.connect(folder / "state/maidlink.db", isolation_level=None)
    other.execute(begin)
    return closing(other)


async def fill(database, entries):
    now = time.time()
    rows = [Row(0, now, "s", "a", "Ann", STEVE, "tea", f'{{"leaves":"{"x" * 1000}"}}')] * entries
    await database.write(lambda db: table.append(db, rows, now))
    await database.close()


async def test_a_query_stops_when_its_caller_gives_up(database):
    with trio.move_on_after(0.1):
        await database.read(lambda db: db.execute(ENDLESS).fetchall())
    await database.write(lambda db: numbers.put(db, "n", 1))
    assert await database.read(lambda db: numbers.get(db, "n")) == 1 and database.error is None


async def test_a_read_passes_the_writes_that_wait_for_a_lock(folder, database, monkeypatch):
    monkeypatch.setattr(store, "WAIT_FOR_LOCK", 60)
    async with trio.open_nursery() as nursery:
        with another_program(folder, "BEGIN IMMEDIATE"):
            for n in range(3):
                nursery.start_soon(database.write, lambda db, n=n: numbers.put(db, "n", n))
                await trio.sleep(0.05)
            assert await database.read(lambda db: numbers.get(db, "n")) is None
    assert await database.read(lambda db: numbers.get(db, "n")) == 2


async def test_a_write_that_gets_no_lock_says_so(folder, database, monkeypatch):
    monkeypatch.setattr(store, "WAIT_FOR_LOCK", 0)
    with another_program(folder, "BEGIN IMMEDIATE"), pytest.raises(StoreLocked):
        await database.write(lambda db: None)
    assert "locked" in database.error


async def test_on_a_locked_store_history_says_so_and_a_tail_waits(folder, database):
    await fill(database, 3)
    async with live_daemon(folder) as live:
        await live.service.save()
        with await live.ask("tail", after=1) as tail:
            with another_program(folder, "BEGIN EXCLUSIVE"):
                with pytest.raises(StoreLocked, match="close the other program"):
                    await live.ask("history")
                with trio.move_on_after(0.6) as waiting:
                    await tail.next()
            assert waiting.cancelled_caught and [each["id"] for each in await tail.next()] == [2, 3]


async def test_pruning_shrinks_the_file(folder, database):
    await fill(database, 6000)
    assert database.path.stat().st_size > 6e6
    async with live_daemon(folder, "[store]\njournal_megabytes = 1") as live:
        await until(lambda: database.path.stat().st_size < 2e6)
        assert (await live.ask("history", limit=1))["entries"][0]["id"] == 6000


async def test_a_backup_has_no_unused_pages(folder, database):
    await fill(database, 3000)
    with another_program(folder, "DELETE FROM journal WHERE id > 1"):
        back_up(database.path, copy := folder / "copy.db")
    assert copy.stat().st_size < 2e5 < 3e6 < database.path.stat().st_size
    with closing(sqlite3.connect(copy)) as db:
        assert db.execute("SELECT id FROM journal").fetchall() == [(1,)]
