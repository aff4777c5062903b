"""What must not be lost: to a stop, a wrong date, a bad schema or a crash."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import trio
from attrs import evolve

from bridge.base.store import backup
from bridge.journal import entry_table as table
from bridge.journal import maid_table as maids
from bridge.journal.entries import Row
from protocol.messages import Tool
from tests.support.live import NOBODY, live_daemon, server, start_game
from tests.support.process import MAIDLINK, daemon_process
from tests.support.rig import ALEX, REIMU, STEVE, unix_time, until
from tests.support.stage import her, staged

DAY = 86400
DOWN = server(f"ws://{NOBODY}")


async def ids(stage):
    return sorted(each["id"] for each in await stage.ask("maids"))


async def three_who_left(nursery):
    """`ahead` is how far the machine's date is off."""
    ahead = [0]
    stage = await staged(
        nursery, {"a": her(), "b": her("Bea"), "c": her("Cat", ALEX)}, now=lambda: unix_time() + ahead[0]
    )
    await stage.delta(remove={"a": "unloaded", "b": "died", "c": "unloaded"})
    await trio.sleep(1)
    return stage, ahead


@pytest.mark.parametrize("put_right_while_running", [False, True])
async def test_a_date_far_ahead_deletes_nothing(nursery, autojump_clock, put_right_while_running):
    stage, ahead = await three_who_left(nursery)
    for _ in range(3):
        ahead[0] = 40 * DAY
        await stage.restart()
    if put_right_while_running:
        ahead[0] = 0
    stage.service.journal._writer.expire_now()
    await trio.sleep(30)
    ahead[0] = 0
    await stage.restart()
    assert await ids(stage) == ["a", "b", "c"] and len(await stage.entries()) == 3
    assert (await stage.ask("maid", maid="a"))["age"] < 100


@pytest.mark.parametrize("wrong_by", [365 * DAY, -365 * DAY])
async def test_one_entry_with_a_wrong_date_does_not_stop_expiry(nursery, autojump_clock, wrong_by):
    stage, ahead = await three_who_left(nursery)
    for ahead[0], task in (wrong_by, "wrong"), (0, "old"):
        await stage.restart()
        await stage.delta(add={task: her(task)})
        await trio.sleep(1)
    assert ("an unknown time ago: wrong" in (await stage.ask("history"))["text"]) == (wrong_by > 0)
    await trio.sleep(100)
    await stage.delta(add={"young": her("young")})
    stage.configure(keep_days=0.001)
    await trio.sleep(1)
    assert [each["name"] for each in await stage.entries()] == ["young"]


async def test_a_bound_maid_never_expires(nursery, autojump_clock):
    stage, _ = await three_who_left(nursery)
    await stage.ask("bind", chat="c", owner=STEVE)
    await trio.sleep(100)
    stage.configure(keep_days=0.001)
    await trio.sleep(1)
    await stage.restart()
    assert await ids(stage) == ["a", "b"]


async def test_a_dead_bound_maid_keeps_her_tombstone_until_she_is_revived(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "c": her("Cat", ALEX)}, ["events"])
    await stage.ask("bind", chat="c", owner=STEVE)
    await stage.event("hurt")
    await stage.event("died", tombstone=[1, 64, 2])
    await stage.event("died", "c", name="Cat", owner=ALEX)
    await stage.delta(remove=dict.fromkeys("ac", "died"))
    await trio.sleep(100)
    stage.configure(keep_days=0.001)
    await trio.sleep(1)
    await stage.restart()
    [death] = await stage.entries()
    assert death["data"] == {"tombstone": [1, 64, 2]} and await ids(stage) == ["a"]
    await stage.delta(add={"a2": her(was="a")})
    await trio.sleep(100)
    stage.configure(keep_days=0.001)
    await trio.sleep(1)
    assert await stage.entries() == [] and await ids(stage) == ["a2"]


async def test_a_server_that_left_the_config_keeps_its_bound_maids(nursery, autojump_clock):
    stage, _ = await three_who_left(nursery)
    await stage.ask("bind", chat="c", owner=STEVE)
    await stage.rig.servers.apply({})
    await trio.sleep(100)
    stage.configure(keep_days=0.001)
    await trio.sleep(1)
    assert stage.database.sql("SELECT uuid FROM maids ORDER BY 1") == [("a",), ("b",)]


async def test_a_long_absence_is_believed_in_the_end(nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr("bridge.journal.retention.CATCH_UP", 2000)
    stage, ahead = await three_who_left(nursery)
    ahead[0] = 40 * DAY
    await stage.restart()
    await trio.sleep(3700)
    assert await ids(stage) == []


async def test_a_schema_that_cannot_be_stored_costs_only_the_saved_tools(nursery, autojump_clock):
    stage = await staged(nursery)
    mirror = stage.service.links["s"].mirror
    mirror.catalog = evolve(mirror.catalog, tools=(Tool("pour", "", {"maximum": 10**20}),))
    await stage.stop()
    [(_, saved)] = await maids.load(stage.database, "s")
    assert saved.catalog.tasks and not saved.catalog.tools


@pytest.mark.parametrize("pause", [0, 0.3])
async def test_a_stop_saves_every_death(folder, nursery, pause):
    game = await start_game(nursery)
    game.without, game.world.step = {"events"}, lambda ticks: None
    crowd = [game.world.add(f"M{n}", STEVE).id for n in range(900)]
    async with live_daemon(folder, server(game.url)) as live:
        await live.live()
        for id in crowd:
            game.world.kill(id)
        await until(lambda: live.status()["departed"] == len(crowd))
        await trio.sleep(pause)
    async with live_daemon(folder, DOWN) as live:
        assert sum(each["left_reason"] == "died" for each in await live.ask("maids")) == len(crowd)
        assert len((await live.ask("history", kinds=["died"], limit=1000))["entries"]) == len(crowd)


async def test_a_stop_tries_a_failing_store_only_once(nursery, autojump_clock, monkeypatch):
    stage, tries = await staged(nursery), []
    await stage.rig.servers.apply(
        {name: evolve(stage.service.links["s"].config, name=name) for name in "stuvwx"}
    )
    await trio.sleep(5)
    stage.database.broken, write = True, stage.database.write
    monkeypatch.setattr(stage.database, "write", lambda work: tries.append(work) or write(work))
    await stage.service.save()
    assert len(tries) == 1


async def back_up(*arguments):
    done = await trio.run_process(
        [*MAIDLINK, "backup", *arguments], capture_stderr=True, capture_stdout=True, check=False
    )
    return done.returncode, done.stderr.decode()


async def test_a_backup_of_a_running_daemon_can_be_restored(folder, nursery):
    game, copy = await start_game(nursery), folder / "copy.db"
    async with daemon_process(folder, server(game.url)) as daemon, trio.open_nursery() as writers:

        async def keep_binding():
            for number in range(10**6):
                await daemon.ask("bind", chat=f"later {number}", owner=STEVE)

        await daemon.live()
        await daemon.ask("bind", chat="c", maid=REIMU)
        writers.start_soon(keep_binding)
        for _ in range(2):
            assert await back_up(copy, "--socket", daemon.socket) == (0, "")
        writers.cancel_scope.cancel()
    shutil.rmtree(folder / "state")
    (folder / "state").mkdir()
    shutil.copy(copy, folder / "state/maidlink.db")
    async with live_daemon(folder, DOWN) as live:
        assert [each["name"] for each in await live.ask("bindings", chat="c")] == [REIMU]
    assert copy.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("mishap", ["lost", "put back"])
async def test_no_number_of_backups_replaces_the_last_good_one(folder, mishap):
    store, copy = folder / "state/maidlink.db", folder / "nightly.db"
    async with live_daemon(folder):
        shutil.copy(store, folder / "older")
    async with live_daemon(folder) as live:
        await live.service.database.write(
            lambda db: table.append(db, [Row(0, 1, "s", "", "", "", "x", "{}")], 1)
        )
    assert [backup.back_up(store, copy) for _ in range(3)] == [None, *[folder / "nightly.previous.db"] * 2]
    good = copy.read_bytes()
    store.unlink()
    if mishap == "put back":
        shutil.copy(folder / "older", store)
    async with live_daemon(folder):
        for _ in range(3):
            backup.back_up(store, copy)
    assert (folder / "nightly.kept.db").read_bytes() == good and len(list(folder.glob("*nightly*"))) == 3


async def test_a_backup_finds_the_config_that_setup_wrote(folder, monkeypatch):
    async with live_daemon(folder) as live:
        await live.ask("bind", chat="c", owner=STEVE)
    (folder / "maidlink").mkdir()
    (folder / "maidlink/maidlink.toml").write_text('state_dir = "../state"')
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.chdir(folder / "state")
    assert await back_up(folder / "copy.db") == (0, "")


CRASH = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 1")
insert = "INSERT INTO bindings (chat, kind, server, target, access) VALUES (?, 'owner', '', 'x', 'read')"
db.executemany(insert, [(f"{n:500}",) for n in range(2000)])
os._exit(1)
"""


async def test_a_backup_after_a_crash_has_no_half_transaction(folder):
    async with live_daemon(folder) as live:
        await live.ask("bind", chat="c", owner=STEVE)
    store = folder / "state/maidlink.db"
    subprocess.run([sys.executable, "-c", CRASH, store], check=False)
    assert os.path.exists(f"{store}-journal")
    assert await back_up(folder / "copy.db", "--config", folder / "maidlink.toml") == (0, "")
    with closing(sqlite3.connect(folder / "copy.db")) as db:
        assert db.execute("SELECT chat FROM bindings").fetchall() == [("c",)]
    for target in (store, folder / "maidlink.toml", folder):
        status, said = await back_up(target, "--state-dir", store.parent)
        assert status == 1 and "not an earlier backup" in said
    assert "No such file" in (await back_up(folder / "copy.db", "--state-dir", folder / "nowhere"))[1]
