"""What `status` tells of links and commands, and what `resync` and a stop do to them."""

from functools import partial

import pytest
import trio

from bridge.base.errors import Forbidden, RateLimited, Unavailable
from bridge.maids.caller import Caller
from tests.support.rig import ALEX, STEVE, outcome, script_rig, unix_time, until
from tests.support.stage import her, staged

STEVES = Caller("steve", owners=frozenset({STEVE}), chat_prefix="steve/")


async def test_each_counter_counts_its_own_thing_once(nursery, autojump_clock):
    rig = await script_rig(nursery)
    await rig.mod.send("delta", seq=2, tick=1)
    await rig.mod.send("delta", seq=4, tick=2)
    await rig.mod.send("result", id="nobody's", code="OK")
    await rig.switch("farm", "a")
    await trio.sleep(2)
    status = rig.status()
    once = ("connects", "snapshots", "deltas", "gaps", "resyncs", "commands", "late_results")
    assert status.pop("counters") == dict.fromkeys(once, 1) | {"errors": 0}
    assert status.pop("age") == pytest.approx(2.05, abs=0.03)
    assert status.pop("worlds") == [
        {"world": "s", "id": None, "opened": pytest.approx(1.8e9, abs=1), "maids": 1}
    ]
    assert status == {
        "state": "syncing",
        "seq": 2,
        "maids": 1,
        "departed": 0,
        "dialect": "native",
        "tick_rate": None,
        "paused": False,
        "url": "ws://game",
        "mod": "script",
        "last_error": None,
        "problems": [],
    }


async def test_a_narrowed_client_is_told_only_of_its_own_maids(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea", ALEX), "c": her("Cleo")})
    await stage.delta(remove={"c": "died"})
    for name in ("Ann", "Bea"):
        await stage.switch("farm", name)
    status = await stage.ask("status", STEVES)
    assert status.keys() == {"version", "servers", "commands", "voices", "bots"}
    assert [each["maid"] for each in status["commands"]] == ["a"]
    assert status["servers"]["s"]["maids"] == 1 and "counters" not in status["servers"]["s"]
    for method, params in [("plugins", {}), ("trace", {"server": "s"})]:
        with pytest.raises(Forbidden, match=r"^the client steve sees only some maids"):
            await stage.ask(method, STEVES, **params)


async def test_a_resync_needs_control_and_a_link(nursery, autojump_clock):
    rig = await script_rig(nursery)
    with pytest.raises(Forbidden, match=r"^the client reader has read access only$"):
        await rig.ask("resync", Caller("reader", control=False), server="s")
    assert await rig.ask("resync", server="s") == {"server": "s", "requested": True}
    assert await rig.mod.recv() == {"type": "resync"}
    rig.up = False
    rig.mod.end.drop()
    await until(lambda: rig.status()["state"] == "connecting")
    with pytest.raises(Unavailable, match=r"^s is not connected"):
        await rig.ask("resync", server="s")


async def test_a_command_is_shown_whole_to_whoever_sees_its_server(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.switch("farm", "a")
    [command] = (await stage.ask("status", Caller("c", servers=frozenset("s"))))["commands"]
    assert command.pop("at") == pytest.approx(unix_time(), abs=0.001)
    assert 2 * stage.rig.delay <= command.pop("seconds") < 0.05
    assert command == {
        "server": "s",
        "maid": "a",
        "name": "Ann",
        "who": "socket",
        "tool": "switch_work_task",
        "args": '{"task_id":"tlm:farm"}',
        "chat": None,
        "player": None,
        "code": "OK",
    }
    assert (await stage.ask("status", Caller("c", servers=frozenset("t"))))["commands"] == []


async def test_after_a_drain_nothing_more_is_sent(nursery, autojump_clock):
    stage = await staged(nursery)
    with trio.fail_after(0.01):
        await stage.service.commands.drain()
    assert outcome(await stage.switch("farm", "a")) == ("OFFLINE", "Not sent: the bridge is shutting down.")
    assert stage.commands == []


async def test_only_the_last_hundred_commands_are_kept_but_all_are_counted(nursery, autojump_clock):
    stage = await staged(nursery)
    for _ in range(101):
        await stage.switch("no such task", "a")
    assert (len(stage.now("status")["commands"]), stage.status()["counters"]["commands"]) == (100, 101)


async def test_a_client_past_its_rate_is_told_when_to_try_again(nursery, autojump_clock):
    stage, client = await staged(nursery), Caller("c", commands_per_second=4, burst=1)
    stage.service.commands.charge(client)
    with pytest.raises(RateLimited) as caught:
        stage.service.commands.charge(client)
    assert caught.value.data["retry_after"] == 0.25


async def test_a_drain_waits_for_every_command_in_flight(nursery, autojump_clock):
    rig, started = await script_rig(nursery), trio.current_time()
    for timeout in (1, 2):
        nursery.start_soon(partial(rig.switch, "farm", "a", timeout=timeout))
    await trio.sleep(0.1)
    await rig.service.commands.drain()
    assert trio.current_time() - started == pytest.approx(2, abs=0.05)


async def test_the_tick_rate_is_that_of_the_last_few_seconds(nursery, autojump_clock):
    rig, tick = await script_rig(nursery), 0
    for ticks_a_second in [20] * 5 + [5] * 5:
        await trio.sleep(0.98)
        await rig.mod.send("heartbeat", seq=1, tick=(tick := tick + ticks_a_second))
    assert rig.status()["tick_rate"] == 5.0
