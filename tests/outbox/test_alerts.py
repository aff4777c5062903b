"""What a chat is told unasked, when, and how often."""

from itertools import pairwise

import pytest
import trio

from bridge.base.errors import Invalid, NotFound
from bridge.chat import outbox
from tests.support.bot import bot_stage
from tests.support.rig import ALEX, STEVE
from tests.support.stage import drain, her

PLACE = {"position": [4711.5, 64.0, -30.0], "dimension": "minecraft:overworld"}
PLAYERS = {"qq:1": "Steve", "qq:2": "Alex"}


async def test_a_death_is_told_in_the_bots_language_and_mentions_her_owner(nursery, autojump_clock):
    stage = await bot_stage(nursery)
    await stage.bot("introduce", language="zh", players=PLAYERS)
    await stage.event("died", **PLACE)
    began, item = trio.current_time(), await stage.next_item()
    assert "Ann（Steve）死了" in item["text"] and "4711" not in item["text"]
    assert (item["kind"], item["chat"], item["mentions"], item["for_model"]) == (
        "post",
        "group",
        ["qq:1"],
        None,
    )
    assert 1.9 < item["at"] - began < 3
    await trio.sleep(600)
    assert len(stage.got) == 1


async def test_a_chat_hears_only_of_its_own_maids_and_kinds_and_of_nothing_older(nursery, autojump_clock):
    stage = await bot_stage(nursery, {"a": her(), "b": her("Bea", ALEX)}, alerts="off")
    await stage.event("hurt", health=1.0, max_health=20.0)
    await trio.sleep(5)
    await stage.bot("chat_settings", chat="group", alerts="text", kinds=["受伤"])
    await stage.bot("bind", chat="silent", owner="Steve")
    await stage.event("hurt", maid="b", name="Bea", owner=ALEX, health=1.0, max_health=20.0)
    await stage.event("died")
    await stage.restart(clean=False)
    await stage.follow()
    await trio.sleep(60)
    assert stage.got == []
    await stage.event("hurt", health=2.0, max_health=20.0)
    await trio.sleep(60)
    assert [(each["chat"], "hurt" in each["text"]) for each in stage.got] == [("group", True)]


async def test_a_burst_is_one_message_of_eight_lines_with_the_deaths_first(nursery, autojump_clock):
    stage = await bot_stage(nursery, {f"m{n}": her(f"Maid{n}") for n in range(12)})
    for n in range(12):
        await stage.event("hurt", maid=f"m{n}", name=f"Maid{n}", health=1.0, max_health=20.0)
    await stage.event("died", maid="m0", name="Maid0")
    lines = (await stage.next_item())["text"].splitlines()
    assert (len(lines), "died" in lines[7], lines[8]) == (9, True, "Also: injuries ×5")


async def test_a_chat_gets_one_alert_in_30_seconds_even_across_a_restart(nursery, autojump_clock):
    stage = await bot_stage(nursery)
    await stage.event("hurt", health=1.0, max_health=20.0)
    first = await stage.next_item()
    await trio.sleep(1)
    await stage.restart(clean=False)
    await stage.follow()
    await stage.event("died")
    assert 30 <= (await stage.next_item())["at"] - first["at"] < 31


async def test_what_happened_while_the_bot_was_away_is_told_with_its_age_and_count(nursery, autojump_clock):
    stage = await bot_stage(nursery, follow=False)
    for _ in range(outbox.MAX_ENTRIES_OF_A_KIND + 3):
        await stage.event("died")
    await stage.stop()
    await trio.sleep(3 * 86400)
    await stage.start()
    assert (await stage.bot("status"))["bots"] == [
        {"client": "bot", "version": None, "followed": False, "waiting": 1}
    ]
    await stage.follow()
    text = (await stage.next_item())["text"]
    assert text == "3 days ago: Ann (Steve) died (the latest of 100)\nAlso: deaths ×3"


async def test_an_alert_holds_only_what_the_chat_may_see_when_it_is_delivered(nursery, autojump_clock):
    stage = await bot_stage(nursery, follow=False)
    for chat in ("shares", "unshared", "unbound", "switched off"):
        await stage.bot("bind", chat=chat, owner="Steve", share=True, player="Steve")
        await stage.bot("chat_settings", chat=chat, alerts="text")
    await stage.event("died", **PLACE)
    await trio.sleep(5)
    await stage.bot("bind", chat="unshared", owner="Steve", share=False, player="Steve")
    await stage.bot("unbind", chat="unbound", owner="Steve")
    await stage.bot("chat_settings", chat="switched off", alerts="off")
    await stage.follow()
    await trio.sleep(60)
    told = {each["chat"]: "4711" in each["text"] for each in stage.got}
    assert told == {"group": False, "shares": True, "unshared": False}
    assert all(("/maid share on" in each["text"]) != told[each["chat"]] for each in stage.got)


async def test_a_private_chat_repeats_no_group_until_he_asks_and_then_has_his_places(nursery, autojump_clock):
    stage = await bot_stage(nursery)
    await stage.bot("introduce", players=PLAYERS)
    for chat, account in (("steve", "qq:1"), ("alex", "qq:2"), ("stranger", "qq:3")):
        await stage.bot("turn", chat=chat, message="hi", account=account, private=True)
    await stage.event("died", **PLACE)
    await trio.sleep(60)
    assert [each["chat"] for each in stage.got] == ["group"]
    for chat in ("steve", "alex", "stranger"):
        await stage.bot("chat_settings", chat=chat, alerts="text")
    await stage.event("died", **PLACE)
    await trio.sleep(60)
    [own] = [each for each in stage.got if each["chat"] != "group"]
    assert (own["chat"], "4711" in own["text"], own["mentions"]) == ("steve", True, [])


async def test_lost_events_are_told_only_to_chats_that_are_bound(nursery, autojump_clock):
    stage = await bot_stage(nursery)
    await stage.bot("chat_settings", chat="unbound", alerts="text")
    await stage.event("owner_joined", n=1)
    await stage.event("owner_joined", n=9)
    await trio.sleep(60)
    assert [(each["chat"], "lost" in each["text"]) for each in stage.got] == [("group", True)]


async def test_a_failed_alert_comes_again_with_the_later_ones_and_without_the_model(nursery, autojump_clock):
    stage = await bot_stage(nursery, {"a": her(), "b": her("Bea")}, alerts="agent")
    stage.outcome = None
    await stage.event("died")
    first = await stage.next_item()
    await stage.event("died", maid="b", name="Bea")
    await trio.sleep(5)
    for _ in range(2):
        await stage.report(first, "failed")
    again = await stage.next_item()
    assert first["text"] in first["for_model"] and again["for_model"] is None
    assert again["text"] == "Ann (Steve) died\nBea (Steve) died"
    await stage.report(first, "failed")
    await trio.sleep(600)
    assert len(stage.got) == 2


async def test_a_post_that_fails_is_tried_less_and_less_often_for_a_day(nursery, autojump_clock):
    stage = await bot_stage(nursery)
    stage.outcome, stage.rig.up = "failed", False
    await stage.bot("chat_settings", chat="group", kinds=["died"])
    await stage.event("died")
    await trio.sleep(1)
    await stage.rig.servers.apply({})  # A game's heartbeats would make this day slow.
    await trio.sleep(86400 + 3600)
    times = [each["at"] for each in stage.got]
    assert [round(b - a) for a, b in pairwise(times[:7])] == [30, 30, 60, 120, 300, 300]
    assert 86400 < times[-1] - times[0] < 86400 + 400


@pytest.mark.parametrize("outcome", ["sent", "unknown", "off", None])
async def test_a_post_that_may_have_been_shown_is_never_repeated(nursery, autojump_clock, outcome):
    stage = await bot_stage(nursery)
    stage.outcome = outcome
    await stage.event("died")
    await stage.next_item()
    await stage.restart(clean=False)
    await stage.follow()
    await trio.sleep(600)
    assert len(stage.got) == 1


@pytest.mark.parametrize(
    ("run", "is_held", "again"), [("one", False, 1), ("one", True, 0), ("two", False, 0)]
)
async def test_an_item_comes_again_if_the_same_run_never_got_it(nursery, autojump_clock, run, is_held, again):
    stage = await bot_stage(nursery, voice=True, follow=False)
    with await stage.bot("outbox", run="one") as feed:
        await stage.event("died")
        await stage.event("chat", player=STEVE, text="hello")
        items = await drain(feed) + list(await feed.next())
    await stage.restart(clean=False)
    with await stage.bot("outbox", run=run, holding=[str(item["id"]) for item in items if is_held]) as feed:
        assert [item["text"] for item in await drain(feed)] == [item["text"] for item in items] * again


async def test_no_post_goes_out_while_the_store_cannot_note_it(nursery, autojump_clock):
    stage = await bot_stage(nursery)
    await stage.event("died")
    await trio.sleep(1)
    stage.database.broken = True
    await trio.sleep(20)
    assert stage.got == []
    stage.database.broken = False
    await trio.sleep(120)
    assert stage.texts() == ["Ann (Steve) died"]


async def test_a_retelling_is_cleaned_or_else_gives_way_to_the_alert(nursery, autojump_clock):
    stage = await bot_stage(nursery, alerts="agent")
    stage.outcome = None
    await stage.event("died")
    item = await stage.next_item()
    for text, retold in [
        ("Hm.</think>**Ann** died!&&sad&&\nSorry.<tool_call>{}</tool_call>", "**Ann** died!\nSorry."),
        ("<think>Who is Ann", "Ann (Steve) died"),
    ]:
        assert await stage.bot("retold", id=item["id"], text=text) == {"text": retold}
    with pytest.raises(NotFound):
        await stage.ask("retold", stage.service.caller(stage.clients[1]), id=item["id"], text="")


async def test_notices_keep_their_order_reach_only_their_bot_and_are_bounded(nursery, autojump_clock):
    stage = await bot_stage(nursery, follow=False)
    for number in range(outbox.MAX_POSTS_IN_CHAT + 2):
        stage.service.outbox.post("bot/group", f"notice {number}")
    stage.service.outbox.post("other/group", "for a client that is no bot")
    await stage.restart()
    with (
        await stage.ask("outbox", stage.service.caller(stage.clients[1])) as other,
        await stage.ask("outbox") as socket,
    ):
        for feed in (other, socket):
            with trio.move_on_after(5):
                pytest.fail(str(await feed.next()))
    await stage.follow()
    await trio.sleep(1)
    assert stage.texts() == [f"notice {number}" for number in range(2, outbox.MAX_POSTS_IN_CHAT + 2)]


async def test_of_two_streams_one_gets_each_item(nursery, autojump_clock):
    stage = await bot_stage(nursery)
    newer = await stage.follow()
    stage.service.outbox.post("bot/group", "one")
    await trio.sleep(1)
    newer.cancel()
    stage.service.outbox.post("bot/group", "two")
    await trio.sleep(1)
    assert stage.texts() == ["one", "two"]


async def test_a_kind_that_has_no_alerts_is_refused_and_changes_nothing(nursery, autojump_clock):
    stage = await bot_stage(nursery)
    for kind in ("chat", "dyed"):
        with pytest.raises(Invalid, match="the kinds are: died"):
            await stage.bot("chat_settings", chat="group", alerts="agent", kinds=["died", kind])
    settings = await stage.bot("chat_settings", chat="group")
    assert settings["alerts"] == "text" and {"died", "revived", "hurt", "link"} <= set(settings["kinds"])
