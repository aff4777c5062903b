"""What players ask, each answered by one call of a model's tool."""

from itertools import product

import pytest
import trio

from bridge.base.errors import Forbidden
from bridge.sim.console import obey
from tests.support.rig import CIRNO, REIMU, SAKUYA, game_rig
from tests.support.tool_size import characters_in_a_request
from tests.tools.test_model import use

both_dialects = pytest.mark.parametrize("dialect", ["native", "maidbridge"])


async def quiet_game(nursery, dialect="native"):
    rig = await game_rig(nursery, dialect, maids=3)
    rig.world.step = lambda ticks: None
    return rig


async def answer(rig, tool, **args):
    await trio.sleep(3)
    return (await use(rig, tool, args))[0]


def line_of(name, text):
    [line] = [each for each in text.splitlines() if each.startswith(f"- {name} ")]
    return line


@both_dialects
async def test_which_maids_are_not_working(nursery, autojump_clock, dialect):
    rig = await quiet_game(nursery, dialect)
    rig.maids[1].sitting, rig.maids[2].schedule = True, "NIGHT"
    text = await answer(rig, "get_roster")
    assert [line_of(name, text).partition("idle")[2] for name in (REIMU, SAKUYA, CIRNO)] == [
        "",
        ", sitting",
        ", asleep",
    ]
    rig.world.tick = 8000  # 15:00
    assert line_of(CIRNO, await answer(rig, "get_roster")).endswith("idle, off duty")


@both_dialects
async def test_who_has_my_diamond_sword(nursery, autojump_clock, dialect):
    rig = await quiet_game(nursery, dialect)
    rig.maids[1].backpack = {f"Junk {n}": 1 for n in range(60)} | {"§bDiamond Sword": 1}
    rig.maids[0].persona = "She loves her diamond sword."
    rig.world.remove(rig.maids[2].id, "unloaded")
    await trio.sleep(3)
    for words in ("diamond sword", "DIAMOND_SWORD"):
        text = await answer(rig, "get_roster", containing=words)
        assert text.count("\n- ") == 1 and len(text) < 600
        assert " | Backpack items: …" in line_of(SAKUYA, text) and "[Diamond Sword]x1" in text
        assert text.endswith("Of 1 who are not listed, only values that are not live could be searched.")
    assert (await answer(rig, "get_roster", containing="钻石剑")).startswith(
        "No maid has a value that contains"
    )


@both_dialects
async def test_where_are_all_my_maids(nursery, autojump_clock, dialect):
    rig = await quiet_game(nursery, dialect)
    await trio.sleep(3)
    rig.world.remove((away := rig.maids[1]).id, "unloaded")
    text = await answer(rig, "get_roster", owner="Steve", show=["dimension", "self_position"])
    assert line_of(SAKUYA, text).endswith(
        f"old | Dimension: Overworld | Self position (x, y, z): {away.x}, 64, {away.z}"
    )
    assert "Weather" not in text and CIRNO not in text
    assert "Light level" in await answer(rig, "get_roster", show=["位置"])
    assert "show takes categories" in await answer(rig, "get_roster", show=["mood"])
    assert (await rig.ask("roster", show=["weather"]))["maids"][0]["values"] == {"weather": "Sunny"}


async def test_why_is_she_not_fishing(nursery, autojump_clock):
    rig = await quiet_game(nursery)
    switched = await answer(rig, "switch_work_task", maid=REIMU, task_id="钓鱼")
    assert switched.endswith("but a required item is missing; unmet: has_fishing_rod")
    assert "has_fishing_rod" in await answer(rig, "check_work", maid=REIMU)


async def test_she_comes_only_to_an_owner_who_is_online(nursery, autojump_clock):
    rig = await quiet_game(nursery)
    obey(rig.game, "leave Steve")
    assert await answer(rig, "come_to_owner", maid=REIMU) == "REJECTED: Her owner is not online"
    details = await answer(rig, "query_game_context", maid=REIMU, category_id="好感度")
    assert "- Favorability: 70 (level 1)" in details and "- Owner online: no" in details
    obey(rig.game, "join Steve")
    assert "with her owner" in await answer(rig, "come_to_owner", maid=REIMU)
    assert "Steve logged in" in await answer(rig, "get_history", kinds=["owner_joined"])


async def test_where_are_her_things(nursery, autojump_clock):
    rig = await quiet_game(nursery)
    rig.world.kill((her := rig.maids[0]).id)
    assert f"her things are in a tombstone at {her.x}, 64, {her.z}" in await answer(rig, "get_history")


async def test_in_a_chat_only_her_owner_gets_her_persona_and_only_in_private(nursery, autojump_clock):
    rig, query = await quiet_game(nursery), {"category_id": "人设"}
    await rig.ask("bind", chat="c", maid=REIMU, access="control")
    for tool, args in [
        ("query_game_context", query | {"maid": REIMU}),
        ("command_maids", {"tool": "query_game_context", "args": query, "owner": "Steve"}),
        ("get_roster", {"show": ["maidlink_persona"], "owner": "Steve"}),
    ]:
        for player, private in product(("Steve", "Alex", None), (True, False)):
            text, _ = await use(rig, tool, args, chat="c", player=player, private=private)
            assert ("dutiful" in text) == (player == "Steve" and private)
            assert ("held back" in text) != ("dutiful" in text)
    for method, params in [
        ("query", {"maid": REIMU, "category": "人设"}),
        ("call", {"maid": REIMU, "tool": "functions.query_game_context", "args": query}),
    ]:
        assert "dutiful" in (await rig.ask(method, chat="c", player="Steve", private=True, **params))["text"]
        with pytest.raises(Forbidden, match="Only her owner"):
            await rig.ask(method, chat="c", player="Alex", **params)
    assert "dutiful" not in str(await rig.ask("roster", chat="c", show=["maidlink_persona"]))
    assert (
        (await rig.ask("maid", maid=REIMU))["age"]
        < 2
        < (await rig.ask("query", maid=REIMU, category="人设"))["age"]
    )


@pytest.mark.parametrize(("brief", "most"), [(False, 7730), (True, 2200)])
async def test_the_tools_stay_within_their_characters(nursery, autojump_clock, brief, most):
    tools = await (await quiet_game(nursery)).ask("model_tools", brief=brief)
    assert characters_in_a_request(tools) <= most
