"""When a binding stops giving what it was made for, and how that is told."""

import pytest
import trio

from bridge.base.config.settings import HttpClient
from bridge.base.errors import Forbidden, MaidlinkError
from bridge.maids.caller import SOCKET
from tests.chats.test_unanswered import CLIENTS
from tests.chats.test_voice import BOT, OTHER, hear
from tests.support.rig import ALEX, STEVE
from tests.support.stage import SPEECH, her, staged


async def steves(nursery):
    stage = await staged(nursery, features=SPEECH)
    await stage.ask("bind", chat="steve", maid="Ann", access="control", voice=True)
    await stage.ask("bind", chat="alex", owner="Alex", voice=True)
    return stage


async def rights(stage):
    [row] = await stage.ask("bindings", chat="steve")
    return row["access"], row["voice"], row["lapsed"]


async def given_in_view(stage):
    await stage.delta(add={"a": her(owner=ALEX)})
    return "a"


async def given_while_the_daemon_is_off(stage):
    await stage.stop(clean=False)
    stage.maids["a"] = her(owner=ALEX)
    await stage.start()
    return "a"


async def revived_by_another(stage):
    await stage.delta(remove={"a": "died"})
    await stage.delta(add={"b": her(owner=ALEX, was="a")})
    return "b"


@pytest.mark.parametrize("give", [given_in_view, given_while_the_daemon_is_off, revived_by_another])
async def test_a_binding_lapses_when_she_gets_another_owner(nursery, autojump_clock, give):
    stage = await steves(nursery)
    id = await give(stage)
    await hear(stage, maid=id, owner=ALEX)
    assert (await stage.entries(kinds=["chat"]))[-1]["chats"] == ["alex"]
    with pytest.raises(Forbidden, match=r"lapsed when she got another owner.* Ann; that is Alex$"):
        await stage.switch("farm", "Ann", chat="steve", player="Steve")
    with pytest.raises(Forbidden):
        await stage.ask("say", chat="steve", text="hi")
    assert stage.commands == []

    await stage.delta(add={id: her(owner=STEVE)})
    await stage.restart(clean=False)
    assert await rights(stage) == ("read", False, True)
    await stage.ask("bind", chat="steve", maid="Ann", voice=True)
    assert await rights(stage) == ("read", True, False)


async def test_a_line_can_come_before_the_news_of_her_owner(nursery, autojump_clock):
    stage = await steves(nursery)
    await hear(stage, owner=ALEX)
    assert (await stage.entries(kinds=["chat"]))[-1]["chats"] == ["alex"]


async def test_a_binding_that_is_made_again_holds_for_the_new_owner(nursery, autojump_clock):
    stage = await steves(nursery)
    await given_in_view(stage)
    await stage.ask("bind", chat="steve", maid="Ann", access="control", voice=True)
    await stage.delta(add={"a": her("Anna", ALEX)})
    await stage.restart()
    assert await rights(stage) == ("control", True, False)


async def test_a_lapse_outlasts_a_store_that_cannot_be_written(nursery, autojump_clock):
    stage = await steves(nursery)
    stage.database.broken = True
    await given_in_view(stage)
    await trio.sleep(5)
    assert await rights(stage) == ("read", False, True)
    stage.database.broken = False
    await trio.sleep(5)
    assert stage.database.sql("SELECT lapsed FROM bindings WHERE chat = 'steve'") == [(1,)]


def voice(rows):
    [row] = rows
    return row["voice_in_effect"], row.get("voice_lost_to"), row.get("voice_taken_from")


@pytest.mark.parametrize("target", [{"maid": "Ann"}, {"owner": "Steve"}, {"owner": "Alex"}])
async def test_a_second_voice_says_whose_it_takes(nursery, autojump_clock, target):
    stage = await staged(nursery)

    async def bind(caller, chat):
        return voice(await stage.ask("bind", caller, chat=chat, voice=True, **target))

    assert await bind(BOT, "c") == await bind(BOT, "c") == (True, None, None)
    assert await bind(SOCKET, "mine") == (True, None, ["bot/c"])
    assert voice(await stage.ask("bindings", BOT)) == (False, [None], None)
    assert voice(await stage.ask("bindings", chat="bot/c")) == (False, ["mine"], None)
    assert await bind(BOT, "c") == (True, None, [None])
    assert await bind(BOT, "d") == (True, None, ["c"])
    await stage.ask("unbind", BOT, chat="d", **target)
    assert voice(await stage.ask("bindings", BOT)) == (True, None, None)


async def test_a_voice_that_does_not_win_says_so(nursery, autojump_clock):
    stage = await staged(nursery)
    stage.configure(clients=(HttpClient("reader", "token", "read"),))
    assert voice(await stage.ask("bind", chat="reader/c", maid="Ann", voice=True)) == (False, None, None)
    await stage.ask("bind", chat="hers", maid="Ann", voice=True)
    assert voice(await stage.ask("bind", chat="his", owner="Steve", voice=True)) == (False, ["hers"], None)


@pytest.mark.parametrize(
    ("bound", "caller", "chat", "says"),
    [
        ("c", BOT, "c", "this client's is called 'bot/c'"),
        ("bot/c", SOCKET, "c", "here is called 'bot/c'"),
        ("bot/c", BOT, "bot/c", "calls that chat 'c'"),
        ("bot/c", OTHER, "bot/c", None),
        ("bot/c", OTHER, "c", None),
    ],
)
async def test_a_chat_is_told_from_its_namesake(nursery, autojump_clock, bound, caller, chat, says):
    stage = await staged(nursery)
    stage.configure(clients=CLIENTS)
    await stage.ask("bind", chat=bound, maid="Ann", access="control")
    texts = [(await stage.ask("model_call", caller, chat=chat, tool="say", args={"text": "hi"}))["text"]]
    for method, params in [("maid", {"maid": "Ann"}), ("say", {"text": "hi"}), ("unbind", {"maid": "Ann"})]:
        with pytest.raises(MaidlinkError) as caught:
            await stage.ask(method, caller, chat=chat, **params)
        texts.append(str(caught.value))
    assert all(text.endswith(says) if says else ". " not in text for text in texts), texts
