"""A death has one entry, whichever of the state and the event comes first, and if the event never does."""

import pytest
import trio

from bridge.journal import backlog
from tests.support.stage import after, her, staged


async def back_after(nursery, maids):
    """The daemon was stopped while Ann went, and the mod has yet to send its events."""
    stage = await staged(nursery, features=["events", "revivals"])
    await stage.stop()
    stage.maids = maids
    return await stage.start()


@pytest.mark.parametrize("injuries", [1, 8])
@pytest.mark.parametrize("revived", [False, True])
async def test_one_who_was_hurt_and_died_meanwhile_has_not_left(nursery, autojump_clock, injuries, revived):
    stage = await back_after(nursery, {"b": her(**after("a"))} if revived else {})
    for kind in ["hurt"] * injuries + ["died"]:
        await stage.event(kind, ago=1)
        await trio.sleep(0.1)
    assert await stage.kinds() == ["hurt"] * injuries + ["died"] + ["revived"] * revived


async def test_her_revival_follows_the_last_of_the_deaths_that_we_missed(nursery, autojump_clock):
    stage = await back_after(nursery, {"c": her(**after("b", "a"))})
    await stage.event("died", ago=1)
    await stage.event("died", "b", ago=1, past=["a"])
    assert await stage.kinds() == ["died", "died", "revived"]


async def test_no_stream_of_events_holds_the_journal_for_long(nursery, autojump_clock):
    stage = await back_after(nursery, {})
    with trio.move_on_after(backlog.HOLD_AT_MOST + 0.2):
        while True:
            await stage.event("tea")
            await trio.sleep(0.1)
    assert stage.acked and (await stage.kinds())[0] == "left"


async def test_a_text_has_no_left_that_a_much_later_event_proved_false(nursery, autojump_clock):
    stage = await back_after(nursery, {})
    await trio.sleep(5)
    await stage.event("died", ago=6)
    assert await stage.kinds() == ["left", "died"]
    assert "Ann left" not in (await stage.ask("history"))["text"]


@pytest.mark.parametrize("revived", [False, True])
async def test_a_death_whose_event_never_comes_has_an_entry(nursery, autojump_clock, revived):
    stage = await staged(nursery, features=["events"])
    await stage.delta(remove={"a": "died"}, add={"b": her(was="a")} if revived else {})
    await trio.sleep(10)
    assert await stage.kinds() == ["died"] + ["revived"] * revived


@pytest.mark.parametrize("order", ["event first", "state first", "after an outage"])
async def test_a_death_with_an_event_has_only_that_entry(nursery, autojump_clock, order):
    stage = await staged(nursery, features=["events"])
    if order == "event first":
        await stage.event("died", by="Zombie")
    await stage.delta(remove={"a": "died"})
    if order == "after an outage":
        stage.rig.up = False
        stage.mod.end.drop()
        await trio.sleep(10)
        stage.rig.up = True
        await stage.live()
    if order != "event first":
        await trio.sleep(1.5)
        await stage.event("died", by="Zombie")
    await trio.sleep(10)
    assert [each["data"] for each in await stage.entries()] == [{"by": "Zombie"}]
