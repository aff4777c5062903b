"""The simulated mod's events and speech, as a daemon sees them on the wire."""

import pytest
import trio

from bridge.sim.console import obey
from protocol.codec import encode
from protocol.messages import DECLINE, NO_VOICE, SAY, Ack
from tests.sim.conftest import Daemon
from tests.support.rig import ALEX, REIMU, STEVE, game_rig

KEY = "model.touhou_little_maid.hakurei_reimu.name"


async def test_events_from_before_the_link_come_until_they_are_acknowledged(nursery, game, autojump_clock):
    for line in [f"hurt {REIMU} 7", f"chat {REIMU} 去 种地", f"kill {REIMU}"]:
        obey(game, line)
    await trio.sleep(5)
    first = await Daemon(nursery, game).listen()
    hurt, chat, died = first.events
    assert hurt.data == {"health": 7, "max_health": 20, "by": "Zombie"} and hurt.at - hurt.happened >= 5000
    assert chat.data == {"player": STEVE, "player_name": "Steve", "text": "去 种地", "language": "zh_cn"}
    assert (died.n, died.maid, died.name, died.owner) == (3, game.reimu, REIMU, STEVE)
    assert died.data.keys() == {"cause", "by", "position", "dimension", "tombstone"}
    assert [notice.reason for notice in game.screen.notices] == ["link_down"]
    await first.end.send(encode(Ack(2)))
    await first.listen()
    second = await Daemon(nursery, game).listen()
    assert [event.n for event in second.events] == [3] and second.receiver.run == first.receiver.run

    obey(game, "restart 0")
    third = await Daemon(nursery, game).listen()
    assert [(event.run, event.n) for event in third.events] == [(first.receiver.run, 3)]
    assert third.receiver.run not in (None, first.receiver.run)


async def test_hello_names_the_world_and_an_earlier_one_comes_back(nursery, game, autojump_clock):
    first = (await Daemon(nursery, game).listen()).receiver
    obey(game, f"kill {REIMU}")
    obey(game, "open 2")
    second = (await Daemon(nursery, game).listen()).receiver
    obey(game, "open 1")
    again = (await Daemon(nursery, game).listen()).receiver
    assert first.world == again.world != second.world and first.run != again.run
    assert again.maids.keys() == first.maids.keys() - {game.reimu}
    assert second.maids and second.maids.keys().isdisjoint(first.maids)
    assert "takes the seed" in obey(game, "open sesame")


@pytest.mark.parametrize(("line", "said"), [("stop 5", True), ("restart 5", False), ("cut 5", False)])
async def test_only_a_stop_on_purpose_is_announced(nursery, autojump_clock, line, said):
    rig = await game_rig(nursery)
    mirror = rig.service.links["s"].mirror
    obey(rig.game, line)
    await trio.sleep(4)
    assert mirror.state() == "connecting" and mirror.stopped is said
    await trio.sleep(20)
    assert mirror.state() == "live" and not mirror.stopped


async def test_a_full_backlog_arrives_in_order(nursery, game, autojump_clock):
    for _ in range(5000):
        game.chat(game.reimu, "hi")
    assert [event.n for event in (await Daemon(nursery, game).listen(8)).events] == list(range(905, 5001))


async def test_hurt_is_not_repeated_until_she_has_been_above_half(game, autojump_clock):
    for health in (7.5, 7, 3, 10, 5, 10.5, 6):
        game.world.hurt(game.reimu, health)
    assert [event.data["health"] for event in game.events.kept] == [7, 6]


@pytest.mark.parametrize("without", [(), ("events", "speech", "was", "owner_name", "pairing")])
async def test_a_revival_and_a_new_owner(nursery, game, autojump_clock, without):
    game.without = set(without)
    daemon = await Daemon(nursery, game).listen()
    obey(game, f"kill {REIMU}")
    new = obey(game, f"revive {REIMU}").split()[-1]
    obey(game, f"give {REIMU} alex")
    her = (await daemon.listen()).receiver.maids[new]
    assert new != game.reimu and game.reimu not in daemon.receiver.maids
    assert (her.owner, her.owner_name, her.was) == (
        (ALEX, None, None) if without else (ALEX, "Alex", game.reimu)
    )
    assert (await daemon.command(new, SAY, text="hi")).code == ("REJECTED" if without else "OK")
    assert bool(daemon.events) == bool(daemon.receiver.features) == (not without)


async def test_a_revival_drops_her_name_tag_and_tells_of_her_lives(nursery, game, autojump_clock):
    daemon = await Daemon(nursery, game).listen()
    obey(game, f"name {REIMU} 小 红")
    her = (await daemon.listen()).receiver.maids[game.reimu]
    assert (her.name, her.aliases) == ("小 红", ()) and "revivals" in daemon.receiver.features
    obey(game, "kill 小 红")
    ids = [game.reimu, obey(game, "revive 小 红 altar").split()[-1]]
    assert "loaded maid" in obey(game, "kill 小 红")
    for _ in range(16):
        obey(game, f"kill {REIMU}")
        ids.append(obey(game, f"revive {REIMU}").split()[-1])
    her = (await daemon.listen()).receiver.maids[ids[-1]]
    assert (her.name, her.aliases) == (REIMU, (REIMU, "博麗靈夢", "博麗 霊夢", "Reimu Hakurei"))
    assert (her.was, her.earlier) == (ids[-2], tuple(ids[-2:0:-1])) and len(her.earlier) == 16
    assert her.values["inventory_items"] == "Empty"


async def test_a_death_can_come_before_she_is_in_any_scan(nursery, game, autojump_clock):
    game.ticks_a_step = 1
    daemon = await Daemon(nursery, game).listen()
    seen = []
    for _ in range(8):
        game.world.kill(her := next(id for id, maid in game.world.maids.items() if maid.name == REIMU))
        new = game.world.revive(her).id
        seen.append(new in (await daemon.listen(0.1)).receiver.maids)
    assert True in seen and False in seen
    assert len((await daemon.listen()).events) == 8
    last = daemon.events[-1]
    assert (last.was, len(last.earlier), last.aliases[-1]) == (daemon.events[-2].maid, 7, "Reimu Hakurei")


@pytest.mark.parametrize("place", ["", "altar"])
async def test_a_mod_without_revivals_and_names_gives_keys_and_misses_altars(
    nursery, game, autojump_clock, place
):
    game.without = {"revivals", "names", "pairing"}
    daemon = await Daemon(nursery, game).listen()
    obey(game, f"kill {REIMU}")
    new = obey(game, f"revive {REIMU} {place}").split()[-1]
    obey(game, f"hurt {REIMU}")
    her = (await daemon.listen()).receiver.maids[new]
    assert set(daemon.receiver.features) == {"events", "speech"}
    assert (her.name, her.aliases, her.was, her.earlier) == (KEY, (), None if place else game.reimu, ())
    assert [(each.name, each.was, each.earlier) for each in daemon.events] == [(KEY, None, ())] * 2


async def test_maidbridge_gives_her_key_once_her_name_tag_is_gone(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    dead = await rig.ask("maid", maid=REIMU)
    rig.world.kill(dead["id"])
    await trio.sleep(5)
    new = rig.world.revive(dead["id"]).id
    await trio.sleep(5)
    assert (await rig.ask("maid", maid=KEY))["id"] == new
    assert "replaced_by" not in await rig.ask("maid", maid=dead["id"]), "nothing tells who she was"


async def test_a_line_is_answered_once_and_in_time(nursery, game, autojump_clock):
    daemon, her = await Daemon(nursery, game).listen(), game.reimu
    for _ in range(3):
        game.chat(her, "hi")
    too_long = await daemon.command(her, SAY, text="好" * 501, reply_to=1)
    assert too_long.code == "REJECTED" and "500" in too_long.text
    codes = [(await daemon.command(her, SAY, text="好", reply_to=n)).code for n in (1, 1, 9)]
    assert codes == ["OK", "REJECTED", "EXPIRED"]
    assert (await daemon.command(her, DECLINE, reply_to=2, reason=NO_VOICE)).code == "OK"
    await daemon.listen(60)
    assert (await daemon.command(her, SAY, text="好", reply_to=3)).code == "EXPIRED"
    assert [bubble.text for bubble in game.screen.bubbles] == ["好"] and f"bubble {REIMU}: 好" in game.printed
    assert [notice.reason for notice in game.screen.notices] == ["no_voice", "timed_out"]
