"""A read costs the same in a journal of any size. The cost is counted in steps of SQLite's machine."""

import pytest
import trio

from bridge.base.config.settings import PluginsConfig
from bridge.journal import entry_table as table
from bridge.journal.entries import Row
from tests.support.rig import ALEX, STEVE, unix_time
from tests.support.stage import her, staged

USUAL = ("task", "left", "arrived", "hurt", "command", "tea", "revived")
PRIVATE = {"chat": "own", "player": "Steve", "private": True}
OF_WHOM = [{}, {"maid": "Ann"}, {"owner": "Steve"}, {"chat": "maids"}, {"chat": "owners"}, PRIVATE]
REQUESTS = [
    *(("history", whom | {"kinds": [kind]}) for whom in OF_WHOM for kind in ("died", "link", "coffee")),
    *(("history", whom | {"limit": 5}) for whom in OF_WHOM),
    *(("history", whom | {"limit": 5, "after": 100, "within": 3600}) for whom in OF_WHOM),
    ("turn", PRIVATE | {"message": ""}),
]


async def cost(stage, method, params):
    steps, connection = [], stage.database._connection
    connection.set_progress_handler(lambda: steps.append(1), 10)
    await stage.ask(method, **params)
    connection.set_progress_handler(None, 0)
    return len(steps)


@pytest.mark.parametrize("kinds", [USUAL, (*USUAL, "chat", "said")], ids=["no talk", "talk"])
async def test_ten_times_the_journal_costs_no_more(nursery, autojump_clock, kinds):
    stage = await staged(nursery, {"a": her(), "b": her("Bea", ALEX)})
    for chat, target in ("maids", {"maid": "a"}), ("maids", {"maid": "b"}), ("owners", {"owner": "Steve"}):
        await stage.ask("bind", chat=chat, **target)
    maids, costs = [("a", "Ann", STEVE), ("b", "Bea", ALEX)], []
    for times in 60, 540:
        rows = [Row(0, unix_time(), "s", *maid, kind, "{}") for maid in maids for kind in kinds] * times
        await stage.stop()
        await stage.database.write(lambda db, rows=rows: table.append(db, rows, unix_time()))
        await stage.start()
        stage.service.host.load(PluginsConfig(), stage.database)
        await stage.ask("turn", **PRIVATE, message="")  # Its news is told.
        await trio.sleep(6)  # The daemon's own work is not counted.
        costs.append([await cost(stage, *request) for request in REQUESTS])
    for request, small, large in zip(REQUESTS, *costs, strict=True):
        assert 0 < large <= 1.1 * small, request


async def test_a_reader_who_is_up_to_date_needs_no_query(nursery, autojump_clock, monkeypatch):
    stage, got = await staged(nursery, features=["events"]), []

    async def follow(tail):
        got.extend(await tail.next())

    with await stage.ask("tail") as tail:
        nursery.start_soon(follow, tail)
        await trio.sleep(1)
        monkeypatch.setattr(stage.database, "read", None)
        await stage.event("hurt")
        await trio.sleep(1)
    assert [each["kind"] for each in got] == ["hurt"]
