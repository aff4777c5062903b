"""What one client, chat or player may see and do, and another may not."""

import pytest

from bridge.base.config.settings import HttpClient
from bridge.base.errors import Forbidden
from bridge.maids.caller import Caller
from tests.support.rig import ALEX, STEVE, maid, script_rig
from tests.support.stage import SPEECH, her, staged

BOT = Caller("bot", chat_prefix="bot/")
MAIDS = {"a": her(), "b": her("Bea", ALEX)}


async def test_the_voice_of_a_chat_that_is_bound_by_owner_lets_it_speak(nursery, autojump_clock):
    stage = await staged(nursery, features=SPEECH)
    await stage.ask("bind", BOT, chat="c", owner="Steve", voice=True)
    assert (await stage.ask("say", BOT, chat="c", text="hi"))["code"] == "OK"


async def test_the_socket_answers_any_line_unless_it_speaks_for_a_chat(nursery, autojump_clock):
    stage = await staged(nursery, features=SPEECH)
    await stage.ask("bind", chat="c", maid="Ann", access="control")
    await stage.event("chat", text="anyone there?")
    [line] = await stage.entries(kinds=["chat"])
    with pytest.raises(Forbidden) as caught:
        await stage.ask("say", chat="c", text="hi", reply_to=line["id"])
    assert caught.value.data["reason"] == "no_voice"
    assert (await stage.ask("say", text="hi", reply_to=line["id"]))["code"] == "OK"


async def test_a_client_sees_only_its_owners_maids_in_its_bindings(nursery, autojump_clock):
    stage = await staged(nursery, MAIDS)
    bot = stage.service.caller(HttpClient("bot", "token", owners=("Steve", "Nobody")))
    assert bot.owners == {STEVE}
    for target in ({"maid": "Ann"}, {"maid": "Bea"}, {"owner": "Alex"}):
        await stage.ask("bind", chat="bot/c", **target)
    ann = {"id": "a", "first_id": "a", "name": "Ann", "server": "s", "owner": STEVE, "present": True}
    row = {"chat": "c", "access": "read", "voice": False, "maid": "a", "server": "s", "name": "Ann"}
    row |= {"voice_in_effect": False, "lapsed": False, "share": False}
    assert await stage.ask("bindings", bot) == [row | {"maids": [ann]}]


async def test_a_turn_about_a_maid_outside_the_chat_gives_no_right_to_her(nursery, autojump_clock):
    stage = await staged(nursery, MAIDS)
    await stage.ask("bind", chat="c", maid="Ann", access="control")
    await stage.ask("turn", chat="c", maid="Bea", message="")
    with pytest.raises(Forbidden) as caught:
        await stage.switch("farm", "Bea", chat="c")
    assert caught.value.data["reason"] == "not_bound" and stage.commands == []


@pytest.mark.parametrize("whose", [{"owner": "Alex"}, {"player": "Alex"}])
async def test_names_in_a_call_for_many_mean_that_players_maids_first(nursery, autojump_clock, whose):
    stage = await staged(nursery, {"a": her(), "b": her(owner=ALEX)})
    await stage.ask("call_many", maids=["Ann"], tool="switch_work_task", args={"task_id": "farm"}, **whose)
    assert [each["maid"] for each in stage.commands] == ["b"]


async def test_names_in_a_call_for_many_mean_the_chats_maids(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her(owner=ALEX)})
    await stage.ask("bind", chat="c", maid="b", access="control")
    await stage.ask("call_many", maids=["Ann"], chat="c", tool="switch_work_task", args={"task_id": "farm"})
    assert [each["maid"] for each in stage.commands] == ["b"]


async def test_status_shows_no_token_that_the_game_sends_back(nursery, autojump_clock):
    rig = await script_rig(nursery, {"a": maid(hunter22="1")})
    status = rig.status()
    assert status["url"] == "ws://game" and len(status["problems"]) == 1
    assert "hunter22" not in str(status)


async def test_a_client_is_not_told_who_plays_on_a_hidden_server(nursery, autojump_clock):
    bear = "00000000-0000-0000-0009-01f2a3b4c5d6"
    stage = await staged(nursery, {"a": her(owner=bear, owner_name="Bear")})
    elsewhere = Caller("bot", servers=frozenset(["another"]), chat_prefix="bot/")
    await stage.ask("bind", elsewhere, chat="c", owner=bear)
    await stage.ask("bind", elsewhere, chat="c", owner=ALEX)
    assert [row["name"] for row in await stage.ask("bindings", elsewhere)] == [None, "Alex"]
    assert [row["name"] for row in await stage.ask("bindings")] == ["Bear", "Alex"]
