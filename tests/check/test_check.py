import pytest
import trio
from attrs import evolve

from bridge.app.check import endpoint, native
from bridge.app.check.maidbridge import MaidBridgeCheck
from bridge.app.check.native import NativeCheck
from bridge.app.check.report import Report
from bridge.app.check.servers import check_config
from bridge.base.config.load import load
from bridge.base.config.settings import ServerConfig, dialect_of
from bridge.base.errors import LinkError, first_leaf
from bridge.game.schemas.portable import portable_name
from bridge.sim.content import CATALOG
from bridge.sim.native import NativeMod
from bridge.sim.speech import Speech
from protocol.codes import Code
from protocol.commands import CommandQueue
from protocol.errors import ProtocolError
from protocol.messages import Delta, Event, Hello, Tool
from protocol.publisher import Publisher
from tests.support.live import NOBODY, TOKEN, live_daemon, server, start_game, write_config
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
    start = (await start_game(nursery, dialect)).url.rpartition("/")[0] if dialect else f"ws://{NOBODY}"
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


async def test_a_maid_without_a_name_tag_is_named_in_words(nursery, autojump_clock):
    rig, lines = await game_rig(nursery, "maidbridge"), []
    rig.maids[0].tag = None
    await MaidBridgeCheck(rig.connect(), Report(lines.append)).run()
    assert "ok    every category of Hakurei Reimu can be read" in lines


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


async def findings(rig, check):
    report = Report(print)
    await check(rig.connect(), report).run()
    return [f"{each['verdict']} {each['text']}" for each in report.findings]


async def with_events(nursery):
    rig = await game_rig(nursery)
    rig.service.links["s"].stop()  # The daemon would acknowledge them.
    rig.world.hurt(rig.maids[0].id, 3)
    rig.game.chat(rig.maids[0].id, "hi")
    rig.world.kill(rig.maids[1].id)
    return rig


async def test_events_and_speech_are_tested_and_nothing_is_lost_or_said(nursery, autojump_clock):
    rig = await with_events(nursery)
    found = await findings(rig, NativeCheck)
    assert all(each.startswith("ok") for each in found)
    assert "3 events" in str(found) and "too long is answered REJECTED" in str(found)
    assert len(rig.game.events.kept) == 3 and not rig.game.screen.bubbles
    rig.game.without = {"events", "speech"}
    assert "event" not in (older := str(await findings(rig, NativeCheck))) and "speech" not in older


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
    assert says in await found(rig, NativeCheck)


@pytest.mark.parametrize(("dialect", "check"), [("native", NativeCheck), ("maidbridge", MaidBridgeCheck)])
async def test_a_tool_that_no_model_could_take_is_named(nursery, autojump_clock, monkeypatch, dialect, check):
    clash = (Tool("a:b", "", {}), Tool(portable_name("a:b"), "", {}))
    monkeypatch.setattr("bridge.sim.native.CATALOG", evolve(CATALOG, tools=clash))
    rig = await game_rig(nursery, dialect)
    rig.mod.api.tools += clash
    assert "warn the tool a:b is not offered to models" in str(await findings(rig, check))


async def test_the_settings_that_speech_needs_are_named_but_are_no_failure(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.mod.chat.agent_mode = rig.mod.chat.message_bridge = False
    first, second = [each for each in await findings(rig, MaidBridgeCheck) if not each.startswith("ok")]
    assert first.startswith("warn") and "maidAgentTurnMode" in first and "enableMaidMessageBridge" in second


async def test_a_configs_servers_are_checked_without_disturbing_the_daemon(nursery, folder, monkeypatch):
    monkeypatch.setattr(native, "LISTEN_FOR", 0.1)
    ours, theirs = await start_game(nursery), await start_game(nursery, "maidbridge")
    text = server(ours.url) + server(theirs.url, "m") + server(f"ws://{NOBODY}/maidlink", "off")

    async def checked():
        report = Report(print)
        await trio.to_thread.run_sync(check_config, load(write_config(folder, text)), report)
        return {
            name: str([each for each in report.findings if each.get("server") == name])
            for name in ("s", "m", "off")
        }

    async with live_daemon(folder, text) as daemon:
        await daemon.live()
        beside = await checked()
    assert "link is live, with 3 maids" in beside["s"] and "resync" not in beside["s"]
    assert "accepts the token" in beside["m"] and "nothing is listening" in beside["off"]
    assert "resync is answered" in (await checked())["s"]
