"""Players give and cancel orders for later, and a referee holds what comes of them to what the game did.

It uses none of the daemon's code: only the methods' answers, the entries on the disk, and the world.
"""

import json
import math
from collections import Counter
from random import Random

import trio
from attrs import define, field

from bridge.base.errors import MaidlinkError
from bridge.maids.caller import SOCKET
from bridge.sim.content import TASKS
from protocol.codes import ACTED
from tests.faults.journal_referee import CLIENTS

FIRST_MARK = 1_000_000  # A mark travels as entity_id, like a call's.
ONCE, NOT_EARLY, NOT_CANCELLED, ONLY_HIS, NOT_LOST = range(16, 21)  # The promises.
DUSK_TICK = 11_000
WHENS = ["loaded", "loaded", "1s", "3s", "5s", "hurt", "every hurt", "every hurt", "revived", "dusk"]
# The simulation lowers the daemon's minute and its week to these, the week only for some seeds.
SHORTEST_REPEAT = 0.5
SHORT_WEEK = 6.0
EVENT_IS_DATED_WITHIN = 5.0  # No clock can show the least delay of a link.


def week_of(seed):
    return SHORT_WEEK if seed % 3 == 0 else 7 * 86400.0


@define
class Order:
    maid: str
    when: str
    asker: dict
    given: float
    owner: str | None = None
    id: int | None = None  # None while it has no answer, and for ever if its daemon was killed.
    refused: bool = False
    cancels: int = 0  # Those without an answer. They may have taken effect.
    cancelled: float = math.inf
    runs: list = field(factory=list)  # Their codes.

    @property
    def repeats(self):
        return self.when.startswith("every")

    @property
    def delay(self):
        """None if it waits for something in the game."""
        return 0 if self.when == "loaded" else int(self.when[0]) if self.when[0].isdigit() else None


class Orders:
    def __init__(self, simulation):
        self.simulation, self.world = simulation, simulation.world
        self.require, self.note = simulation.referee.require, simulation.referee.note
        self.counts, self.random = simulation.journal_referee.counts, Random(f"orders {simulation.seed}")
        self.orders = []
        self._who = {}  # For each UUID, the first that she had.
        self._had = {}  # For her first UUID and an owner: when she last had him.
        self._occasions = {}  # For her first UUID and `hurt` or `revived`: when that happened.
        if simulation.seed % 2:
            self.world.tick = DUSK_TICK - 200

    # What the game does.

    def look(self):
        """Call it after anything that may change who is there, or whose she is."""
        for maid in self.world.maids.values():
            if maid.id not in self._who:
                self._who[maid.id] = self._who.get(maid.was, maid.id)
                if maid.was:
                    self.happened(maid, "revived")
            self._had[self._who[maid.id], maid.owner] = trio.current_time()

    def happened(self, maid, what):
        self._occasions.setdefault((self._who[maid.id], what), []).append(trio.current_time())

    def ran(self, mark, id, code, seen_within):
        """The daemon has sent it on a state that may be `seen_within` seconds old by now."""
        if code not in ACTED:
            return
        order, maid, now = self.orders[mark - FIRST_MARK], self.world.maids[id], trio.current_time()
        self.look()
        order.runs.append(code)
        self.counts["runs of orders"] += 1
        self.note(f"the game runs order {mark} for {id[:8]}: {code}")
        occasions = self._times_due(order, now)
        self.require(ONCE, len(order.runs) <= max(1, occasions if order.repeats else 1), f"{order}")
        self.require(NOT_EARLY, occasions > 0, f"{order}")
        # MaidBridge has no deadlines, so a command whose outcome is unknown may run at any time.
        may_be_late = not self.simulation.native and "UNKNOWN" in self._codes(mark)
        self.require(NOT_CANCELLED, not order.refused and (now < order.cancelled or may_be_late), f"{order}")
        her = self._who[id]
        was_his = order.owner is None or now - self._had.get((her, order.owner), -math.inf) <= seen_within
        is_hers = her == self._who[order.maid]
        self.require(ONLY_HIS, is_hers and (was_his or may_be_late), f"{order} ran for {maid.owner}")

    def _times_due(self, order, now):
        if order.delay is not None:
            return now >= order.given + order.delay - 1e-6
        if order.when == "dusk":
            return self.world.tick >= DUSK_TICK
        what = order.when.removeprefix("every ")
        # What only the state shows is dated when the daemon sees it, which may be long after.
        is_dated = what == "hurt" and self.simulation.has_always_had_events
        since = order.given - EVENT_IS_DATED_WITHIN if is_dated else -math.inf
        return sum(each >= since for each in self._occasions.get((self._who[order.maid], what), ()))

    # What players do.

    async def keep_ordering(self, rig):
        while True:
            await trio.sleep(self.random.expovariate(0.7))
            if not self.simulation.busy:
                return
            waiting = [each for each in self.orders if each.id and each.cancelled == math.inf]
            if waiting and self.random.random() < 0.3:
                rig.background.start_soon(self._cancel, rig, self.random.choice(waiting[-3:]))
            elif known := [her for her in rig.now("maids") if her["owner"] and "replaced_by" not in her]:
                rig.background.start_soon(self._give, rig, self.random.choice(known))

    async def _ask(self, rig, method, asker, **params):
        caller = rig.service.caller(CLIENTS["all"]) if asker else SOCKET
        try:
            return await rig.ask(method, caller, **asker, **params)
        except MaidlinkError:
            if rig.service.database.killed:  # Nobody would have got that refusal.
                await trio.sleep_forever()
            return None

    async def _give(self, rig, her):
        """Only the socket's rights do not end with her owner's."""
        random, mark = self.random, FIRST_MARK + len(self.orders)
        asker = random.choice([{}, {"chat": "all-orders", "player": her["owner"], "private": True}])
        self.orders.append(order := Order(her["id"], random.choice(WHENS), asker, trio.current_time()))
        args = {"task_id": random.choice(list(TASKS)), "entity_id": mark}
        earlier = [each for each in self.orders if each.repeats and each.when == order.when]
        self._doubt(earlier, 1)
        result = await self._ask(
            rig, "call", asker, maid=her["id"], tool="switch_work_task", args=args, when=order.when
        )
        self._doubt(earlier, -1)
        order.refused = not result or result["code"] != "ORDERED"
        if not order.refused:
            order.id, order.owner = result["order"], her["owner"]
            self.counts["orders"] += 1
            for each in self.orders:
                if each.id == result.get("replaced", 0):
                    each.cancelled = trio.current_time()
        self.note(f"order {mark} is given: {order}")

    def _doubt(self, orders, step):
        for each in orders:
            each.cancels += step

    async def _cancel(self, rig, order):
        self._doubt([order], 1)
        if await self._ask(rig, "cancel", order.asker, order=order.id):
            order.cancelled = trio.current_time()
            self.counts["orders cancelled"] += 1
            self.note(f"it is cancelled: {order}")
        self._doubt([order], -1)

    # The end.

    def _entries(self, mark):
        """By the number of the run. If a crash and pruning have lost the first, a second says UNKNOWN."""
        found = {}
        for row in self.simulation.journal_referee.rows.values():
            if row.kind == "order" and str(mark) in row.data:
                data = json.loads(row.data)
                is_known = (first := found.setdefault(data["run"], data)) is not data
                is_pruned = is_known and data["code"] == "UNKNOWN" and self.simulation.has_pruned()
                self.require(NOT_LOST, not is_known or is_pruned, f"{first} is followed by {data}")
        return list(found.values())

    def _codes(self, mark):
        return [each["code"] for each in self._entries(mark)]

    def _complaints(self, rig):
        listed = {row["order"]: row for row in rig.now("orders")["orders"]}
        for mark, order in enumerate(self.orders, FIRST_MARK):
            entries, runs = self._entries(mark), Counter(order.runs)
            acted = Counter(each["code"] for each in entries if each["code"] in ACTED)
            unknown = sum(each["code"] == "UNKNOWN" for each in entries)
            if acted - runs or runs.total() > acted.total() + unknown:
                yield f"{order} has the entries {entries}"
            if not all(self._is_true(order, each.get("reason")) for each in entries):
                yield f"{order} has a false reason: {entries}"
            if order.id is None:
                continue
            has_ended = any(
                not order.repeats or "reason" in each or each["code"] == "FORBIDDEN" for each in entries
            )
            is_over = has_ended or order.cancelled < math.inf
            if (row := listed.get(order.id)) is None:
                if not (is_over or order.cancels):
                    yield f"{order} is gone without a word"
            elif is_over:
                yield f"{order} is over, and still listed"
            elif (row["due"] or order.delay is not None) and self._can_run(order):
                yield f"{order} waits for nothing"

    def _is_true(self, order, reason):
        if reason == "new_owner":
            return sum(her == self._who[order.maid] for her, _ in self._had) > 1
        if reason == "forgotten":  # A crash can lose the record of a life that has only just ended.
            return self.counts["restarts of the daemon"] and order.maid in self.world.left
        is_old = trio.current_time() >= order.given + week_of(self.simulation.seed)
        return reason is None or (reason == "expired" and is_old)

    def _can_run(self, order):
        """Only today's mod names every revival, and none can join a life that a restored world has undone."""
        if self.simulation.plot in ("twins", "restores") and not self.counts["restored worlds"]:
            return any(self._who[id] == self._who[order.maid] for id in self.world.maids)
        return order.maid in self.world.maids

    async def finish(self, rig):
        self.look()
        with trio.move_on_after(30):
            while any(self._complaints(rig)):
                await trio.sleep(1)
        for complaint in self._complaints(rig):
            self.require(NOT_LOST, False, complaint)
        for mark in range(FIRST_MARK, FIRST_MARK + len(self.orders)):
            self.counts.update(f"orders {each['reason']}" for each in self._entries(mark) if "reason" in each)
