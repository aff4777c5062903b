"""Full load for a long time, with arrivals, events, speech, cuts and clients. Nothing may grow."""

import socket
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPConnection
from itertools import count, islice
from statistics import median
from urllib.parse import quote

import click

from bridge.base.client import Client
from bridge.base.errors import MaidlinkError
from bridge.base.store.database import FILE_NAME
from bridge.game.mirror.departed import MAX_DEPARTED
from tests.bench.against_floor import FARM
from tests.bench.load import SPOKEN_TO, TICK, open_load, uuid_of
from tests.bench.subject import open_subject

ROUND = 10  # Seconds. Every third begins with a cut.
CHURN = 5
FILLING = 2 * MAX_DEPARTED / CHURN * TICK  # Twice the time that the departed take to reach their bound.
MAX_GROWTH = 1.05
PASSING_DESCRIPTORS = 3  # A busy daemon may be writing, with two files open, and answering a line.
CONFIG = """
http.address = "0"
http.clients = [{name = "soak", token = "soak", access = "control"}]
store.journal_megabytes = 1
"""
ENTRIES_A_CONNECTION = 500
STREAMS = ("/v1/events?keys=healthy", "/v1/history/stream?after=0")


def keep_answering(daemon, seen):
    """Follow the journal from one connection to the next, and answer each line that has a voice."""
    place = 0
    with suppress(MaidlinkError):  # The daemon has ended.
        while True:
            with Client(daemon.socket) as tail:
                tail.ask("tail", after=place)
                for entry in islice(tail.events(), ENTRIES_A_CONNECTION):
                    if entry["server"]:  # Else it is this reader's own `missed`.
                        seen["entries in order" if entry["id"] > place else "entries out of order"] += 1
                    place = entry["id"]
                    if entry["kind"] == "chat" and entry["chats"]:
                        with Client(daemon.socket) as client:
                            seen["answers " + client.ask("say", text="Yes", reply_to=place)["code"]] += 1


def visit(daemon, http, number, seen):
    """Each visit is on new connections."""
    maid, chat = uuid_of(number % 1000), f"chat {number % SPOKEN_TO}"
    with Client(daemon.socket) as client:
        client.ask("bind", chat=chat, maid=uuid_of(number % SPOKEN_TO), voice=True)
        client.ask("turn", chat=chat, message="hello")
        seen["fresh reads" if client.ask("context", maid=maid)["fresh"] else "old reads"] += 1
        seen["calls " + client.ask("call", maid=maid, **FARM)["code"]] += 1
        seen["says " + client.ask("say", maid=maid, text="Hello")["code"]] += 1
        client.ask("history", chat=chat, within=60)
        client.ask("watch", maid=maid)
    for path in (f"/v1/maids/{quote(maid)}/context", "/metrics", "/v1/history?limit=10", *STREAMS):
        connection = HTTPConnection(http, timeout=10)
        connection.request("GET", path, headers={"Authorization": "Bearer soak"})
        with connection.getresponse() as response:
            assert response.status == 200 and response.read(5 if path in STREAMS else None)
        connection.close()
        seen["HTTP connections"] += 1


def lasting_descriptors(daemon):
    """The fewest in two seconds, while it notices who has gone. Each write opens one for a moment."""
    counts = []
    for _ in range(20):
        time.sleep(0.1)
        counts.append(daemon.descriptors())
    return min(counts)


@click.command()
@click.option("--minutes", type=click.FloatRange(3, 1440), default=20, show_default=True)
def main(minutes):
    """Soak a daemon on loopback. It fails if memory, descriptors or the store grow past their filling."""
    samples, seen, numbers = [], Counter(), count()
    with open_load(events=True) as load, open_subject(f"{load.url}/1000", 1000, config=CONFIG) as daemon:
        with Client(daemon.socket) as client:
            http = client.ask("status")["http"]
        store = daemon.folder / "state" / FILE_NAME
        (answerer := threading.Thread(target=keep_answering, args=[daemon, seen], daemon=True)).start()
        for round in range(int(minutes * 60 / ROUND)):
            load.start(ROUND, CHURN, cut=round % 3 == 2)
            with socket.socket(socket.AF_UNIX) as watcher, socket.socket(socket.AF_UNIX) as tail:
                for deaf, request in ((watcher, b"watch\n"), (tail, b"tail\n")):  # They never read.
                    deaf.connect(daemon.socket)
                    deaf.sendall(request)
                while load.running(0.1):
                    visit(daemon, http, next(numbers), seen)
            samples.append((daemon.memory(), lasting_descriptors(daemon), store.stat().st_size / 2**20))
            if round % 6 == 5:
                line = "{:4} rounds: {:.1f} MiB of memory, {} descriptors, {:.1f} MiB of store"
                print(line.format(round + 1, *samples[-1]), flush=True)
        status = daemon.status()
        assert answerer.is_alive() and seen["answers OK"] and not seen["entries out of order"], seen
        assert "Traceback" not in (log := (daemon.folder / "log").read_text()), log[-5000:]
    print(f"{status['departed']} departed;", dict(seen), status["counters"])
    steady = samples[int(FILLING / ROUND) :]
    quarter, flat = max(len(steady) // 4, 1), status["state"] == "live"
    names = "MiB of memory", "descriptors", "MiB of store"
    for name, series in zip(names, zip(*steady, strict=True), strict=True):
        first, last = median(series[:quarter]), median(series[-quarter:])
        print(f"{name}: {first:.1f} in the first quarter, {last:.1f} in the last, {max(series):.1f} at most")
        flat &= last <= (first + PASSING_DESCRIPTORS if name == "descriptors" else first * MAX_GROWTH)
    print("flat" if flat else "NOT FLAT")
    sys.exit(not flat)


if __name__ == "__main__":
    main()
