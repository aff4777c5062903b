"""What 10,000 waiting orders cost, beside a daemon with none.

It runs in virtual time and in one thread, with the store in memory. All figures are that thread's CPU time.
"""

import gc
from functools import partial
from statistics import median
from time import thread_time

import trio
import trio.testing

from bridge.base.config.settings import HttpClient
from tests.support.rig import TLM
from tests.support.stage import SPEECH, VITAL_CATALOG, Stage, her

MAIDS = 1000  # Half of them are loaded. All have one owner, which is the worst for a login.
WHENS = ["every dawn", "every dusk", "dusk", "every owner_joined", "every hurt", "revived"]
WHENS += ["backpack_full", "6d", "every 5d", "loaded"]
KEYS = ("game_time", "maidlink_model", "maidlink_free_slots")
OURS = {"id": "ours", "summary": "", "prompt": True, "items": [{"key": key, "label": key} for key in KEYS]}
CLIENT = HttpClient("bot", "bot" * 8, "control")
IN_CHAT = {"chat": "group", "player": "Steve"}


class Steps(trio.abc.Instrument):
    """The daemon's time in each round of the event loop. Nothing that comes in is heard before that ends."""

    def __init__(self):
        self.rounds, self._round = [], 0.0

    def before_task_step(self, task):
        self._started = thread_time()

    def after_task_step(self, task):
        if not task.name.endswith(("Stage._serve", "with_orders")):
            self._round += thread_time() - self._started

    def before_io_wait(self, timeout):
        self.rounds.append(self._round)
        self._round = 0.0


class Game(Stage):
    catalog = VITAL_CATALOG | {
        "categories": [*VITAL_CATALOG["categories"], OURS],
        "tasks": [{"id": TLM + "farm"}],
    }


async def with_orders(steps, whens):
    async with trio.open_nursery() as nursery:
        maids = {f"m{number}": her(f"Maid {number}") for number in range(MAIDS)}
        stage = await Game(nursery, maids, SPEECH, clients=(CLIENT,)).start()
        figures = await _measure(stage, nursery, steps, whens)
        nursery.cancel_scope.cancel()
    return figures


async def _measure(stage, nursery, steps, whens):
    ids, order = list(stage.maids), {"tool": "switch_work_task", "args": {"task_id": "farm"}}
    bot, figures = stage.service.caller(CLIENT), {}
    await stage.ask("bind", bot, chat="group", owner="Steve")
    await stage.delta(set={id: {"game_time": "05:00"} for id in ids})
    await stage.delta(remove=dict.fromkeys(ids[1::2], "unloaded"))
    await trio.sleep(2)
    for number, id in enumerate(ids):
        for when in whens[number == 0 :]:  # The first keeps room for one more.
            when = "5d" if when == "loaded" and id in stage.maids else when
            result = await stage.ask("call", maid=id, when=when, **order)
            assert result["code"] == "ORDERED", result
    await trio.sleep(60)

    async def during(work, seconds=20):
        gc.collect()
        steps.rounds = []
        await work()
        await trio.sleep(seconds)
        return steps.rounds

    async def changes():
        for step in range(100):
            await stage.delta(set={id: {"maidlink_model": str(step)} for id in stage.maids})
            await trio.sleep(0.2)

    async def ask(method, **params):
        nursery.start_soon(partial(stage.ask, method, bot, **IN_CHAT, **params))

    figures["a change (ns)"] = sum(await during(changes, 0)) / 100 / len(stage.maids) * 1e9
    holds = {
        "a reconnect": stage.reconnect,
        "a dawn": lambda: stage.delta(set={id: {"game_time": "06:00"} for id in stage.maids}),
        "a login": lambda: stage.event("owner_joined", ids[0]),
        "giving one": lambda: ask("call", maid=ids[0], when="1h", **order),
        "listing one maid's": lambda: ask("orders", maid=ids[0]),
        "listing all": lambda: ask("orders"),
        "cancelling one": lambda: ask("cancel", order=1),
    }
    for name, work in holds.items():
        figures[f"{name}: the longest round (ms)"] = max(await during(work)) * 1e3
    assert len(stage.commands) == (MAIDS - 1 if whens else 0)  # Two for each who is loaded, but the first.
    return figures


def measure(runs):
    """For each figure, the medians with the orders and with none. The two take turns."""
    results = {True: [], False: []}
    for _ in range(runs):
        for has_orders, figures in results.items():
            steps, clock = Steps(), trio.testing.MockClock(autojump_threshold=0)
            figures.append(trio.run(with_orders, steps, WHENS * has_orders, clock=clock, instruments=[steps]))
    return {
        name: [median(run[name] for run in each) for each in results.values()] for name in results[True][0]
    }
