"""A maid who was removed and stays away is told of once. Nothing else raises that alarm."""

import pytest
import trio

from bridge.base.words import Words
from bridge.journal.wording import entry_words
from tests.support.bot import BotStage
from tests.support.stage import VITAL_CATALOG, after, her

WORK = {"id": "maidlink_work", "summary": "Work", "prompt": False, "items": []}
LAST_SEEN = {
    "self_position": "12, 64, -30",
    "dimension": "Nether",
    "mainhand_item": "[Bow]x1",
    "offhand_item": "Empty",
    "inventory_items": "[Wheat]x5, [Cake]x1",
}
MORE = {
    "id": "equipment",
    "summary": "Things",
    "prompt": False,
    "items": [{"key": key, "label": key} for key in LAST_SEEN],
}


class Game(BotStage):
    """Today's jar, in a game that runs unless `paused_at` is set."""

    catalog = VITAL_CATALOG | {"categories": [VITAL_CATALOG["categories"][0], MORE, WORK]}
    paused_at, paused_for = None, 0.0

    @property
    def tick(self):
        return int(20 * ((self.paused_at or trio.current_time()) - self.paused_for))

    async def alarms(self):
        return await self.kinds(kinds=["vanished"])


async def removed(nursery, reason="removed", catalog=Game.catalog):
    ann = her()
    stage = Game(nursery, {"a": ann | {"values": ann["values"] | LAST_SEEN}})
    stage.world, stage.catalog = "A", catalog
    await stage.start()
    await stage.bot("introduce")
    await stage.bot("bind", chat="group", owner="Steve")
    await stage.bot("chat_settings", chat="group", alerts="text")
    await stage.follow()
    await trio.sleep(10)
    await stage.delta(remove={"a": reason})
    await trio.sleep(5)
    return stage


async def test_she_is_told_of_after_a_minute_with_what_is_known(nursery, autojump_clock):
    stage = await removed(nursery)
    await trio.sleep(50)
    assert await stage.alarms() == []
    await trio.sleep(40)
    left, entry = await stage.entries()
    assert entry["time"] == pytest.approx(left["time"], abs=0.1)
    assert entry["data"] == {
        "position": [12, 64, -30],
        "dimension": "Nether",
        "carried": ["[Bow]x1", "[Wheat]x5, [Cake]x1"],
    }
    assert entry_words(Words("zh"), entry).startswith("Ann（Steve）失踪了，最后的坐标 12, 64, -30，在下界")
    [alert] = stage.texts()
    assert "vanished in the Nether, carrying [Bow]x1, [Wheat]x5" in alert and "/tlm backup" in alert
    assert "place held back" in alert and "64" not in alert
    assert "; vanished, " in (await stage.ask("roster"))["text"]
    for line in "status", "where":
        reply = await stage.bot("chat_command", chat="group", account="qq:1", line=line, language="zh")
        assert "已失踪" in reply["text"]
    assert stage.commands == []


@pytest.mark.parametrize(("wait", "clean"), [(0, True), (0, False), (56, False), (70, True)])
async def test_a_restart_of_the_daemon_neither_loses_nor_repeats_it(nursery, autojump_clock, clean, wait):
    stage = await removed(nursery)
    await trio.sleep(wait)
    await stage.restart(clean)
    await trio.sleep(65)
    await stage.restart(clean)
    await stage.delta(add={"a": her()})
    await trio.sleep(1)
    assert await stage.alarms() == ["vanished", "reappeared"]


@pytest.mark.parametrize("back", [{"a": her()}, {"b": her(**after("a"))}])
async def test_a_chat_that_was_told_is_told_of_her_return(nursery, autojump_clock, back):
    stage = await removed(nursery)
    await stage.bot("chat_settings", chat="group", alerts="text", kinds=["vanished"])
    await stage.bot("bind", chat="deaf", owner="Steve")
    await stage.bot("chat_settings", chat="deaf", alerts="text", kinds=["died"])
    await trio.sleep(70)
    await stage.delta(add=back)
    await trio.sleep(70)
    assert stage.texts("group")[1:] == ["Ann (Steve) is back, after she had vanished"]
    assert stage.texts("deaf") == []


async def test_a_pause_does_not_count(nursery, autojump_clock):
    stage = await removed(nursery)
    stage.paused_at = trio.current_time()
    await trio.sleep(200)
    stage.paused_at, stage.paused_for = None, 200
    await trio.sleep(45)
    assert await stage.alarms() == []
    await trio.sleep(15)
    assert await stage.alarms() == ["vanished"]


async def comes_back(stage):
    await stage.delta(add={"a": her()})
    await stage.delta(remove={"a": "unloaded"})


async def comes_back_under_a_new_id(stage):
    await stage.delta(add={"b": her(**after("a"))})


async def is_found_to_have_died(stage):
    await stage.event("died")


async def the_link_stays_down(stage):
    stage.rig.up = False
    stage.mod.end.drop()


async def the_daemon_is_away_for_long(stage):
    await stage.stop()
    await trio.sleep(200)
    await stage.start()


async def the_game_restarts_or_is_restored(stage):
    await stage.open("A", {})


async def another_world_is_opened(stage):
    await stage.open("B", {})


async def she_is_forgotten(stage):
    await stage.ask("forget", maid="Ann", confirm=(await stage.ask("forget", maid="Ann"))["confirm"])


@pytest.mark.parametrize(
    "what",
    [
        comes_back,
        comes_back_under_a_new_id,
        is_found_to_have_died,
        the_link_stays_down,
        the_daemon_is_away_for_long,
        the_game_restarts_or_is_restored,
        another_world_is_opened,
        she_is_forgotten,
    ],
)
async def test_there_is_no_alarm_if_within_that_minute(nursery, autojump_clock, what, caplog):
    stage = await removed(nursery)
    await what(stage)
    await trio.sleep(70)
    assert await stage.alarms() == [] and "internal error" not in caplog.text


@pytest.mark.parametrize("reason", ["unloaded", "stored", "died", "unknown"])
async def test_no_other_way_to_leave_is_an_alarm(nursery, autojump_clock, reason):
    stage = await removed(nursery, reason)
    await trio.sleep(70)
    assert await stage.alarms() == []


async def test_neither_an_older_jar_nor_a_snapshot_is_believed(nursery, autojump_clock):
    stage = await removed(nursery, catalog=VITAL_CATALOG)
    await stage.delta(add={"b": her("Bea")})
    await trio.sleep(70)
    stage.catalog = Game.catalog
    await stage.reconnect()
    stage.maids = {}
    await stage.reconnect()
    await trio.sleep(70)
    assert await stage.alarms() == []
