"""The two tools that the bots offer in place of all of ours and the game's own."""

import pytest
import trio

from bridge.sim.content import TASKS
from tests.support.rig import CIRNO, REIMU, SAKUYA
from tests.tools.test_model import use
from tests.tools.test_questions import answer, quiet_game

# Some models fill in every argument that a tool declares.
BLANKS = {"maid": "", "when": None, "text": "", "entity_id": 0}


async def brief_tools(rig, **params):
    return {tool["name"]: tool for tool in await rig.ask("model_tools", brief=True, **params)}


async def test_every_task_is_understood_and_add_ons_stay_described(nursery, autojump_clock):
    rig = await quiet_game(nursery)
    tools = await brief_tools(rig)
    assert list(tools) == ["read_maids", "tell_maids", "teahouse_serve"]
    assert tools["teahouse_serve"]["description"] == "Serve tea that she has brewed"
    do = tools["tell_maids"]["parameters"]["properties"]["do"]
    assert do["description"].startswith("- teahouse:brew_tea: Brew tea")
    for short, whole in zip(do["enum"][-len(TASKS) :], TASKS, strict=True):
        await use(rig, "tell_maids", BLANKS | {"maid": REIMU, "do": short})
        assert rig.maids[0].task == whole


@pytest.mark.parametrize("dialect", ["native", "maidbridge"])
async def test_every_choice_that_is_listed_works(nursery, autojump_clock, dialect):
    rig = await quiet_game(nursery, dialect)
    tools = await brief_tools(rig)
    for what in tools["read_maids"]["parameters"]["properties"]["what"]["enum"]:
        text, failed = await use(rig, "read_maids", {"what": what, "maid": REIMU, "within": "", "owner": ""})
        assert failed == (what == "maidlink_persona") and "gnored" not in text, (what, text)
    for do in set(tools["tell_maids"]["parameters"]["properties"]["do"]["enum"]) - {"cancel"}:
        text, _ = await use(rig, "tell_maids", BLANKS | {"do": do, "maid": REIMU, "text": "Hello"})
        assert "INVALID" not in text and "gnored" not in text, (do, text)


@pytest.mark.parametrize(
    ("do", "field", "value"),
    [("sit", "sitting", True), ("stay", "following", False), ("night_shift", "schedule", "NIGHT")],
)
async def test_a_command_reaches_several_maids(nursery, autojump_clock, do, field, value):
    rig = await quiet_game(nursery)
    await use(rig, "tell_maids", {"do": do, "maid": [REIMU, SAKUYA]})
    assert [getattr(her, field) for her in rig.maids[:2]] == [value] * 2


async def test_an_order_is_given_read_and_cancelled(nursery, autojump_clock):
    rig = await quiet_game(nursery)
    assert "number 1" in await answer(rig, "tell_maids", do="farm", maid=REIMU, when="10m")
    assert "farm" in (await answer(rig, "read_maids", what="orders")).lower()
    await answer(rig, "tell_maids", do="cancel", text="1")
    assert await answer(rig, "read_maids", what="orders") == "No order waits."


async def test_the_roster_of_one_maid_is_her_context(nursery, autojump_clock):
    rig = await quiet_game(nursery)
    assert CIRNO in await answer(rig, "read_maids", what="roster")
    assert (await answer(rig, "read_maids", what="roster", maid=REIMU)).startswith("<context>")


async def test_a_reader_gets_no_tool_that_commands(nursery, autojump_clock):
    rig = await quiet_game(nursery)
    assert list(await brief_tools(rig, read_only=True)) == ["read_maids"]
    call = {"tool": "tell_maids", "args": {"do": "sit", "maid": REIMU}, "read_only": True}
    assert (await rig.ask("model_call", **call))["failed"] and not rig.maids[0].sitting


@pytest.mark.parametrize(("tool", "args"), [("get_report", {}), ("read_maids", {"what": "report"})])
async def test_one_call_tells_how_much_was_gathered(nursery, autojump_clock, tool, args):
    rig = await quiet_game(nursery)
    rig.world.gather(rig.maids[0], "Wheat", 37)
    await trio.sleep(5)
    for who in ({}, {"maid": REIMU}, {"maid": "everyone", "within": "8h"}, {"owner": "Steve"}):
        assert "37" in await answer(rig, tool, **args, **who), who
    assert "37" not in await answer(rig, tool, **args, maid=SAKUYA)


async def test_a_reader_gives_no_order(nursery, autojump_clock):
    rig = await quiet_game(nursery)
    for tool, args in (("check_work", {}), ("read_maids", {"what": "why"})):
        call = {"tool": tool, "args": args | {"maid": REIMU, "when": "10m"}, "read_only": True}
        assert (await rig.ask("model_call", **call))["failed"] and not len(rig.service.orders)


@pytest.mark.parametrize(
    ("args", "field", "value"),
    [
        ({"do": "坐下", "maid": "['灵梦', '咲夜']"}, "sitting", True),
        ({"do": "Sit down", "maid": "灵梦和咲夜", "when": "N/A", "owner": "None"}, "sitting", True),
        ({"do": "night", "maids": [REIMU, SAKUYA], "text": " "}, "schedule", "NIGHT"),
        ({"do": "sit", "maid": [REIMU, SAKUYA], "sit": False}, "sitting", False),
    ],
)
async def test_a_command_as_models_really_write_it(nursery, autojump_clock, args, field, value):
    rig = await quiet_game(nursery)
    await answer(rig, "tell_maids", **args)
    assert [getattr(her, field) for her in rig.maids[:2]] == [value] * 2


async def test_a_slip_is_taken_or_its_own_argument_is_named(nursery, autojump_clock):
    rig = await quiet_game(nursery)
    assert "<context>" in await answer(rig, "read_maids", what="status", maid=REIMU, containing="null")
    for number, args in enumerate([{"text": "#1"}, {"order": 2}], 1):
        await answer(rig, "tell_maids", do="farm", maid=REIMU, when="十分钟后")
        assert f"{number}. {REIMU}" in await answer(rig, "tell_maids", do="cancel", **args)
    for tool, args, says in [
        ("read_maids", {"action": "roster"}, "Give what"),
        ("tell_maids", {"do": ["stand", "farm"]}, "Give do"),
        ("read_maids", {"what": "history", "within": "昨晚"}, "such as 90s"),
        ("tell_maids", {"do": "say", "maid": [REIMU, SAKUYA], "text": "Hi"}, "one maid speaks"),
    ]:
        text, failed = await use(rig, tool, args)
        assert failed and says in text, text
