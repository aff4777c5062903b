"""What the simulated mod tells of a maid's work, and how it sends her home."""

import trio

from bridge.sim.console import obey
from protocol.codec import encode
from protocol.messages import Ack
from tests.sim.conftest import Daemon
from tests.support.rig import REIMU


def told(daemon):
    return [(event.kind, event.data) for event in daemon.events]


async def test_counts_wait_for_a_link_and_for_the_last_ones_ack(nursery, game, autojump_clock):
    for line in ["gather {} wheat 3", "gather {} minecraft:sugar_cane", "gather {} wheat 4", "hurt {}"]:
        obey(game, line.format(REIMU))
        await trio.sleep(10)
    daemon = await Daemon(nursery, game).listen()
    assert told(daemon)[1:] == [("gathered", {"items": {"minecraft:wheat": 7, "minecraft:sugar_cane": 1}})]
    obey(game, f"gather {REIMU} wheat 5")
    assert len((await daemon.listen(10)).events) == 2
    await daemon.end.send(encode(Ack(2)))
    assert told(await daemon.listen(3))[2:] == [("gathered", {"items": {"minecraft:wheat": 5}})]


async def test_she_is_full_once_until_she_has_had_room_for_a_minute(game, autojump_clock):
    for seconds, times in [(0, 1), (30, 1), (61, 2)]:
        obey(game, f"empty {REIMU}")
        await trio.sleep(seconds)
        obey(game, f"gather {REIMU} wheat 9999")
        assert [event.kind for event in game.events.kept] == ["backpack_full"] * times
    maid = game.world.maids[game.reimu]
    assert game.values(maid)["maidlink_free_slots"] == "0 of 12"
    assert maid.gathered == {"minecraft:wheat": 3 * 12 * 64}


async def test_a_tool_wears_and_breaks(nursery, game, autojump_clock):
    daemon = await Daemon(nursery, game).listen()
    assert obey(game, f"wear {REIMU}").startswith("wear takes")
    await daemon.command(game.reimu, "switch_work_task", task_id="touhou_little_maid:attack")
    obey(game, f"wear {REIMU} 240")
    assert game.values(game.world.maids[game.reimu])["maidlink_uses_left"] == "10 of 250"
    obey(game, f"wear {REIMU}")
    broke = {"item": "minecraft:iron_sword", "item_name": "Iron Sword"}
    assert told(await daemon.listen()) == [("tool_broke", broke)]


async def test_go_home_keeps_her_home_and_staying_moves_it(nursery, game, autojump_clock):
    daemon, maid = await Daemon(nursery, game).listen(), game.world.maids[game.reimu]
    home = maid.home
    await daemon.command(maid.id, "come_to_owner")
    assert (await daemon.command(maid.id, "go_home")).code == "OK"
    assert (maid.home, maid.following) == (home, False)
    await daemon.command(maid.id, "come_to_owner")
    await daemon.command(maid.id, "switch_follow_state", follow=False)
    assert maid.home != home


async def test_one_who_vanishes_stays_away_until_she_is_loaded(game, autojump_clock):
    obey(game, f"vanish {REIMU}")
    await trio.sleep(120)
    assert game.world.left == {game.reimu: "removed"} and game.reimu not in game.world.maids
    assert obey(game, f"load {REIMU}") == f"load {game.reimu}" and game.reimu in game.world.maids
