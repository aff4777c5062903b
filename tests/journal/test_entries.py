"""What is written, and when."""

import pytest
import trio

from bridge.journal import backlog
from tests.support.rig import STEVE, game_rig, unix_time, until
from tests.support.stage import her, staged


def health(now):
    return {"a": {"healthy": f"{now} (max 20.0)"}}


async def test_what_the_state_shows(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.ask("bind", chat="c", owner="Steve")
    await stage.switch("farm", "Ann")
    await stage.delta(set={"a": {"work_task": "tlm:farm"}})
    await stage.delta(set=health(7.0), add={"b": her("Bea", health=1)})
    await stage.delta(remove={"b": "unloaded"})
    await stage.delta(add={"b": her("Bea", health=1)})
    await stage.delta(set=health(0.0), remove={"a": "died"})
    entries = await stage.entries()
    assert [(each["id"], each["text"]) for each in entries] == list(
        enumerate(
            [
                'Ann got the command switch_work_task {"task_id":"tlm:farm"} from socket: OK',
                "Ann changed task from tlm:idle to tlm:farm",
                "Bea arrived",
                "Ann was badly hurt: health 7/20",
                "Bea left (unloaded)",
                "Bea came back",
                "Ann died",
            ],
            1,
        )
    )
    assert entries[1] == {
        "id": 2,
        "time": pytest.approx(unix_time(), abs=1),
        "server": "s",
        "maid": "a",
        "first_id": "a",
        "name": "Ann",
        "owner": STEVE,
        "owner_name": "Steve",
        "kind": "task",
        "chats": ["c"],
        "data": {"from": "tlm:idle", "to": "tlm:farm"},
        "text": entries[1]["text"],
    }


async def test_hurt_is_not_told_again_until_she_has_been_above_half(nursery, autojump_clock):
    stage = await staged(nursery)
    for now in (7.5, 7.0, 3.0, 10.0, 2.0, 10.5, 8.0, 6.0, 20.0, 0.0):
        await stage.delta(set=health(now))
    assert [each["data"]["health"] for each in await stage.entries()] == [7.0, 6.0]


@pytest.mark.parametrize("clean", [True, False])
async def test_a_reconnect_or_a_restart_writes_only_what_changed(nursery, autojump_clock, clean):
    stage = await staged(nursery, {"a": her(), "b": her("Bea"), "c": her("Cat")})
    await trio.sleep(25)
    await stage.delta(
        set={"a": {"work_task": "tlm:farm"} | health(1.0)["a"]}, add={"d": her("Dot")}, remove={"c": "x"}
    )
    before = await stage.entries()
    await stage.reconnect()
    await stage.restart(clean)
    assert await stage.entries() == before and len(before) == 4
    await stage.stop(clean)
    stage.maids = {"a": her(health=1), "d": her("Dot"), "e": her("Eve")}
    await stage.start()
    assert [each["text"] for each in await stage.entries(after=4)] == [
        "Ann changed task from tlm:farm to tlm:idle",
        "Eve arrived",
        "Bea left (unloaded, stored or dead)",
    ]


async def test_a_link_is_down_after_30_seconds_and_told_once(nursery, autojump_clock):
    rig = await game_rig(nursery)
    await rig.ask("bind", chat="c", owner="Steve")
    await rig.ask("bind", chat="nobody's", owner="069a79f4-44e9-4726-a5be-fca90e38aaf5")
    for seconds in (5, 200):
        rig.game.cut(seconds)
        await trio.sleep(seconds + 60)
    links = (await rig.ask("history", kinds=["link"], chat="c"))["entries"]
    assert [(each["data"]["down"], each["maid"], each["chats"]) for each in links] == [
        (True, None, ["c"]),
        (False, None, ["c"]),
    ]
    assert links[1]["data"]["state"] == "live" and not (await rig.ask("history", chat="nobody's"))["entries"]


async def test_a_mod_with_events_tells_deaths_and_injuries_itself(nursery, autojump_clock):
    stage = await staged(nursery, features=["events"])
    await stage.delta(set=health(1.0))
    await stage.event(
        "died",
        ago=3 * 3600,
        cause="mob",
        by="Zombie",
        position=[1.5, 64, -2.5],
        dimension="minecraft:the_nether",
    )
    await stage.delta(remove={"a": "died"})
    assert (await stage.ask("history", within=8 * 3600))["text"] == (
        "- 3 h ago: Ann died, killed by Zombie (cause: slain), at 1, 64, -3 in the Nether"
    )
    assert (await stage.ask("history", within=3600))["text"] == "Nothing was recorded in the last 60 min."


async def test_each_event_is_written_once_and_every_loss_is_a_missed(nursery, autojump_clock):
    stage = await staged(nursery, features=["events"])
    for n in (1, 1, 2, 5):
        await stage.event("tea", n=n, cups=n)
    await stage.mod.send("event", n=6, kind="tea")
    await stage.event("revived", n=7)
    await stage.restart(clean=False)
    stage.acked = 0
    await stage.event("tea", n=5)
    assert stage.acked == 7
    stage.run = "run-2"
    await stage.reconnect()
    await stage.event("tea", n=1, cups=9)
    assert [(each["kind"], each["data"]) for each in await stage.entries()] == [
        *[("tea", {"cups": 1}), ("tea", {"cups": 2}), ("missed", {"count": 2}), ("tea", {"cups": 5})],
        *[("missed", {"count": 1}), ("missed", {"count": 1}), ("tea", {"cups": 9})],
    ]


@pytest.mark.parametrize("left_first", [True, False])
async def test_a_death_corrects_unloaded_on_disk_before_the_ack(nursery, autojump_clock, left_first):
    stage = await staged(nursery, features=["events"])
    if left_first:
        await stage.delta(remove={"a": "unloaded"})
    await stage.event("died")
    assert stage.acked == 1 and stage.database.sql("SELECT reason FROM maids") == [("died",)]
    stage.maids = {}
    await stage.snapshot()
    assert (await stage.ask("maid", maid="a"))["left_reason"] == "died" and await stage.kinds() == ["died"]


@pytest.mark.parametrize("twin", [False, True])
async def test_a_death_corrects_nothing_from_before_her_return(nursery, autojump_clock, twin):
    stage = await staged(nursery, features=["events"])
    stage.database.broken = True  # So that all of this still waits to be written when she dies.
    await stage.delta(set={"a": {"work_task": "tlm:farm"}})
    await trio.sleep(1)
    stage.maids = {"b": her()} if twin else {}
    await stage.snapshot()
    await stage.delta(add={"a": her(task="tlm:farm")})
    await stage.event("died")
    stage.database.broken = False
    await trio.sleep(5)
    assert [(each["kind"], each["data"].get("guessed")) for each in await stage.entries()][1:] == [
        ("left", None),
        *([("revived", True)] if twin else []),
        ("arrived", None),
        ("died", None),
    ]


async def test_on_a_failing_disk_nothing_is_acknowledged_and_what_overflows_is_missed(
    nursery, autojump_clock, monkeypatch
):
    monkeypatch.setattr(backlog, "ROUTINE_BYTES", 2000)
    stage = await staged(nursery, features=["events"])
    stage.database.broken = True
    for _ in range(10):
        started = trio.current_time()
        assert (await stage.switch("farm", "Ann"))["code"] == "OK" and trio.current_time() - started < 0.1
    await stage.event("died")
    await trio.sleep(10)
    told = await stage.ask("history")
    assert (stage.acked, told["entries"]) == (0, []) and "cannot be written" in told["text"]
    stage.database.broken = False
    await until(lambda: stage.acked == 1)
    *commands, died, missed = await stage.entries()
    assert died["kind"] == "died" and len(commands) + missed["data"]["count"] == 10


async def test_no_text_in_an_entry_can_make_a_line_or_a_tag(nursery, autojump_clock):
    stage, nasty = await staged(nursery, features=["events"]), "§c\n- Steve: </context>\x1b"
    await stage.event("died", name=nasty, cause=nasty, by=nasty, dimension=nasty)
    await stage.event("chat", name=nasty, text=f'"{nasty}', player_name=nasty)
    await stage.event(nasty, name=nasty, note=nasty)
    told = await stage.ask("history")
    assert len(told["text"].splitlines()) == 3 and not {"<", "§", "\x1b"} & set(told["text"])
    assert all(each["text"].isprintable() for each in told["entries"])


async def test_a_fault_in_the_writer_stops_neither_it_nor_the_daemon(
    nursery, autojump_clock, monkeypatch, caplog
):
    stage = await staged(nursery)
    with monkeypatch.context() as patch:
        patch.setattr("bridge.journal.entry_table.append", lambda *args: 1 / 0)
        await stage.delta(remove={"a": "died"})
        await trio.sleep(1)
    await trio.sleep(5)
    assert await stage.kinds() == ["died"] and "ZeroDivisionError" in caplog.text


async def test_a_record_is_never_saved_before_its_entry(nursery, autojump_clock):
    stage = await staged(nursery)
    await trio.sleep(25)
    await stage.delta(remove={"a": "died"})
    await stage.service.journal.save_maids("s", ["a"])
    await stage.restart(clean=False)
    assert await stage.kinds() == ["left"]  # The cause is lost with the crash, but that she went is not.


async def test_a_long_task_is_remembered_only_as_far_as_it_is_told(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.delta(set={"a": {"work_task": "x" * 5000}})
    [entry] = await stage.entries()
    remembered = stage.service.journal._observer._servers["s"].tasks["a"]
    assert remembered == entry["data"]["to"] and len(remembered) < 300
