"""The daemon's links and service in virtual time, with a game or a scripted mod behind them."""

import sqlite3
from contextlib import asynccontextmanager
from pathlib import Path
from random import Random

import msgpack
import trio

from bridge.app.daemon.servers import Servers
from bridge.base.config.settings import Config, ServerConfig
from bridge.base.errors import LinkError
from bridge.base.methods import METHODS
from bridge.base.store import schema
from bridge.base.store.database import Database
from bridge.handlers.dispatch import HANDLERS, dispatch, run_service
from bridge.handlers.service import Service
from bridge.maids.caller import SOCKET
from bridge.sim.content import PLAYERS
from bridge.sim.game import Game
from bridge.sim.maidbridge import MaidBridge
from bridge.sim.native import NativeMod
from bridge.sim.world import World
from tests.support.network import connection

REIMU, SAKUYA, CIRNO = "博丽灵梦", "十六夜咲夜", "琪露诺"
STEVE, ALEX = PLAYERS
EPOCH = 1_800_000_000
TLM = "touhou_little_maid:"

CATALOG = {
    "categories": [
        {"id": "status", "summary": "Status", "prompt": True, "items": [{"key": "hp", "label": "Health"}]},
        {"id": "bag", "summary": "Her bag", "prompt": False, "items": [{"key": "items", "label": "Items"}]},
    ],
    "tasks": [{"id": "tlm:idle"}, {"id": "tlm:farm", "summary": "Farm"}],
    "tools": [],
}


def maid(name="Ann", owner=STEVE, **values):
    return {"name": name, "owner": owner, "values": values or {"hp": "20"}}


def outcome(result):
    return result["code"], result["text"]


class InlineDatabase(Database):
    """The real store, run on the test's own thread, because threads and virtual time do not mix.

    It outlives a daemon if it is given to the next one. While `broken` is set, every write fails.
    """

    def __init__(self, file=":memory:"):
        super().__init__(Path())
        self.broken = False
        self._connection = sqlite3.connect(file, isolation_level=None)
        self._connection.execute("PRAGMA synchronous = OFF")
        schema.migrate(self._connection, 0)

    async def _in_thread(self, work):
        await trio.lowlevel.checkpoint()
        self._connection.execute(f"PRAGMA query_only = {int(self.broken)}")
        return self._explained(work)

    def sql(self, query, *values):
        return self._connection.execute(query, values).fetchall()


def unix_time():
    """It follows the virtual clock."""
    return EPOCH + trio.current_time()


class Asking:
    async def ask(self, method, caller=SOCKET, **params):
        return await dispatch(self.service, caller, method, params)

    def now(self, method, caller=SOCKET, **params):
        """Ask for something that needs no waiting."""
        request = METHODS[method].parse(params)
        return HANDLERS[type(request)](self.service, self.service.askers.of(caller, request), request)

    async def switch(self, task, maid=REIMU, **params):
        return await self.ask("call", maid=maid, tool="switch_work_task", args={"task_id": task}, **params)

    def status(self, server="s"):
        return self.now("status")["servers"][server]

    async def live(self, server="s"):
        await until(lambda: self.status(server)["state"] == "live")


async def until(holds, within=40):
    with trio.fail_after(within):
        while not holds():
            await trio.sleep(0.01)


class Rig(Asking):
    def __init__(
        self, nursery, serve, clock=trio.current_time, seed=0, database=None, now=unix_time, clients=()
    ):
        """`serve` is given the game's end of each connection."""
        self.nursery, self.serve = nursery, serve
        self.up = True
        self.delay = 0.005
        self.ends = []
        self.dialled_at = []
        players = {name: uuid for uuid, name in PLAYERS.items()}
        self.service = Service(
            Config(Path(), Path(), players=players, clients=clients), database or InlineDatabase(), now
        )
        self.background = None  # The nursery for the service's own tasks, if it is not the links'.
        self._started = False
        self.servers = Servers(self.service, nursery, self.dial, clock, Random(seed))

    @asynccontextmanager
    async def dial(self, server):
        self.dialled_at.append(trio.current_time())
        await trio.sleep(2 * self.delay)
        if not self.up:
            raise LinkError("nothing is listening")
        ours = self.connect()
        try:
            yield ours
        finally:
            ours.drop()

    def connect(self):
        ours, theirs = connection(self.delay)
        self.ends.append(ours)
        self.serve(theirs)
        return ours

    async def start(self, **settings):
        if not self._started:
            self._started = True
            await self.service.load()
            await self.servers.restore(["s"])
            (self.background or self.nursery).start_soon(run_service, self.service)
        await self.servers.apply({"s": ServerConfig("s", **{"url": "ws://game"} | settings)})
        return self


async def served(run, end):
    try:
        await run()
    finally:
        end.drop()


def put_name_tags_on(world):
    """MaidBridge gives a translation key for a maid without one."""
    for maid in world.maids.values():
        maid.tag = maid.name


async def game_rig(nursery, dialect="native", maids=3, wait=True, **settings):
    game = Game(World(1, maids, mishaps_a_minute=0), ticks_a_step=4)
    mod = MaidBridge(game)
    if dialect == "maidbridge":
        mod.enable_chat()
        put_name_tags_on(game.world)

    def serve(end):
        nursery.start_soon(
            served, NativeMod(game, end).run if dialect == "native" else lambda: mod.serve(end), end
        )

    nursery.start_soon(game.run)
    nursery.start_soon(mod.run)
    rig = await Rig(nursery, serve).start(dialect=dialect, **settings)
    rig.game, rig.world, rig.mod = game, game.world, mod
    rig.maids = list(game.world.maids.values())
    if wait:
        await rig.live()
    return rig


class Script:
    """A mod whose every frame the test writes."""

    def __init__(self, end):
        self.end = end

    async def send(self, type, **fields):
        await self.end.send(msgpack.packb({"type": type, "at": int(trio.current_time() * 1000)} | fields))
        await trio.sleep(0.02)

    async def sync(self, maids, seq=1, catalog=CATALOG):
        await self.send("hello", mod="script")
        await self.send("catalog", **catalog)
        await self.send("snapshot", seq=seq, tick=0, maids=maids, last=True)

    async def recv(self):
        with trio.fail_after(30):
            return msgpack.unpackb(await self.end.recv())


async def script_rig(nursery, maids=None, catalog=CATALOG, **options):
    mods = []
    rig = await Rig(nursery, lambda end: mods.append(Script(end)), **options).start(token="hunter22")
    await until(lambda: mods)
    rig.mod = mods[0]
    await rig.mod.sync({"a": maid()} if maids is None else maids, catalog=catalog)
    return rig
