"""The daemon and the game in virtual time, with faults. A seed decides everything."""

import logging
import math
from collections import deque
from contextlib import suppress
from itertools import count
from random import Random

import trio
import trio.testing

from bridge.errors import LinkError, MaidlinkError, NotFound
from bridge.sim.content import TASKS
from bridge.sim.game import Game
from bridge.sim.maidbridge import MaidBridge
from bridge.sim.native import NativeMod
from bridge.sim.world import World
from bridge.transport.wire import CLOSE_TIMEOUT
from protocol.codes import ACTED, Code
from protocol.results import target_outcome, task_code
from tests.faults.referee import Call, Referee
from tests.support.rig import Rig, served

FAULTS_FOR = 16.0
SETTLE_WITHIN = 120.0  # A half-open link to MaidBridge takes 60 s here, where there are no pings.
TICKS_A_STEP = 5


class WatchedMod(NativeMod):
    def __init__(self, simulation, end):
        super().__init__(simulation.game, end)
        self.simulation, self.stamps, self.skips = simulation, deque(), 0
        end.outgoing.least_delay = math.inf
        end.outgoing.on_deliver = self._delivered

    def _delivered(self, data):
        pipe = self._wire.outgoing
        pipe.least_delay = min(pipe.least_delay, trio.current_time() - self.stamps.popleft())

    def _queue(self, message):
        self.stamps.append(trio.current_time())
        super()._queue(message)

    def _flush(self):
        if self.skips and self.publisher.holding:
            self.skips -= 1
            self.publisher.skip()
        super()._flush()

    def _perform(self, command):
        result = super()._perform(command)
        if result.code in ACTED:
            self.simulation.referee.ran(command.args["entity_id"], str(result.code))
        return result


class Simulation:
    def __init__(self, seed):
        self.seed, self.random = seed, Random(seed)
        self.mode = ("dial", "listen", "dial", "maidbridge")[seed % 4]
        self.native = self.mode != "maidbridge"
        self.world = World(seed, 2, mishaps_a_minute=0)
        self.referee = Referee(self.world, self.native)
        self.mods, self.fates, self.sessions = [], [], set()
        self.tokens = count()
        self.rig = None

    async def run(self):
        async with trio.open_nursery() as self.nursery:
            self.game_life = await self.nursery.start(self.run_game)
            self.daemon_life = await self.nursery.start(self.run_daemon)
            while trio.current_time() < FAULTS_FOR:
                await trio.sleep(self.random.expovariate(1 / 1.5))
                await self.inject_fault()
            await self.settle()
            await self.stop_daemon()
            await trio.sleep(1)
            self.referee.check_calls()
            self.nursery.cancel_scope.cancel()

    # The two sides.

    async def run_game(self, task_status):
        origin, rate = self.random.choice([0, -(10**9), 2**62]), self.random.uniform(0.9991, 1.001)
        self.game = Game(
            self.world,
            clock_ms=lambda: origin + int(trio.current_time() * 1000 * rate),
            ticks_a_step=TICKS_A_STEP,
        )
        self.game.after_tick.append(self.after_tick)
        self.referee.look()
        self.bridge = MaidBridge(self.game)
        act = self.bridge.api.routes["maid.api.call.maid_action"]

        def watched(ask):
            action = (reply := act(ask))["action"]
            code = task_code(Code(action["switch_result"]), action["same_task"])
            if "target_result" in action:
                code, _ = target_outcome(code, action["target_result"], "", None, True)
            self.referee.ran(ask["entity_id"], str(code))
            return reply

        self.bridge.api.routes["maid.api.call.maid_action"] = watched
        async with trio.open_nursery() as self.game_nursery:
            self.game_nursery.start_soon(self.game.run)
            self.game_nursery.start_soon(self.bridge.run)
            task_status.started(self.game_nursery.cancel_scope)

    def after_tick(self):
        """Maids leave here, because nothing happens in a game while its thread is stalled."""
        while self.fates and self.world.maids:
            self.world.remove(self.random.choice(list(self.world.maids)), *self.fates.pop())
        self.referee.look()

    def serve(self, end):
        if self.native:
            self.mods.append(mod := WatchedMod(self, end))
        self.game_nursery.start_soon(served, mod.run if self.native else lambda: self.bridge.serve(end), end)

    async def run_daemon(self, task_status):
        origin = self.random.uniform(0, 1e6)
        async with trio.open_nursery() as users, trio.open_nursery() as links:
            self.rig = rig = Rig(links, self.serve, lambda: trio.current_time() + origin, self.seed)
            self.links, rig.background = links, users
            await self.configure()
            for work in (self.keep_reading, self.keep_calling, self.keep_calling, self.watch_slowly):
                users.start_soon(work, rig)
            if self.mode == "listen":
                users.start_soon(self.keep_dialling_in, rig)
            self.busy = True
            task_status.started(users.cancel_scope)
            await trio.sleep_forever()

    async def configure(self):
        url, dialect = (
            None if self.mode == "listen" else "ws://game",
            "native" if self.native else "maidbridge",
        )
        await self.rig.start(url=url, dialect=dialect, token=f"token-{next(self.tokens)}")

    def dial_in(self, rig):
        rig.nursery.start_soon(rig.service.links["s"].attach, rig.connect())

    async def keep_dialling_in(self, rig):
        while True:
            if rig.up and (not rig.ends or rig.ends[-1].closed_with):
                self.dial_in(rig)
            await trio.sleep(0.7)

    # The users.

    def unseen_delay(self):
        """Clock drift over a run adds up to a tenth of a second."""
        delays = [end.incoming.least_delay for end in self.rig.ends if self.native and not end.closed_with]
        return max((delay + 0.1 for delay in delays if delay < math.inf), default=0)

    async def keep_reading(self, rig):
        while True:
            await trio.sleep(self.random.uniform(0, 0.6) if self.busy else 2)
            self.sessions.add(rig.service.links["s"].session)
            for id in list(rig.service.links["s"].mirror.maids):
                self.referee.check_read(rig.now("maid", maid=id), self.unseen_delay())

    async def keep_calling(self, rig):
        referee, random = self.referee, self.random
        while True:
            await trio.sleep(random.expovariate(1 / 1.2) if self.busy else math.inf)
            if not self.busy or not (known := rig.now("maids")):
                continue
            timeout, task = random.choice([0.05, 0.4, 2, 5]), random.choice(list(TASKS))
            call = Call(len(referee.calls), random.choice(known)["id"], timeout, trio.current_time())
            referee.calls.append(call)
            referee.note(f"call {call.mark}: {call.maid[:8]} to {task}, within {timeout} s")
            args = {"task_id": task, "entity_id": call.mark}
            call.result = await rig.ask(
                "call", maid=call.maid, tool="switch_work_task", args=args, timeout=timeout
            )
            call.answered = trio.current_time()
            referee.note(f"call {call.mark} is answered {call.result['code']}")
            with suppress(NotFound):
                referee.check_own_write(call, rig.now("query", maid=call.maid, category="status"))

    async def watch_slowly(self, rig):
        with rig.now("watch") as events:
            while True:
                await events.next()
                await trio.sleep(3)

    # The faults.

    async def inject_fault(self):
        random, rig, now = self.random, self.rig, trio.current_time()
        seconds = round(random.choice([0.3, 1.5, 4, 12]) * random.uniform(0.7, 1.3), 2)
        faults = ["cut", "half open", "delay", "backlog", "deaf game", "stall", "stall", "reload", "resync"]
        faults += ["restart the game", "restart the daemon", "unload", "death", "refuse"]
        faults += ["skip", "skip"] if self.native else ["untamed"]
        fault = random.choice(faults + ["replace", "replace"] * (self.mode == "listen"))
        self.referee.note(f"fault: {fault} ({seconds} s)")
        end = rig.ends[-1] if rig.ends else None
        if fault == "cut":
            self.game.cut(seconds / 4)
        elif fault == "refuse":
            rig.up = not rig.up
        elif fault == "stall":
            self.game.stall(seconds)
        elif fault == "reload":
            await self.configure()
        elif fault == "resync":
            with suppress(MaidlinkError):
                rig.now("resync", server="s")
        elif fault == "replace":
            self.dial_in(rig)
        elif fault == "restart the game":
            self.game_life.cancel()
            self.game_life = await self.nursery.start(self.run_game)
        elif fault == "restart the daemon":
            self.daemon_life.cancel()
            self.daemon_life = await self.nursery.start(self.run_daemon)
        elif fault == "untamed":
            self.world.add("wild", None)
        elif fault in ("unload", "death"):
            self.fates.append(("died" if fault == "death" else "unloaded", seconds / 2))
        elif end is None:
            pass
        elif fault == "skip":
            self.mods[-1].skips += random.randint(1, 3)
        elif fault == "half open":
            for pipe in random.sample([end.incoming, end.outgoing], random.randint(1, 2)):
                pipe.black_hole = True
        elif fault == "delay":
            rig.delay = random.choice([end.incoming, end.outgoing]).delay = seconds / 4
        elif fault == "backlog":
            end.incoming.held_until, end.incoming.capacity = now + seconds, random.choice([2, 64])
        elif fault == "deaf game":
            end.outgoing.held_until, end.outgoing.capacity = now + seconds, random.choice([1, 64])

    # The end.

    async def settle(self):
        referee, rig, world = self.referee, self.rig, self.world
        referee.note("the faults stop")
        self.fates.clear()
        rig.up, rig.delay, self.busy = True, 0.005, False
        for end in rig.ends:
            end.incoming.delay = end.outgoing.delay = 0.005
            if end.outgoing.black_hole and not end.incoming.black_hole:
                end.incoming.put(LinkError("timed out"))  # As TCP does, when nothing is acknowledged.
        for id in [id for id, maid in world.maids.items() if maid.owner is None]:
            del world.maids[id]
        world.step = lambda ticks: None  # So that there is one state to equal.
        referee.look()
        with trio.move_on_after(SETTLE_WITHIN):
            while not self.settled():
                await trio.sleep(1)
        referee.require(2, self.settled(), f"{rig.status()}")

    def settled(self):
        service, world = self.rig.service, self.world
        mirrored = {id: maid.values for id, maid in service.links["s"].mirror.maids.items()}
        return (
            self.rig.status()["state"] == "live"
            and mirrored == {id: world.values(maid) for id, maid in world.maids.items()}
            and all(maid["fresh"] for maid in self.rig.now("maids") if maid["present"])
        )

    async def stop_daemon(self):
        referee, rig = self.referee, self.rig
        with trio.move_on_after(10) as patience:
            await rig.service.commands.drain()
        referee.require(3, not patience.cancelled_caught, "a call never ended")
        await trio.sleep(CLOSE_TIMEOUT)  # The last fault may have been a replacement.
        still_open = sum(not end.closed_with for end in rig.ends)
        referee.require(6, still_open <= 1, f"{still_open} connections are open")
        rig.up = False
        rig.servers.stop()
        await trio.sleep(1.5)
        referee.require(6, not self.links.child_tasks, f"tasks remain: {self.links.child_tasks}")
        referee.require(6, all(end.closed_with for end in rig.ends), "a connection was not closed")
        self.daemon_life.cancel()
        await trio.sleep(0.1)
        queues = [rig.service.streams.open]
        queues += [getattr(each, "_waiting", None) or getattr(each, "_calls", None) for each in self.sessions]
        referee.require(6, not any(queues), f"queues remain: {queues}")
        if not self.native:  # What the game still holds runs now, and is judged too.
            self.game.stall(0)


def simulate(seed):
    """The referee of one run."""
    # Trio shuffles its tasks, and has these two for making that repeatable.
    trio._core._run._ALLOW_DETERMINISTIC_SCHEDULING = True
    trio._core._run._r.seed(seed)
    simulation = Simulation(seed)
    errors = logging.Handler(logging.WARNING)
    errors.emit = lambda record: simulation.referee.require(6, not record.exc_info, record.getMessage())
    logging.getLogger("bridge").addHandler(errors)
    try:
        trio.run(simulation.run, clock=trio.testing.MockClock(autojump_threshold=0))
    finally:
        logging.getLogger("bridge").removeHandler(errors)
        trio._core._run._ALLOW_DETERMINISTIC_SCHEDULING = False
    return simulation.referee


def report(seed, referee):
    return "\n".join(
        [f"seed {seed} (run it again with: scripts/faults --first {seed} --seeds 1)", *referee.history]
    )
