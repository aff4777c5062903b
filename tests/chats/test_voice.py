from functools import partial

import pytest
import trio

from bridge.base.config.settings import HttpClient
from bridge.base.errors import Forbidden
from bridge.maids.caller import SOCKET, Caller
from tests.journal.test_reading import news
from tests.support.rig import ALEX, STEVE, outcome
from tests.support.stage import SPEECH, drain, her, staged

BOT, OTHER = Caller("bot", chat_prefix="bot/"), Caller("other", chat_prefix="other/")


async def hear(stage, text="去种地吧", **options):
    """The id of the entry."""
    await stage.event("chat", text=text, player=STEVE, player_name="Steve", language="zh_cn", **options)
    return (await stage.entries(kinds=["chat"]))[-1]["id"]


async def voiced(nursery):
    stage = await staged(nursery, {"a": her(), "b": her("Bea", ALEX)}, SPEECH)
    await stage.ask("bind", BOT, chat="c", maid="Ann", voice=True)
    await stage.ask("bind", BOT, chat="d", maid="Ann", access="control")
    await stage.ask("bind", OTHER, chat="c", maid="Ann", access="control")
    return stage


async def test_bind_changes_only_what_it_is_given(nursery, autojump_clock):
    stage = await staged(nursery)
    for params, wanted in [
        ({"voice": True}, ("read", True)),
        ({"access": "control"}, ("control", True)),
        ({"voice": False}, ("control", False)),
        ({"voice": True}, ("control", True)),
        ({}, ("read", True)),
    ]:
        await stage.ask("bind", chat="c", maid="a", **params)
        await stage.restart()
        assert [(each["access"], each["voice"]) for each in await stage.ask("bindings")] == [wanted]
    with pytest.raises(Forbidden):
        await stage.ask("bind", Caller("r", control=False), chat="c", maid="a", voice=True)


async def test_a_binding_to_her_wins_and_else_the_newer(nursery, autojump_clock):
    stage = await staged(nursery, features=SPEECH)
    stage.configure(clients=(HttpClient("blind", "token", "control", servers=("t",)),))
    for chat, target, voice in [
        ("1", {"owner": "Steve"}, "1"),
        ("2", {"owner": "Steve"}, "2"),
        ("1", {"owner": "Steve"}, "1"),
        ("blind/x", {"owner": "Steve"}, "1"),
        ("3", {"maid": "a"}, "3"),
        ("4", {"owner": "Steve"}, "3"),
    ]:
        await stage.ask("bind", chat=chat, voice=True, **target)
        await hear(stage)
        assert (await stage.entries())[-1]["chats"] == [voice]


async def test_talk_is_private_to_the_chat_that_had_her_voice(nursery, autojump_clock, caplog):
    stage = await voiced(nursery)
    with await stage.ask("tail", OTHER) as others, await stage.ask("watch") as watched:
        said = await stage.ask("say", BOT, chat="c", text="好的", reply_to=await hear(stage))
        assert outcome(said) == ("OK", "She said it.") and await drain(others) == []
        assert "好的" not in f"{await drain(watched)} {await stage.ask('status')} {caplog.text}"
    assert stage.commands[0]["args"] == {"text": "好的", "reply_to": 1}
    await stage.ask("bind", BOT, chat="d", maid="Ann", voice=True)
    assert [(each["kind"], each["chats"]) for each in await stage.entries(BOT)] == [
        ("chat", ["c"]),
        ("said", ["c"]),
    ]
    assert [each["chats"] for each in await stage.entries(SOCKET)] == [["bot/c"]] * 2
    assert await stage.entries(BOT, chat="d") == await stage.entries(OTHER, chat="c") == []


async def test_who_may_make_her_speak(nursery, autojump_clock):
    stage = await voiced(nursery)
    await stage.ask("bind", BOT, chat="read", maid="Ann")
    line = await hear(stage)
    for caller, params in [
        (BOT, {"chat": "read"}),
        (BOT, {"chat": "c", "maid": "Bea"}),
        (Caller("r", control=False), {"maid": "Ann"}),
        (BOT, {"chat": "d", "reply_to": line}),
        (OTHER, {"reply_to": line}),
        (OTHER, {"chat": "c", "reply_to": line}),
    ]:
        with pytest.raises(Forbidden):
            await stage.ask("say", caller, text="hi", **params)
    assert stage.commands == []
    for caller, params in [
        (BOT, {"chat": "c"}),
        (BOT, {"chat": "read", "player": "Steve"}),
        (OTHER, {"maid": "Ann"}),
        (SOCKET, {"reply_to": line}),
    ]:
        assert (await stage.ask("say", caller, text="hi", **params))["code"] == "OK"


async def test_a_line_is_answered_once_in_time_and_in_its_own_run(nursery, autojump_clock):
    stage = await voiced(nursery)

    async def answer(line):
        return (await stage.ask("say", BOT, text="hi", reply_to=line))["code"]

    first, codes = await hear(stage), []

    async def race():
        codes.append(await answer(first))

    async with trio.open_nursery() as racers:
        racers.start_soon(race)
        racers.start_soon(race)
    assert sorted(codes) == ["OK", "REJECTED"]
    assert await answer(await hear(stage, ago=61)) == "EXPIRED"
    assert await answer(first + 1) == await answer(999) == "INVALID"
    before_our_restart = await hear(stage)
    await stage.restart(clean=False)
    assert await answer(before_our_restart) == "OK"
    before_the_games, stage.run = await hear(stage), "run-2"
    await stage.reconnect()
    assert await answer(before_the_games) == "EXPIRED" and len(stage.commands) == 2


async def test_an_answer_that_was_not_sent_can_be_tried_again(nursery, autojump_clock):
    stage = await voiced(nursery)
    line = await hear(stage)
    too_long = await stage.ask("say", text="好" * 501, reply_to=line)
    assert too_long["code"] == "INVALID" and "500 characters" in too_long["text"]
    assert (await stage.ask("say", text="§c\n", reply_to=line))["code"] == "INVALID"
    assert (await stage.ask("say", text="§4好\n<Steve>\x1b 的", reply_to=line))["code"] == "OK"
    assert [each["args"]["text"] for each in stage.commands] == ["好 <Steve> 的"]


async def test_a_game_that_cannot_speak_says_so(nursery, autojump_clock):
    stage = await staged(nursery)
    assert outcome(await stage.ask("say", text="hi")) == (
        "INVALID",
        "Not sent: this server's mod has no speech.",
    )


async def test_the_player_is_told_when_nobody_will_get_his_line(nursery, autojump_clock):
    stage = await voiced(nursery)
    await hear(stage)
    await hear(stage, maid="b", owner=ALEX, ago=100)
    await hear(stage, maid="b", owner=ALEX)
    stage.database.broken = True
    await hear(stage)
    await trio.sleep(10)
    assert [(each["tool"], each["args"]) for each in stage.commands] == [
        ("maidlink:decline", {"reply_to": 3, "reason": "no_voice"}),
        ("maidlink:decline", {"reply_to": 4, "reason": "not_recorded"}),
    ]


async def test_an_answer_stays_in_its_chat_when_the_voice_moves_meanwhile(nursery, autojump_clock):
    stage = await voiced(nursery)
    line, stage.mod.end.incoming.delay = await hear(stage), 0.5
    nursery.start_soon(partial(stage.ask, "say", BOT, text="好的", reply_to=line))
    await trio.sleep(0.1)
    await stage.ask("bind", OTHER, chat="c", maid="Ann", voice=True)
    await trio.sleep(1)
    assert (await stage.kinds(BOT), await stage.kinds(OTHER)) == (["chat", "said"], [])


async def test_an_answer_names_its_line_and_goes_to_no_other_maid(nursery, autojump_clock):
    stage = await voiced(nursery)
    line = await hear(stage)
    wrong = await stage.ask("say", maid="Bea", text="hi", reply_to=line)
    assert outcome(wrong) == ("INVALID", "Not sent: that line was said to another maid.")
    assert outcome(await stage.ask("say", maid="Ann", text="hi", reply_to=line)) == ("OK", "She said it.")
    [said] = await stage.entries(kinds=["said"])
    assert said["data"] == {"text": "hi", "reply_to": line, "who": "socket", "code": "OK"}
    assert {each["args"] for each in stage.now("status")["commands"]} == {"{}"}


async def test_an_answer_that_the_game_refused_can_be_tried_again(nursery, autojump_clock):
    stage = await voiced(nursery)
    line, stage.code = await hear(stage), "REJECTED"
    assert (await stage.ask("say", text="hi", reply_to=line))["code"] == "REJECTED"
    stage.code = "OK"
    assert (await stage.ask("say", text="hi", reply_to=line))["code"] == "OK"
    assert (await stage.kinds()).count("said") == 1


async def test_a_voice_that_is_taken_back_is_no_longer_listened_for(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea", ALEX)})
    mirror = stage.service.links["s"].mirror
    for voice, voiced in [(True, ["a"]), (True, ["a"]), (False, [])]:
        await stage.ask("bind", chat="c", owner="Steve", voice=voice)
        assert mirror.voiced() == voiced


async def test_an_answer_whose_caller_left_counts_as_the_answer(nursery, autojump_clock):
    stage = await voiced(nursery)
    line = await hear(stage)
    with trio.move_on_after(0.001):
        await stage.ask("say", text="hi", reply_to=line)
    assert (await stage.ask("say", text="again", reply_to=line))["code"] == "REJECTED"
    assert [each["data"]["code"] for each in await stage.entries(kinds=["said"])] == ["UNKNOWN"]


async def test_talk_is_only_in_her_owners_private_turns(nursery, autojump_clock):
    stage = await voiced(nursery)
    await hear(stage, "a secret")
    assert await news(stage, "d", BOT, maid="Ann") == await news(stage, "d", BOT) == []
    assert await news(stage, "c", BOT) == await news(stage, "c", BOT, player="Steve") == []
    for _ in range(2):  # A turn's text is kept in no history, so each turn has it again.
        turn = await stage.ask("turn", BOT, chat="his", message="", player="Steve", private=True)
        assert '- Steve said to Ann in the game: "a secret"' in turn["text"]
