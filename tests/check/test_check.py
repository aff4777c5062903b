import pytest
import trio
from attrs import evolve

from bridge.check import endpoint, native
from bridge.check.maidbridge import MaidBridgeCheck
from bridge.check.native import NativeCheck
from bridge.check.report import Report
from bridge.config.settings import ServerConfig, dialect_of
from bridge.errors import LinkError, first_leaf
from bridge.sim.native import NativeMod
from protocol.commands import CommandQueue
from protocol.errors import ProtocolError
from protocol.messages import Delta, Hello
from protocol.publisher import Publisher
from tests.support.live import TOKEN, start_game
from tests.support.rig import game_rig


def failures(report):
    return " ".join(each["text"] for each in report.findings if each["verdict"] == "FAIL")


@pytest.mark.parametrize(
    ("dialect", "path", "token", "says"),
    [
        ("native", "maidlink", TOKEN, ""),
        ("native", "maidlink", "wrong", "the token is wrong"),
        ("native", "maidbridge", TOKEN, "The native dialect answers at"),
        ("maidbridge", "maidbridge", TOKEN, ""),
        ("maidbridge", "maidbridge", "wrong", "token"),
        ("maidbridge", "ws", TOKEN, "The maidbridge dialect answers at"),
        (None, "maidbridge", TOKEN, "bridgeServerEnabled = true"),
    ],
)
async def test_an_endpoint(nursery, monkeypatch, dialect, path, token, says):
    monkeypatch.setattr(native, "LISTEN_FOR", 0.1)
    start = (await start_game(nursery, dialect)).url.rpartition("/")[0] if dialect else "ws://127.0.0.1:1"
    url, report = f"{start}/{path}", Report(print)
    await endpoint.check(ServerConfig("game", url, token, dialect_of(url)), report)
    assert report.failed == bool(says) and says in failures(report)


async def found(rig, check):
    report = Report(print)
    try:
        await check(rig.connect(), report).run()
    except* (LinkError, ProtocolError) as group:
        report.add("FAIL", str(first_leaf(group)))
    assert all(maid.task.endswith("idle") for maid in rig.maids)
    return failures(report)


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
    assert says in await found(rig, NativeCheck)


async def test_a_native_mod_with_no_heartbeat(nursery, autojump_clock, monkeypatch):
    rig = await game_rig(nursery)
    rig.world.step = lambda ticks: None
    assert await found(rig, NativeCheck) == ""
    monkeypatch.setattr(NativeMod, "_beat", lambda self: trio.sleep_forever())
    assert "a heartbeat is due" in await found(rig, NativeCheck)


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        (lambda rig: setattr(rig.mod, "exposure", False), "enableMaidApiExposure = true"),
        (lambda rig: setattr(rig.mod, "actions", False), "enableMaidApiActions = true"),
        (lambda rig: rig.world.add("wild", None), "untamed"),
        (lambda rig: setattr(rig, "delay", 0.5), "replies are slow"),
        (lambda rig: rig.game.stall(99), "stalled"),
    ],
)
async def test_a_maidbridge_in_trouble(nursery, autojump_clock, fault, says):
    fault(rig := await game_rig(nursery, "maidbridge"))
    assert says in await found(rig, MaidBridgeCheck)
