"""What the jar costs the game thread, and how old its values are in the real daemon. See docs/mod.md."""

import argparse
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from bridge.client import Client
from bridge.demo.modhost import JARS, mod_host
from tests.mod.support import TOKEN, Daemon

# How many maids, and how many microseconds each getter is slowed by.
CASES = [(25, 0), (100, 0), (1000, 0), (100, 50), (1000, 50)]
CREATURES = 500
WARM_UP_TICKS = 6000


def ticks(host, count, seconds_each):
    host.tell(f"tick {seconds_each}")
    host.tell(f"bench {count}")
    return json.loads(host.hear("measured ", patience=600).removeprefix("measured "))


def percentile(values, share):
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]


def ages(daemon, host, changes):
    """Milliseconds from a change of her health, and of her backpack, until the daemon serves it."""
    chance, found = random.Random(1), {"healthy": [], "inventory_items": []}
    with Client(daemon.socket) as client:
        ids = [maid["id"] for maid in client.ask("maids")]
        for mark in range(100, 100 + changes):
            id = chance.choice(ids)
            before = client.ask("maid", maid=id)["values"]
            time.sleep(chance.uniform(0, 0.5))
            changed_at, unseen = int(host.tell(f"mark {id} {mark}")), set(found)
            while unseen:
                values = client.ask("maid", maid=id)["values"]
                for key in [key for key in unseen if values[key] != before[key]]:
                    found[key].append((time.monotonic_ns() - changed_at) / 1e6)
                    unseen.remove(key)
                time.sleep(0.003)
    return found


def run_case(folder, maids, slow_us, seconds, loader):
    daemon = Daemon(folder)
    with (
        daemon.running(),
        mod_host(folder / "game", daemon.url, TOKEN, loader=loader, maids=maids, creatures=CREATURES) as host,
    ):
        daemon.live()
        ticks(host, WARM_UP_TICKS, 0.003)
        host.tell(f"slow {slow_us / 1e6}")
        ticks(host, 200, 0.05)
        figures = ticks(host, 20 * seconds, 0.05)
        # Reading the thread's CPU clock takes time itself, which is measured beside it and taken off.
        mod, floor = (sum(figures[name]) - sum(figures["empty_cpu"]) for name in ("mod_cpu", "floor_cpu"))
        print(
            f"{maids} maids, getters slowed by {slow_us} µs: {figures['calls'] // seconds} calls a second\n"
            f"  game thread: {mod / seconds / 1e6:.2f} ms a second, floor {floor / seconds / 1e6:.2f}: "
            f"{mod / floor:.2f}x\n"
            f"  99th percentile of a tick: {percentile(figures['mod_cpu'], 0.99) / 1e6:.2f} ms of CPU, "
            f"{percentile(figures['mod_wall'], 0.99) / 1e6:.2f} ms by the clock"
        )
        id = daemon.ask("maids")[0]["id"]
        prompt = daemon.ask("context", maid=id)["age"]
        other = daemon.ask("call", maid=id, tool="query_game_context", args={"category_id": "equipment"})[
            "age"
        ]
        print(f"  age that readers are told: prompt {prompt:.2f} s, equipment {other:.2f} s", flush=True)
        if not slow_us:
            for key, values in ages(daemon, host, seconds).items():
                print(f"  age of {key}: median {statistics.median(values):.0f} ms, most {max(values):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=30, help="to measure each case, and changes to time")
    parser.add_argument("--maids", type=int, help="run only the cases with this many")
    parser.add_argument("--loader", choices=JARS, default="neoforge")
    options = parser.parse_args()
    for maids, slow_us in CASES:
        if options.maids in (None, maids):
            with tempfile.TemporaryDirectory(dir="/tmp") as folder:
                run_case(Path(folder), maids, slow_us, options.seconds, options.loader)


if __name__ == "__main__":
    main()
