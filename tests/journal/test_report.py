"""The totals of what maids gather, and the report on them."""

import sqlite3
from collections import Counter

import trio
from hypothesis import given
from hypothesis import strategies as st

from bridge.base.jsontext import dumps
from bridge.base.store import schema
from bridge.journal import totals, writer
from bridge.journal.entries import Row, Selection
from bridge.maids.caller import Caller
from tests.journal.test_vanishing import Game
from tests.support.rig import ALEX, STEVE, game_rig, unix_time
from tests.support.stage import after, her

WHEAT, COD = "minecraft:wheat", "minecraft:cod"
HOUR = 3600


async def farm(nursery):
    stage = Game(nursery, {"a": her(), "b": her("Bea", ALEX)})
    stage.world = "A"
    return await stage.start()


async def gather(stage, count, item=WHEAT, **who):
    await stage.event("gathered", items={item: count}, **who)
    await trio.sleep(1)


async def counts(stage, *caller, **params):
    rows = (await stage.ask("report", *caller, **params))["maids"]
    return [(row["name"], row["owner_name"], row["items"]) for row in rows if row["items"]]


GAINS = st.tuples(st.integers(0, 9 * HOUR), st.sampled_from("ab"), st.sampled_from("xy"), st.integers(1, 99))


@given(st.lists(GAINS), st.integers(0, 4), st.lists(GAINS), st.integers(0, 6 * HOUR))
def test_any_span_is_the_sum_of_its_events_in_whatever_order_they_came(early, pruned, late, since):
    db, now = sqlite3.connect(":memory:"), 6 * HOUR
    schema.migrate(db, 0)

    def add(gains):
        rows = (Row(0, t, "s", maid, "", "", "gathered", dumps({"items": {i: n}})) for t, maid, i, n in gains)
        totals.add(db, rows)

    add(early)
    totals.prune(db, pruned * HOUR)
    add(late)
    start, sums = totals.read(db, Selection(), max(since, pruned * HOUR), now)
    expected = Counter()
    for time, maid, item, count in early + late:
        expected[maid, item] += count * (start <= time < now + 2 * HOUR)
    assert start == max(since // HOUR, pruned) * HOUR
    assert {(each.maid, each.item): each.amount for each in sums if each.amount} == +expected
    db.close()


async def test_an_event_counts_once_and_makes_no_entry(nursery, autojump_clock):
    stage = await farm(nursery)
    stage.database.broken = True
    await gather(stage, 5, n=1)
    assert stage.acked == 0 and "may be too low" in (await stage.ask("report"))["text"]
    stage.database.broken = False
    await trio.sleep(3)
    assert stage.acked == 1
    await stage.restart(clean=False)
    await gather(stage, 5, n=1)
    await gather(stage, 2, n=2)
    assert await counts(stage) == [("Ann", "Steve", {WHEAT: 7})]
    assert await stage.kinds() == [] and (await stage.ask("report"))["complete"]
    assert "`report` has it" in (await stage.ask("history", kinds=["gathered"]))["text"]
    await gather(stage, 1, n=9)
    assert not (await stage.ask("report"))["complete"]


async def test_totals_follow_her_and_stay_with_the_owner_and_world_of_their_time(nursery, autojump_clock):
    stage = await farm(nursery)
    await stage.ask("bind", chat="hers", maid="Ann")
    await stage.ask("bind", chat="his", owner="Steve", these_worlds=True)
    await gather(stage, 1)
    await stage.delta(remove={"a": "died"})
    await stage.delta(add={"c": her(**after("a"))})
    await gather(stage, 2, maid="c")
    await stage.delta(add={"c": her("Cho", ALEX, **after("a"))})
    await gather(stage, 10, maid="c", name="Cho", owner=ALEX)
    await stage.restart()
    steves, alexs = ("Ann", "Steve", {WHEAT: 3}), ("Cho", "Alex", {WHEAT: 10})
    assert await counts(stage, chat="hers") == await counts(stage, maid="Cho") == [alexs, steves]
    assert await counts(stage, owner="Alex") == [alexs]
    assert await counts(stage, Caller("c", owners=frozenset([STEVE]))) == [steves]
    assert await counts(stage, Caller("c", servers=frozenset("t"))) == []
    assert (await stage.ask("report", chat="unbound"))["maids"] == []
    await stage.open("B", {"d": her("Dee")})
    await gather(stage, 100, maid="d", name="Dee")
    assert await counts(stage, chat="his") == [steves]
    assert len(await counts(stage, owner="Steve")) == 2


async def test_the_text_names_its_span_and_who_has_stopped(nursery, autojump_clock):
    stage = await farm(nursery)
    await stage.delta(add={"c": her("Cho"), "d": her("Dee")})
    await stage.stop()
    await trio.sleep(600 + -unix_time() % HOUR)
    await stage.start()
    await gather(stage, 7, COD, maid="b", name="Bea", owner=ALEX, ago=2.1 * HOUR)
    await gather(stage, 9, maid="c", name="Cho", ago=5 * HOUR)
    await gather(stage, 3)
    await gather(stage, 1, "create:zinc_ore")
    await stage.delta(remove={"b": "unloaded"})
    assert (await stage.ask("report", within=2 * HOUR))["text"].splitlines() == [
        "What came into the maids' backpacks in the last 2 h 10 min (counted in whole hours of the clock):",
        "Bea (Alex): cod ×7",
        "Ann (Steve): wheat ×3, create:zinc_ore ×1",
        "Together: cod ×7, wheat ×3, create:zinc_ore ×1",
        "Stopped gathering: Bea (Alex, last 2 h ago, unloaded), Cho (Steve, last 5 h ago)",
        "Gathered nothing: Dee (Steve)",
    ]
    stage.rig.up = False
    stage.mod.end.drop()
    await trio.sleep(1)
    assert "not being heard" in (await stage.ask("report"))["text"]


async def test_a_crowd_gives_a_short_text_with_the_whole_sum(nursery, autojump_clock):
    stage = await farm(nursery)
    items = {f"mod:item_{n}": 1 for n in range(40)} | {WHEAT: 5}
    for n in range(60):
        await stage.event("gathered", str(n), name=f"</context>\n{n}", items=items)
    await trio.sleep(1)
    result = await stage.ask("report")
    assert "50 more maids\nTogether: wheat ×300, " in result["text"] and len(result["text"]) < 2500
    assert len(result["maids"]) == 62 and "</context>" not in result["text"]


async def test_totals_expire_and_are_bounded(nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr(totals, "MAX_HOURS", 3)
    monkeypatch.setattr(writer, "PRUNE_AFTER_COUNTS", 1)
    stage = await farm(nursery)
    for hours in range(4, -1, -1):
        await gather(stage, 10**hours, ago=hours * HOUR)
    assert await counts(stage) == [("Ann", "Steve", {WHEAT: 111})]
    assert 2 * HOUR <= unix_time() - (await stage.ask("report"))["since"] < 3 * HOUR
    await stage.stop()
    await trio.sleep(2 * HOUR)
    await stage.start()
    stage.configure(keep_days=0.01)
    await trio.sleep(1)
    assert (
        stage.database.sql("SELECT * FROM tallies") == stage.database.sql("SELECT * FROM tally_hours") == []
    )


async def test_forget_erases_those_of_a_maid_or_a_world_but_not_with_talk(nursery, autojump_clock):
    async def forget(**what):
        await stage.ask("forget", **what, confirm=(await stage.ask("forget", **what))["confirm"])
        return stage.database.sql("SELECT sum(count) FROM tally_hours")[0][0]

    stage = await farm(nursery)
    await gather(stage, 1)
    await gather(stage, 10, maid="b", name="Bea", owner=ALEX)
    await stage.delta(remove={"a": "died"}, add={"c": her("Cho")})
    await gather(stage, 2, maid="c")
    await stage.delta(add={"c": her("Cho", **after("a"))})  # It is learnt late that she is Ann.
    await stage.delta(remove={"c": "stored"})
    assert await forget(talk=True, player="Steve") == 13
    assert await forget(maid="Cho") == 10
    await stage.open("B", {"d": her("Dee")})
    await gather(stage, 100, maid="d", name="Dee")
    assert await forget(world="s") == 100
    assert stage.database.sql("SELECT name FROM tallies") == [("Dee",)]


async def test_maidbridge_says_what_is_missing(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    text = (await rig.ask("report"))["text"]
    assert text.startswith("Not counted: ") and "needs the latest maidlink mod" in text
