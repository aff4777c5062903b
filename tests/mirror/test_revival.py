import pytest
import trio

from bridge.base.errors import NotFound
from bridge.game.mirror import departed
from tests.support.rig import ALEX
from tests.support.stage import her, staged


async def replacements(stage):
    return {each["id"]: each["replaced_by"] for each in await stage.ask("maids") if "replaced_by" in each}


async def vanish(stage, *ids):
    """They are missing from a snapshot, so the game has not said why."""
    for id in ids:
        del stage.maids[id]
    await stage.snapshot()


@pytest.mark.parametrize(
    ("reason", "newcomer", "replaced"),
    [
        ("died", her(), True),
        ("died", her("Bea"), False),
        ("died", her(owner=ALEX), False),
        ("unloaded", her(), False),
        ("stored", her(), False),
        ("died", her(was="never seen"), False),
        ("died", her("Bea", was="missed", earlier=["missed", "a"]), True),
        ("unloaded", her("Bea", was="a"), True),
        ("died", her("Bea", was="new"), False),
        ("died", her("Bea", was="other"), False),
    ],
)
async def test_who_replaces_whom(nursery, autojump_clock, reason, newcomer, replaced):
    stage = await staged(nursery, {"a": her(), "other": her("Cat")})
    await stage.delta(remove={"a": reason})
    await stage.delta(add={"new": newcomer})
    assert await replacements(stage) == ({"a": "new"} if replaced else {})
    assert (await stage.kinds())[-1] == ("revived" if replaced else "arrived")


async def test_maids_without_an_owner_and_known_uuids_replace_nobody(nursery, autojump_clock):
    stage = await staged(nursery, {"wild": her(owner=None), "a": her(), "b": her()})
    await stage.delta(remove={"wild": "died", "a": "died", "b": "unloaded"})
    await stage.delta(add={"wild2": her(owner=None), "b": her()})
    assert await replacements(stage) == {}


@pytest.mark.parametrize(("dead", "new"), [("ab", "c"), ("a", "cd")])
async def test_among_several_namesakes_nobody_is_guessed(nursery, autojump_clock, dead, new):
    stage = await staged(nursery, dict.fromkeys(dead, her()))
    await stage.delta(remove=dict.fromkeys(dead, "died"))
    await stage.delta(add=dict.fromkeys(new, her()))
    assert await replacements(stage) == {}


@pytest.mark.parametrize(
    ("wait", "twin", "guessed"), [(3500, False, True), (3700, False, False), (0, True, False)]
)
async def test_a_guess_needs_a_recent_and_only_namesake(nursery, autojump_clock, wait, twin, guessed):
    stage = await staged(nursery, {"a": her()} | ({"twin": her()} if twin else {}))
    await vanish(stage, "a")
    gone = await stage.ask("maid", maid="a")
    assert (gone["left_reason"], gone["left_seen"]) == ("unloaded", False)
    assert "may be unloaded, stored or dead" in gone["why"]
    await trio.sleep(wait)
    await stage.delta(add={"b": her()})
    assert await replacements(stage) == ({"a": "b"} if guessed else {})
    assert ("a guess" in (await stage.ask("history"))["text"]) == guessed


async def test_the_old_uuid_returning_undoes_it(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.ask("bind", chat="c", maid="a")
    await stage.delta(remove={"a": "died"}, add={"b": her(was="a")})
    await stage.delta(add={"a": her()})
    await stage.delta(remove={"a": "unloaded", "b": "unloaded"})
    await stage.delta(add={"b": her(was="a")})  # That is old news by now.
    await stage.restart()
    assert await replacements(stage) == {} and await stage.id_of("Ann", chat="c") == "a"


async def test_the_binding_the_name_the_default_and_the_history_follow_her(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.ask("bind", chat="c", maid="Ann", access="control")
    for old, new in ("ab", "bc"):
        await stage.delta(remove={old: "died"})
        await stage.delta(add={new: her()})
    await stage.restart()
    assert (await stage.switch("farm", None, chat="c"))["id"] == await stage.id_of("Ann") == "c"
    assert (await stage.ask("turn", chat="c", message=""))["text"].count("- Maid: Ann\n") == 1
    assert [each["id"] for each in (await stage.ask("roster"))["maids"]] == ["c"]
    assert "come back with the id c" in (await stage.switch("farm", "a", chat="c"))["text"]
    for asked in ({"chat": "c"}, {"maid": "a"}, {"maid": "Ann"}):
        assert await stage.kinds(kinds=["died", "revived"], **asked) == ["died", "revived"] * 2
    [binding] = await stage.ask("bind", chat="c", maid="Ann", voice=True)
    assert (binding["maid"], binding["access"], binding["maids"][0]["id"]) == ("a", "control", "c")
    assert await stage.ask("unbind", chat="c", maid="Ann") == []


async def test_a_binding_follows_her_after_the_old_records_have_expired(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.ask("bind", chat="c", maid="a")
    for old, new in ("ab", "bc"):
        await stage.delta(remove={old: "died"}, add={new: her()})
    await trio.sleep(100)
    stage.configure(keep_days=0.001)
    await trio.sleep(1)
    await stage.restart()
    with pytest.raises(NotFound):
        await stage.id_of("b")
    assert await stage.id_of("Ann", chat="c") == "c"
    assert stage.database.sql("SELECT old, new FROM revivals") == [("a", "c")]
    assert (await stage.ask("maid", maid="a"))["first_id"] == "a"


async def test_news_of_a_death_may_follow_the_snapshot_that_shows_her_revived(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "twin": her()}, ["events"])
    await stage.stop()
    stage.maids = {"b": her(), "twin": her()}
    await stage.start()
    await stage.event("died", ago=1)
    assert await replacements(stage) == {"a": "b"}
    assert await stage.kinds(maid="b", kinds=["left", "died", "revived"]) == ["died", "revived"]


async def test_bound_maids_outlast_a_crowd_in_memory_and_in_the_store(nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr(departed, "MAX_DEPARTED", 700)
    bound, crowd = {f"b{n}": her(f"B{n}") for n in range(600)}, {f"c{n}": her("C", ALEX) for n in range(700)}
    stage = await staged(nursery, bound | crowd)
    await stage.ask("bind", chat="c", owner="Steve")
    await stage.delta(remove=dict.fromkeys(bound | crowd, "unloaded"))
    await stage.restart()
    assert [each["id"] for each in await stage.ask("maids")] == [*bound, *list(crowd)[600:]]


@pytest.mark.parametrize("revivals", [1, 3])
async def test_a_maid_is_never_saved_without_the_revivals_that_lead_to_her(nursery, autojump_clock, revivals):
    stage = await staged(nursery, {"0": her()})
    await stage.ask("bind", chat="c", maid="0")
    stage.database.broken = True
    for number in range(revivals):
        await stage.delta(remove={str(number): "died"})
        await stage.delta(add={str(number + 1): her(was=str(number))})
    stage.database.broken = False
    await stage.ask("bind", chat="d", owner="Steve")  # This saves her before the writer tries again.
    await stage.restart(clean=False)
    [binding] = await stage.ask("bindings", chat="c")
    assert [maid["id"] for maid in binding["maids"]] == [str(revivals)]


async def test_a_second_claim_to_be_her_does_not_replace_the_first_while_she_lives(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.delta(remove={"a": "died"})
    await stage.delta(add={"first": her(was="a")})
    await stage.delta(add={"copy": her("Bea", was="a")})
    assert await replacements(stage) == {"a": "first"}


async def test_a_namesake_who_was_there_before_her_death_is_not_her(nursery, autojump_clock):
    stage = await staged(nursery, features=["events"])
    await stage.delta(add={"twin": her()})
    await stage.delta(remove={"a": "unloaded"})
    await stage.event("died")
    assert await replacements(stage) == {}


async def test_a_maid_who_leaves_just_after_news_of_her_death_is_known_to_be_dead(nursery, autojump_clock):
    stage = await staged(nursery, features=["events"])
    await stage.event("died")
    await vanish(stage, "a")
    row = await stage.ask("maid", maid="a")
    assert (row["left_reason"], row["left_seen"]) == ("died", True)


async def test_revivals_are_found_in_a_crowd(nursery, autojump_clock):
    names = [f"maid {number}" for number in range(40)]
    stage = await staged(nursery, {name: her(name) for name in names[:20]})
    await stage.delta(remove=dict.fromkeys(names[:20], "died"))
    await stage.delta(add={f"new {name}": her(name) for name in names})
    assert await replacements(stage) == {name: f"new {name}" for name in names[:20]}


async def test_a_was_that_names_a_stranger_is_no_revival(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.delta(add={"new": her("Bea", was="never seen")})
    assert await stage.kinds() == ["arrived"]


async def test_a_was_that_names_an_older_uuid_of_hers_means_her_newest(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.delta(remove={"a": "died"}, add={"second": her("Bea", was="a")})
    await stage.delta(remove={"second": "died"}, add={"third": her("Cat", was="a")})
    assert await replacements(stage) == {"a": "second", "second": "third"}
    assert (await stage.entries(kinds=["revived"]))[-1]["data"] == {"was": "second", "guessed": False}


async def test_a_guess_is_told_as_one_however_long_the_daemon_has_run(nursery, autojump_clock):
    autojump_clock.jump(100_000)
    stage = await staged(nursery)
    await vanish(stage, "a")
    await stage.delta(add={"new": her()})
    assert (await stage.ask("maid", maid="a"))["why"].endswith("she has probably come back with the id new")
