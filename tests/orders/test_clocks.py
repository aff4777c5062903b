"""Neither the machine's date nor the game's clock can be taken at its word."""

import pytest
import trio

from bridge.orders.clock import GameClock, game_minute
from tests.orders.conftest import order, outcomes, set_clock, tasks
from tests.support.rig import game_rig, unix_time

YEAR = 365 * 86400


async def restart_with_the_date_off_by(stage, seconds):
    stage.options["now"] = lambda: unix_time() + seconds
    await stage.restart()


@pytest.mark.parametrize("error", [YEAR, 3 * 86400, -YEAR])
async def test_one_start_with_a_wrong_date_neither_runs_nor_ends_an_order(start, autojump_clock, error):
    stage = await start()
    await order(stage, "20m")
    await order(stage, "hurt", "attack")
    await order(stage, "backpack_full", "idle")
    await restart_with_the_date_off_by(stage, error)
    await trio.sleep(300)
    assert not await outcomes(stage)
    await order(stage, "10m", "idle")
    await stage.event("hurt")
    await trio.sleep(300)
    await restart_with_the_date_off_by(stage, 0)
    await trio.sleep(280)
    assert tasks(stage) == ["attack"]
    await trio.sleep(340)
    assert tasks(stage) == ["attack", "idle", "farm"] and len(stage.service.orders) == 1


async def test_a_time_of_day_goes_by_the_date_after_a_leap(start, autojump_clock):
    stage = await start()
    before = (await order(stage, "20:00"))["due_in"]
    stage.service.orders.clock._date = lambda: unix_time() + 3 * 86400 + 7200
    await trio.sleep(2)
    [row] = (await stage.ask("orders"))["orders"]
    assert row["due_in"] == pytest.approx((before - 7202) % 86400, abs=1) and not stage.commands


@pytest.mark.parametrize(
    ("before", "after", "seconds", "passed"),
    [
        ("17:59", "18:00", 1, {"dusk"}),
        ("18:40", "06:00", 1, {"dawn"}),  # A night's sleep.
        ("14:00", "06:01", 1, {"dawn"}),  # One through a thunderstorm.
        ("22:00", "07:00", 1, {"dawn"}),  # /time set day
        ("14:00", "07:00", 1, set()),
        ("23:00", "19:00", 1, set()),  # /time set night
        ("17:00", "12:00", 90, set()),  # A crash.
        ("12:00", "11:30", 36000, set()),  # A crash, and a start on the next day.
        ("12:00", "12:00", 600, set()),  # It is paused, or has no daylight cycle.
        ("14:00", "07:00", 850, {"dusk", "dawn"}),
    ],
)
def test_what_the_games_clock_has_passed(before, after, seconds, passed):
    first, second = (int(each[:2]) * 60 + int(each[3:]) for each in (before, after))
    assert GameClock(first, 0).go_on(second, seconds)[1].keys() == passed


async def test_a_clock_that_is_set_back_is_no_new_day(start, autojump_clock):
    stage = await start()
    await order(stage, "dusk")
    await set_clock(stage, "14:00", "07:00", "17:00")
    assert not stage.commands
    await set_clock(stage, "18:00")
    assert tasks(stage) == ["farm"]


async def test_on_maidbridge_a_stale_clock_is_not_read(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    await trio.sleep(10)
    mirror = rig.service.links["s"].mirror
    true, (first, *_) = game_minute(mirror), mirror.maids
    mirror.maids[first].values["game_time"] = "03:00"
    mirror.confirm(first, "world", mirror.clock() - 200)
    assert game_minute(mirror) == pytest.approx(true, abs=3) and first in mirror.wanted()
