"""After a fault of ours, the task that had it starts again, and the daemon runs on."""

import pytest
import trio

from bridge.base import supervise
from bridge.base.config.settings import ServerConfig
from bridge.game.transport.backoff import Backoff
from bridge.game.transport.dial import dial
from bridge.game.transport.limit import LimitedListener
from bridge.handlers import plugin_requests as requests
from tests.support.http import client, http_section
from tests.support.live import TOKEN, live_daemon, server, start_game
from tests.support.rig import REIMU, until


@pytest.fixture
def break_once(monkeypatch):
    monkeypatch.setattr(supervise, "RESTART_AFTER", 0.01)

    def break_once(owner, name):
        sound = getattr(owner, name)

        def broken(*args):
            setattr(owner, name, sound)
            raise ZeroDivisionError

        monkeypatch.setattr(owner, name, broken)

    return break_once


async def test_a_listener_starts_again_on_its_socket(folder, monkeypatch, break_once, caplog):
    accept, broken = LimitedListener.accept, set()

    async def fail_the_first_time(listener):
        if listener not in broken:
            broken.add(listener)
            raise ZeroDivisionError
        return await accept(listener)

    monkeypatch.setattr(LimitedListener, "accept", fail_the_first_time)
    config = f'[servers.s]\ntoken = "{TOKEN}"\n[listen]\naddress = "127.0.0.1:0"\n' + http_section(
        {"read": ""}
    )
    async with live_daemon(folder, config) as live:
        await until(lambda: caplog.text.count("which starts again") == 3)
        assert "result" in await (await live.connect()).raw(b"status")
        live.url = f"http://{live.service.addresses['http']}"
        async with client(live, "read") as http:
            assert (await http.get("/v1/status")).status_code == 200
        async with dial(ServerConfig("mod", f"ws://{live.service.addresses['listen']}/s", TOKEN)):
            await until(lambda: live.status()["counters"]["connects"] == 1)
    assert [listener.socket.fileno() for listener in broken] == [-1] * 3


async def test_a_link_starts_again(folder, nursery, break_once, caplog):
    game = await start_game(nursery)
    async with live_daemon(folder, server(game.url)) as live:
        await live.live()
        break_once(live.service.links["s"].mirror, "announce_state")
        await until(lambda: "internal error in the watch on the state of s" in caplog.text)
        break_once(Backoff, "next_delay")
        game.cut(0)
        await until(lambda: live.status()["counters"]["connects"] == 2)
        await live.live()
        assert "internal error in the dialling of s" in caplog.text


async def test_plugins_are_answered_again(folder, nursery, break_once):
    (folder / "p.py").write_text("from bridge.plugins import Plugin\nplugin = Plugin('P', 'p')")
    game = await start_game(nursery)
    async with live_daemon(folder, server(game.url) + '[plugins]\nload = ["p.py"]\n') as live:
        await live.live()
        plugin = live.service.host.runners[0].plugin
        break_once(requests, "dispatch")
        with trio.fail_after(20):
            codes = [(await plugin.call(REIMU, "switch_sit", {"sit": True})).code for _ in range(2)]
        assert codes == ["UNKNOWN", "OK"]
