"""Knows what really happened in the game, and holds the daemon's answers to it."""

import trio
from attrs import define, field

from bridge.sim.content import GAMES_CATALOG
from protocol.codes import ACTED

_KEYS = sorted(GAMES_CATALOG.keys)
PROMISES = {
    1: "state served as fresh was the game's within the stated age",
    2: "once faults stop, the mirror equals the game",
    3: "every call gets one outcome, within its timeout, that is true of the game",
    4: "no command runs twice, or starts after its caller was answered",
    5: "a caller reads its own write, or is told that the state is not fresh",
    6: "no task, socket or queue is left behind",
    # journal_referee.py judges these.
    7: "every event that the mod still holds is journalled exactly once, and what is lost is a `missed`",
    8: "a reader that resumes sees each entry once and in order, or a `missed`",
    9: "nobody gets an entry that he may not see",
    10: "a line is answered at most once, and only by her voice or the socket",
    11: "a line reaches no client but her voice's",
    12: "a chat's turns lose no death",
    13: "a binding follows a revival that the game named, and a restored world, and never a namesake",
    14: "a turn tells the net change of a maid's comings and goings",
    # totals_referee.py judges this.
    15: "the totals of what was gathered equal the game's",
    # orders.py judges these.
    16: "an order runs at most once for each time that it is due",
    17: "no order runs early",
    18: "no order runs after it was cancelled, replaced or refused",
    19: "no order runs for a former owner, or on another maid",
    20: "an order ends in an entry that is true of the game, or still has something to wait for",
}


@define
class Call:
    mark: int  # It travels as entity_id, so the game's side can tell which call it runs.
    maid: str
    timeout: float
    started: float
    runs: list = field(factory=list)  # When, and with what code.
    wrote: str | None = None  # Her task just after it ran. She may leave in that same instant.
    answered: float | None = None
    result: dict | None = None


class Referee:
    def __init__(self, world, native):
        self.world, self.native = world, native
        self.history = []
        self.violations = []
        self.calls = []
        self.fresh_reads = 0
        self._truth = {}  # Maid -> [(from when, her values or None)]

    def note(self, text):
        self.history.append(f"{trio.current_time():8.3f}  {text}")

    def require(self, promise, holds, what):
        if not holds:
            self.violations.append(promise)
            self.note(f"BROKEN ({promise}: {PROMISES[promise]}): {what}")

    def look(self):
        """Call after anything that changes the world."""
        for id in self._truth.keys() | self.world.maids.keys():
            values = self.world.values(maid) if (maid := self.world.maids.get(id)) else None
            states = self._truth.setdefault(id, [])
            if not states or states[-1][1] != values:
                states.append((trio.current_time(), values))

    def ran(self, mark, code):
        self.calls[mark].runs.append((trio.current_time(), code))
        self.note(f"the game runs call {mark}: {code}")
        if maid := self.world.maids.get(self.calls[mark].maid):
            self.calls[mark].wrote = maid.task
        self.look()

    def _states_since(self, id, since):
        for start, values in reversed(self._truth.get(id, [])):
            if values:
                yield values
            if start < since:
                return

    def check_read(self, read, unseen_delay):
        """`unseen_delay` is the least that any frame took: no clock can show that part of an age."""
        if not read["fresh"]:
            return
        self.fresh_reads += 1
        self.require(
            1, read["age"] <= (3.001 if self.native else 5.001), f"fresh at the age of {read['age']}"
        )
        since = trio.current_time() - read["age"] - unseen_delay - 0.002
        states = list(self._states_since(read["id"], since))
        # A native mod sends one tick's state. MaidBridge has no snapshots, so there each value stands alone.
        for keys in [_KEYS] if self.native else [[key] for key in _KEYS]:
            served = {key: read["values"].get(key) for key in keys}
            if not any(served.items() <= state.items() for state in states):
                self.require(1, False, f"{read['id'][:8]} at age {read['age']}: {served}"[:200])
                return

    def check_own_write(self, call, read):
        if call.result["code"] in ACTED and call.runs and read["fresh"]:
            # From just after the run, so that the state which it replaced does not count.
            tasks = {state["work_task"] for state in self._states_since(call.maid, call.runs[0][0] + 1e-9)}
            task = read["text"].rpartition("Work task: ")[2]
            later = (each for each in self.calls if each.runs and each.runs[0][0] >= call.runs[0][0])
            tasks |= {each.wrote for each in later if each.maid == call.maid}
            self.require(5, task in tasks, f"after call {call.mark}, {task} was read as fresh")

    def check_calls(self):
        for call in self.calls:
            self.require(4, len(call.runs) <= 1, f"call {call.mark} ran {len(call.runs)} times")
            if call.result is None:
                continue  # Its daemon was killed.
            code, what = call.result["code"], f"call {call.mark} was {call.result}, and ran {call.runs}"
            self.require(3, call.answered - call.started <= call.timeout + 1e-6, f"{what}: too late")
            if code != "UNKNOWN":
                self.require(3, [ran for _, ran in call.runs] == [code] * (code in ACTED), what)
            if any(when > call.answered for when, _ in call.runs):
                warned = not self.native and "may still run" in call.result["text"]
                self.require(4, warned, f"{what}, after it was answered at {call.answered:.3f}")
