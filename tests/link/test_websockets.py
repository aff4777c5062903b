"""Links over real sockets."""

from contextlib import asynccontextmanager, suppress
from random import Random

import pytest
import trio
import trio.testing
import trustme

from bridge.app.check import endpoint
from bridge.app.check.report import Report
from bridge.base.config.address import Address
from bridge.base.config.load import load
from bridge.base.config.settings import ServerConfig
from bridge.base.dialects import MAIDBRIDGE
from bridge.base.errors import LinkError
from bridge.game.transport.accept import bound_address, open_listeners, serve_websockets
from bridge.game.transport.dial import dial
from bridge.sim import network
from bridge.sim.demo.processes import free_port
from bridge.sim.game import Game
from bridge.sim.network import keep_dialling
from bridge.sim.world import World
from tests.support.live import NOBODY, TOKEN, live_daemon, server, start_game, write_config
from tests.support.rig import Script, maid, until

LISTEN = f'[servers."生存"]\ntoken = "{TOKEN}"\n[listen]\naddress = "127.0.0.1:0"\n'


def mod_at(live, token=TOKEN, path="%E7%94%9F%E5%AD%98", scheme="ws", **settings):
    return ServerConfig("mod", f"{scheme}://{live.service.addresses['listen']}/{path}", token, **settings)


@pytest.mark.parametrize("dialect", ["native", "maidbridge"])
async def test_dialling_ignores_proxies_and_recovers_from_a_cut(folder, nursery, monkeypatch, dialect):
    monkeypatch.delenv("no_proxy")
    monkeypatch.setenv("https_proxy", f"http://{NOBODY}")
    game = await start_game(nursery, dialect)
    async with live_daemon(folder, server(game.url)) as live:
        await live.live()
        game.cut(0)
        await until(lambda: live.status()["counters"]["connects"] == 2)
        await live.live()
        assert (await live.switch("farm"))["text"] == "Switched to task touhou_little_maid:farm"


async def test_maidbridge_is_reached_under_a_prefix(folder, nursery, monkeypatch):
    monkeypatch.setattr(network, "MAIDBRIDGE", MAIDBRIDGE._replace(path="/mc/maidbridge"))  # As by a proxy.
    game = await start_game(nursery, "maidbridge")
    config = server(game.url.rpartition("/")[0] + "/mc/maidbridge")
    await endpoint.check(load(write_config(folder, config)).servers["s"], report := Report(print))
    assert report.findings and not report.failed
    async with live_daemon(folder, config) as live:
        await live.live()
        assert (live.status()["dialect"], live.status()["counters"]["errors"]) == ("maidbridge", 0)
        assert (await live.switch("farm"))["text"] == "Switched to task touhou_little_maid:farm"


@pytest.mark.parametrize("wrong", [{"token": "no"}, {"token": None}, {"path": "other"}])
async def test_a_stranger_gets_401(folder, wrong):
    async with live_daemon(folder, LISTEN) as live:
        with pytest.raises(LinkError, match="HTTP 401"):
            async with dial(mod_at(live, **wrong)):
                pass


@pytest.mark.parametrize(("size", "code"), [(1, 1008), (4 * 1024 * 1024 + 1, 1009)])
async def test_close_codes(folder, size, code):
    async with live_daemon(folder, LISTEN) as live, dial(mod_at(live)) as wire:
        await Script(wire).sync({"a": maid()})
        with pytest.raises(LinkError) as caught:
            for _ in range(20 if size == 1 else 1):  # More than the daemon reads ahead.
                await wire.send(b"\xc1" * size)
            await wire.recv()
        await until(lambda: live.status("生存")["last_error"])
        assert live.status("生存")["maids"] == 1
        # A peer that is still writing megabytes may meet the reset before it reads the close.
        assert caught.value.close_code == code or (
            code == 1009 and "too large" in live.status("生存")["last_error"]
        )


async def test_tls_with_a_ca_of_ones_own(folder, nursery):
    ca = trustme.CA()
    ca.cert_pem.write_to_path(folder / "ca.pem")
    ca.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "cert.pem")
    async with live_daemon(folder, LISTEN + 'cert_file = "cert.pem"') as live:
        with pytest.raises(LinkError, match="certificate is not trusted"):
            async with dial(mod_at(live, scheme="wss")):
                pass
        nursery.start_soon((game := Game(World())).run)
        nursery.start_soon(
            keep_dialling, game, mod_at(live, scheme="wss", ca_file=folder / "ca.pem"), Random()
        )
        await live.live("生存")


async def test_a_stop_says_goodbye_and_a_restart_binds_at_once(folder, nursery):
    config = LISTEN.replace(":0", f":{free_port()}")
    codes = []

    async def stay(mod):
        async with dial(mod) as wire:
            await Script(wire).sync({})
            with pytest.raises(LinkError) as caught:
                await wire.recv()
        codes.append(caught.value.close_code)

    for _ in range(2):
        async with live_daemon(folder, config) as live:
            nursery.start_soon(stay, mod_at(live))
            await live.live("生存")
            await trio.sleep(0.1)
    await until(lambda: len(codes) == 2)
    assert codes == [1001, 1001]


@asynccontextmanager
async def wire_to_a_reader(nursery):
    """A connection, and the messages that have reached its other end."""
    received = []

    async def read(wire, request):
        with suppress(LinkError):
            while True:
                received.append(await wire.recv())

    listeners = await open_listeners(Address("127.0.0.1", 0))
    nursery.start_soon(serve_websockets, listeners, read)
    async with dial(ServerConfig("s", f"ws://{bound_address(listeners)}")) as wire:
        yield wire, received


async def test_a_write_that_blocks_is_not_mixed_with_the_next(nursery):
    messages = [bytes([number]) * 4_000_000 for number in range(3)]
    async with wire_to_a_reader(nursery) as (wire, received):
        async with trio.open_nursery() as writers:
            for message in messages:
                writers.start_soon(wire.send, message)
        await until(lambda: len(received) == len(messages))
        assert sorted(received) == messages
