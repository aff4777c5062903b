"""A real daemon, on real sockets and a real store, in the test's own event loop."""

import json
import socket
import time
from contextlib import asynccontextmanager

import trio

from bridge.app.daemon.daemon import open_daemon
from bridge.base.config.address import Address
from bridge.base.config.load import load
from bridge.base.system.connect import connect_to_daemon
from bridge.game.transport.accept import bound_address, open_listeners
from bridge.sim.game import Game
from bridge.sim.maidbridge import MaidBridge
from bridge.sim.network import serve_maidbridge, serve_native
from bridge.sim.world import World
from tests.support.rig import ALEX, STEVE, Asking, put_name_tags_on

TOKEN = "game-secret"
BASE = f'state_dir = "state"\n[debug]\nsocket = "s"\n[players]\nSteve = "{STEVE}"\nAlex = "{ALEX}"\n'

# A port that this process holds and never listens on, so that it refuses every connection.
_held = socket.socket()
_held.bind(("127.0.0.1", 0))
NOBODY = f"127.0.0.1:{_held.getsockname()[1]}"


async def start_game(nursery, dialect="native", seed=1):
    game = Game(World(seed, 3, mishaps_a_minute=0))
    listeners = await open_listeners(Address("127.0.0.1", 0))
    game.url = f"ws://{bound_address(listeners)}/{'maidlink' if dialect == 'native' else dialect}"
    game.maids = list(game.world.maids.values())
    nursery.start_soon(game.run)
    if dialect == "native":
        nursery.start_soon(serve_native, game, listeners, TOKEN)
    else:
        game.mod = MaidBridge(game)
        game.mod.enable_chat()
        put_name_tags_on(game.world)
        nursery.start_soon(game.mod.run)
        nursery.start_soon(serve_maidbridge, game.mod, listeners, TOKEN)
    return game


def server(url, name="s"):
    return f'[servers.{name}]\nurl = "{url}"\ntoken = "{TOKEN}"\n'


def write_config(folder, text):
    (file := folder / "maidlink.toml").write_text(BASE + text, encoding="utf-8")
    return file


class Live(Asking):
    def __init__(self, daemon, folder):
        self.daemon, self.service, self.folder = daemon, daemon.service, folder
        self.socket = str(folder / "s")

    async def reload(self, text):
        await self.daemon.reconfigure(load(write_config(self.folder, text)))

    async def connect(self):
        connection = await trio.to_thread.run_sync(connect_to_daemon, self.socket, 20)
        return Lines(trio.SocketStream(trio.socket.from_stdlib_socket(connection)))


@asynccontextmanager
async def live_daemon(folder, text=""):
    async with open_daemon(load(write_config(folder, text)), time.monotonic) as daemon:
        yield Live(daemon, folder)


class Lines:
    def __init__(self, stream):
        self.stream, self._buffer = stream, b""

    async def send(self, method, id=1, **params):
        request = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
        await self.stream.send_all(json.dumps(request).encode() + b"\n")

    async def read(self):
        with trio.fail_after(20):
            while b"\n" not in self._buffer:
                data = await self.stream.receive_some()
                assert data, "the daemon closed the connection"
                self._buffer += data
        line, _, self._buffer = self._buffer.partition(b"\n")
        return json.loads(line)

    async def raw(self, line):
        await self.stream.send_all(line + b"\n")
        return await self.read()
