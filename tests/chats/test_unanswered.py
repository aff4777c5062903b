"""Lines that get no answer: `decline`, and what `status` and the log tell of them."""

import pytest
import trio

from bridge.base.config.settings import HttpClient
from bridge.base.errors import Forbidden, Invalid
from bridge.maids.caller import SOCKET, Caller
from tests.chats.test_voice import BOT, OTHER, hear, voiced
from tests.support.rig import ALEX, REIMU, game_rig, outcome

CLIENTS = (HttpClient("bot", "token", "control"), HttpClient("other", "token-2", "control"))


async def test_a_declined_line_is_over_even_if_she_has_left(nursery, autojump_clock):
    stage = await voiced(nursery)
    line = await hear(stage)
    await stage.delta(remove={"a": "unloaded"})
    stage.code = "EXPIRED"
    assert (await stage.ask("decline", BOT, reply_to=line, reason="busy"))["code"] == "EXPIRED"
    stage.code = "OK"
    declined = await stage.ask("decline", BOT, chat="c", reply_to=line, reason="failed")
    assert outcome(declined) == ("OK", "The player was told.")
    last = stage.commands[-1]
    assert (last["tool"], last["args"]) == ("maidlink:decline", {"reply_to": 1, "reason": "failed"})
    assert (await stage.ask("decline", reply_to=line, reason="busy"))["code"] == "REJECTED"
    assert (await stage.ask("say", reply_to=line, text="hi"))["code"] == "REJECTED"
    assert len(stage.commands) == 2 and await stage.kinds(kinds=["said"]) == []


async def test_who_may_decline_and_what(nursery, autojump_clock):
    stage = await voiced(nursery)
    line = await hear(stage)
    for caller, chat in [(BOT, "d"), (OTHER, None), (Caller("bot", control=False, chat_prefix="bot/"), "c")]:
        with pytest.raises(Forbidden):
            await stage.ask("decline", caller, chat=chat, reply_to=line, reason="busy")
    with pytest.raises(Invalid, match="busy"):
        await stage.ask("decline", reply_to=line, reason="no_voice")

    async def code(id):
        return (await stage.ask("decline", BOT, reply_to=id, reason="busy"))["code"]

    assert (await code(999), await code(await hear(stage, ago=61))) == ("INVALID", "EXPIRED")
    stage.run = "run-2"
    await stage.reconnect()
    assert await code(line) == "EXPIRED"
    stage.rig.up = False
    stage.mod.end.drop()
    await trio.sleep(1)
    assert await code(line) == "OFFLINE" and stage.commands == []


@pytest.mark.parametrize(
    ("dialect", "says", "told"), [("native", "was told", ["busy"]), ("maidbridge", "cannot tell", [])]
)
async def test_decline_claims_only_what_the_player_got(nursery, autojump_clock, dialect, says, told):
    rig = await game_rig(nursery, dialect)
    await rig.ask("bind", chat="c", maid=REIMU, voice=True)
    await trio.sleep(3)
    with await rig.ask("tail", kinds=["chat"]) as lines:
        rig.game.chat(rig.maids[0].id, "hi")
        [line] = await lines.next()
    result = await rig.ask("decline", reply_to=line["id"], reason="busy")
    await trio.sleep(70)
    assert result["code"] == "OK" and says in result["text"]
    assert [each.reason for each in rig.game.screen.notices] == told and not rig.game.screen.bubbles


async def test_a_line_that_nobody_answered_is_counted_and_logged(nursery, autojump_clock, caplog):
    stage = await voiced(nursery)
    answered, declined, ignored = [await hear(stage, "secret") for _ in range(3)]
    await hear(stage, maid="b", name="Bea", owner=ALEX)  # She has no voice, and he is told so at once.
    await trio.sleep(55)
    await stage.ask("say", BOT, reply_to=answered, text="hi")
    await stage.ask("decline", BOT, reply_to=declined, reason="busy")
    assert stage.now("status", BOT)["voices"][0]["unanswered"] == 0
    await trio.sleep(6)
    row = {"chat": "c", "followed": False, "unanswered": 1, "declined": 1}
    assert stage.now("status", BOT)["voices"] == [row]
    assert stage.now("status")["voices"] == [row | {"chat": "bot/c"}]
    assert stage.now("status", OTHER)["voices"] == []
    assert [each.message for each in caplog.records if each.levelname == "WARNING"] == [
        f"s: the line {ignored} to Ann got no answer; the chat bot/c has her voice, "
        "and nobody follows its lines"
    ]


@pytest.mark.parametrize(
    ("caller", "params", "followed"),
    [
        (BOT, {}, ["bot/c"]),
        (BOT, {"chat": "c", "kinds": ["chat"]}, ["bot/c"]),
        (BOT, {"chat": "d"}, []),
        (BOT, {"kinds": ["died"]}, []),
        (OTHER, {"chat": "c"}, []),
        (SOCKET, {}, ["mine"]),
        (SOCKET, {"chat": "bot/c"}, ["bot/c"]),
    ],
)
async def test_which_streams_follow_a_voice(nursery, autojump_clock, caller, params, followed):
    stage = await voiced(nursery)
    stage.configure(clients=CLIENTS)
    await stage.ask("bind", chat="mine", maid="Bea", voice=True)

    def now():
        return [each["chat"] for each in stage.now("status")["voices"] if each["followed"]]

    with await stage.ask("tail", caller, **params):
        with await stage.ask("tail", caller, **params):
            pass
        assert now() == followed
    assert now() == []
