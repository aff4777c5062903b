"""The journal: an event's way to a reader, and queries as it grows."""

import json
import queue
import shutil
import socket
import sqlite3
import tempfile
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import count, islice
from pathlib import Path
from random import Random
from statistics import median

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from bridge.base.client import Client
from bridge.base.store import schema
from bridge.journal import entry_table as journal
from bridge.journal.entries import Row
from protocol.codec import encode
from protocol.messages import Event, Heartbeat, Hello, Snapshot
from tests.bench.load import BUILT_IN, CHUNK, maid, now, uuid_of
from tests.bench.subject import open_subject

MAIDS = 1000
TURNS = 10
IN_A_TURN = 20
# The name of a measure -> its unit, and the ratios that it must and should stay under.
MEASURES = {
    "an event's frame to a reader of tail, median": ("µs", 2, 1.2),
    "history of a maid at 1,000,000 entries, against 100,000": ("µs", 1.5, None),
    "history of a chat at 1,000,000 entries, against 100,000": ("µs", 1.5, None),
    "history of a kind with no entries, likewise": ("µs", 1.5, 1.1),
    "the same of a maid": ("µs", 1.5, 1.1),
    "the same of a chat": ("µs", 1.5, 1.1),
}
# For each measure but the first: what `history` is asked about, and for which kinds.
QUERIES = [("maid", None), ("chat", None), (None, "link"), ("maid", "link"), ("chat", "link")]


class Mod:
    """One connection, on which the benchmark itself sends."""

    def __init__(self, connection):
        self.connection, self.seq, self.numbers, self.sending = connection, 0, count(1), threading.Lock()

    def snapshot(self, maids):
        """The frames are packed first, and then sent as fast as the daemon takes them."""
        items, frames = iter(maids.items()), [encode(BUILT_IN, now())]
        with self.sending:
            for left in range(len(maids), 0, -CHUNK):
                self.seq += 1
                frames.append(encode(Snapshot(self.seq, 0, dict(islice(items, CHUNK)), left <= CHUNK), now()))
            for frame in frames:
                self.connection.send(frame)

    def event(self):
        her = maid(0)
        data = {"health": 3.0, "max_health": 20.0, "by": "Zombie"}
        return encode(Event(now(), next(self.numbers), now(), "hurt", uuid_of(0), her.name, her.owner, data))


@contextmanager
def open_game(size):
    """Give its URL, and a queue of the mods that have been connected to."""
    mods, maids = queue.Queue(), {uuid_of(number): maid(number) for number in range(size)}

    def handle(connection):
        with suppress(ConnectionClosed):
            connection.send(encode(Hello("bench", ("events",), "run"), now()))
            (mod := Mod(connection)).snapshot(maids)
            mods.put(mod)
            while True:
                with suppress(TimeoutError):
                    while connection.recv(1):
                        pass
                with mod.sending:
                    connection.send(encode(Heartbeat(mod.seq, 0), now()))

    options = {"subprotocols": ["maidlink.v1"], "compression": None, "ping_interval": None}
    with serve(handle, "127.0.0.1", 0, **options) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}", mods


def event_to_reader():
    """The daemon's median and the floor's, in microseconds. They take turns."""
    with ExitStack() as stack:
        (url, mods), sides = stack.enter_context(open_game(1)), []
        for floor in (False, True):
            subject = stack.enter_context(open_subject(url, 1, floor))
            reader = stack.enter_context(socket.socket(socket.AF_UNIX))
            reader.connect(subject.socket)
            reader.sendall(b'{"jsonrpc":"2.0","id":1,"method":"tail","params":{}}\n')
            (lines := reader.makefile("rb")).readline()
            sides.append((mods.get(), lines, []))
        for _ in range(TURNS):
            for mod, lines, took in sides:
                for _ in range(IN_A_TURN):
                    time.sleep(0.005)
                    frame, started = mod.event(), time.perf_counter()
                    mod.connection.send(frame)
                    line = lines.readline()
                    took.append(time.perf_counter() - started)
                    assert json.loads(line)["params"]["kind"] == "hurt"
        return [median(took) * 1e6 for _, _, took in sides]


def make_store(file, entries):
    """Twenty days of entries, spread evenly over the maids. One in twenty is an injury."""
    random, end = Random(1), time.time()
    maids = [(uuid_of(number), f"maid {number}", maid(0).owner) for number in range(MAIDS)]
    kinds = [("hurt", '{"health":3.0,"max_health":20.0}')] + [("task", '{"from":"idle","to":"farm"}')] * 19
    with closing(sqlite3.connect(file)) as db, db:
        db.executescript(";".join(schema.MIGRATIONS))
        db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")
        for done in range(0, entries, 1000):
            when = end - 20 * 86400 * (1 - done / entries)
            rows = [Row(0, when, "s", *random.choice(maids), *random.choice(kinds)) for _ in range(1000)]
            journal.append(db, rows, when)


def queries(stores):
    """For each of `QUERIES`: the medians with each store, in microseconds. A chat has five maids."""
    with ExitStack() as stack:
        (url, _), subjects = stack.enter_context(open_game(MAIDS)), []
        for store in stores:
            prepare = partial(put_store, store)
            config = "store.journal_megabytes = 1000"
            subjects.append(
                subject := stack.enter_context(open_subject(url, MAIDS, config=config, prepare=prepare))
            )
            with Client(subject.socket) as client:
                for number in range(5 * IN_A_TURN):
                    client.ask("bind", chat=str(number // 5), maid=uuid_of(number))
        took, random = {(key, each): [] for key in QUERIES for each in subjects}, Random(1)
        for _ in range(TURNS):
            for ((key, kind), subject), times in took.items():
                for number in range(IN_A_TURN):
                    value = uuid_of(random.randrange(MAIDS)) if key == "maid" else str(number)
                    params = ({key: value} if key else {}) | ({"kinds": [kind]} if kind else {})
                    times.append(subject.timed("history", limit=50, **params))
        medians = [median(times) * 1e6 for times in took.values()]
        return list(zip(medians[::2], medians[1::2], strict=True))


def put_store(store, folder):
    (folder / "state").mkdir()
    shutil.copy(store, folder / "state/maidlink.db")


def measure(runs, say):
    """For each run: ours and the baseline's figure, for each of `MEASURES`."""
    with tempfile.TemporaryDirectory() as name:
        stores = [Path(name, "large.db"), Path(name, "small.db")]
        say("making the stores")
        for store, entries in zip(stores, (1_000_000, 100_000), strict=True):
            make_store(store, entries)
        results = []
        for run in range(runs):
            say(f"run {run + 1} of {runs}: the journal")
            results.append(dict(zip(MEASURES, [event_to_reader(), *queries(stores)], strict=True)))
        return results
