"""The simulated mod's events and speech, as a daemon sees them on the wire."""

import pytest
import trio

from bridge.sim.console import obey
from bridge.sim.game import Game
from bridge.sim.native import NativeMod
from bridge.sim.world import World
from protocol.codec import decode_from_mod, encode
from protocol.messages import DECLINE, NO_VOICE, SAY, Ack, Command, Event, Result
from protocol.receiver import Receiver
from tests.support.network import connection
from tests.support.rig import ALEX, REIMU, STEVE, served


class Daemon:
    def __init__(self, nursery, game):
        self.end, theirs = connection()
        self.receiver, self.events, self.results = Receiver(0), [], []
        nursery.start_soon(served, NativeMod(game, theirs).run, theirs)

    async def listen(self, seconds=0.5):
        with trio.move_on_after(seconds):
            while True:
                message, at = decode_from_mod(await self.end.recv())
                self.receiver.receive(message, at, trio.current_time())
                {Event: self.events, Result: self.results}.get(type(message), []).append(message)
        return self

    async def command(self, maid, tool, **args):
        await self.end.send(encode(Command("1", maid, tool, args, 2**60)))
        return (await self.listen()).results.pop()


@pytest.fixture
async def game(nursery):
    game = Game(World(1, 3, mishaps_a_minute=0), ticks_a_step=4)
    game.reimu, game.printed = next(iter(game.world.maids)), []
    game.report = game.printed.append
    nursery.start_soon(game.run)
    return game


async def test_events_from_before_the_link_come_until_they_are_acknowledged(nursery, game, autojump_clock):
    for line in [f"hurt {REIMU} 7", f"chat {REIMU} 去 种地", f"kill {REIMU}"]:
        obey(game, line)
    await trio.sleep(5)
    first = await Daemon(nursery, game).listen()
    hurt, chat, died = first.events
    assert hurt.data == {"health": 7, "max_health": 20, "by": "Zombie"} and hurt.at - hurt.happened >= 5000
    assert chat.data == {"player": STEVE, "player_name": "Steve", "text": "去 种地", "language": "zh_cn"}
    assert (died.n, died.maid, died.name, died.owner) == (3, game.reimu, REIMU, STEVE)
    assert died.data.keys() == {"cause", "by", "position", "dimension"}
    assert [notice.reason for notice in game.screen.notices] == ["link_down"]
    await first.end.send(encode(Ack(2)))
    await first.listen()
    second = await Daemon(nursery, game).listen()
    assert [event.n for event in second.events] == [3] and second.receiver.run == first.receiver.run

    obey(game, "restart 0")
    third = await Daemon(nursery, game).listen()
    assert third.events == [] and third.receiver.run not in (None, first.receiver.run)


async def test_a_full_backlog_arrives_in_order(nursery, game, autojump_clock):
    for _ in range(5000):
        game.chat(game.reimu, "hi")
    assert [event.n for event in (await Daemon(nursery, game).listen(8)).events] == list(range(905, 5001))


async def test_hurt_is_not_repeated_until_she_has_been_above_half(game, autojump_clock):
    for health in (7.5, 7, 3, 10, 5, 10.5, 6):
        game.world.hurt(game.reimu, health)
    assert [event.data["health"] for event in game.events.kept] == [7, 6]


@pytest.mark.parametrize("without", [(), ("events", "speech", "was", "owner_name")])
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
