"""The daemon, its store and the game in virtual time, with faults. A seed decides everything."""

import logging
import math
from collections import deque
from contextlib import suppress
from copy import deepcopy
from itertools import count
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

import trio
from attrs import evolve

from bridge.app.daemon.daemon import SAVE_WITHIN
from bridge.base.config.settings import PluginsConfig
from bridge.base.errors import LinkError, MaidlinkError, NotFound
from bridge.game.transport.wire import CLOSE_TIMEOUT
from bridge.orders import book
from bridge.plugins import interrupt, runner
from bridge.sim.content import PLAYERS, TASKS
from bridge.sim.game import Game
from bridge.sim.maidbridge import MaidBridge
from bridge.sim.maidbridge_api import uuid_in
from bridge.sim.native import NativeMod
from bridge.sim.world import World
from protocol.codes import ACTED, Code
from protocol.events import EventLog
from protocol.limits import MAX_KEPT_EVENTS, MAX_LAG
from protocol.results import target_outcome, task_code
from tests.faults.clients import Clients
from tests.faults.disk import SLOWEST, Disk, Mount
from tests.faults.journal_referee import CLIENTS, JournalReferee
from tests.faults.orders import FIRST_MARK, SHORTEST_REPEAT, Orders, week_of
from tests.faults.referee import Call, Referee
from tests.support.rig import Rig, served

FAULTS_FOR = 16.0
SETTLE_WITHIN = 120.0  # A half-open link to MaidBridge takes 60 s here, where there are no pings.
TICKS_A_STEP = 5
POLLED_OWNER_AGE = 12.0  # How old a poll may be, and then the command's timeout.
OLDER_MODS = [(), (), (), ("was",), ("events",), ("events", "speech", "was", "owner_name")]


class JumpingClock(trio.abc.Clock):
    """It jumps to the next deadline whenever no task can run. Trio's MockClock takes longer to see that."""

    now = 0.0

    def start_clock(self):
        pass

    def current_time(self):
        return self.now

    def deadline_to_sleep_time(self, deadline):
        if deadline < math.inf:  # There is none while Trio shuts down.
            self.now = max(self.now, deadline)
        return 0


class WatchedLog(EventLog):
    def __init__(self, run, size, referee):
        super().__init__(run)
        self.size, self.referee = size, referee

    def record(self, *event, **past):
        self.referee.totals.gathered(event := super().record(*event, **past))
        while len(self.kept) - self._counts_kept > self.size:
            self.referee.dropped(self.run, self.kept[0])
            self._drop_oldest()
        return event

    def _keep(self, event):
        self.referee.recorded(self.run, event := super()._keep(event))
        return event

    def has_more(self):
        return bool(self.kept or self._tallies)

    def to_save(self):
        for event in (saved := super().to_save()):
            if event.n > self.last:  # A tally, which had no number.
                self.referee.recorded(self.run, event)
        return saved

    def acknowledge(self, n):
        self.referee.acknowledged(self.run, n)
        super().acknowledge(n)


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
        if result.code in ACTED and "entity_id" in command.args:
            left = (command.deadline - self._game.clock_ms()) / 1000
            age = self.simulation.rig.service.config.timeout - left + MAX_LAG + self.simulation.unseen_delay()
            self.simulation.ran(command.args["entity_id"], command.maid, str(result.code), age)
        return result


def mode_of(seed):
    """A run on MaidBridge costs three times as much as another, so one seed in eight has it."""
    return "maidbridge" if seed % 8 == 7 else ("dial", "listen")[seed % 4 == 1]


def plot_of(seed):
    """What is special about the world. Namesakes have two owners, and twins have one.

    Beside a mod that names no revivals the daemon may guess wrongly about twins, or undo a guess in a
    restored world. So those two plots have only today's mod.
    """
    plot = ("plain", "plain", "namesakes", "twins", "restores")[seed % 5]
    return "namesakes" if plot != "plain" and mode_of(seed) == "maidbridge" else plot


class Simulation:
    def __init__(self, seed):
        self.seed, self.random = seed, Random(seed)
        self.mode = mode_of(seed)
        self.native = self.mode != "maidbridge"
        self.game = None
        self.world = World(seed, self.random.choice([3, 4]) if self.native else 3, mishaps_a_minute=0)
        self.plot, self.walking_until = plot_of(seed), 0.0
        first, same_owner, other_owner, *_ = self.world.maids.values()
        if namesake := {"twins": same_owner, "namesakes": other_owner}.get(self.plot):
            namesake.model, namesake.tag = first.model, first.tag
        self.never_given = (first, other_owner) if self.plot == "namesakes" else ()
        self.save_world()
        self.referee = Referee(self.world, self.native)
        self.disk = Disk(self.random)
        self.journal_referee = JournalReferee(self.referee, self.disk)
        self.journal_referee.meet(self.world.maids.values())
        self.clients = Clients(self.random, self.journal_referee)
        self.orders, self.has_always_had_events = Orders(self), True
        self.journal_megabytes = 256
        self.busy = True
        self.mods, self.fates, self.sessions = [], [], set()
        self.numbers = count()
        self.rig = None

    async def run(self):
        async with trio.open_nursery() as self.nursery:
            self.game_life = await self.nursery.start(self.run_game)
            self.daemon_life = await self.nursery.start(self.run_daemon)
            while trio.current_time() < FAULTS_FOR:
                await trio.sleep(self.random.expovariate(1 / 1.1))
                await self.inject_fault()
            await self.settle()
            await self.orders.finish(self.rig)
            await self.settle_journal()
            await self.stop_daemon()
            await trio.sleep(1)
            self.referee.check_calls()
            self.journal_referee.check_answers()
            self.nursery.cancel_scope.cancel()

    # The two sides.

    async def run_game(self, task_status):
        origin, rate = self.random.choice([0, -(10**9), 2**62]), self.random.uniform(0.9991, 1.001)
        lacking = () if self.plot in ("twins", "restores") else self.random.choice(OLDER_MODS)

        def clock_ms():
            return origin + int(trio.current_time() * 1000 * rate)

        if self.game:  # The world's folder hands the last run's events on, and this run has another clock.
            saved, shift = (
                self.world.earlier_events + self.game.events.to_save(),
                clock_ms() - self.game.clock_ms(),
            )
            self.world.earlier_events = [evolve(each, happened=each.happened + shift) for each in saved]
        self.game = Game(
            self.world,
            clock_ms=clock_ms,
            ticks_a_step=TICKS_A_STEP,
            without=lacking if self.native else ("events", "speech", "was", "extras"),
        )
        run, log_size = f"run-{next(self.numbers)}", self.random.choice([2, MAX_KEPT_EVENTS])
        self.game.events = WatchedLog(run, log_size, self.journal_referee)
        self.game.screen.show_bubble = lambda maid, text: self.journal_referee.shown(text)
        self.referee.note(f"the game starts {run}, without {sorted(self.game.without)}")
        self.game.after_tick.append(self.after_tick)
        self.journal_referee.counts["runs that named no earlier life"] += "was" in self.game.without
        self.has_always_had_events &= "events" not in self.game.without
        self.orders.look()
        self.referee.look()
        self.bridge = MaidBridge(self.game)
        if not self.native:
            self.bridge.enable_chat()
        act = self.bridge.api.routes["maid.api.call.maid_action"]

        def watched(ask):
            action = (reply := act(ask))["action"]
            code = task_code(Code(action["switch_result"]), action["same_task"])
            if "target_result" in action:
                code, _ = target_outcome(code, action["target_result"], "", None, True)
            self.ran(ask["entity_id"], uuid_in(ask), str(code), POLLED_OWNER_AGE)
            return reply

        self.bridge.api.routes["maid.api.call.maid_action"] = watched
        async with trio.open_nursery() as self.game_nursery:
            self.game_nursery.start_soon(self.game.run)
            self.game_nursery.start_soon(self.bridge.run)
            task_status.started(self.game_nursery.cancel_scope)

    def ran(self, mark, maid, code, age):
        if mark < FIRST_MARK:
            self.referee.ran(mark, code)
        else:
            self.orders.ran(mark, maid, code, age)
            self.referee.look()

    def has_pruned(self):
        return len(self.journal_referee.rows) > self.disk.store.sql("SELECT count(*) FROM journal")[0][0]

    def after_tick(self):
        """Things happen to maids here, because nothing happens in a game while its thread is stalled."""
        random = self.random
        self.orders.look()
        self.journal_referee.meet(self.world.maids.values())
        if self.busy and random.random() < 0.3:
            self.fates.append((random.choice(["line"] * 5 + ["injury", "death"] * 2 + ["new owner"]), 2))
        if self.busy and random.random() < 0.3:
            self.fates.append(("harvest", 0))
        while self.fates and (tamed := [maid for maid in self.world.maids.values() if maid.owner]):
            self.befall(random.choice(tamed), *self.fates.pop())
        if trio.current_time() < self.walking_until:
            for maid in list(self.world.maids.values()):
                if maid.owner and random.random() < 0.5:
                    self.befall(maid, "unload", 0.5)
        self.journal_referee.meet(self.world.maids.values())
        self.referee.look()

    def save_world(self):
        world = self.world
        self.saved_world = deepcopy((world.maids, world._away, world.left))

    def restore_world(self):
        world = self.world
        self.orders.look()
        world.maids, world._away, world.left = deepcopy(self.saved_world)
        self.journal_referee.counts["restored worlds"] += 1

    def befall(self, maid, fate, seconds):
        self.referee.note(f"{fate}: {maid.name} {maid.id[:8]}")
        zombie = f"Zombie#{next(self.numbers)}"
        if fate == "line":
            self.game.chat(maid.id, self.journal_referee.spoke(maid.id))
        elif fate == "harvest":
            maid.backpack.clear()
            self.world.gather(maid, self.random.choice(["Wheat", "Cod"]), self.random.randint(1, 9))
        elif fate == "injury":
            self.world.hurt(maid.id, 20.0 if maid.badly_hurt else 4.0, zombie)
            if maid.badly_hurt:
                self.orders.happened(maid, "hurt")
        elif fate == "new owner":
            if maid not in self.never_given:
                [maid.owner] = PLAYERS.keys() - {maid.owner}
                self.journal_referee.meet([maid])
                self.orders.look()
        else:
            reason = "died" if fate == "death" else "unloaded"
            self.world.remove(maid.id, reason, seconds * self.random.uniform(0.1, 1.5), zombie)

    def serve(self, end):
        if self.native:
            self.mods.append(mod := WatchedMod(self, end))
        self.game_nursery.start_soon(served, mod.run if self.native else lambda: self.bridge.serve(end), end)

    async def run_daemon(self, task_status):
        origin = self.random.uniform(0, 1e6)
        await trio.sleep_until(self.disk.locked_until)  # It would exit, and be started again.
        async with trio.open_nursery() as users, trio.open_nursery() as links:
            mount = Mount(self.disk)
            self.rig = rig = Rig(links, self.serve, lambda: trio.current_time() + origin, self.seed, mount)
            self.links, rig.background = links, users
            rig.service.host.load(PluginsConfig(), mount)
            await self.configure()
            self.referee.note("the daemon has started")
            self.clients.start(rig, users)
            users.start_soon(self.orders.keep_ordering, rig)
            for work in (self.keep_reading, self.keep_calling, self.keep_calling, self.watch_slowly):
                users.start_soon(work, rig)
            if self.mode == "listen":
                users.start_soon(self.keep_dialling_in, rig)
            task_status.started(users.cancel_scope)
            await trio.sleep_forever()

    def kill_daemon(self):
        self.referee.note("the daemon ends")
        self.rig.service.database.killed = True
        self.daemon_life.cancel()

    async def restart_daemon(self, how, seconds):
        service = self.rig.service
        if how == "stop":
            await service.commands.drain()
            self.rig.servers.stop()
            with trio.move_on_after(SAVE_WITHIN):
                await service.save()
        elif how == "kill after a commit":
            with trio.move_on_after(2) as waiting:
                self.disk.after_commit += [self.kill_daemon, waiting.cancel]
                await trio.sleep_forever()
            del self.disk.after_commit[-2:]
        self.kill_daemon()
        self.journal_referee.counts["restarts of the daemon"] += 1
        await trio.sleep(self.random.choice([0, seconds / 3]))
        self.daemon_life = await self.nursery.start(self.run_daemon)

    def configure_service(self):
        service, clients = self.rig.service, tuple(CLIENTS.values())
        service.configure(evolve(service.config, clients=clients, journal_megabytes=self.journal_megabytes))

    async def configure(self):
        self.configure_service()
        url, dialect = (
            None if self.mode == "listen" else "ws://game",
            "native" if self.native else "maidbridge",
        )
        await self.rig.start(url=url, dialect=dialect, token=f"token-{next(self.numbers)}")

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
            present = list(rig.service.links["s"].mirror.maids)
            for id in self.random.sample(present, min(2, len(present))):
                self.referee.check_read(rig.now("maid", maid=id), self.unseen_delay())

    async def keep_calling(self, rig):
        referee, random = self.referee, self.random
        while True:
            await trio.sleep(random.expovariate(1 / 1.2) if self.busy else math.inf)
            if not self.busy or not (known := rig.now("maids")):
                continue
            timeout, task = random.choice([0.05, 0.4, 2, 5]), random.choice(list(TASKS))
            if random.random() < 0.85:  # Else most calls would be to the dead.
                known = [her for her in known if her["present"]] or known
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
        faults += ["restart the game", "stop", "kill", "kill after a commit", "unload", "death", "refuse"]
        faults += ["slow disk", "slow disk", "full disk", "locked disk", "small journal"]
        faults += ["walk about", "walk about", "new owner"]
        faults += ["save the world", *["restore the world"] * 4] if self.plot == "restores" else []
        faults += ["skip", "skip"] if self.native else ["untamed"]
        fault = random.choice(faults + ["replace", "replace"] * (self.mode == "listen"))
        self.referee.note(f"fault: {fault} ({seconds} s)")
        end = rig.ends[-1] if rig.ends else None
        if not self.native:  # There, each maid with a voice has a connection of her own.
            end = random.choice([each for each in rig.ends if not each.closed_with] or [end])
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
        elif fault == "walk about":
            self.walking_until = now + min(seconds, 4)
        elif fault == "save the world":
            self.save_world()
        elif fault in ("restart the game", "restore the world"):
            self.game_life.cancel()
            if fault == "restore the world":
                self.restore_world()
            self.game_life = await self.nursery.start(self.run_game)
        elif fault in ("stop", "kill", "kill after a commit"):
            await self.restart_daemon(fault, seconds)
        elif fault == "slow disk":
            self.disk.seconds = min(SLOWEST, seconds / 15)
        elif fault == "full disk":
            self.disk.full_until = now + seconds
        elif fault == "locked disk":
            self.disk.locked_until = now + seconds
        elif fault == "small journal":
            self.journal_megabytes = random.choice([1000, 3000, 6000]) / 2**20  # From 3 to 20 entries.
            self.configure_service()
        elif fault == "untamed":
            self.world.add("wild", None)
        elif fault in ("unload", "death", "new owner"):
            self.fates.append((fault, seconds / 2))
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
        self.walking_until = 0.0
        rig.up, rig.delay, self.busy = True, 0.005, False
        self.clients.busy = False
        self.disk.mend()
        for end in rig.ends:
            end.incoming.delay = end.outgoing.delay = 0.005
            if end.outgoing.black_hole and not end.incoming.black_hole:
                end.incoming.put(LinkError("timed out"))  # As TCP does, when nothing is acknowledged.
        for id in [id for id, maid in world.maids.items() if maid.owner is None]:
            del world.maids[id]
        world.step = lambda ticks: None  # So that there is one state to equal.
        self.journal_referee.meet(world.maids.values())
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
            and mirrored == {id: self.game.values(maid) for id, maid in world.maids.items()}
            # A restarted game's mod may tell more than the last one did.
            and (
                "was" in self.game.without
                or all(
                    each.was == world.maids[id].was for id, each in service.links["s"].mirror.maids.items()
                )
            )
            and all(maid["fresh"] for maid in self.rig.now("maids") if maid["present"])
        )

    async def settle_journal(self):
        referee, game, backlog = self.journal_referee, self.game, self.rig.service.journal._backlog
        with trio.move_on_after(SETTLE_WITHIN):
            while game.events.has_more() or self.world.earlier_events or backlog.drafts or not self.settled():
                await trio.sleep(0.5)
        referee.check_all_journalled(game.events)
        self.referee.require(
            7, not self.world.earlier_events, "an earlier run's events were never acknowledged"
        )
        referee.check_report(await self.rig.ask("report"))
        referee.check_bindings(self.rig.now("bindings"), self.world.maids.values(), "was" not in game.without)
        # A slow write may still be under way, and would make the last turns put off their news.
        await self.rig.service.database.read(lambda db: None)
        await self.clients.finish(self.rig)

    async def stop_daemon(self):
        referee, rig = self.referee, self.rig
        with trio.move_on_after(10) as patience:
            await rig.service.commands.drain()
        referee.require(3, not patience.cancelled_caught, "a call never ended")
        await trio.sleep(CLOSE_TIMEOUT)  # The last fault may have been a replacement.
        still_open = sum(not end.closed_with for end in rig.ends)
        claims = 0 if self.native else len(rig.service.links["s"].mirror.voiced())
        referee.require(6, still_open <= 1 + claims, f"{still_open} connections are open")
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
    """One run, after its end."""
    # Trio shuffles its tasks, and has these two for making that repeatable.
    trio._core._run._ALLOW_DETERMINISTIC_SCHEDULING = True
    trio._core._run._r.seed(seed)
    simulation = Simulation(seed)
    errors = logging.Handler(logging.WARNING)
    errors.emit = lambda record: simulation.referee.require(6, not record.exc_info, record.getMessage())
    logging.getLogger("bridge").addHandler(errors)
    try:
        # The plugins' runner would bring in real time, by a timer's signal and by a stopwatch.
        with (
            patch.object(interrupt, "start_alarm", lambda seconds, ring: None),
            patch.object(runner, "time", SimpleNamespace(perf_counter=trio.current_time)),
            patch.multiple(book, SHORTEST_REPEAT=SHORTEST_REPEAT, SINGLE_LASTS=week_of(seed)),
        ):
            trio.run(simulation.run, clock=JumpingClock())
    finally:
        logging.getLogger("bridge").removeHandler(errors)
        trio._core._run._ALLOW_DETERMINISTIC_SCHEDULING = False
    return simulation


def report(seed, referee):
    return "\n".join(
        [f"seed {seed} (run it again with: scripts/faults --first {seed} --seeds 1)", *referee.history]
    )
