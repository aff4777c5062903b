"""One run, with fresh processes: the daemon beside the floor, and beside itself with ten times the maids."""

import os
import subprocess
import sys
import time
from random import Random
from statistics import median, quantiles

from bridge.journal.writer import SAVE_EVERY
from tests.bench.load import CHANGES_A_TICK, TICK, open_load, uuid_of
from tests.bench.subject import MAIDLINK, open_subject

TURNS = 20
IN_A_TURN = 100
FARM = {"tool": "switch_work_task", "args": {"task_id": "touhou_little_maid:farm"}}
# The name of a measure -> its unit, and the ratios that it must and should stay under.
MEASURES = {
    "CPU for each change": ("ns", 1.5, 1.15),
    "context, median": ("µs", 2.5, 1.0),
    "call, median": ("µs", 2.5, 1.1),
    "context under load, p99": ("µs", 2, 1.2),
    "a change at 10,000 maids, against 1,000": ("ns", 1.5, 1.1),
    "a read at 10,000 maids, against 1,000": ("µs", 1.5, 1.1),
    "maidlink status, against python -c pass": ("ms", 8, 4),
    # Against 50 MiB + 4 KiB a maid. The goal is 40 MiB + 2.5 KiB.
    "memory at 1,000 maids, against the limit": ("MiB", 1, 0.79),
    "memory at 10,000 maids, against the limit": ("MiB", 1, 0.72),
}


def round_trips(subjects, method, **params):
    """The median for each, in microseconds. Every request is about another maid."""
    took, random = {subject: [] for subject in subjects}, Random(1)
    for _ in range(TURNS):
        for subject, maids in subjects.items():
            uuids = [uuid_of(random.randrange(maids)) for _ in range(IN_A_TURN)]
            took[subject] += [subject.timed(method, maid=uuid, **params) for uuid in uuids]
    return [median(each) * 1e6 for each in took.values()]


def cpu_for_a_change(load, subjects):
    """In nanoseconds, over a span that holds exactly one of the store's saves."""
    before = [subject.cpu() for subject in subjects]
    load.start(SAVE_EVERY)
    while load.running(1):
        pass
    time.sleep(TICK)
    changes = SAVE_EVERY / TICK * CHANGES_A_TICK
    return [(subject.cpu() - cpu) / changes * 1e9 for subject, cpu in zip(subjects, before, strict=True)]


def p99_under_load(load, subjects):
    """Requests come at random times. Back to back, too few would meet a delta to show in a p99."""
    took, random, uuid = {subject: [] for subject in subjects}, Random(1), uuid_of(0)
    load.start(10)
    while load.running():
        for subject in subjects:
            for _ in range(IN_A_TURN):
                time.sleep(random.uniform(0, 0.002))
                took[subject].append(subject.timed("context", maid=uuid))
    return [quantiles(each, n=100)[98] * 1e6 for each in took.values()]


def start_up(daemon):
    """With no flags, so that finding the socket counts. In milliseconds."""
    env = os.environ | {"XDG_RUNTIME_DIR": str(daemon.folder), "MAIDLINK_SOCKET": ""}
    took = {(MAIDLINK, "status"): [], (sys.executable, "-c", "pass"): []}
    for _ in range(TURNS):
        for command, times in took.items():
            started = time.perf_counter()
            subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)
            times.append(time.perf_counter() - started)
    return [median(each) * 1000 for each in took.values()]


def measure(say):
    """Ours and the baseline's figure, for each of `MEASURES`."""
    with (
        open_load() as load,
        open_subject(f"{load.url}/1000", 1000) as daemon,
        open_subject(f"{load.url}/1000", 1000, floor=True) as floor,
    ):
        with open_subject(f"{load.url}/10000", 10_000) as large:
            memory = [
                (each.memory(), 50 + 4 * maids / 1024) for each, maids in ((daemon, 1000), (large, 10_000))
            ]
            say("round trips")
            read, floor_read, large_read = round_trips({daemon: 1000, floor: 1000, large: 10_000}, "context")
            calls = round_trips({daemon: 1000, floor: 1000}, "call", **FARM)
            say("start-up")
            status = start_up(daemon)
            say("deltas")
            change, floor_change, large_change = cpu_for_a_change(load, [daemon, floor, large])
            for each in (daemon, large):
                counters = each.status()["counters"]
                assert (counters["deltas"], counters["gaps"]) == (round(SAVE_EVERY / TICK), 0), counters
        say("reads under load")
        p99 = p99_under_load(load, [daemon, floor])
    pairs = [
        (change, floor_change),
        (read, floor_read),
        calls,
        p99,
        (large_change, change),
        (large_read, read),
    ]
    return dict(zip(MEASURES, [*pairs, status, *memory], strict=True))
