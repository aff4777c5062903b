"""`check` names the first broken step between a player's line and the agent that should answer it."""

import socket
import ssl
import struct
from functools import partial
from random import Random

import httpx
import pytest
import trio
import trustme

from bridge.app.check import endpoint
from bridge.app.check.report import Report
from bridge.app.check.servers import check_config
from bridge.base.config.address import Address
from bridge.base.config.load import load
from bridge.base.config.settings import ServerConfig
from bridge.base.config.tls import ServerTls
from bridge.base.errors import LinkError
from bridge.base.words import ENGLISH, Words
from bridge.game.transport.accept import bound_address, open_listeners, serve_websockets
from bridge.game.transport.dial import dial
from bridge.sim.game import Game
from bridge.sim.network import keep_dialling
from bridge.sim.world import World
from tests.check.test_check import failures
from tests.support.live import TOKEN, live_daemon, write_config
from tests.support.rig import REIMU

CONFIG = f"""[servers.s]
token = "{TOKEN}"
[listen]
address = "127.0.0.1:0"
[http]
address = "127.0.0.1:0"
[[http.clients]]
name = "bot"
token = "the-secret-of-the-bot"
access = "control"
"""
HOOK = """from bridge.plugins import Plugin
plugin = Plugin(name="Echo", module_name="echo")

@plugin.on("chat")
async def heard(entry):
    pass
"""


async def findings(folder, config=CONFIG, words=ENGLISH):
    report = Report(print, words)
    await trio.to_thread.run_sync(check_config, load(write_config(folder, config)), report)
    return ["{verdict} {text}".format(**each) for each in report.findings]


async def last_finding(folder, config=CONFIG):
    return (await findings(folder, config))[-1]


async def test_each_step_in_turn(folder, nursery):
    assert "warn it is not running" in await last_finding(folder)
    async with live_daemon(folder, CONFIG) as live:

        def mod(name="s", token=TOKEN):
            return ServerConfig("mod", f"ws://{live.service.addresses['listen']}/{name}", token)

        async def refused(**wrong):
            with pytest.raises(LinkError, match="401"):
                async with dial(mod(**wrong)):
                    pass

        assert (await findings(folder))[0].startswith("FAIL no game has dialled in yet")
        await refused(name="survival")
        assert "end the url in the mod's config in /s;" in (await findings(folder))[0]
        assert "应该以 /s 结尾" in (await findings(folder, words=Words("zh")))[0]
        await refused(token="old")
        assert "wrong token" in live.status()["last_error"] and "wrong token" in (await findings(folder))[0]

        nursery.start_soon((game := Game(World(1, 3, mishaps_a_minute=0))).run)
        nursery.start_soon(keep_dialling, game, mod(), Random())
        await live.live()
        assert "warn no chat has a voice" in await last_finding(folder)

        await live.ask("bind", chat="group", maid=REIMU, voice=True)
        found = await last_finding(folder)
        assert found.startswith("FAIL nobody follows") and found.endswith("its name is bot/group")
        await live.ask("unbind", chat="group", maid=REIMU)
        await live.ask("bind", chat="bot/group", maid=REIMU, voice=True)
        assert "start the bot that is the client bot" in await last_finding(folder)
        with await live.ask("tail", live.service.caller(live.service.config.clients[0])):
            assert await last_finding(folder) == "ok the lines of the chat bot/group are followed"
            live.service.addresses["http"] = None
            assert "FAIL it does not listen" in await last_finding(folder)


async def test_a_bot_is_seen_with_no_game_and_no_voice(folder):
    async with live_daemon(folder, CONFIG) as live:
        bot = live.service.caller(live.service.config.clients[0])
        await live.ask("introduce", bot)
        with await live.ask("outbox", bot):
            assert "ok the bot bot is connected" in await findings(folder)
        assert any(each.startswith("warn the bot bot is not connected") for each in await findings(folder))


@pytest.mark.parametrize(
    ("headers", "is_named"),
    [
        ({"Host": "home.example:8766"}, True),
        ({"Host": "home.example", "X-Forwarded-For": "192.0.2.1"}, False),
        ({"Host": "host.docker.internal:8766"}, False),
        ({"Host": "[::1]"}, False),
        ({}, False),
    ],
)
async def test_a_client_elsewhere_that_talks_in_clear_is_named(folder, headers, is_named):
    async with live_daemon(folder, CONFIG) as live, httpx.AsyncClient() as http:
        headers = headers | {"Authorization": "Bearer the-secret-of-the-bot"}
        await http.get(f"http://{live.service.addresses['http']}/v1/status", headers=headers)
        assert any("the client bot uses no TLS" in each for each in await findings(folder)) == is_named


async def test_a_plugins_hook_follows_the_chats_that_are_no_clients(folder):
    (folder / "echo.py").write_text(HOOK)
    async with live_daemon(folder, CONFIG + '[plugins]\nload = "echo.py"\n') as live:
        for chat in ("mine", "bot/c"):
            await live.ask("bind", chat=chat, owner="Steve", voice=True)
        assert [each["followed"] for each in live.now("status")["voices"]] == [True, False]


async def checked_at(listeners, scheme):
    report = Report(print)
    await endpoint.check(ServerConfig("g", f"{scheme}://{bound_address(listeners)}/maidlink", TOKEN), report)
    return failures(report)


@pytest.mark.parametrize("scheme", ["ws", "wss"])
@pytest.mark.parametrize("resets", [False, True])
async def test_a_tunnel_whose_game_is_off(nursery, scheme, resets):
    async def hang_up(stream):
        await stream.receive_some()
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", resets, 0))

    listeners = await open_listeners(Address("127.0.0.1", 0))
    nursery.start_soon(trio.serve_listeners, hang_up, listeners)
    found = await checked_at(listeners, scheme)
    assert found.endswith("as a tunnel does while the game behind it is off; start it")


@pytest.mark.parametrize(("wrong", "right"), [("ws", "wss://"), ("wss", "ws://")])
async def test_the_wrong_scheme_is_not_taken_for_a_tunnel(nursery, wrong, right):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    listeners = await open_listeners(Address("127.0.0.1", 0))
    serve = partial(serve_websockets, tls=ServerTls(tls) if wrong == "ws" else None)
    nursery.start_soon(serve, listeners, None, lambda request: False)
    found = await checked_at(listeners, wrong)
    assert found.endswith(right) and "tunnel" not in found


async def test_a_game_that_is_off_does_not_hide_the_way_from_one_that_is_on(folder, nursery):
    config = f'[servers.off]\ntoken = "another-token"\n{CONFIG}'
    async with live_daemon(folder, config) as live:
        nursery.start_soon((game := Game(World(1, 3, mishaps_a_minute=0))).run)
        mod = ServerConfig("mod", f"ws://{live.service.addresses['listen']}/s", TOKEN)
        nursery.start_soon(keep_dialling, game, mod, Random())
        await live.live()
        assert "no chat has a voice" in await last_finding(folder, config)
        assert "without the server new" in await last_finding(
            folder, f'[servers.new]\ntoken = "new"\n{config}'
        )
