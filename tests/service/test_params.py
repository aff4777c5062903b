"""Every method that takes a maid heeds `server`, `chat` and `player`, and every filter filters."""

import pytest

from bridge.base.config.settings import ServerConfig
from bridge.base.errors import Ambiguous, Forbidden, Invalid, NotFound
from bridge.base.methods import METHODS
from bridge.handlers import maids as maids_handlers
from bridge.maids.caller import Caller
from tests.support.rig import ALEX, STEVE
from tests.support.stage import SPEECH, VITAL_CATALOG, drain, her, staged

FARM = {"tool": "switch_work_task", "args": {"task_id": "farm"}}
# What each method needs beside the maid.
WITH_A_MAID = {
    "maid": {},
    "context": {},
    "query": {"category": "status"},
    "tools": {},
    "call": FARM,
    "call_many": FARM,
    "say": {"text": "hi"},
    "orders": {},
    "history": {},
    "report": {},
    "tail": {},
    "watch": {},
    "turn": {"chat": "c", "message": ""},
    "bind": {"chat": "new"},
    "unbind": {"chat": "c"},
}
# These look among all that the caller sees.
BEYOND_THE_CHAT = {"turn", "bind", "unbind"}


def taking(param):
    return [name for name in WITH_A_MAID if param in METHODS[name].params()]


async def ask_about_ann(stage, method, **params):
    her = {"maids": ["Ann"]} if method == "call_many" else {"maid": "Ann"}
    return await stage.ask(method, **WITH_A_MAID[method] | her | params)


async def two_servers(nursery, maids=None):
    stage = await staged(nursery, maids, SPEECH)
    await stage.rig.servers.apply({name: ServerConfig(name, "ws://game") for name in "st"})
    await stage.live("t")
    return stage


def test_the_table_has_every_method_that_takes_a_maid():
    takers = {name for name, method in METHODS.items() if {"maid", "maids"} & method.params().keys()}
    takers.remove("forget")  # It takes only a whole name or id, so nothing has to narrow its search.
    assert takers == WITH_A_MAID.keys() == set(taking("server")) == set(taking("owner"))


@pytest.mark.parametrize("method", WITH_A_MAID)
async def test_a_server_tells_namesakes_apart(nursery, autojump_clock, method):
    stage = await two_servers(nursery)
    await stage.ask("bind", chat="c", maid="t/Ann")
    with pytest.raises(Ambiguous, match=r"^'Ann' fits 2 maids: Ann \(owner Steve, present, s/a\), "):
        await ask_about_ann(stage, method)
    assert "'server': 's'" not in str(await ask_about_ann(stage, method, server="t"))
    with pytest.raises(NotFound, match=r"^no server is called 'u'; there are: s, t$"):
        await ask_about_ann(stage, method, server="u")


@pytest.mark.parametrize("method", WITH_A_MAID)
async def test_an_owner_tells_namesakes_apart_even_if_his_is_away(nursery, autojump_clock, method):
    stage = await staged(nursery, {"a": her(), "b": her(owner=ALEX)}, SPEECH)
    await stage.ask("bind", chat="c", maid="b")
    await stage.delta(remove={"b": "unloaded"})
    said = str(await ask_about_ann(stage, method, owner="Alex"))
    assert "'id': 'a'" not in said and not stage.commands
    assert ("OFFLINE" in said) == METHODS[method].commands


@pytest.mark.parametrize("method", taking("player"))
async def test_a_player_means_his_own_maid(nursery, autojump_clock, method):
    stage = await staged(nursery, {"a": her(), "b": her(owner=ALEX)}, SPEECH)
    await stage.ask("bind", chat="c", maid="b")
    with pytest.raises(Ambiguous):
        await ask_about_ann(stage, method)
    assert "'id': 'a'" not in str(await ask_about_ann(stage, method, player="Alex"))
    assert all(each["maid"] == "b" for each in stage.commands)


@pytest.mark.parametrize("method", sorted(set(taking("chat")) - BEYOND_THE_CHAT))
async def test_a_chat_means_its_own_maid_and_no_other(nursery, autojump_clock, method):
    stage = await staged(nursery, {"a": her(), "b": her(owner=ALEX), "c": her("Cleo")}, SPEECH)
    await stage.ask("bind", chat="hers", maid="b", access="control")
    await stage.ask("bind", chat="other", maid="c", access="control")
    assert "'id': 'a'" not in str(await ask_about_ann(stage, method, chat="hers"))
    with pytest.raises(Forbidden, match=r"^this chat is not bound to 'Ann'$") as caught:
        await ask_about_ann(stage, method, chat="other")
    assert caught.value.data["reason"] == "not_bound"
    assert all(each["maid"] == "b" for each in stage.commands)


@pytest.mark.parametrize(("player", "id"), [("Steve", "a"), ("Alex", "b")])
async def test_among_a_chats_maids_the_speakers_own_comes_first(nursery, autojump_clock, player, id):
    stage = await staged(nursery, {"a": her(), "b": her(owner=ALEX)})
    for owner in ("Steve", "Alex"):
        await stage.ask("bind", chat="c", owner=owner)
    assert await stage.id_of("Ann", chat="c", player=player) == id


async def test_an_unknown_name_lists_only_the_maids_of_that_server_or_chat(nursery, autojump_clock):
    stage = await two_servers(nursery)
    await stage.ask("bind", chat="c", maid="s/a")
    for params, known, server in [({"server": "t"}, "known", "t"), ({"chat": "c"}, "this chat's", "s")]:
        with pytest.raises(NotFound) as caught:
            await stage.id_of("Zoe", **params)
        listing = f"{known} maids: Ann (owner Steve, present, {server}/a)"
        assert str(caught.value) == f"no maid is called 'Zoe'; {listing}"


@pytest.mark.parametrize("method", ["maids", "roster", "call_many"])
async def test_lists_keep_to_a_server_and_an_owner(nursery, autojump_clock, method):
    stage = await two_servers(nursery, {"a": her(), "b": her("Bea", ALEX)})
    result = await stage.ask(method, server="t", owner="Alex", **FARM if method == "call_many" else {})
    rows = result if method == "maids" else result.get("maids") or result["results"]
    assert [(row["server"], row["id"]) for row in rows] == [("t", "b")]


async def test_a_call_without_a_name_keeps_to_its_server(nursery, autojump_clock):
    stage = await two_servers(nursery)
    for method, params in [("call", FARM), ("say", {"text": "hi"})]:
        result = await stage.ask(method, server="t", **params)
        assert (result["code"], result["server"], result["id"], result["name"]) == ("OK", "t", "a", "Ann")


async def test_maids_gives_the_values_that_are_asked_for(nursery, autojump_clock):
    stage = await staged(nursery)
    [row] = await stage.ask("maids", keys=["work_task", "unknown"])
    assert row.pop("age") < 1
    assert row == {
        "id": "a",
        "name": "Ann",
        "server": "s",
        "owner": STEVE,
        "owner_name": "Steve",
        "present": True,
        "first_id": "a",
        "aliases": [],
        "world": "s",
        "fresh": True,
        "values": {"work_task": "tlm:idle"},
    }


async def test_a_roster_that_is_empty_or_too_long_says_so(nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr(maids_handlers, "MAX_ROSTER_LINES", 1)
    stage = await staged(nursery, {"a": her(), "b": her("Bea", health=2), "c": her("Cleo")})
    assert await stage.ask("roster", owner="Alex") == {"text": "There are no maids.", "maids": []}
    roster = await stage.ask("roster")
    assert roster["text"].splitlines()[1:] == [
        "- Bea (Steve): 2/20 badly hurt, tlm:idle",
        "2 more are not listed; ask for one owner's.",
    ]
    assert [row.get("handle") for row in roster["maids"]] == ["Bea", None, None]


@pytest.mark.parametrize(
    ("method", "params", "error", "message"),
    [
        ("call_many", FARM, Invalid, "give at least one of maids, owner and chat"),
        (
            "call_many",
            FARM | {"maids": [" "]},
            Invalid,
            r"each name in maids must have from 1 to \d+ characters",
        ),
        ("call_many", FARM | {"owner": "Alex"}, NotFound, "no living maid fits all that was given"),
        ("bind", {"chat": "c"}, Invalid, "give maid or owner, or both for one maid of his"),
        ("unbind", {"chat": "c", "owner": "Steve"}, NotFound, "this chat is not bound to 'Steve'"),
        ("call", FARM | {"player": "Alex"}, Forbidden, "only her owner may command Ann; that is Steve"),
    ],
)
async def test_a_refusal_names_its_cause(nursery, autojump_clock, method, params, error, message):
    stage = await staged(nursery)
    with pytest.raises(error, match=f"^{message}$"):
        await stage.ask(method, **params)
    assert stage.commands == []


async def test_tools_are_those_of_the_chats_or_the_servers_games(nursery, autojump_clock, monkeypatch):
    async def has_tea(**params):
        return "tea" in [tool["name"] for tool in await stage.ask("tools", **params)]

    stage = await two_servers(nursery)
    monkeypatch.setitem(VITAL_CATALOG, "tools", [{"name": "tea", "summary": "Tea", "parameters": {}}])
    await stage.snapshot()  # On the newer connection, which is t's.
    await stage.ask("bind", chat="on s", maid="s/a")
    await stage.ask("bind", chat="on both", owner="Steve")
    assert await has_tea() and await has_tea(server="t") and await has_tea(chat="on both")
    assert not await has_tea(server="s") and not await has_tea(chat="on s")
    assert not await has_tea(chat="on both", server="s")


async def test_a_name_with_a_slash_is_only_a_name_when_the_server_is_given(nursery, autojump_clock):
    stage = await two_servers(nursery, {"a": her(), "b": her("t/Ann")})
    row = await stage.ask("maid", maid="t/Ann", server="s")
    assert (row["server"], row["id"]) == ("s", "b")


async def test_a_chat_on_two_servers_keeps_to_the_one_that_is_asked_for(nursery, autojump_clock):
    stage = await two_servers(nursery)
    await stage.ask("bind", chat="c", owner="Steve", access="control")
    assert [row["server"] for row in (await stage.ask("roster", chat="c", server="t"))["maids"]] == ["t"]
    assert (await stage.ask("call", chat="c", server="t", **FARM))["server"] == "t"


@pytest.mark.parametrize(
    ("servers", "params", "told"),
    [
        (None, {}, True),
        (None, {"server": "t"}, True),
        (None, {"server": "s"}, False),
        (frozenset("s"), {}, False),
    ],
)
async def test_a_watch_keeps_to_the_servers_that_it_asks_for_and_sees(
    nursery, autojump_clock, servers, params, told
):
    stage = await two_servers(nursery)
    with await stage.ask("watch", Caller("c", servers=servers), **params) as stream:
        await stage.mod.send("delta", seq=2, tick=0, set={"a": {"work_task": "tlm:farm"}})  # On t.
        events = [event["server"] for event in await drain(stream) if event["type"] == "change"]
    assert events == (["t"] if told else [])


async def test_a_key_that_is_ignored_does_not_stop_a_command_to_a_named_maid(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea")})
    result = await stage.ask("call", maid="Ann", tool=FARM["tool"], args=FARM["args"] | {"who": "Bea"})
    assert (result["code"], [each["maid"] for each in stage.commands]) == ("OK", ["a"])


async def test_a_query_for_many_gives_each_her_lines_and_says_whose_are_old(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her() | {"values": {"items": "Tea"}}, "b": her("Bea")})
    await stage.delta(set={"b": {"items": "Cake"}}, remove={"b": "unloaded"})
    result = await stage.ask(
        "call_many", owner="Steve", tool="query_game_context", args={"category_id": "bag"}
    )
    assert result["text"].startswith("Ann:\n- Items: Tea\nBea:\n- Items: Cake\n- Data status: not live")
    assert [(each["fresh"], "why" in each) for each in result["results"]] == [(True, False), (False, True)]


async def test_history_keeps_to_an_owner_under_the_name_that_he_has_now(nursery, autojump_clock):
    notch = "069a79f4-44e9-4726-a5be-fca90e38aaf5"
    stage = await staged(nursery, {"a": her(), "b": her("Bea", notch, owner_name="Notch")})
    await stage.delta(add={"b": her("Bea", notch, owner_name="Markus")})
    await stage.delta(remove={"a": "died", "b": "died"})
    assert [each["name"] for each in await stage.entries(owner="Markus")] == ["Bea"]
    with pytest.raises(NotFound, match=r"^no player is called 'Notch'"):
        await stage.entries(owner="Notch")
