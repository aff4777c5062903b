"""`report` over a month in which 500 maids have gathered in every hour."""

import sqlite3
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from bridge.base.client import Client
from bridge.base.store import schema
from bridge.journal.totals import HOUR
from tests.bench.journal import open_game, put_store
from tests.bench.load import maid, uuid_of
from tests.bench.subject import open_subject

MAIDS = 500
HOURS = 30 * 24
ITEMS = 10  # Of each maid. She gathers four of them in an hour.
LIMIT = 200.0
MEASURES = {f"a report over 30 days of {MAIDS} maids, against {LIMIT:g} ms": ("ms", 1, None)}


def make_store(file):
    """Gives the true sum for each maid and item."""
    random, last, sums = Random(1), int(time.time() // HOUR), {}
    with closing(sqlite3.connect(file)) as db, db:
        schema.migrate(db, 0)
        for number in range(MAIDS):
            hers = sums[uuid_of(number)] = {}
            for item in (f"minecraft:item_{each}" for each in range(ITEMS)):
                tally = db.execute(
                    "INSERT INTO tallies VALUES (NULL, 's', ?, 's', ?, ?, 'maid', NULL)",
                    (uuid_of(number), maid(number).owner, item),
                ).lastrowid
                rows, total = [], 0
                for hour in sorted(random.sample(range(last - HOURS + 2, last + 1), HOURS * 4 // ITEMS)):
                    total += (count := random.randint(1, 200))
                    rows.append((tally, hour, count, total, hour * HOUR))
                db.executemany("INSERT INTO tally_hours VALUES (?, ?, ?, ?, ?)", rows)
                hers[item] = total
    return sums


def measure(runs, say):
    with tempfile.TemporaryDirectory() as name, open_game(MAIDS) as (url, _):
        say("making a month of totals")
        sums = make_store(store := Path(name, "month.db"))
        with open_subject(url, MAIDS, prepare=partial(put_store, store)) as subject:
            with Client(subject.socket) as client:
                reported = client.ask("report", within=HOURS * HOUR)["maids"]
            assert {her["id"]: her["items"] for her in reported} == sums
            took = (
                median(subject.timed("report", within=HOURS * HOUR) for _ in range(5)) for _ in range(runs)
            )
            return [dict.fromkeys(MEASURES, (1000 * each, LIMIT)) for each in took]
