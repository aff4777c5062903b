"""A game that is only a load. Its deltas are packed beforehand, so that it takes little of the machine.

A connection's path is its number of maids. 1,000 of them, in rotation, change five values on every tick.
"""

import multiprocessing
import threading
import time
from collections import deque
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count, islice
from random import Random
from uuid import UUID

import msgpack
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from bridge.sim.content import CATEGORIES, GAMES_CATALOG, PLAYERS
from protocol.codec import encode, pack
from protocol.codes import Code
from protocol.events import EventLog
from protocol.messages import (
    CHAT,
    FEATURE_EVENTS,
    FEATURE_SPEECH,
    HURT,
    Catalog,
    Heartbeat,
    Hello,
    Maid,
    Result,
    Snapshot,
)

TICK = 0.05
MOVING = 1000
CHANGING = ("game_time", "healthy", "self_position", "distance_to_user", "light_level")
CHANGES_A_TICK = MOVING * len(CHANGING)
BUILT_IN = Catalog(CATEGORIES[:-1], GAMES_CATALOG.tasks, GAMES_CATALOG.tools)  # 26 items.
CYCLE = 20
CHUNK = 500
SPOKEN_TO = 50  # The first maids. With `events`, these are hurt and spoken to.


def uuid_of(number):
    return str(UUID(int=Random(number).getrandbits(128), version=4))


def values(keys, random):
    """All different, so that sharing equal strings gains nothing."""
    made = {key: f"{random.random() * 1000:.6f}" for key in keys}
    return made | {"healthy": f"{random.uniform(11, 20):.6f} (max 20.0)"}  # The journal has to read this one.


def maid(number):
    return Maid(f"maid {number}", next(iter(PLAYERS)), values(sorted(BUILT_IN.keys), Random(number)))


@cache
def prepared(size):
    uuids, random = [uuid_of(number) for number in range(size)], Random(1)
    starts = (tick * MOVING % size for tick in range(CYCLE))
    sets = [pack({id: values(CHANGING, random) for id in uuids[at : at + MOVING]}) for at in starts]
    return {id: maid(number) for number, id in enumerate(uuids)}, sets


def now():
    return int(time.monotonic() * 1000)


class Feed:
    def __init__(self, connection, visitors):
        self.connection, self.visitors = connection, visitors
        self.maids, self.sets = prepared(int(connection.request.path[1:]))
        self.seq, self.sending, self.events_sent = 0, threading.Lock(), 0

    def snapshot(self):
        with self.sending:
            self.connection.send(encode(BUILT_IN, now()))
            maids = iter((self.maids | dict(self.visitors)).items())
            while True:
                self.seq += 1
                chunk = dict(islice(maids, CHUNK))
                self.connection.send(encode(Snapshot(self.seq, 0, chunk, len(chunk) < CHUNK), now()))
                if len(chunk) < CHUNK:
                    return

    def delta(self, tick, more):
        with self.sending:
            self.seq += 1
            head = pack({"type": "delta", "at": now(), "seq": self.seq, "tick": tick, **more, "set": None})
            self.connection.send(head[:-1] + self.sets[tick % CYCLE])

    def events(self, events):
        with self.sending:
            for event in events:
                self.connection.send(encode(event, event.at))
                self.events_sent = event.n

    def beat(self):
        with self.sending:
            self.connection.send(encode(Heartbeat(self.seq, 0), now()))


def record_event(log, tick):
    """One on every tick, and each tenth is a player's line."""
    owner, number = next(iter(PLAYERS)), tick // 10 % SPOKEN_TO
    line = {"player": owner, "player_name": PLAYERS[owner], "text": f"line {tick}", "language": "en_us"}
    kind, data = (HURT, {"health": 4.0, "max_health": 20.0}) if tick % 10 else (CHAT, line)
    log.record(now(), kind, uuid_of(number), f"maid {number}", owner, data)


def run(pipe, events):
    feeds, visitors, numbers, ticks = [], deque(), count(10**6), count()
    log, log_lock = EventLog("load"), threading.Lock()
    hello = Hello("load", (FEATURE_EVENTS, FEATURE_SPEECH), log.run) if events else Hello("load")

    def handle(connection):
        feed = Feed(connection, visitors)
        with suppress(ConnectionClosed):
            connection.send(encode(hello, now()))
            feed.snapshot()
            feeds.append(feed)
            try:
                for frame in map(msgpack.unpackb, connection):
                    if frame["type"] == "resync":
                        feed.snapshot()
                    elif frame["type"] == "ack":
                        with log_lock:
                            log.acknowledge(frame["n"])
                    else:
                        connection.send(encode(Result(frame["id"], Code.OK), now()))
            finally:
                feeds.remove(feed)

    def stream(seconds, churn):
        """The connections take turns within each tick."""
        due = time.monotonic()
        for tick in islice(ticks, round(seconds / TICK)):
            add = {uuid_of(number): maid(number) for number in islice(numbers, churn)}
            visitors.extend(add.items())
            remove = {visitors.popleft()[0]: "unloaded" for _ in range(len(visitors) - 100)}
            if events:
                with log_lock:
                    record_event(log, tick)
            for feed in (turn := list(feeds)) or [None]:
                time.sleep(max(0, due - time.monotonic()))
                due += TICK / max(len(turn), 1)
                with suppress(ConnectionClosed):
                    if feed:
                        feed.delta(tick, {"add": add, "remove": remove} if churn else {})
                    if feed and events:
                        with log_lock:
                            unsent = log.after(feed.events_sent, now())
                        feed.events(unsent)

    with serve(
        handle, "127.0.0.1", 0, subprotocols=["maidlink.v1"], compression=None, ping_interval=None
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        pipe.send(f"ws://127.0.0.1:{server.socket.getsockname()[1]}")
        while True:
            while not pipe.poll(1):
                for feed in list(feeds):
                    with suppress(ConnectionClosed):
                        feed.beat()
            seconds, churn, cut = pipe.recv()
            for feed in list(feeds) * cut:
                feed.connection.close_socket()
            stream(seconds, churn)
            pipe.send(None)


class Load:
    def __init__(self, pipe):
        self._pipe, self.url = pipe, pipe.recv()

    def start(self, seconds, churn=0, cut=False):
        """`churn` maids arrive, and as many leave, on every tick."""
        self._pipe.send((seconds, churn, cut))

    def running(self, wait=0):
        """Ask until it says no."""
        return not self._pipe.poll(wait) or bool(self._pipe.recv())


@contextmanager
def open_load(events=False):
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=run, args=[theirs, events], daemon=True)
    process.start()
    try:
        yield Load(ours)
    finally:
        process.kill()
