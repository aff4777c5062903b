"""A text tells what has changed, and nothing crowds that out."""

import pytest
import trio

from bridge.journal import searching
from tests.journal.test_reading import change_tasks, news
from tests.support.rig import ALEX, STEVE
from tests.support.stage import her, staged

FARM = {"work_task": "tlm:farm"}
TO_FARM = "changed task from tlm:idle to tlm:farm"


@pytest.fixture
def little_room(monkeypatch):
    monkeypatch.setattr(searching, "NEWEST_OF_A_RANK", 10)


async def household(nursery, size, features=()):
    stage = await staged(nursery, {str(n): her(f"M{n}") for n in range(size)}, features)
    await stage.ask("bind", chat="c", owner="Steve")
    return stage


async def trip(stage, ids):
    maids = {id: stage.maids[id] for id in ids}
    await stage.delta(remove=dict.fromkeys(maids, "unloaded"))
    await stage.delta(add=maids)


async def history(stage, **params):
    lines = (await stage.ask("history", **params))["text"].splitlines()
    return [line.partition(" ago: ")[2] or line for line in lines]


async def test_walking_between_five_bases_is_no_news(nursery, autojump_clock):
    stage = await household(nursery, 50)
    await stage.delta(set={"7": FARM})
    for base in [*range(5)] * 3:
        await trip(stage, map(str, range(base, 50, 5)))
    assert await news(stage) == [f"- M7 {TO_FARM}"]
    assert await history(stage) == [
        f"M7 {TO_FARM}",
        "- Not listed, as routine: 150 left, 150 arrived. Ask for those kinds to see them.",
    ]
    assert len(await stage.entries()) == 301


@pytest.mark.parametrize(
    ("told_before", "steps", "told"),
    [
        ([], ["unloaded", "back", "unloaded"], ["- M0 left (unloaded)"]),
        (["unloaded"], ["back", "unloaded"], []),
        (["unloaded"], ["back", "unloaded", "back"], ["- M0 came back"]),
        (["unloaded"], ["back", "removed"], ["- M0 left (removed)"]),
        ([], ["unloaded", "back", "died"], ["- M0 died"]),
        ([], ["unloaded", "back", "died", "back"], ["- M0 died", "- M0 came back"]),
    ],
)
async def test_a_turn_has_the_net_change(nursery, autojump_clock, told_before, steps, told):
    stage = await household(nursery, 1)
    for stretch in told_before, steps:
        for step in stretch:
            await (stage.delta(add={"0": her("M0")}) if step == "back" else stage.delta(remove={"0": step}))
        lines = await news(stage)
    assert lines == told


async def test_a_crowd_that_does_the_same_has_one_line(nursery, autojump_clock):
    stage = await household(nursery, 40)
    await stage.delta(set={"0": {"work_task": "tlm:attack"}})
    await stage.delta(set={str(n): FARM for n in range(1, 5)})
    await stage.delta(remove={str(n): "unloaded" for n in range(10, 40)})
    assert await news(stage) == [
        "- M0 changed task from tlm:idle to tlm:attack",
        "- 4 maids changed task to tlm:farm: M1, M2, M3, M4",
        "- 30 maids left (unloaded): M10, M11, M12, M13, M14, M15, M16, M17 and 22 more",
    ]


async def test_a_task_is_told_from_the_first_to_the_last(nursery, autojump_clock):
    stage = await household(nursery, 2)
    await stage.delta(set={id: {"work_task": "tlm:attack"} for id in "01"})
    await stage.delta(set={"0": FARM, "1": {"work_task": "tlm:idle"}})
    [line] = await news(stage)
    assert line.startswith("- M0 changed task from tlm:idle, by way of tlm:attack, to tlm:farm (2 changes")
    assert (await history(stage))[1].startswith(
        "M1 changed task from tlm:idle, by way of tlm:attack, to tlm:idle"
    )


async def test_several_changes_of_task_do_not_read_as_one_that_was_repeated(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(task="touhou_little_maid:idle")})
    for task in "farm", "fishing", "farm":
        await stage.delta(set={"a": {"work_task": f"touhou_little_maid:{task}"}})
    [line] = await history(stage)
    assert line.startswith("Ann changed task from Idle, by way of Farm, Fishing, to Farm (3 changes since")


async def test_a_present_maid_is_never_said_only_to_have_left(nursery, autojump_clock):
    stage = await household(nursery, 2)
    await trip(stage, "0")
    await stage.delta(remove={"1": "unloaded"})
    assert await history(stage, kinds=["left"]) == ["M0 left (unloaded) and came back", "M1 left (unloaded)"]
    assert await history(stage, after=0, limit=1) == [
        "M0 left (unloaded) and came back",
        "- There are more entries than these.",
    ]


async def test_commands_and_logins_are_counted_unless_they_are_asked_for(nursery, autojump_clock):
    stage = await household(nursery, 5, ["events"])
    await stage.delta(set={"0": FARM})
    for n in range(5):
        await stage.switch("attack", f"M{n}")
        await stage.event("owner_joined", str(n), name=f"M{n}", player=STEVE, player_name="Steve")
    assert await news(stage) == [f"- M0 {TO_FARM}"]
    assert await history(stage) == [
        f"M0 {TO_FARM}",
        "- Not listed, as routine: 5 command, 5 owner_joined. Ask for those kinds to see them.",
    ]
    assert len(await history(stage, kinds=["command"])) == 5


async def test_more_routine_than_is_read_hides_no_change(nursery, autojump_clock, little_room):
    stage = await household(nursery, 30)
    await stage.delta(set={"0": FARM}, add={"new": her("Eve")})
    await trip(stage, map(str, range(30)))
    assert (await news(stage))[:2] == ["- Eve arrived", f"- M0 {TO_FARM}"]
    assert (await history(stage))[:2] == ["Eve arrived", f"M0 {TO_FARM}"]
    assert await stage.kinds(kinds=["arrived"]) == ["arrived"] * 31


async def test_routine_pushes_no_change_off_the_disk_and_its_loss_is_no_news(nursery, autojump_clock):
    stage = await household(nursery, 30)
    stage.configure(journal_megabytes=0.01)
    await stage.delta(set={"0": FARM}, add={"new": her("Eve")})
    for _ in range(3):
        await trip(stage, map(str, range(30)))
        await stage.switch("farm", "M0")
        await trio.sleep(1)
    assert len(await stage.entries()) < 100
    assert (await news(stage))[:2] == ["- Eve arrived", f"- M0 {TO_FARM}"]


@pytest.mark.parametrize("flood", ["hurt", "died", "tea"])
async def test_a_death_outlasts_any_flood_about_another_maid(nursery, autojump_clock, little_room, flood):
    stage = await household(nursery, 2, ["events"])
    await stage.event("died", "0", name="M0")
    for _ in range(60):
        await stage.event(flood, "1", name="M1")
    assert (await history(stage))[0] == "M0 died"
    first, second, last = await news(stage)
    assert (first, last) == ("- M0 died", "- There are more entries than these.") and "(at least" in second


async def test_one_maids_tasks_hide_no_others(nursery, autojump_clock, little_room):
    stage = await household(nursery, 2)
    await stage.delta(set={"0": FARM})
    await change_tasks(stage, 30, "1")
    assert (await news(stage))[0] == f"- M0 {TO_FARM}"


async def test_a_text_costs_the_same_after_many_lives(nursery, autojump_clock, little_room):
    stage, old, costs = await staged(nursery), "a", []
    for chat in "01":
        await stage.ask("bind", chat=chat, maid="a")
    for chat in "01":
        for new in (f"{chat}-{number}" for number in range(100)):
            await stage.delta(remove={old: "died"}, add={new: her(was=old)})
            old = new
        await stage.restart()
        await trio.sleep(1)  # The writer's own work is not counted.
        steps = []
        stage.database._connection.set_progress_handler(lambda steps=steps: steps.append(1), 10)
        assert "Ann died" in (await history(stage, chat=chat))[0]
        assert "Ann died" in (await news(stage, chat))[0]
        costs.append(len(steps))
    assert 0 < costs[1] <= 1.2 * costs[0]


async def test_a_turn_tells_namesakes_apart_by_their_owners(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her(owner=ALEX), "c": her("Cat")})
    await stage.ask("bind", chat="c", owner="Steve")
    await stage.delta(remove=dict.fromkeys("ac", "died"))
    assert await news(stage) == ["- Ann (Steve) died", "- Cat died"]


@pytest.mark.parametrize("word", ["died", "death", "Deaths", "DIED", "死亡", "died, hurt", "hurt，died"])
async def test_a_kind_is_found_by_what_people_call_it(nursery, autojump_clock, word):
    stage = await household(nursery, 2)
    await stage.delta(remove={"0": "died", "1": "unloaded"})
    assert await history(stage, kinds=[word]) == ["M0 died"]
    with await stage.ask("tail", after=0, kinds=[word]) as stream:
        assert [each["kind"] for each in await stream.next()] == ["died"]


async def test_a_word_that_is_no_kind_gets_the_kinds(nursery, autojump_clock):
    stage = await household(nursery, 1, ["events"])
    nothing, note = await history(stage, kinds=["tea"])
    assert nothing == "Nothing was recorded." and "add-on could record tea" in note and "died" in note
    await stage.event("tea", "0", name="M0")
    assert await history(stage, kinds=["tea"]) == ["M0: tea"]


@pytest.mark.parametrize("features", [[], ["events"]])
async def test_thirty_who_died_or_went_missing_are_all_named(nursery, autojump_clock, features):
    maids = {str(n): her(f"女仆{n}号", STEVE if n % 2 else ALEX) for n in range(30)}
    stage, place = await staged(nursery, maids, features), [-12, 64, -30]
    for id, maid in maids.items() if features else ():
        await stage.event(
            "died",
            id,
            name=maid["name"],
            owner=maid["owner"],
            position=place,
            tombstone=place,
            cause="x" * 40,
        )
    stage.maids = {}
    await stage.reconnect()
    await trio.sleep(5)
    text = (await stage.ask("history"))["text"]
    assert len(text) <= 2500 and all(maid["name"] in text for maid in maids.values())
