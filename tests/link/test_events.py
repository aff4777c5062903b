"""A native session's part in events: it publishes them, and passes the acknowledgement on."""

import pytest
import trio

from bridge.base.events import EventsStored, GameEvent
from tests.support.rig import STEVE, script_rig, unix_time


async def mod_with_events(nursery):
    rig, heard = await script_rig(nursery), []
    rig.service.events.listen(GameEvent, heard.append)
    await rig.mod.send("hello", mod="script", features=["events"], run="r")
    return rig, heard


async def test_an_event_is_stamped_with_the_time_that_it_happened(nursery, autojump_clock):
    rig, heard = await mod_with_events(nursery)
    an_hour_ago = int(trio.current_time() * 1000) - 3_600_000
    await rig.mod.send("event", n=1, happened=an_hour_ago, kind="tea", maid="a", name="Ann", owner=STEVE)
    await rig.mod.send("event", n=2, kind=7)
    assert [(each.run, each.n, each.kind, each.owner) for each in heard] == [
        ("r", 1, "tea", STEVE),
        ("r", 2, None, None),
    ]
    assert heard[0].time == pytest.approx(unix_time() - 3600, abs=1)


async def test_acknowledgements_are_merged_and_are_for_this_run_only(nursery, autojump_clock):
    rig, _ = await mod_with_events(nursery)
    for n in range(1, 5000):
        rig.service.events.publish(EventsStored("s", 0, "r", n))
    rig.service.events.publish(EventsStored("s", 0, "an earlier run", 9000))
    assert await rig.mod.recv() == {"type": "ack", "n": 4999}
