"""Full load for a long time, with maids coming and going, cuts and clients. Nothing may grow."""

import socket
import sys
import time
from collections import Counter
from http.client import HTTPConnection
from itertools import count
from statistics import median
from urllib.parse import quote

import click

from bridge.client import Client
from bridge.mirror.mirror import MAX_DEPARTED
from tests.bench.against_floor import FARM
from tests.bench.load import TICK, open_load, uuid_of
from tests.bench.subject import open_subject

ROUND = 10  # Seconds. Every third begins with a cut.
CHURN = 5
FILLING = 2 * MAX_DEPARTED / CHURN * TICK  # Twice the time that the departed take to reach their bound.
MAX_GROWTH = 1.05
HTTP = 'http.address = "0"\nhttp.clients = [{name = "soak", token = "soak", access = "control"}]\n'


def visit(daemon, http, number, seen):
    """Each visit is on new connections."""
    maid, chat = uuid_of(number % 1000), f"chat {number % 50}"
    with Client(daemon.socket) as client:
        client.ask("bind", chat=chat, maid=uuid_of(number % 50))
        client.ask("turn", chat=chat, message="hello")
        seen["fresh reads" if client.ask("context", maid=maid)["fresh"] else "old reads"] += 1
        seen[client.relay("call", maid=maid, **FARM)["code"]] += 1
        client.ask("watch", maid=maid)
    connection = HTTPConnection(http, timeout=10)
    for path in (f"/v1/maids/{quote(maid)}/context", "/metrics", "/v1/events?keys=healthy"):
        connection.request("GET", path, headers={"Authorization": "Bearer soak"})
        with connection.getresponse() as response:
            assert response.status == 200 and response.read(5 if "events" in path else None)
    connection.close()


@click.command()
@click.option("--minutes", type=click.FloatRange(3, 1440), default=20, show_default=True)
def main(minutes):
    """Soak a daemon on loopback. It fails if memory or file descriptors grow once the bounds are reached."""
    samples, seen, numbers = [], Counter(), count()
    with open_load() as load, open_subject(f"{load.url}/1000", 1000, config=HTTP) as daemon:
        with Client(daemon.socket) as client:
            http = client.ask("status")["http"]
        for round in range(int(minutes * 60 / ROUND)):
            load.start(ROUND, CHURN, cut=round % 3 == 2)
            with socket.socket(socket.AF_UNIX) as deaf:  # A watcher that never reads.
                deaf.connect(daemon.socket)
                deaf.sendall(b"watch\n")
                while load.running(0.1):
                    visit(daemon, http, next(numbers), seen)
            time.sleep(1.1)  # For the daemon to notice who has gone.
            samples.append((daemon.memory(), daemon.descriptors()))
            if round % 6 == 5:
                print("{:4} rounds: {:.1f} MiB, {} descriptors".format(round + 1, *samples[-1]), flush=True)
        status = daemon.status()
        assert "Traceback" not in (log := (daemon.folder / "log").read_text()), log[-5000:]
    print(f"{status['departed']} departed;", dict(seen), status["counters"])
    steady = samples[int(FILLING / ROUND) :]
    quarter, flat = max(len(steady) // 4, 1), status["state"] == "live"
    for name, series, slack in zip(
        ("MiB", "descriptors"), zip(*steady, strict=True), (MAX_GROWTH, 1), strict=True
    ):
        first, last = median(series[:quarter]), median(series[-quarter:])
        print(f"{name}: {first:.1f} in the first quarter, {last:.1f} in the last, {max(series):.1f} at most")
        flat &= last <= first * slack
    print("flat" if flat else "NOT FLAT")
    sys.exit(not flat)


if __name__ == "__main__":
    main()
