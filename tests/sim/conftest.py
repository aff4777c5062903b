"""A running game, and the daemon's end of a link to it."""

import pytest
import trio

from bridge.sim.game import Game
from bridge.sim.native import NativeMod
from bridge.sim.world import World
from protocol.codec import decode_from_mod, encode
from protocol.messages import Command, Event, Result
from protocol.receiver import Receiver
from tests.support.network import connection
from tests.support.rig import served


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
