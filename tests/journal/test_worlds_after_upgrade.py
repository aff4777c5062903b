"""0.3.0 knew no worlds. A group keeps its maids, and gains no others, whichever save is opened first."""

import json
from itertools import permutations

import pytest
import trio

from bridge import __version__
from bridge.base.store import schema
from tests.support.bot import BotStage
from tests.support.rig import ALEX, STEVE
from tests.support.stage import her

GROUPS = {"a": her(), "x": her("Xia", ALEX)}
PRIVATE = {"p": her("Secret")}
PAIRS = {"qq:1": {"player": STEVE, "name": "Steve", "made": {"group": "binding"}}}
STEVES = {"chat": "group", "account": "qq:1"}


async def upgraded(nursery, *saves):
    """Steve has paired in `group`, and its admin has bound it to Alex, whose maid Dead is dead."""
    stage = await BotStage(nursery, GROUPS | {"d": her("Dead", ALEX)}).start()
    await stage.bot("bind", chat="group", owner=STEVE, voice=True)
    await stage.bot("bind", chat="group", owner=ALEX)
    await stage.ask("bind", chat="all", owner=STEVE)
    await stage.event("died", "d", name="Dead", owner=ALEX)
    await stage.delta(remove={"d": "died"})
    for maids in saves:
        await stage.open(None, maids)
    await trio.sleep(1)
    await stage.stop()
    [noting] = [each for each in schema.MIGRATIONS[3].splitlines() if "old_chats" in each]
    stage.database.sql(noting)
    return await stage.start()


async def hand_over(stage):
    await stage.bot("introduce", version=__version__, stored={"pairs": json.dumps(PAIRS)})
    await stage.bot("chat_settings", chat="group", alerts="text")


async def roster(stage, chat="bot/group"):
    return {each["id"]: each["fresh"] for each in (await stage.ask("roster", chat=chat))["maids"]}


async def check_the_groups_save(stage, others):
    await stage.open("group's", GROUPS)
    assert await roster(stage) == {"a": True, "x": True} | others
    assert (await stage.bot("call", maid="Ann", tool="switch_work_task", args={"task_id": "farm"}, **STEVES))[
        "code"
    ] == "OK"
    assert stage.service.chats.voice_of("s", "a", STEVE) == "bot/group"


@pytest.mark.parametrize("loads_late", [False, True])
@pytest.mark.parametrize("order", list(permutations(["bot", "group's", "private"])), ids=" ".join)
async def test_a_save_that_the_group_never_saw_stays_private(nursery, autojump_clock, order, loads_late):
    stage = await upgraded(nursery)
    for step in order:
        maids = {"group's": GROUPS, "private": PRIVATE}.get(step)
        await (stage.open(step, {} if loads_late else maids) if maids else hand_over(stage))
        if maids and loads_late:
            await stage.delta(add=maids)
        await trio.sleep(1)
    for _ in range(2):
        await stage.open("private", PRIVATE | {"q": her("Guest", ALEX)})
        await stage.event("hurt", "p", name="Secret")
        assert await roster(stage) == {"a": False, "x": False, "d": False}
        assert (await roster(stage, "all")) == {"p": True}
        assert "Secret" not in str(await stage.entries(chat="bot/group"))
        assert stage.service.chats.voice_of("s", "p", STEVE) is None
        await check_the_groups_save(stage, {"d": False})
        await stage.restart()


@pytest.mark.parametrize("order", list(permutations(["bot", "group's", "private"])), ids=" ".join)
async def test_a_group_that_saw_two_saves_keeps_the_maids_of_both(nursery, autojump_clock, order):
    stage = await upgraded(nursery, PRIVATE)
    for step in order:
        maids = {"group's": GROUPS, "private": PRIVATE}.get(step)
        await (stage.open(step, maids) if maids else hand_over(stage))
    for clean in False, True:
        await trio.sleep(25)
        await stage.restart(clean)
        # Nothing says which save the dead maid is from, so she stays with the first until she is revived.
        await check_the_groups_save(
            stage, {"d": False} if order.index("group's") < order.index("private") else {}
        )
        await stage.open("third", {"t": her("Third")})
        assert "t" not in await roster(stage)
        await stage.open("private", PRIVATE)
        assert (await roster(stage))["p"]


async def test_an_empty_server_goes_on_showing_the_stored_maids(nursery, autojump_clock):
    stage = await upgraded(nursery)
    await stage.open("group's", {})
    await hand_over(stage)
    assert (await roster(stage)).keys() == (await roster(stage, None)).keys() == {"a", "x", "d"}
    await stage.delta(add={"n": her("New"), "e": her("Dead", ALEX, was="d")})
    await trio.sleep(1)
    assert [(each["world"], each["id"]) for each in stage.status()["worlds"]] == [("s", "group's")]


async def test_the_groups_save_is_known_also_if_a_new_maid_loads_first(nursery, autojump_clock):
    stage = await upgraded(nursery)
    await hand_over(stage)
    await stage.follow()
    await stage.open("group's", {})
    await stage.delta(add={"n": her("New")})
    await stage.event("died", "a")
    assert "Ann" in (await stage.next_item())["text"]
    assert await roster(stage) == {"n": True, "a": False, "x": False, "d": False}
    assert (await stage.kinds(chat="bot/group", owner=ALEX))[0] == "died"
    await stage.bot("unpair", account="qq:1")
    await stage.restart()
    assert (await roster(stage)).keys() == {"x", "d"} and await stage.bot("pairings") == []


async def test_a_world_without_his_maids_does_not_hide_them(nursery, autojump_clock):
    stage = await upgraded(nursery, {"p": her("Secret", ALEX)})
    await stage.bot("unbind", chat="group", owner=ALEX)
    await hand_over(stage)
    for world, maids in ("private", {"p": her("Secret", ALEX)}), ("group's", GROUPS), ("private", PRIVATE):
        await stage.open(world, maids)
    assert await roster(stage) == {"a": False}
    mine = await stage.bot("roster", chat="his", account="qq:1", private=True)
    assert [each["id"] for each in mine["maids"]] == ["a"]
