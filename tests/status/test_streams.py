from contextlib import ExitStack

import pytest

from bridge.base.errors import Unavailable
from bridge.base.events import Departed
from bridge.maids import streams
from bridge.maids.caller import Caller
from tests.support.rig import ALEX, STEVE, maid, script_rig
from tests.support.stage import drain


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


async def test_a_slow_watcher_is_told_what_it_missed(nursery, autojump_clock):
    """Only the newest 16 MiB are kept, however few changes that is, and the quick reader loses none."""
    rig, quick_got = await script_rig(nursery), []
    with await rig.ask("watch") as slow, await rig.ask("watch") as quick:
        for seq in range(2, 402):
            await rig.mod.send("delta", seq=seq, tick=seq, set={"a": {"hp": str(seq).ljust(16_000)}})
            quick_got += await quick.next()
            assert slow.queued_bytes < streams.MAX_QUEUED_BYTES + 100_000
        missed, *kept = await drain(slow)
    assert rig.status()["seq"] == 401 and len(quick_got) == 400
    assert missed["type"] == "missed" and kept == quick_got[missed["data"]["count"] :]


async def test_one_clients_streams_do_not_use_up_anothers(nursery, autojump_clock):
    rig, bot = await script_rig(nursery), Caller("bot", chat_prefix="bot/")
    with ExitStack() as stack:
        for _ in range(streams.MAX_STREAMS):
            stack.enter_context(await rig.ask("watch", bot))
        with pytest.raises(Unavailable):
            stack.enter_context(await rig.ask("watch", bot))
        stack.enter_context(await rig.ask("watch"))
    assert not rig.service.streams.open


async def test_a_watch_of_one_maid_follows_her_revival(nursery, autojump_clock):
    rig = await script_rig(nursery)
    with await rig.ask("watch", maid="Ann") as stream:
        await rig.mod.send("delta", seq=2, tick=1, remove={"a": "died"}, add={"b": maid()})
        await rig.mod.send("delta", seq=3, tick=2, set={"b": {"hp": "19"}})
        seen = [(event["type"], event["maid"]) for event in await drain(stream)]
    assert seen == [("departure", "a"), ("arrival", "b"), ("change", "b")]


async def test_a_watch_of_one_maid_does_not_follow_anothers_revival(nursery, autojump_clock):
    rig = await script_rig(nursery, {"a": maid(), "b": maid("Bea")})
    with await rig.ask("watch", maid="a") as stream:
        await rig.mod.send(
            "delta", seq=2, tick=1, remove={"b": "died"}, add={"b2": maid("Bea") | {"was": "b"}}
        )
        await rig.mod.send("delta", seq=3, tick=2, set={"a": {"hp": "1"}, "b2": {"hp": "2"}})
        assert [event["maid"] for event in await drain(stream)] == ["a"]
