from contextlib import suppress
from itertools import pairwise

import pytest
import trio

from bridge.base.config.settings import ServerConfig
from bridge.base.errors import LinkError
from bridge.base.troubles import TWO_GAMES
from bridge.sim.game import Game
from bridge.sim.native import NativeMod
from bridge.sim.world import World
from tests.support.network import connection
from tests.support.rig import CATALOG, Rig, Script, game_rig, maid, script_rig, served, until


async def test_a_peer_that_accepts_and_closes_causes_no_storm(nursery, autojump_clock):
    async def go_live_and_close(end):
        await Script(end).sync({})
        end.drop()

    rig = await Rig(nursery, lambda end: nursery.start_soon(go_live_and_close, end)).start()
    await trio.sleep(300)
    gaps = [later - earlier for earlier, later in pairwise(rig.dialled_at)]
    assert gaps[0] < 0.6 and all(15 <= gap < 30.1 for gap in gaps[6:]) and len(set(gaps)) == len(gaps) > 10


async def test_the_backoff_resets_after_a_steady_link(nursery, autojump_clock):
    rig = await game_rig(nursery, wait=False)
    rig.up = False
    await trio.sleep(100)
    assert (rig.status()["state"], rig.status()["last_error"]) == ("connecting", "nothing is listening")
    rig.up = True
    await rig.live()
    await trio.sleep(11)
    rig.game.cut(0)
    cut_at = trio.current_time()
    await trio.sleep(1)
    assert 0 < rig.dialled_at[-1] - cut_at < 0.51 and rig.status()["state"] == "live"


async def test_a_gap_is_answered_with_one_resync(nursery, autojump_clock):
    rig = await script_rig(nursery)
    for seq in (3, 4):
        await rig.mod.send("delta", seq=seq, tick=1, set={"a": {"hp": "1"}})
    assert await rig.mod.recv() == {"type": "resync"} and len(rig.ends[0].sent) == 1
    assert rig.status()["state"] == "syncing" and not (await rig.ask("maid", maid="a"))["fresh"]
    await rig.mod.sync({"a": maid(hp="1")}, seq=9)
    assert (rig.status()["state"], rig.status()["seq"]) == ("live", 9)


async def test_a_bad_frame_closes_the_link_and_keeps_the_state(nursery, autojump_clock):
    rig = await script_rig(nursery)
    await rig.mod.send("delta", seq=2, tick=1, set={"a": {"hp": "1"}, "b": 7})
    assert rig.ends[0].closed_with == (1008, "delta.set[b] must be a map")
    assert (await rig.ask("maid", maid="a"))["values"] == {"hp": "20"}


async def test_status_names_a_flawed_key(nursery, autojump_clock):
    rig = await script_rig(nursery, {"a": maid(hp=3)})
    assert rig.status()["state"] == "live" and "the key hp " in rig.status()["problems"][0]


async def test_a_silent_link_is_dead_after_13_seconds(nursery, autojump_clock):
    rig = await script_rig(nursery)
    await until(lambda: rig.ends[0].closed_with)
    assert trio.current_time() == pytest.approx(13.2, abs=0.3)


async def test_a_newer_connection_replaces_the_older(nursery, autojump_clock):
    mods = []
    rig = await Rig(nursery, lambda end: mods.append(Script(end))).start(url=None)
    for hp in ("1", "2"):
        nursery.start_soon(rig.service.links["s"].attach, rig.connect())
        await mods[-1].sync({"a": maid(hp=hp)})
    await mods[0].send("delta", seq=2, tick=1, set={"a": {"hp": "old"}})
    assert rig.ends[0].closed_with[0] == 4001 and rig.status()["state"] == "live"
    assert (await rig.ask("maid", maid="a"))["values"] == {"hp": "2"}


async def test_one_servers_trouble_never_touches_another(nursery, autojump_clock):
    rig = await game_rig(nursery)
    await rig.servers.apply({"s": rig.service.links["s"].config, "t": ServerConfig("t", "ws://other")})
    await rig.live("t")
    rig.ends[1].incoming.put(b"\xc1")
    await trio.sleep(0.1)
    assert rig.status("t")["state"] == "connecting"
    assert (
        rig.status()["counters"]["connects"] == 1 and (await rig.switch("farm", "s/博丽灵梦"))["code"] == "OK"
    )


async def test_an_echoed_token_is_hidden(nursery, autojump_clock, caplog):
    rig = await script_rig(nursery)
    with await rig.ask("trace", server="s") as frames:
        await rig.mod.send("hello", mod="with hunter22")
        assert (await frames.next())[0]["data"]["frame"]["mod"] == "with (token)"
    rig.mod.end.drop(1008, "bad token hunter22")
    await trio.sleep(0.1)
    assert "hunter22" not in str(rig.status()) + caplog.text and "(token)" in caplog.text


@pytest.mark.parametrize("steps", range(8))
async def test_a_link_that_fails_just_as_it_is_stopped_ends_quietly(nursery, autojump_clock, steps):
    rig = await game_rig(nursery, "maidbridge")
    link = rig.service.links["s"]
    rig.ends[0].drop()
    for _ in range(steps):  # Stop it at each point of the error's way up.
        await trio.lowlevel.checkpoint()
    link.stop()
    await trio.sleep(5)
    assert link.session is None and len(rig.ends) == 1


async def dial_in(nursery, rig, mods, run):
    nursery.start_soon(rig.service.links["s"].attach, rig.connect())
    with suppress(LinkError):
        await mods[-1].send("hello", mod="script", run=run)
        await mods[-1].send("catalog", **CATALOG)
        await mods[-1].send("snapshot", seq=1, tick=0, maids={"a": maid(hp=run)}, last=True)
    return (await rig.ask("maid", maid="a"))["values"]["hp"]


@pytest.mark.parametrize(
    ("runs", "linked", "told"),
    [("AAA", "AAA", False), ("ABC", "ABC", False), ("ABB", "ABB", False), ("ABABB", "ABAAA", True)],
)
async def test_two_games_do_not_take_turns_on_one_name(nursery, autojump_clock, runs, linked, told):
    mods = []
    rig = await Rig(nursery, lambda end: mods.append(Script(end))).start(url=None)
    assert "".join([await dial_in(nursery, rig, mods, run) for run in runs]) == linked
    assert ("two games dial in" in str(rig.status()["problems"])) == told


async def test_two_games_are_told_of_until_one_stops(nursery, autojump_clock):
    rig = await game_rig(nursery, wait=False, url=None)
    link, copy, closes = rig.service.links["s"], Game(World(2, 5, mishaps_a_minute=0), ticks_a_step=4), []

    async def keep_dialling(game):
        while True:
            ours, theirs = connection(0.005)
            nursery.start_soon(served, NativeMod(game, theirs).run, theirs)
            await link.attach(ours)
            closes.append(ours.closed_with[0])
            await trio.sleep(30)

    nursery.start_soon(keep_dialling, rig.game)
    await rig.live()
    async with trio.open_nursery() as second:
        second.start_soon(copy.run)
        second.start_soon(keep_dialling, copy)
        await trio.sleep(200)
        second.cancel_scope.cancel()
    status = rig.status()
    assert (status["maids"], status["counters"]["connects"], set(closes)) == (3, 3, {4001})
    assert status["problems"] == [TWO_GAMES[1]]
    await trio.sleep(80)
    assert (rig.status()["state"], rig.status()["problems"]) == ("live", [])
