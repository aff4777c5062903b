import pytest
import trio
from attrs import evolve

from bridge.app.check import endpoint
from bridge.app.check.maidbridge import MaidBridgeCheck
from bridge.app.check.native import NativeCheck
from bridge.app.check.report import Report
from bridge.app.check.servers import check_config
from bridge.base.config.load import load
from bridge.base.config.settings import ServerConfig, dialect_of
from bridge.base.errors import LinkError, first_leaf
from bridge.game.schemas.portable import portable_name
from bridge.sim.content import CATALOG
from protocol.errors import ProtocolError
from protocol.messages import Tool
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
async def test_an_endpoint(nursery, dialect, path, token, says):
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


async def test_a_configs_servers_are_checked_without_disturbing_the_daemon(nursery, folder):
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
    assert "link is live, with 3 maids" in beside["s"] and "hello from" not in beside["s"]
    assert "accepts the token" in beside["m"] and "nothing is listening" in beside["off"]
    assert "hello from" in (await checked())["s"]
