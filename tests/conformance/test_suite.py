"""The conformance test finds each rule that a mod breaks."""

import pytest
import trio
from attrs import evolve

from bridge.sim.native import NativeMod
from bridge.sim.speech import Speech
from protocol.codes import Code
from protocol.commands import CommandQueue
from protocol.messages import Delta, Event, Hello
from protocol.publisher import Publisher
from tests.check.test_check import findings, found
from tests.conformance.suite import Conformance
from tests.support.rig import game_rig


def altering(change):
    queue = NativeMod._queue
    return NativeMod, "_queue", lambda self, message: (message := change(message)) and queue(self, message)


def no_deadlines(self, clock_ms, perform, run=CommandQueue.run):
    return run(self, lambda: -(2**63), perform)


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        (altering(lambda each: None if type(each) is Hello else each), "must be hello"),
        (altering(lambda each: evolve(each, seq=each.seq + 1) if type(each) is Delta else each), "was due"),
        ((Publisher, "resync", lambda self: None), "resync was not answered"),
        ((CommandQueue, "run", no_deadlines), "got REJECTED, not EXPIRED"),
        (
            (Publisher, "_within_limits", lambda self, maid: evolve(maid, values={"x": "1"})),
            "not in the catalog",
        ),
    ],
)
async def test_a_native_mod_that_breaks_a_rule(nursery, autojump_clock, monkeypatch, fault, says):
    rig = await game_rig(nursery)
    monkeypatch.setattr(*fault)
    assert says in await found(rig, Conformance)


async def test_a_native_mod_with_no_heartbeat(nursery, autojump_clock, monkeypatch):
    rig = await game_rig(nursery)
    rig.world.step = lambda ticks: None
    assert await found(rig, Conformance) == ""
    monkeypatch.setattr(NativeMod, "_beat", lambda self: trio.sleep_forever())
    assert "a heartbeat is due" in await found(rig, Conformance)


async def with_events(nursery):
    rig = await game_rig(nursery)
    rig.service.links["s"].stop()  # The daemon would acknowledge them.
    rig.world.hurt(rig.maids[0].id, 3)
    rig.game.chat(rig.maids[0].id, "hi")
    rig.world.kill(rig.maids[1].id)
    return rig


async def test_events_and_speech_are_tested_and_nothing_is_lost_or_said(nursery, autojump_clock):
    rig = await with_events(nursery)
    found = await findings(rig, Conformance)
    assert all(each.startswith("ok") for each in found)
    assert "3 events" in str(found) and "too long is answered REJECTED" in str(found)
    assert len(rig.game.events.kept) == 3 and not rig.game.screen.bubbles
    rig.game.without = {"events", "speech"}
    assert "event" not in (older := str(await findings(rig, Conformance))) and "speech" not in older


def altering_events(**changes):
    return altering(lambda each: evolve(each, **changes) if type(each) is Event else each)


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        (altering(lambda each: evolve(each, run=None) if type(each) is Hello else each), "hello.run"),
        (altering_events(n=1), "came after 1"),
        (altering_events(kind=""), "event.kind"),
        (altering_events(happened=2**50), "happened"),
        (altering_events(kind="hurt", data={"health": "3", "max_health": 20}), "lacks data.health"),
        ((Speech, "say", lambda *args: (Code.OK, None)), "too long got OK"),
        ((Speech, "decline", lambda *args: (Code.OK, None)), "declining an unknown line got OK"),
    ],
)
async def test_a_mod_that_breaks_a_rule_of_events_or_speech(
    nursery, autojump_clock, monkeypatch, fault, says
):
    rig = await with_events(nursery)
    monkeypatch.setattr(*fault)
    assert says in await found(rig, Conformance)
