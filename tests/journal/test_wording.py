"""Whom an entry is about, and how `history` names her."""

import re

from bridge.maids.caller import Caller
from tests.support.rig import ALEX
from tests.support.stage import her, staged


async def test_each_maid_has_a_line_of_her_own_with_her_owner(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea", ALEX), "c": her("Cat", None)})
    await stage.delta(remove=dict.fromkeys("abc", "unloaded"))
    history = await stage.ask("history")
    assert [line.partition("ago: ")[2] for line in history["text"].splitlines()] == [
        "Ann (Steve) left (unloaded)",
        "Bea (Alex) left (unloaded)",
        "Cat left (unloaded)",
    ]
    assert history["entries"][2]["owner"] is None


async def test_news_of_her_death_goes_before_her_revival_which_stays_a_guess(nursery, autojump_clock):
    stage = await staged(nursery, features=["events"])
    stage.maids = {"b": her()}
    await stage.snapshot()
    await stage.event("died")
    assert [(each["kind"], each["data"]) for each in await stage.entries()] == [
        ("died", {}),
        ("revived", {"was": "a", "guessed": True}),
    ]


async def test_history_says_when_it_is_empty_and_when_it_cannot_be_written(nursery, autojump_clock):
    stage = await staged(nursery)
    assert (await stage.ask("history"))["text"] == "Nothing was recorded."
    stage.database.broken = True
    await stage.delta(remove={"a": "died"})
    assert (await stage.ask("history", within=60))["text"].splitlines() == [
        "Nothing was recorded in the last 60 s.",
        "- The journal cannot be written now, so the latest events may be missing.",
    ]


async def test_a_command_is_from_the_player_who_asked(nursery, autojump_clock):
    stage, bot = await staged(nursery), Caller("astrbot", chat_prefix="astrbot/")
    await stage.ask("bind", bot, chat="c", owner="Steve", access="control")
    for player in "Steve", "Alex", None:
        await stage.switch("farm", "Ann", caller=bot, chat="c", player=player)

    async def askers(caller):
        return re.findall(r" from (\w+):", (await stage.ask("history", caller))["text"])

    assert await askers(bot) == ["Steve", "Alex", "astrbot"]
    assert await askers(Caller("other", chat_prefix="other/")) == ["astrbot"]
