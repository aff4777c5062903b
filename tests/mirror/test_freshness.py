"""Where the daemon has to poll, each category of each maid has an age of its own."""

import pytest
import trio

from bridge.base.events import Events
from bridge.game.mirror.freshness import Polled
from bridge.game.mirror.mirror import Mirror
from bridge.game.mirror.targets import BoundTargets
from protocol.messages import Catalog, Category, Heartbeat, Hello, Item, Maid, Snapshot
from tests.support.stage import staged

STATUS = Category("status", "Status", True, (Item("hp", "Health"),))
BAG = Category("bag", "Her bag", False, (Item("items", "Items"),))


def test_a_polled_category_is_fresh_only_while_its_own_poll_is():
    now = 0.0
    mirror = Mirror("s", lambda: now, Events(lambda: now), BoundTargets())
    mirror.connect(polled=True)
    for message in (Hello("mod"), Catalog((STATUS, BAG)), Snapshot(1, 0, {"a": Maid("Ann", None, {})}, True)):
        mirror.feed(message, 0)
    mirror.confirm("a", "status", 0.0)
    now = 2.0
    assert mirror.freshness("a", [STATUS]) == (True, 2.0, "")
    assert mirror.freshness("a", [STATUS, BAG]) == (False, 2.0, "bag not read yet")
    mirror.doubt("a", ["status"])
    assert "since the last command" in mirror.freshness("a", [STATUS]).why
    now = 6.0
    mirror.feed(Heartbeat(1, 0), 6000)
    mirror.confirm("a", "bag", 5.5)
    assert mirror.freshness("a", [BAG]) == (True, 0.5, "")
    assert mirror.freshness("a", [STATUS, BAG]) == (False, 6.0, "the game has not been read lately")
    assert mirror.wanted() == set()
    mirror.note_read("a")
    assert mirror.wanted() == {"a"}


async def test_a_roster_line_is_as_old_as_her_health_and_task_alone(nursery, autojump_clock):
    service = (await staged(nursery)).service
    assert [each.id for each in service.contexts.layout(service.links["s"].mirror.catalog).vitals] == [
        "status"
    ]


def test_a_poll_ends_a_doubt_and_a_category_that_fails_ages_no_other():
    polled = Polled()
    polled.confirm("a", "status", 1.0)
    polled.confirm("a", "bag", None)
    polled.doubt("a", ["status"])
    polled.confirm("a", "status", 2.0)
    assert polled.age("a", [STATUS, BAG], 3.0, 3.0) == (1.0, "")
    assert polled.age("a", [BAG], 3.0, 3.0) == (0.0, "the game fails to give bag")
    polled.confirm("a", "bag", 1.5)
    assert (polled.all_true_at("a", 3.0), polled.all_true_at("never polled", 3.0)) == (1.5, 3.0)


def test_nothing_is_kept_of_a_polled_maid_who_has_left():
    polled = Polled()
    polled.confirm("a", "status", 1.0)
    polled.confirm("a", "bag", None)
    polled.doubt("a", ["status"])
    polled.forget("a")
    assert vars(polled) == vars(Polled())


def test_a_maid_is_in_use_for_a_minute_after_a_read():
    polled = Polled()
    polled.note_read("a", 1000.0)
    polled.note_read("b", 1030.0)
    assert (polled.in_use(1059.0), polled.in_use(1061.0)) == (["b", "a"], ["b"])


@pytest.mark.parametrize("method", ["maids", "roster"])
async def test_a_departed_maid_is_not_fresh_in_any_list(nursery, autojump_clock, method):
    stage = await staged(nursery)
    await stage.delta(remove={"a": "stored"})
    await trio.sleep(10.25)
    result = await stage.ask(method)
    [row] = result if method == "maids" else result["maids"]
    assert (row["fresh"], row["why"]) == (False, "she left the world (stored)")
    assert row["age"] == (await stage.ask("context", maid="a"))["age"] == pytest.approx(10.27, abs=0.02)
