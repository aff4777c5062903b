import json

import pytest

from bridge.base.errors import Ambiguous, Forbidden, NotFound
from bridge.maids.caller import Caller
from tests.support.live import NOBODY, live_daemon, server, start_game
from tests.support.rig import ALEX, STEVE, until
from tests.support.stage import VITAL_CATALOG, her, staged

NOTCH = "069a79f4-44e9-4726-a5be-fca90e38aaf5"
ADA = "ada12345-0000-4000-8000-000000000000"
MAIDS = {
    "reimu": her("博丽灵梦"),
    "two": her("女仆2号"),
    "twelve": her("女仆12号"),
    "loud": her("ANN"),
    "quiet": her("ann"),
    "nick": her("灵梦", ALEX),
    ADA: her("Stranger", NOTCH, owner_name="Notch"),
}


@pytest.mark.parametrize(
    ("name", "player", "id"),
    [
        ("女仆 2 号", None, "two"),
        ("女仆２号", None, "two"),
        ("2号", None, "two"),
        ("博丽", None, "reimu"),
        ("灵梦", None, "nick"),
        ("灵梦", "Steve", "reimu"),
        ("灵梦", "Nobody", "nick"),
        ("博丽灵梦", "Alex", "reimu"),
        ("ANN", None, "loud"),
        ("ann", "Steve", "quiet"),
        ("nick", "Steve", "nick"),
        ("Ada", None, ADA),
        ("Stranger~ADA1", None, ADA),
        (f"whoever~{ADA}", None, ADA),
    ],
)
async def test_a_name_finds_her(nursery, autojump_clock, name, player, id):
    stage = await staged(nursery, MAIDS)
    assert await stage.id_of(name, player=player) == id


async def test_a_command_needs_eight_characters_of_an_id(nursery, autojump_clock):
    stage = await staged(nursery, MAIDS)
    for method, params in [
        ("call", {"maid": "Ada", "tool": "switch_work_task", "args": {"task_id": "farm"}}),
        ("call_many", {"maids": ["ada1234"], "tool": "switch_work_task", "args": {"task_id": "farm"}}),
        ("say", {"maid": "Ada", "text": "hello"}),
        ("bind", {"maid": "Ada", "chat": "c", "access": "control"}),
    ]:
        with pytest.raises(NotFound):
            await stage.ask(method, **params)
    assert stage.commands == []
    assert (await stage.switch("farm", "ada12345"))["name"] == "Stranger"


@pytest.mark.parametrize("tool", ["query_game_context", "Query_Game_Context", "functions.query_game_context"])
async def test_a_query_needs_only_the_start_of_an_id_however_it_is_spelt(nursery, autojump_clock, tool):
    stage = await staged(nursery, MAIDS)
    params = {"tool": tool, "args": {"category_id": "bag"}}
    one = await stage.ask("call", maid="Ada", **params)
    [many] = (await stage.ask("call_many", maids=["Ada"], **params))["results"]
    assert (one["code"], one["id"]) == (many["code"], many["id"]) == ("OK", ADA)


async def test_an_add_ons_tool_that_is_named_like_the_query_is_a_command(
    nursery, autojump_clock, monkeypatch
):
    tool = {"name": "Query_Game_Context", "summary": "An add-on's", "parameters": {"type": "object"}}
    monkeypatch.setitem(VITAL_CATALOG, "tools", [tool])
    stage = await staged(nursery, MAIDS)
    with pytest.raises(NotFound):
        await stage.ask("call", maid="Ada", tool=tool["name"])
    assert stage.commands == []


async def test_an_ambiguous_name_lists_owner_state_and_id(nursery, autojump_clock):
    stage = await staged(nursery, {"1": her(), "2": her(owner=ALEX), "3": her(owner=None)})
    await stage.delta(remove={"3": "died"})
    with pytest.raises(Ambiguous) as caught:
        await stage.id_of("Ann")
    assert "Ann (owner Alex, present, s/2), Ann (no owner, dead, s/3)" in str(caught.value)
    await stage.delta(remove={"1": "unloaded", "2": "died"})
    assert await stage.id_of("Ann") == "1"


async def test_a_chats_maids_are_its_candidates(nursery, autojump_clock):
    stage = await staged(nursery, MAIDS | {"twin": her("女仆2号", ALEX)})
    await stage.ask("bind", chat="c", owner="Steve")
    assert [await stage.id_of(name, chat="c") for name in ("灵梦", "女仆2号")] == ["reimu", "two"]
    for outside in ("Stranger", ADA, "nick"):
        with pytest.raises(Forbidden):
            await stage.id_of(outside, chat="c")
    for unknown in ("Strange", "ada12345"):
        with pytest.raises(NotFound) as caught:
            await stage.id_of(unknown, chat="c")
        assert "Stranger" not in f"{caught.value} {caught.value.data}"


async def test_without_a_name_there_must_be_one_candidate(nursery, autojump_clock):
    stage = await staged(nursery, {"1": her(), "2": her("Bea"), "3": her("Cat", ALEX)})
    assert (await stage.switch("farm", None, player="Alex"))["id"] == "3"
    with pytest.raises(Ambiguous):
        await stage.switch("farm", None, player="Steve")
    await stage.delta(remove={"1": "unloaded"})
    with pytest.raises(Ambiguous):  # She may well be the one who is meant.
        await stage.switch("farm", None, player="Steve")
    await stage.delta(add={"1": her()}, remove={"2": "died"})
    assert (await stage.switch("farm", "", player="Steve"))["id"] == "1"
    unknown = await stage.ask("call", tool="fly")
    assert unknown["code"] == "INVALID" and "switch_work_task" in unknown["problem"]["choices"]


async def test_an_ignored_key_may_have_been_a_name(nursery, autojump_clock):
    stage = await staged(nursery, {"1": her(), "2": her("Bea", ALEX)})
    call = {"tool": "switch_work_task", "args": {"task_id": "farm", "name": "Bea"}, "player": "Steve"}
    assert (await stage.ask("call", **call))["code"] == "INVALID" and not stage.commands
    assert "Ignored unknown arguments: name" in (await stage.ask("call", maid="Ann", **call))["text"]
    await stage.delta(remove={"2": "died"})
    assert (await stage.ask("call", **call))["code"] == "OK"
    assert [each["args"] for each in stage.commands] == [{"task_id": "tlm:farm"}] * 2


async def test_the_configs_aliases_are_used(nursery, autojump_clock):
    stage = await staged(nursery)
    stage.configure(aliases={"下地": "tlm:farm"})
    assert (await stage.switch("下地", "Ann"))["args"] == {"task_id": "tlm:farm"}


async def test_every_handle_finds_her_for_every_player(nursery, autojump_clock):
    names = ["Ann", "Anna", "ann", "Ann", "s/Ann", "§d", "", "Ann~0003", "<context>", "x" * 300, "0001-id"]
    maids = {f"{n:04}-id": her(name, [STEVE, ALEX][n % 2]) for n, name in enumerate(names)}
    stage = await staged(nursery, maids)
    for owner in (STEVE, ALEX):
        await stage.ask("bind", chat="c", owner=owner)
    for row in (await stage.ask("roster", chat="c"))["maids"]:
        for asked in ({}, {"chat": "c"}, {"chat": "c", "player": "Steve"}, {"chat": "c", "player": "Alex"}):
            assert await stage.id_of(row["handle"], **asked) == row["id"], (row["handle"], asked)


async def test_the_mod_can_name_a_player(nursery, autojump_clock):
    stage = await staged(nursery, MAIDS)
    assert (await stage.ask("bind", chat="c", owner="notch"))[0]["name"] == "Notch"
    assert (await stage.switch("farm", None, chat="c", player="Notch"))["code"] == "OK"


async def test_a_narrowed_client_cannot_tell_which_names_exist(nursery, autojump_clock):
    stage = await staged(nursery, MAIDS)
    for narrowed in (Caller("n", owners=frozenset([STEVE])), Caller("n", servers=frozenset())):
        for method in ("maids", "roster", "history"):
            answers = [await stage.ask(method, narrowed, owner=name) for name in ("Alex", "Notch", "Nobody")]
            assert answers[0] == answers[1] == answers[2]
        turn = await stage.ask("turn", narrowed, chat="c", message="", player=NOTCH)
        assert "Notch" not in turn["text"]


@pytest.mark.parametrize("expired_first", [False, True])
async def test_an_expired_namesake_does_not_hide_the_real_player(folder, expired_first):
    cache = [
        {"name": "Notch", "uuid": NOTCH, "expiresOn": "2999-01-01 00:00:00 +0800"},
        {"name": "notch", "uuid": ADA, "expiresOn": "2001-01-01 00:00:00 +0800"},
    ]
    (folder / "cache.json").write_text(json.dumps(cache[::-1] if expired_first else cache))
    async with live_daemon(folder, server(f"ws://{NOBODY}") + 'usercache = "cache.json"') as live:
        for name in ("Notch", "notch", "NOTCH"):
            assert [each["owner"] for each in await live.ask("bind", chat=name, owner=name)] == [NOTCH]


async def test_a_namesake_in_a_closed_game_does_not_stand_in_the_way(folder, nursery):
    games = {name: await start_game(nursery, seed=seed) for seed, name in enumerate(("s", "other"))}
    async with live_daemon(folder, "".join(server(game.url, name) for name, game in games.items())) as live:
        mirrors = [link.mirror for link in live.service.links.values()]
        await until(lambda: all(mirror.state() == "live" for mirror in mirrors))
        with pytest.raises(Ambiguous):
            await live.ask("maid", maid="灵梦")
        games["s"].cut(60)
        await until(lambda: not live.service.links["s"].mirror.connected)
        result = await live.ask("call", maid="灵梦", tool="switch_sit", args={"sit": True})
        assert (result["code"], result["server"]) == ("OK", "other") and "other/" in result["chosen"]
