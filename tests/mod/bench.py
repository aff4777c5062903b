"""What the jar costs the game thread, and how old its values are.

See docs/contributing/performance.md.
"""

import argparse
import json
import random
import re
import shutil
import statistics
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bridge.base.client import Client
from bridge.sim.demo.modhost import JARS, mod_host
from tests.mod.support import TOKEN, Daemon

# How many maids, and how many microseconds each getter is slowed by.
CASES = [(25, 0), (100, 0), (1000, 0), (100, 50)]
CREATURES = 500
LONGEST_PERIOD = 2.0
WARM_UP_TICKS = 12_000


def ticks(hosts, count, seconds_each):
    """The hosts tick at the same time, so whatever else the machine does weighs on all of them."""
    for host in hosts:
        host.tell(f"tick {seconds_each}")
        host.tell(f"bench {count}")
    return [json.loads(host.hear("measured ", patience=600).removeprefix("measured ")) for host in hosts]


def percentile(values, share):
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]


def ages(daemon, host, changes):
    """Milliseconds from a change of her health, and of her backpack, until the daemon serves it."""
    chance, found = random.Random(1), {"healthy": [], "inventory_items": []}
    with Client(daemon.socket) as client:
        ids = [maid["id"] for maid in client.ask("maids")]
        for mark in range(2000, 2000 + changes):
            id = chance.choice(ids)
            before = client.ask("maid", maid=id)["values"]
            # A read has just happened. The golden ratio spreads the changes evenly until the next one.
            time.sleep(mark * 0.618 % 1 * LONGEST_PERIOD)
            changed_at, unseen = int(host.tell(f"mark {id} {mark}")), set(found)
            while unseen:
                values = client.ask("maid", maid=id)["values"]
                for key in [key for key in unseen if values[key] != before[key]]:
                    found[key].append((time.monotonic_ns() - changed_at) / 1e6)
                    unseen.remove(key)
                time.sleep(0.003)
    return found


def told_ages(daemon):
    """The least that readers are told in a second, since a frame's own age comes and goes."""
    id, equipment = daemon.ask("maids")[0]["id"], {"category_id": "equipment"}
    prompt, other = [], []
    for _ in range(20):
        prompt.append(daemon.ask("context", maid=id)["age"])
        other.append(daemon.ask("call", maid=id, tool="query_game_context", args=equipment)["age"])
        time.sleep(0.05)
    return f"prompt {min(prompt):.2f} s, equipment {min(other):.2f} s"


def baseline_host(jar, folder, url, token, **options):
    (folder / "mods").mkdir(parents=True)
    shutil.copy(jar, folder / "mods" / "baseline.jar")
    return mod_host(folder, url, token, with_mod=False, **options)


def first_connection(name, start, maids):
    """The longest tick of a server that has just started, while it links and obeys its first command."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, Daemon(Path(folder)).running() as daemon:
        game = Path(folder, "game")
        with start(game, None, "", maids=maids, creatures=CREATURES, optimised=True) as host:
            host.tell("bench 150")
            (game / "config/maidlink.properties").write_text(f"url = {daemon.url}\ntoken = {TOKEN}\n")
            daemon.live()
            daemon.ask("call", maid=daemon.ask("maids")[0]["id"], tool="switch_sit", args={"sit": True})
            nanos = json.loads(host.hear("measured ").removeprefix("measured "))["nanos"]
            host.tell("run console maidlink")
            by_clock = re.search(r"([\d.]+) ms at most", host.hear("ms at most"))[1]
    print(f"{name}, {maids} maids: {max(nanos) / 1e6:.1f} ms of CPU, {by_clock} ms by the clock", flush=True)


def run_case(jars, maids, slow_us, options):
    print(f"{maids} maids, getters slowed by {slow_us} µs", flush=True)
    with ExitStack() as stack:
        daemons, hosts = [], []
        for start in jars.values():
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
            daemon = stack.enter_context(Daemon(folder).running())
            host = stack.enter_context(
                start(folder / "game", daemon.url, TOKEN, maids=maids, creatures=CREATURES, optimised=True)
            )
            daemon.live()
            # Maids with the same health would share one call of its getter.
            for mark, maid in enumerate(daemon.ask("maids")[:100]):
                host.tell(f"mark {maid['id']} {mark}")
                if mark % 2:
                    daemon.ask("call", maid=maid["id"], tool="switch_work_task", args={"task_id": "farm"})
            daemons.append(daemon)
            hosts.append(host)
        ticks(hosts, WARM_UP_TICKS, 0.002)
        for host in hosts:
            host.tell(f"slow {slow_us / 1e6}")
        ticks(hosts, 200, 0.05)
        costs = []
        measured = ticks(hosts, 20 * options.seconds, 0.05)
        for name, daemon, host, figures in zip(jars, daemons, hosts, measured, strict=True):
            costs.append(sum(figures["nanos"]) / options.seconds / 1e6)
            print(
                f"  {name}: {costs[-1]:.2f} ms of the game thread a second, in "
                f"{figures['calls'] // options.seconds} calls of the game's getters\n"
                f"    99th percentile of a tick: {percentile(figures['nanos'], 0.99) / 1e6:.2f} ms\n"
                f"    age that readers are told: {told_ages(daemon)}"
            )
            if options.changes and not slow_us:
                for key, values in ages(daemon, host, options.changes).items():
                    median = statistics.median(values)
                    print(f"    age of {key}: median {median:.0f} ms, most {max(values):.0f} ms")
        if len(costs) == 2:
            print(f"  against the baseline: {costs[0] / costs[1]:.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loader", choices=JARS, default="neoforge")
    parser.add_argument("--baseline", type=Path, help="another jar for that loader, to measure beside ours")
    parser.add_argument("--seconds", type=int, default=30, help="to measure each case")
    parser.add_argument("--changes", type=int, default=15, help="to time in each case; 0 for none")
    parser.add_argument(
        "--maids", type=int, choices=sorted(dict(CASES)), help="run only the cases with this many"
    )
    parser.add_argument(
        "--first", action="store_true", help="measure only the first connection's longest tick"
    )
    options = parser.parse_args()
    if options.seconds < 1 or options.changes < 0:
        parser.error("--seconds must be at least 1, and --changes at least 0")
    jars = {f"today, on {options.loader}": partial(mod_host, loader=options.loader)}
    if options.baseline:
        if not options.baseline.is_file():
            parser.error(f"--baseline: there is no file {options.baseline}")
        jars["the baseline"] = partial(baseline_host, options.baseline, loader=options.loader)
    for maids, slow_us in CASES:
        if options.maids not in (None, maids):
            continue
        if not options.first:
            run_case(jars, maids, slow_us, options)
        elif not slow_us:
            for name, start in jars.items():
                first_connection(name, start, maids)


if __name__ == "__main__":
    main()
