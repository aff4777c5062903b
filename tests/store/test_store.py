import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from random import Random

import msgpack
import pytest
import trio

from bridge.base.client import DaemonError
from bridge.base.errors import MaidlinkError, NotFound, StoreError, Unavailable, UnusableStore
from bridge.base.store import schema
from bridge.base.store.database import Database
from bridge.journal import server_table as servers
from bridge.journal.entries import Row
from bridge.journal.kinds import ALL_RANKS
from bridge.plugins import store as plugin_store
from bridge.plugins.store import PluginStore
from tests.support.http import http_section
from tests.support.live import NOBODY, live_daemon, server, start_game
from tests.support.process import MAIDLINK, daemon_process
from tests.support.rig import CIRNO, REIMU, SAKUYA, STEVE, until

# Each was written by a daemon of that format. Never write one again: add a file for each later format.
FORMAT_1 = Path(__file__).with_name("format-1.db")
FORMAT_2 = Path(__file__).with_name("format-2.db")
FORMAT_3 = Path(__file__).with_name("format-3.db")
FORMAT_4 = Path(__file__).with_name("format-4.db")
DOWN = server(f"ws://{NOBODY}")
COUNTER = """
from bridge.plugins import Plugin
plugin = Plugin(name="Counter", module_name="counter")

@plugin.mount_prompt_inject_method(name="count")
async def count(ctx):
    number = str(int(await plugin.store.get() or 0) + 1)
    await plugin.store.set(value=number)
    return number
"""


@pytest.fixture
def stored(folder):
    (folder / "state").mkdir()
    return Path(shutil.copy(FORMAT_1, folder / "state/maidlink.db"))


def sql(file, query):
    with closing(sqlite3.connect(file)) as db, db:
        return db.execute(query).fetchall()


@pytest.mark.parametrize("later_steps", [[], ["CREATE TABLE later (x)"]])
async def test_format_1_opens_whole(folder, stored, monkeypatch, later_steps):
    monkeypatch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS + later_steps)
    async with live_daemon(folder, DOWN + "[store]\nkeep_days = 36500") as live:
        bindings = [(each["chat"], each["name"], each["access"]) for each in await live.ask("bindings")]
        assert bindings == [("群", REIMU, "control"), ("nekro/group", "Steve", "read")]
        maids = {each["name"]: each["left_reason"] for each in await live.ask("maids")}
        assert maids == {REIMU: "unseen", SAKUYA: "unseen", CIRNO: "died"}
        assert "- Work task: touhou_little_maid:farm\n" in (await live.ask("context", maid=REIMU))["text"]
        assert await PluginStore("notes", live.service.database).get("群", "u", "k") == "买茶"
    assert sql(stored, "PRAGMA user_version") == [(len(schema.MIGRATIONS),)]


@pytest.mark.parametrize("later_steps", [[], ["CREATE TABLE later (x)"]])
async def test_format_2_opens_whole(folder, stored, monkeypatch, later_steps):
    shutil.copy(FORMAT_2, stored)
    assert sql(stored, "PRAGMA user_version") == [(2,)]
    monkeypatch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS + later_steps)
    async with live_daemon(folder, DOWN + "[store]\nkeep_days = 36500") as live:
        bindings = [(b["chat"], b["name"], b["access"], b["voice"]) for b in await live.ask("bindings")]
        assert bindings == [
            ("群", REIMU, "control", True),
            ("nekro/group", "Steve", "read", False),
            ("alex", CIRNO, "read", False),
        ]
        maids = {(each["name"], each["left_reason"]): each for each in await live.ask("maids")}
        assert set(maids) == {(REIMU, "unseen"), (SAKUYA, "unloaded"), (CIRNO, "died"), (CIRNO, "unseen")}
        assert maids[SAKUYA, "unloaded"]["left_seen"]
        dead, revived = maids[CIRNO, "died"], maids[CIRNO, "unseen"]
        assert dead["replaced_by"] == revived["id"] == (await live.ask("maid", maid=CIRNO, chat="alex"))["id"]
        assert "- Work task: touhou_little_maid:farm\n" in (await live.ask("context", maid=REIMU))["text"]
        assert await PluginStore("notes", live.service.database).get("群", "u", "k") == "买茶"

        entries = (await live.ask("history"))["entries"]
        kinds = "chat task command said hurt died revived left arrived missed brewed left link"
        assert [(each["id"], each["kind"]) for each in entries] == list(enumerate(kinds.split(), 3))
        data = {each["kind"]: each["data"] for each in entries}
        assert (data["chat"]["text"], data["said"]["text"], data["said"]["reply_to"]) == (
            "去种地吧",
            "好的",
            3,
        )
        assert (data["died"]["by"], data["revived"]["was"]) == ("Zombie", dead["id"])
        own = (await live.ask("history", maid=revived["id"], kinds=["died", "revived"]))["entries"]
        assert [(each["maid"], each["first_id"]) for each in own if each["maid"]] == [
            (dead["id"], dead["id"]),
            (revived["id"], dead["id"]),
        ]
        assert revived["first_id"] == dead["id"]
        assert (data["missed"], data["brewed"]) == ({"count": 2}, {"cups": 3})
        for chat, talk in ("群", {"chat", "said"}), ("nekro/group", set()):
            seen = {each["kind"] for each in (await live.ask("history", chat=chat))["entries"]}
            assert seen & {"chat", "said"} == talk
        # The first two entries were pruned, and this chat's last turn was before the death.
        assert (await live.ask("history", after=1))["entries"][0]["kind"] == "missed"
        assert f"{CIRNO} died" in (await live.ask("turn", chat="alex", message="hi"))["text"]
        memory = await servers.load(live.service.database, "s")
        assert (memory.all_saved, memory.down, list(memory.runs.values())) == (True, {"s"}, [6])
    assert sql(stored, "PRAGMA user_version") == [(len(schema.MIGRATIONS),)]


async def test_format_3_opens_whole(folder, stored):
    shutil.copy(FORMAT_3, stored)
    assert sql(stored, "PRAGMA user_version") == [(3,)]
    async with live_daemon(folder, DOWN + "[store]\nkeep_days = 36500") as live:
        bindings = [(b["chat"], b["access"], b["voice"], b["lapsed"]) for b in await live.ask("bindings")]
        assert bindings == [
            ("群", "control", True, False),
            ("given", "read", False, True),
            ("alex", "read", False, False),
        ]
        her = await live.ask("maid", maid="小红", chat="alex")
        assert her["name"] == CIRNO and her["id"] != her["first_id"]
        own = (await live.ask("history", chat="alex", kinds=["died", "revived"]))["entries"]
        assert [(each["kind"], each["first_id"]) for each in own] == [
            ("died", her["first_id"]),
            ("revived", her["first_id"]),
        ] * 2
        assert "去种地吧" in str((await live.ask("history"))["entries"])
        assert await PluginStore("notes", live.service.database).get("群", "u", "k") == "买茶"


async def test_format_4_opens_whole(folder, stored, caplog):
    """Steve paired and lost a maid while the bot was away. Then he opened another world, and farmed."""
    shutil.copy(FORMAT_4, stored)
    assert sql(stored, "PRAGMA user_version") == [(4,)]
    config = DOWN + DOWN.replace(".s]", ".farm]") + "[store]\nkeep_days = 36500\n"
    config += http_section({"bot": 'access = "control"'})
    async with live_daemon(folder, config) as live:
        bot = live.service.caller(live.service.config.clients[0])
        bindings = [(b["chat"], b["access"], b["voice"], b["share"]) for b in await live.ask("bindings")]
        assert bindings == [("bot/群", "read", True, True), ("all", "control", False, False)]
        paired = [
            (each["account"], each["player_name"], each["world"]) for each in await live.ask("pairings", bot)
        ]
        assert set(paired) == {("qq:1001", "Steve", "s"), ("1002", "Alex", None)}
        first, second = (each["world"] for each in live.status()["worlds"])
        for chat, world in ("bot/群", first), ("all", second):
            roster = await live.ask("roster", chat=chat, server="s")
            assert {each["world"] for each in roster["maids"]} == {world}
        kinds = [each["kind"] for each in (await live.ask("history", server="s"))["entries"]]
        assert kinds == ["chat", "said", "owner_joined", "task", "command", "died", "hurt"]
        assert [each["when"] for each in (await live.ask("orders"))["orders"]] == ["every dawn"]
        assert (await live.ask("report", within=10**9))["maids"][0]["items"] == {"minecraft:wheat": 37}
        his = await live.ask("history", bot, chat="私聊", account="qq:1001", private=True)
        assert "去种地吧" in his["text"] and "hurt" not in his["text"]
        settings = await live.ask("chat_settings", bot, chat="群")
        assert (settings["alerts"], settings["greet"]) == ("text", True)
        assert live.service.chat_settings.private_chat("bot/", "qq:1001") == "bot/私聊"
        assert await PluginStore("notes", live.service.database).get("群", "u", "k") == "买茶"
        with trio.fail_after(20), await live.ask("outbox", bot) as feed:
            while not (
                alerts := [each for each in await feed.next() if f"{SAKUYA}（Steve）死了" in each["text"]]
            ):
                pass
        assert alerts[0]["mentions"] == ["qq:1001"] and "重伤" not in alerts[0]["text"]
    assert "cannot be read" not in caplog.text


def test_the_newest_file_has_the_tables_that_the_steps_make():
    """A released step never changes, and each new one needs a file."""
    tables = "SELECT name, group_concat(info) FROM (SELECT m.name, p.name AS info FROM sqlite_master m "
    tables += "LEFT JOIN pragma_table_info(m.name) p) GROUP BY name"
    with closing(sqlite3.connect(":memory:")) as db:
        schema.migrate(db, 0)
        newest = FORMAT_1.with_name(f"format-{len(schema.MIGRATIONS)}.db")
        assert newest.exists() and sql(newest, tables) == db.execute(tables).fetchall()


@pytest.mark.parametrize("source", [FORMAT_1, FORMAT_2])
async def test_an_older_binding_takes_the_owner_that_she_has(folder, stored, source):
    shutil.copy(source, stored)
    async with live_daemon(folder, DOWN + "[store]\nkeep_days = 36500") as live:
        her = await live.ask("maid", maid=REIMU)
    query = (
        "SELECT her_owner, lapsed, access FROM bindings WHERE chat IN ('群', 'nekro/group') ORDER BY rowid"
    )
    assert sql(stored, query) == [(her["owner"], 0, "control"), (None, 0, "read")] and her["owner"]


async def test_the_migration_itself_files_her_entries_under_her_first_id(folder, stored):
    shutil.copy(FORMAT_2, stored)
    [(old, new)] = sql(stored, "SELECT old, new FROM revivals")
    sql(stored, f"INSERT INTO revivals VALUES ('s', 'oldest', '{old}', 'died', 0)")
    await (database := Database(folder / "state")).open()
    await database.close()
    assert dict(sql(stored, "SELECT uuid, first_id FROM lives")) == dict.fromkeys(
        ["oldest", old, new], "oldest"
    )
    assert dict(sql(stored, "SELECT maid, first_id FROM journal WHERE first_id NOT NULL")) == {
        old: "oldest",
        new: "oldest",
    }


async def test_the_migration_ranks_entries_as_new_ones_are_ranked(folder, stored):
    shutil.copy(FORMAT_2, stored)
    await (database := Database(folder / "state")).open()
    await database.close()
    rows = sql(stored, f"SELECT rank, {', '.join(Row._fields)} FROM journal")
    assert all(rank == Row(*row).rank for rank, *row in rows) and {row[0] for row in rows} == set(ALL_RANKS)


async def test_a_key_in_an_old_store_is_read_as_words(folder, stored):
    key = "model.touhou_little_maid.cirno.name"
    blob = msgpack.packb({"name": key, "owner": STEVE, "values": {}}).hex()
    sql(stored, f"UPDATE maids SET maid = x'{blob}' WHERE reason = 'died'")
    async with live_daemon(folder, DOWN + "[store]\nkeep_days = 36500") as live:
        row = await live.ask("maid", maid=key)
        assert (row["name"], row["first_id"]) == ("Cirno", row["id"])


async def test_a_migration_that_fails_changes_nothing(folder, stored, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "DELETE FROM bindings; nonsense"])
    with pytest.RaisesGroup(StoreError, allow_unwrapped=True):
        async with live_daemon(folder):
            pass
    assert stored.read_bytes() == FORMAT_1.read_bytes() and not copies(stored)


def copies(stored):
    return sorted(each.name for each in stored.parent.glob("*format-*"))


def dump(file):
    with closing(sqlite3.connect(file)) as db:
        return sql(file, "PRAGMA user_version"), list(db.iterdump())


async def test_an_upgrade_keeps_a_copy_and_replaces_no_earlier_one(folder, stored, caplog):
    caplog.set_level("INFO")
    for source in FORMAT_1, FORMAT_2, FORMAT_2, None:
        if source:
            shutil.copy(source, stored)
        await (database := Database(folder / "state")).open()
        await database.close()
    assert copies(stored) == ["maidlink.format-1.db", "maidlink.format-2.2.db", "maidlink.format-2.db"]
    for name, source in zip(copies(stored), [FORMAT_1, FORMAT_2, FORMAT_2], strict=True):
        assert dump(stored.with_name(name)) == dump(source) and name in caplog.text


async def test_a_damaged_maid_in_an_old_store_names_the_copy(folder, stored):
    sql(stored, "UPDATE maids SET maid = x'c1'")
    says = pytest.RaisesExc(UnusableStore, match="holds a damaged maid.*kept as .*maidlink.format-1.db")
    with pytest.RaisesGroup(says, allow_unwrapped=True):
        async with live_daemon(folder, DOWN):
            pass


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
@pytest.mark.parametrize("room_for_the_copy", [False, True])
def test_an_upgrade_on_a_full_disk_changes_nothing(folder, stored, room_for_the_copy):
    import resource

    limit = stored.stat().st_size + 4096 if room_for_the_copy else 8192
    (folder / "maidlink.toml").write_text('state_dir = "state"\n[debug]\nsocket = "s.sock"')
    done = subprocess.run(
        [*MAIDLINK, "run", "--config", folder / "maidlink.toml"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        timeout=60,
    )
    assert done.returncode and b"It was not changed. Is the disk full?" in done.stderr
    assert stored.read_bytes() == FORMAT_1.read_bytes() and not copies(stored)


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda file: file.write_bytes(b"x"), "is not a maidlink store"),
        (lambda file: file.write_bytes(b"junk" * 5000), "restore the file from a backup"),
        (lambda file: os.truncate(file, 10_000), "is damaged"),
        (lambda file: sql(file, "PRAGMA application_id = 1"), "is not a maidlink store"),
        (lambda file: sql(file, "PRAGMA user_version = 99"), "from a newer maidlink"),
    ],
)
async def test_an_unusable_file_is_never_changed(folder, stored, spoil, says):
    spoil(stored)
    before = stored.read_bytes()
    with pytest.RaisesGroup(pytest.RaisesExc(UnusableStore, match=says), allow_unwrapped=True):
        async with live_daemon(folder, DOWN + "[store]\nkeep_days = 36500"):
            pass
    assert stored.read_bytes() == before


async def test_old_maids_expire(folder, stored):
    sql(stored, f"UPDATE maids SET true_at = {time.time()} - 86400 * (29 + 2 * (reason = 'died'))")
    async with live_daemon(folder, DOWN) as live:
        assert (await live.ask("maid", maid=REIMU))["age"] == pytest.approx(29 * 86400, abs=600)
        await until(lambda: len(sql(stored, "SELECT uuid FROM maids")) == 2)
        with pytest.raises(NotFound):
            await live.ask("maid", maid=CIRNO)


async def test_two_daemons_cannot_share_a_store(folder):
    async with live_daemon(folder):
        with pytest.raises(Unavailable, match="another daemon is using"):
            await (second := Database(folder / "state")).open()
        await second.close()


async def test_deltas_are_not_written_but_a_departure_and_a_stop_are(folder, nursery):
    game, file = await start_game(nursery), folder / "state/maidlink.db"
    async with live_daemon(folder, server(game.url)) as live:
        await until(lambda: live.status()["counters"]["deltas"] >= 2)
        assert sql(file, "SELECT reason FROM maids") == []
        game.world.remove(game.maids[2].id, "died")
        await until(lambda: sql(file, "SELECT reason FROM maids") == [("died",)])
    assert len(sql(file, "SELECT reason FROM maids")) == 3


async def test_a_plugins_values_are_its_own_and_bounded(folder, monkeypatch):
    monkeypatch.setattr(plugin_store, "MAX_PLUGIN_BYTES", 1000)
    async with live_daemon(folder) as live:
        ours, theirs = (PluginStore(name, live.service.database) for name in "ab")
        for _ in range(3):
            await ours.set(*(key := ("chat", "user", "key")), value="x" * 600)
        assert await theirs.get(*key) is None and await ours.get("chat", "", "key") is None
        with pytest.raises(StoreError, match="delete something"):
            await ours.set("other", value="x" * 600)
        with pytest.raises(ValueError, match="65536 at most"):
            await ours.set(*key, value="茶" * 30_000)
        await ours.delete(*key)
        await ours.set("other", value="x" * 600)
        assert await ours.get(*key) is None


async def test_a_bound_chat_gets_old_state_after_a_kill_with_the_game_down(folder, nursery):
    game = await start_game(nursery)
    async with daemon_process(folder, server(game.url)) as daemon:
        await daemon.live()
        await daemon.ask("call", maid=REIMU, tool="switch_work_task", args={"task_id": "farm"})
        await daemon.ask("bind", chat="c", maid=REIMU)
    async with live_daemon(folder, DOWN) as live:
        text = (await live.ask("turn", chat="c", message="hi"))["text"]
    assert "farm\n- Data status: not live; the link to the game has been down since the bridge" in text


@pytest.mark.parametrize("seed", range(2))
async def test_kill_9_during_writes_loses_nothing_that_was_acknowledged(folder, seed):
    (folder / "counter.py").write_text(COUNTER)
    random, bound, counted = Random(seed), set(), [0]

    async def keep_writing(daemon):
        try:
            while True:
                await daemon.ask("bind", chat=(chat := str(random.random())), owner=STEVE)
                bound.add(chat)
                [block] = (await daemon.ask("turn", chat="c", message=""))["blocks"]
                assert int(block["text"]) > counted[-1]
                counted.append(int(block["text"]))
        except MaidlinkError as error:
            assert not isinstance(error, DaemonError)

    for _ in range(4):
        config = '[plugins]\nload = ["counter.py"]\ntimeout = 30'
        async with daemon_process(folder, config) as daemon, trio.open_nursery() as nursery:
            assert bound <= {each["chat"] for each in await daemon.ask("bindings")}
            nursery.start_soon(keep_writing, daemon)
            await until(lambda before=len(counted): len(counted) > before)  # noqa: B008
            await trio.sleep(random.uniform(0, 0.1))
            daemon.process.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
async def test_on_a_full_disk_reads_and_commands_go_on(folder, nursery):
    import resource

    game = await start_game(nursery)
    async with daemon_process(folder, server(game.url)) as daemon:
        await daemon.live()
        await daemon.ask("bind", chat="c", maid=REIMU)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        with pytest.raises(DaemonError, match="is the disk full"):
            await daemon.ask("bind", chat="d", maid=SAKUYA)
        assert "<context>" in (await daemon.ask("turn", chat="c", message=""))["text"]
        assert (await daemon.ask("call", maid=REIMU, tool="switch_sit", args={"sit": True}))["code"] == "OK"
        assert (await daemon.ask("status"))["store_error"] and not await daemon.ask("bindings", chat="d")
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert await daemon.ask("bind", chat="d", maid=SAKUYA)
