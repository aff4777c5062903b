"""A scripted mod that keeps its own books, behind a daemon in virtual time that can be restarted."""

from contextlib import suppress
from itertools import count

import msgpack
import trio
from attrs import evolve

from bridge.base.errors import LinkError
from tests.support.rig import CATALOG, STEVE, Asking, InlineDatabase, Rig, Script, until

SPEECH = ["events", "speech"]  # The features of a mod that can speak.
VITALS = {
    "id": "status",
    "summary": "Status",
    "prompt": True,
    "items": [{"key": "healthy", "label": "Self health"}, {"key": "work_task", "label": "Work task"}],
}
VITAL_CATALOG = CATALOG | {"categories": [VITALS, CATALOG["categories"][1]]}


def her(name="Ann", owner=STEVE, health=20, task="tlm:idle", **more):
    values = {"healthy": f"{health:.1f} (max 20.0)", "work_task": task}
    return {"name": name, "owner": owner, "values": values} | more


def after(*past):
    """What a mod with `revivals` says of a maid who had these UUIDs, the newest first."""
    return {"was": past[0], "earlier": past[:16]} if past else {}


class Stage(Asking):
    """Every command is answered with `code`, and kept in `commands`. `acked` is the last acknowledgement."""

    catalog = VITAL_CATALOG
    tick = 0  # So the game is paused, unless a subclass counts.

    def __init__(self, nursery, maids, features=(), world=None, **options):
        self.world = world
        self.nursery, self.maids, self.features, self.options = nursery, dict(maids), list(features), options
        self.database, self.run = InlineDatabase(), "run-1"
        self.commands, self.acked, self.numbers = [], 0, count(1)
        self.code, self.pairings = "OK", []

    async def start(self):
        self.life = await self.nursery.start(self._live)
        await self.live()
        return self

    async def _live(self, task_status):
        async with trio.open_nursery() as nursery:
            self.rig = Rig(
                nursery,
                lambda end: nursery.start_soon(self._serve, end),
                database=self.database,
                **self.options,
            )
            self.service = (await self.rig.start()).service
            task_status.started(nursery.cancel_scope)

    async def _serve(self, end):
        self.mod = mod = Script(end)
        await mod.send("hello", mod="stage", features=self.features, run=self.run, world=self.world)
        await self.snapshot()
        with suppress(LinkError):
            while True:
                with trio.move_on_after(1) as quiet:
                    frame = msgpack.unpackb(await end.recv())
                if quiet.cancelled_caught:
                    await mod.send("heartbeat", seq=self.seq, tick=self.tick)
                elif frame["type"] == "ack":
                    self.acked = frame["n"]
                elif frame["type"] == "pairing":
                    self.pairings.append(frame)
                elif frame["type"] == "command":
                    self.commands.append(frame)
                    await mod.send("result", id=frame["id"], code=self.code)

    async def snapshot(self):
        await self.mod.send("catalog", **self.catalog)
        self.seq = 1
        await self.mod.send("snapshot", seq=1, tick=self.tick, maids=self.maids, last=True)

    async def delta(self, add=None, set=None, remove=None):
        self.maids |= add or {}
        for id, values in (set or {}).items():
            self.maids[id] = self.maids[id] | {"values": self.maids[id]["values"] | values}
        for id in remove or {}:
            del self.maids[id]
        self.seq += 1
        await self.mod.send(
            "delta", seq=self.seq, tick=self.tick, add=add or {}, set=set or {}, remove=remove or {}
        )

    async def event(self, kind, maid="a", n=None, ago=0, name="Ann", owner=STEVE, past=(), **data):
        """`past` is her earlier UUIDs, the newest first."""
        happened = int((trio.current_time() - ago) * 1000)
        about = {"maid": maid, "name": name, "owner": owner} | after(*past)
        await self.mod.send(
            "event", n=n or next(self.numbers), happened=happened, kind=kind, data=data, **about
        )

    async def stop(self, clean=True):
        if clean:
            self.rig.servers.stop()
            await self.service.save()
        self.life.cancel()
        await trio.sleep(2)

    async def restart(self, clean=True):
        await self.stop(clean)
        await self.start()

    async def reconnect(self):
        self.mod.end.drop()
        await until(lambda: self.status()["state"] != "live")
        await self.live()

    async def open(self, world, maids):
        """The host closes his game, and opens another world."""
        await self.mod.send("stopping")
        self.world, self.maids, self.run, self.numbers = world, dict(maids), f"{self.run}+", count(1)
        await self.reconnect()

    def configure(self, **changes):
        self.service.configure(evolve(self.service.config, **changes))

    async def id_of(self, name, *caller, **params):
        return (await self.ask("maid", *caller, maid=name, **params))["id"]

    async def entries(self, *caller, **params):
        return (await self.ask("history", *caller, **{"limit": 1000} | params))["entries"]

    async def kinds(self, *caller, **params):
        return [entry["kind"] for entry in await self.entries(*caller, **params)]


async def staged(nursery, maids=None, features=(), **options):
    return await Stage(nursery, {"a": her()} if maids is None else maids, features, **options).start()


async def drain(stream, seconds=1):
    items = []
    with trio.move_on_after(seconds):
        while True:
            items += await stream.next()
    return items
