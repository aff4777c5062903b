"""A maid stays one maid, whatever we miss of her lives."""

import pytest
import trio

from bridge.game.mirror.departed import OLD_LIVES_KEPT
from tests.mirror.test_revival import replacements, vanish
from tests.support.stage import after, drain, her, staged

REVIVALS = ["events", "revivals"]


async def bound(nursery, features=REVIVALS):
    stage = await staged(nursery, features=features)
    await stage.ask("bind", chat="c", maid="a", access="control")
    return stage


async def story(stage, **asked):
    return [(each["kind"], each["maid"], each["first_id"]) for each in await stage.entries(**asked)]


async def ids_of_the_chats_maid(stage):
    row = await stage.ask("maid", maid="Ann", chat="c")
    return row["id"], row["first_id"]


@pytest.mark.parametrize("died", [True, False])
async def test_nobody_is_guessed_to_be_a_maid_whose_mod_tells_of_revivals(nursery, autojump_clock, died):
    stage = await bound(nursery)
    await (stage.delta(remove={"a": "died"}) if died else vanish(stage, "a"))
    await stage.stop()
    stage.features, stage.maids = [], {"b": her()}
    await stage.start()
    assert await replacements(stage) == {}


async def test_a_maid_who_died_under_an_older_mod_is_still_guessed_at(nursery, autojump_clock):
    stage = await bound(nursery, [])
    await stage.delta(remove={"a": "died"})
    stage.features = REVIVALS
    await stage.reconnect()
    await stage.delta(add={"b": her()})
    assert (await stage.entries(kinds=["revived"]))[0]["data"] == {"was": "a", "guessed": True}
    assert (await stage.ask("maid", maid="a"))["replacement_guessed"]
    await stage.delta(add={"b": her(was="a")})
    assert not (await stage.ask("maid", maid="a"))["replacement_guessed"]


@pytest.mark.parametrize("later", [{"real": her("Bea", was="a")}, {"twin": her(was="a stranger")}])
async def test_a_later_was_undoes_a_guess_and_her_entries_go_with_her(nursery, autojump_clock, later):
    stage = await bound(nursery, [])
    await stage.delta(remove={"a": "died"}, add={"twin": her()})
    await stage.delta(set={"twin": {"work_task": "tlm:farm"}})
    assert await story(stage, chat="c", kinds=["task"]) == [("task", "twin", "a")]
    await stage.delta(
        add={id: each | {"values": stage.maids["twin"]["values"]} for id, each in later.items()}
    )
    await stage.restart()
    assert await replacements(stage) == ({"a": "real"} if "real" in later else {})
    assert await story(stage, chat="c", kinds=["task"]) == []
    assert await story(stage, maid="twin", kinds=["task"]) == [("task", "twin", "twin")]


async def test_a_death_between_two_deltas_reaches_her_chat(nursery, autojump_clock):
    stage = await bound(nursery)
    await stage.delta(remove={"a": "died"})
    with stage.now("tail", chat="c") as tail:
        await stage.event("died", "b", past=["a"], cause="lava")
        assert [each["kind"] for each in await drain(tail)] == ["died", "revived", "died"]
    await stage.restart(clean=False)
    assert "Ann died (cause: lava)" in str(await stage.ask("history", chat="c"))
    row = await stage.ask("maid", maid="Ann", chat="c")
    assert (row["id"], row["left_reason"], row["values"]) == ("b", "died", {})
    await stage.delta(add={"c": her(**after("b", "a"))})
    assert await ids_of_the_chats_maid(stage) == ("c", "a")


async def test_an_event_that_overtakes_her_delta_makes_one_revival(nursery, autojump_clock):
    stage = await bound(nursery)
    await stage.event("died")
    await stage.event("hurt", "b", past=["a"])
    await stage.delta(remove={"a": "died"}, add={"b": her(**after("a"))})
    assert await story(stage, chat="c") == [("died", "a", "a"), ("revived", "b", "a"), ("hurt", "b", "a")]


async def test_an_event_links_a_life_that_her_state_showed_as_a_stranger(nursery, autojump_clock):
    stage = await bound(nursery)
    await stage.delta(remove={"a": "died"}, add={"b": her("Bea")})
    await stage.event("died", "b", past=["a"])
    assert ("died", "b", "a") in await story(stage, chat="c")


@pytest.mark.parametrize("deaths", [2, 40])
async def test_lives_while_the_daemon_is_off_lose_nothing(nursery, autojump_clock, deaths):
    stage, lives = await bound(nursery), ["a", *map(str, range(deaths))]
    await stage.stop()
    stage.maids = {lives[-1]: her(**after(*lives[-2::-1]))}
    await stage.start()
    for number, id in enumerate(lives[:-1]):
        await stage.event("died", id, past=lives[:number][::-1])
    await stage.restart()
    assert await story(stage, chat="c", kinds=["died"]) == [("died", id, "a") for id in lives[:-1]]
    assert await ids_of_the_chats_maid(stage) == (lives[-1], "a")


@pytest.mark.parametrize("saved_as", ["a", "b"])
@pytest.mark.parametrize("clean", [True, False])
async def test_what_was_bound_follows_her_into_a_restored_world(nursery, autojump_clock, saved_as, clean):
    stage = await staged(nursery, features=REVIVALS)
    worlds = {"a": {"a": her()}}
    for old, new in ("ab", "bc", "cd", "de"):
        await stage.delta(remove={old: "died"}, add={new: her(was=old)})
        worlds[new] = dict(stage.maids)
    await stage.ask("bind", chat="c", maid="e")
    stage.maids = worlds[saved_as]
    await stage.reconnect()
    assert (await stage.kinds(chat="c"))[-2:] == ["revived", "arrived"]
    await stage.restart(clean)
    assert await ids_of_the_chats_maid(stage) == (saved_as, "a")
    await stage.delta(remove={saved_as: "died"}, add={"f": her(was=saved_as)})
    assert await ids_of_the_chats_maid(stage) == ("f", "a")


async def test_her_first_id_outlives_her_record(nursery, autojump_clock):
    stage = await staged(nursery, features=REVIVALS)
    await stage.delta(remove={"a": "died"})
    await trio.sleep(100)
    stage.configure(keep_days=0.001)
    await trio.sleep(1)
    await stage.restart()
    assert await stage.ask("maids") == []
    await stage.delta(add={"b": her(**after("a"))})
    assert [(each["id"], each["first_id"]) for each in await stage.ask("maids")] == [("b", "a")]


async def test_reading_about_her_costs_the_same_after_many_lives(nursery, autojump_clock):
    stage, old, costs = await bound(nursery), "a", []
    for round in range(2):
        for new in (f"{round}-{number}" for number in range(150)):
            await stage.delta(remove={old: "died"}, add={new: her(was=old)})
            old = new
        await stage.restart()
        await trio.sleep(1)  # The writer's own work is not counted.
        steps = []
        stage.database._connection.set_progress_handler(lambda steps=steps: steps.append(1), 10)
        assert len(await stage.entries(chat="c", limit=5)) == 5
        costs.append(len(steps))
        assert len(await stage.ask("maids")) == 1 + OLD_LIVES_KEPT
        assert stage.service.directory.family("s", old) == [old, "a"]
    assert 0 < costs[1] <= 1.2 * costs[0]


async def test_a_reason_that_we_do_not_know_is_kept_as_it_came(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.delta(remove={"a": "removed"})
    await stage.restart()
    assert (await stage.ask("maid", maid="a"))["left_reason"] == "removed"
    assert (await stage.ask("history"))["text"].endswith("Ann left (removed)")


async def test_newcomers_are_not_remembered_for_ever(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.delta(remove={"a": "unloaded"}, add={"b": her("Bea")})
    await trio.sleep(61)
    await stage.delta(add={"c": her("Cat")})
    assert list(stage.service.links["s"].mirror._revivals._unmatched) == ["c"]
