import trio

from bridge.events import Departed
from bridge.service.caller import Caller
from tests.support.rig import ALEX, STEVE, maid, script_rig


async def drain(stream):
    events = []
    with trio.move_on_after(0.1):
        while True:
            events += await stream.next()
    return events


async def test_a_queued_change_goes_to_the_owner_that_she_had_then(nursery, autojump_clock):
    rig = await script_rig(nursery)
    steves, alexs = [await rig.ask("watch", Caller("c", owners=frozenset([each]))) for each in (STEVE, ALEX)]
    with steves as steve, alexs as alex:
        await rig.mod.send("delta", seq=2, tick=1, set={"a": {"items": "Steve's diary"}})
        await rig.mod.send("delta", seq=3, tick=2, add={"a": maid(owner=ALEX, hp="19")})
        assert [event["data"] for event in await drain(steve)] == [{"items": "Steve's diary"}]
        assert [event["data"] for event in await drain(alex)] == [
            {"name": "Ann", "owner": ALEX},
            {"hp": "19", "items": None},
        ]


async def test_a_listener_that_fails_costs_neither_the_link_nor_the_next_listener(
    nursery, autojump_clock, caplog
):
    rig, heard = await script_rig(nursery), []
    rig.service.events.listen(Departed, lambda event: 1 / 0)
    rig.service.events.listen(Departed, heard.append)
    await rig.mod.send("delta", seq=2, tick=1, remove={"a": "died"})
    assert [(each.server, each.maid, each.owner, each.reason) for each in heard] == [
        ("s", "a", STEVE, "died")
    ]
    assert rig.status()["state"] == "live" and "ZeroDivisionError" in caplog.text
