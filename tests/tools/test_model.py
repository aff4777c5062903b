"""A model's calls: what is mended, and that mending never changes who is commanded."""

import pytest

from bridge.base.errors import NotFound
from bridge.maids.caller import Caller
from bridge.maids.tools.outcomes import outcome_text
from protocol.codes import Code
from tests.support.rig import ALEX, STEVE
from tests.support.stage import SPEECH, VITAL_CATALOG, her, staged

FARM = {"task_id": "farm"}


async def use(stage, tool, args, *caller, **params):
    answer = await stage.ask("model_call", *caller, tool=tool, args=args, **params)
    return answer["text"], answer["failed"]


async def namesakes(nursery):
    """Steve's Ann is present, and Alex's is unloaded."""
    stage = await staged(nursery, {"a" * 8: her(), "b" * 8: her(owner=ALEX), "c" * 8: her("Cleo")}, SPEECH)
    await stage.delta(remove={"b" * 8: "unloaded"})
    return stage


async def test_how_models_call_our_tools_is_mended(nursery, autojump_clock):
    stage = await staged(nursery, {"1": her("233"), "2": her("Bea")}, ["speech"])
    switch = {"tool": "switch_work_task"}
    for name, arguments in [
        ("switch_work_task", {"maid": 233} | FARM),
        ("command_maids", switch | FARM | {"maid": "233", "owner": None}),
        ("command_maids", switch | {"args": '{"task_id": "farm"}', "maids": '["233"]', "owner": ""}),
    ]:
        text, failed = await use(stage, name, arguments)
        assert not failed, text
    for name, arguments in [("command_maids", switch), ("say", {"text": "hi", "name": "Bea"})]:
        assert (await use(stage, name, arguments))[1]
    assert [each["maid"] for each in stage.commands] == ["1"] * 3


async def test_a_games_tool_keeps_its_name_and_its_own_owner(nursery, autojump_clock, monkeypatch):
    schema = {"type": "object", "properties": {"owner": {"type": "string", "description": "Theirs"}}}
    monkeypatch.setitem(VITAL_CATALOG, "tools", [{"name": "say", "summary": "Its own", "parameters": schema}])
    stage = await staged(nursery)
    [say] = [tool for tool in await stage.ask("model_tools") if tool["name"] == "say"]
    assert say["parameters"]["properties"]["owner"]["description"] == "Theirs" and say["destructive"]
    await use(stage, "say", {"owner": "Alex"})
    assert [(each["tool"], each["args"]) for each in stage.commands] == [("say", {"owner": "Alex"})]


@pytest.mark.parametrize("name", ["list_maids", "get_context"])
async def test_a_games_tool_cannot_take_a_fixed_name(nursery, autojump_clock, monkeypatch, name):
    theirs = {"name": name, "summary": "Its own", "parameters": {"type": "object", "properties": {}}}
    monkeypatch.setitem(VITAL_CATALOG, "tools", [theirs])
    stage = await staged(nursery)
    [offered] = [tool for tool in await stage.ask("model_tools") if tool["name"] == name]
    assert offered["read_only"] and "Its own" not in offered["description"]
    assert not (await use(stage, name, {"maid": "Ann"} if name == "get_context" else {}))[1]
    assert not stage.commands


async def test_a_departed_maids_tools_go_only_to_those_who_see_her(nursery, autojump_clock, monkeypatch):
    removed = {"name": "dance", "summary": "Dance", "parameters": {"type": "object", "properties": {}}}
    with monkeypatch.context() as earlier:
        earlier.setitem(VITAL_CATALOG, "tools", [removed])
        stage = await namesakes(nursery)
    await stage.reconnect()
    for owner, is_offered in [(ALEX, True), (STEVE, False)]:
        tools = await stage.ask("model_tools", Caller("c", owners=frozenset([owner])))
        assert ("dance" in [tool["name"] for tool in tools]) == is_offered


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("switch_work_task", FARM | {"maid": "Ann", "owner": "Alex"}),
        ("switch_work_task", FARM | {"maid": "Ann", "Owner": "alex"}),
        ("switch_work_task", FARM | {"owner": "Alex"}),
        ("command_maids", {"tool": "switch_work_task", "args": FARM, "maids": ["Ann"], "owner": "Alex"}),
        ("say", {"text": "hi", "maid": "Ann", "owner": "Alex"}),
    ],
)
async def test_a_command_for_an_absent_maid_never_goes_to_her_namesake(nursery, autojump_clock, tool, args):
    stage = await namesakes(nursery)
    text, failed = await use(stage, tool, args)
    assert failed and "OFFLINE" in text and not stage.commands


@pytest.mark.parametrize(
    ("maid", "stray", "is_sent"),
    [
        ("Ann", {"toolCallId": "c1"}, False),
        ("Ann~aaaa", {"toolCallId": "c1"}, True),
        ("a" * 8, {"toolCallId": "c1"}, True),
        ("Cleo", {"toolCallId": "12345678-1234-1234-1234-123456789abc"}, True),
        ("Cleo", {"master": "Steve"}, True),
        ("Cleo", {"master": "Alex"}, False),
        ("Cleo", {"masters": [ALEX]}, False),
        ("c" * 8, {"master": "Alex"}, False),
        ("Cleo", {"maid_name": "Ann"}, False),
        ("Cleo", {"maid_name": "cle"}, True),
        ("Cleo", {"maidId": "c" * 8}, True),
        ("Cleo", {"the_maids": ["Ann", "s/Cleo~cccc"]}, True),
        ("Cleo", {"maid_name": " "}, True),
    ],
)
async def test_an_ignored_key_that_may_mean_another_maid_stops_a_command(
    nursery, autojump_clock, maid, stray, is_sent
):
    stage, switch = await namesakes(nursery), {"tool": "switch_work_task"}
    await stage.ask("call", maid=maid, args=FARM | stray, **switch)
    await stage.ask("call_many", maids=[maid], args=FARM | stray, **switch)
    await use(stage, "switch_work_task", FARM | stray | {"maid": maid})
    await use(stage, "command_maids", switch | stray | {"args": FARM, "maids": [maid]})
    await use(stage, "say", stray | {"text": "hi", "maid": maid})
    assert len(stage.commands) == (5 if is_sent else 0)


async def test_an_ignored_key_that_names_one_maid_does_not_command_all(nursery, autojump_clock):
    stage = await staged(nursery, {"1": her(), "2": her("Bea")})
    args = {"tool": "switch_work_task", "owner": "Steve", "args": FARM | {"maid": "Bea"}}
    assert "Ann: INVALID" in (await use(stage, "command_maids", args))[0]
    assert [each["maid"] for each in stage.commands] == ["2"]


def test_a_maid_in_the_games_answer_is_named_in_words():
    said = "she is not allowed to attack model.touhou_little_maid.hakurei_reimu.name"
    assert outcome_text(Code.PARTIAL_OK, said, "tool", {}) == "she is not allowed to attack Hakurei Reimu"


async def test_where_several_fitted_the_text_ends_with_whom_it_went_to(nursery, autojump_clock):
    stage = await namesakes(nursery)
    for tool, args in [("switch_work_task", FARM), ("say", {"text": "hi"}), ("get_context", {})]:
        text, failed = await use(stage, tool, args | {"maid": "Ann"})
        assert not failed and text.endswith("Ann (owner Steve, present, s/aaaaaaaa).")
        assert "Several" not in (await use(stage, tool, args | {"maid": "Cleo"}))[0]


async def test_a_chat_and_a_player_limit_a_models_call(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea", ALEX)})
    await stage.ask("bind", chat="c", owner="Steve")
    everyone = {"tool": "switch_work_task", "args": FARM, "owner": "Steve"}
    assert (await use(stage, "command_maids", everyone, chat="c", player="Alex"))[1]
    assert (await use(stage, "switch_work_task", FARM, chat="c"))[1] and not stage.commands
    assert not (await use(stage, "command_maids", everyone, chat="c", player="Steve", private=True))[1]
    for tool in ("get_roster", "list_maids"):
        assert "Bea" not in (await use(stage, tool, {}, chat="c"))[0]


async def test_a_reader_is_offered_and_allowed_only_reads(nursery, autojump_clock):
    stage = await staged(nursery)
    for caller, params in [((Caller("r", control=False),), {}), ((), {"read_only": True})]:
        assert all(tool["read_only"] for tool in await stage.ask("model_tools", *caller, **params))
        assert (await use(stage, "switch_work_task", FARM, *caller, **params))[1] and not stage.commands


async def test_an_unknown_tools_error_lists_ours_too(nursery, autojump_clock):
    text, failed = await use(await staged(nursery), "roster", {})
    assert failed and "get_roster" in text and "switch_work_task" in text


async def test_a_near_miss_of_an_owner_is_refused_with_his_spelling(nursery, autojump_clock):
    bear = "00000000-0000-0000-0009-01f2a3b4c5d6"
    stage = await staged(nursery, {"a": her(), "b": her("Bea", bear, owner_name=".Big_Bear7")})
    for method, params in [("roster", {}), ("bind", {"chat": "c"}), ("context", {"maid": "Bea"})]:
        with pytest.raises(NotFound, match=r"if you mean \.Big_Bear7,"):
            await stage.ask(method, owner="Big_Bear7", **params)
    only_steve = Caller("c", owners=frozenset([STEVE]))
    assert (await stage.ask("roster", only_steve, owner="Big_Bear7"))["maids"] == []


async def test_every_owner_is_found_as_he_is_shown(nursery, autojump_clock):
    other, nameless = "11111111-0000-0000-0000-000000000000", "22222222-0000-0000-0000-000000000000"
    maids = {"a": her(), "b": her("Bea", other, owner_name="Steve"), "c": her("Cleo", nameless)}
    stage = await staged(nursery, maids)
    lines = (await stage.ask("roster"))["text"].splitlines()[1:]
    shown = [line.partition("(")[2].partition(")")[0] for line in lines]
    assert shown == ["Steve", "Steve~11111111", "22222222"]
    for id, owner in zip(maids, shown, strict=True):
        assert [row["id"] for row in await stage.ask("maids", owner=owner)] == [id]
    await stage.delta(add={"a": her(owner=ALEX)})
    with pytest.raises(NotFound, match="'Steve' has no maid; if you mean Steve~11111111"):
        await stage.ask("roster", owner="Steve")
