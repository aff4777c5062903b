"""What the mirror buys, against a client that asks the simulated MaidBridge for every read."""

import time
from contextlib import ExitStack
from functools import partial
from statistics import median

import trio
import trio.testing

from bridge.base.config.address import Address
from bridge.base.config.settings import ServerConfig
from bridge.base.dialects import MAIDBRIDGE
from bridge.game.link.maidbridge.channel import Channel
from bridge.game.transport.accept import bound_address, open_listeners
from bridge.game.transport.dial import dial
from bridge.sim.content import GAMES_CATALOG
from bridge.sim.game import Game
from bridge.sim.maidbridge import MaidBridge
from bridge.sim.network import serve_maidbridge
from bridge.sim.world import TICKS_A_SECOND, World
from protocol.codec import encode
from protocol.messages import Maid
from protocol.publisher import Publisher
from tests.bench.subject import open_subject
from tests.support.network import connection

MAIDS = 25
SPAN = 10
STALL = 2.0


async def ask_game(channel, uuid, categories):
    """All at once, on a connection that is open already: asking at its best."""
    started = time.perf_counter()
    async with trio.open_nursery() as nursery:
        for category in categories:
            nursery.start_soon(channel.query, "maid_context", {"maid": {"uuid": uuid}, "category": category})
    return time.perf_counter() - started


async def turns(game, mod, turn):
    """Turns go to one maid after another."""
    figures, uuids = {}, list(game.world.maids)
    for rate in (1, 100):
        served, started, took = mod.served, trio.current_time(), []
        for number in range(SPAN * rate):
            took.append(await turn(uuids[number % MAIDS]))
            await trio.sleep_until(started + (number + 1) / rate)
        figures[f"game-thread requests a second, at {rate} turns a second"] = (mod.served - served) / SPAN
    figures["one turn's context, game healthy (ms)"] = median(took) * 1000
    game.stall(STALL)
    figures[f"one turn's context, at the start of a {STALL:g} s stall (ms)"] = await turn(uuids[0]) * 1000
    await game.unstalled()
    return figures


async def compare_turns():
    """The mirror's and the asking client's figure, for each measure."""
    async with trio.open_nursery() as nursery:
        mod = MaidBridge(game := Game(World(1, MAIDS, mishaps_a_minute=0)))
        listeners = await open_listeners(Address("127.0.0.1", 0))
        url = f"ws://{bound_address(listeners)}/maidbridge"
        for work in (game.run, mod.run, partial(serve_maidbridge, mod, listeners, None)):
            nursery.start_soon(work)

        async with dial(ServerConfig("s", url, dialect=MAIDBRIDGE.name)) as wire, trio.open_nursery() as link:
            link.start_soon((channel := Channel(wire)).run)
            await channel.handshake()
            asking = await turns(game, mod, partial(ask_game, channel, categories=["status", "world"]))
            link.cancel_scope.cancel()

        with ExitStack() as stack:
            daemon = await trio.to_thread.run_sync(stack.enter_context, open_subject(url, MAIDS))
            await trio.sleep(5)

            async def turn(uuid):
                return await trio.to_thread.run_sync(
                    partial(daemon.timed, "turn", chat=uuid, message="", maid=uuid)
                )

            for uuid in game.world.maids:  # A chat's first turn writes to the store.
                await turn(uuid)
            mirror = await turns(game, mod, turn)
        nursery.cancel_scope.cancel()
    return {name: (mirror[name], asking[name]) for name in mirror}


def delta_bytes(ticks_apart, seconds=60):
    world, publisher, sent = World(1, MAIDS, mishaps_a_minute=0), Publisher(GAMES_CATALOG), []
    for _ in range(seconds * TICKS_A_SECOND // ticks_apart + 1):
        for _ in range(ticks_apart):
            world.step()
        for id, maid in world.maids.items():
            publisher.update(id, Maid(maid.name, maid.owner, world.values(maid)))
        sent.append(sum(len(encode(each, world.tick * 50)) for each in publisher.flush(world.tick)))
    return sum(sent[1:]) / seconds


async def sweep_bytes():
    """Requests and replies, to read every category of every maid once."""
    mod, ends = MaidBridge(game := Game(World(1, MAIDS))), connection()
    async with trio.open_nursery() as nursery:
        for work in (mod.run, partial(mod.serve, ends[1]), (channel := Channel(ends[0])).run):
            nursery.start_soon(work)
        await channel.handshake()
        for uuid in game.world.maids:
            await ask_game(channel, uuid, [category.id for category in GAMES_CATALOG.categories])
        nursery.cancel_scope.cancel()
    return sum(len(text.encode()) for end in ends for text in end.sent[1:])


def measure():
    sweep = trio.run(sweep_bytes, clock=trio.testing.MockClock(autojump_threshold=0))
    return trio.run(compare_turns) | {
        f"KiB a second for state {ticks * 50} ms old at most: deltas, polled JSON": (
            delta_bytes(ticks) / 1024,
            sweep * TICKS_A_SECOND / ticks / 1024,
        )
        for ticks in (1, 20)
    }
