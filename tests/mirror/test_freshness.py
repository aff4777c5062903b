"""Where the daemon has to poll, each category of each maid has an age of its own."""

from bridge.events import Events
from bridge.mirror.bound import Bound
from bridge.mirror.mirror import Mirror
from protocol.messages import Catalog, Category, Heartbeat, Hello, Item, Maid, Snapshot
from tests.support.stage import staged

STATUS = Category("status", "Status", True, (Item("hp", "Health"),))
BAG = Category("bag", "Her bag", False, (Item("items", "Items"),))


def test_a_polled_category_is_fresh_only_while_its_own_poll_is():
    now = 0.0
    mirror = Mirror("s", lambda: now, Events(lambda: now), Bound())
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
