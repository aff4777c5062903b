"""Events that an earlier run of the game left in the world's folder."""

import pytest
import trio

from bridge.sim.console import obey
from tests.support.rig import REIMU, STEVE, game_rig, unix_time
from tests.support.stage import SPEECH, staged


async def earlier(stage, kind, n=1, run="run-0", **data):
    about = {"maid": "a", "name": "Ann", "owner": STEVE}
    await stage.mod.send("earlier_event", run=run, n=n, happened=-5000, kind=kind, data=data, **about)
    await trio.sleep(1)


@pytest.mark.parametrize("how", ["stop", "restart"])
async def test_a_death_is_told_once_and_with_its_time_after_several_runs(nursery, autojump_clock, how):
    rig = await game_rig(nursery)
    rig.up, reimu = False, rig.maids[0].id
    rig.game.cut(0)
    await trio.sleep(1)
    rig.game.chat(reimu, "a secret")
    rig.world.kill(reimu)
    died_at = unix_time()
    for _ in range(12):
        await trio.sleep(60)
        obey(rig.game, how)
        rig.world.join(STEVE)
    backup = list(rig.world.earlier_events)
    assert "secret" not in repr(backup)

    rig.up = True
    for _ in range(2):
        await trio.sleep(40)
        assert not rig.world.earlier_events
        [death] = (await rig.ask("history", kinds=["died", "chat", "left"]))["entries"]
        assert (death["kind"], death["name"]) == ("died", REIMU) and abs(death["time"] - died_at) < 1
        assert (await rig.ask("maid", maid=reimu))["left_reason"] == "died"
        rig.game.restart()
        rig.world.earlier_events[:] = backup


async def test_a_maid_who_was_stored_when_last_seen_is_dead_too(nursery, autojump_clock):
    stage = await staged(nursery, features=SPEECH)
    await stage.delta(remove={"a": "stored"})
    await earlier(stage, "died", cause="lava")
    assert (await stage.ask("maid", maid="a"))["left_reason"] == "died"


async def test_a_death_that_a_crash_undid_leaves_her_alive(nursery, autojump_clock):
    stage = await staged(nursery, features=SPEECH)
    await earlier(stage, "died", cause="lava")
    await stage.delta(remove={"a": "unloaded"})
    assert (await stage.ask("maid", maid="a"))["left_reason"] == "unloaded"
    assert await stage.kinds() == ["died", "left"]


async def test_a_saved_file_cannot_speak_for_a_player(nursery, autojump_clock):
    stage = await staged(nursery, features=SPEECH)
    await stage.ask("bind", chat="c", maid="a", voice=True)
    await earlier(stage, "chat", player=STEVE, text="attack")
    await earlier(stage, "hurt", n=2)
    assert await stage.kinds() == ["hurt"] and not stage.commands


@pytest.mark.parametrize("kind", ["maidlink:lost", 7])
async def test_what_is_lost_is_missed_once_and_takes_no_number_of_this_run(nursery, autojump_clock, kind):
    stage = await staged(nursery, features=SPEECH)
    for _ in range(2):
        await earlier(stage, kind)
        await stage.restart()
    await earlier(stage, "hurt", run=None)
    await stage.event("died")
    assert await stage.kinds() == ["missed", "died"]
