"""What the jar is tested against: the real daemon as a process, and a peer that shows its frames."""

import json
import queue
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import msgpack
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from bridge.base.client import Client
from bridge.sim.demo.modhost import JARS, java_tool, mod_host
from bridge.sim.demo.processes import MAIDLINK, free_port, running, wait_for

ROOT = Path(__file__).parents[2]
TOKEN = "the-mods-own-secret"
TLM = "touhou_little_maid:"
STEVE = "00000000-0000-4000-8000-000000000001"
# For a test of code that differs by loader, or that calls a member which Forge renames.
on_both_loaders = pytest.mark.parametrize("loader", JARS)


def maidlink(*arguments, **options):
    return subprocess.run([*MAIDLINK, *map(str, arguments)], capture_output=True, text=True, **options)


def differing(folder, stub, old, new, loader="neoforge"):
    """A folder of classes, in which one stub has been changed."""
    [source] = (ROOT / "mod/stubs/src").rglob(f"{stub}.java")
    text = source.read_text(encoding="utf-8")
    assert old in text
    (changed := folder / source.name).write_text(text.replace(old, new), encoding="utf-8")
    subprocess.run(
        [java_tool("javac"), "-cp", JARS[loader][1], "-d", folder / "classes", changed], check=True
    )
    return folder / "classes"


def dump(host):
    """The truth about the host's world."""
    return json.loads(host.tell("dump"))


def games_own(values):
    """Without those that the mod adds, of which the host knows nothing."""
    return {key: value for key, value in values.items() if not key.startswith("maidlink_")}


def logged(host, text):
    return [line for line in list(host.lines) if text in line]


class Daemon:
    """It waits for a mod called `s`, and can be started again on the same store."""

    def __init__(self, folder, listen=""):
        self.folder, self.config, self.port = folder, folder / "maidlink.toml", free_port()
        self.url, self.socket = f"ws://127.0.0.1:{self.port}/s", str(folder / "s")
        self.config.write_text(
            f'state_dir = "state"\n[debug]\nsocket = "s"\n[servers.s]\ntoken = "{TOKEN}"\n'
            f'[listen]\naddress = "127.0.0.1:{self.port}"\n{listen}'
        )

    @contextmanager
    def running(self, program=MAIDLINK, **options):
        with (
            (self.folder / "daemon.log").open("a") as log,
            running([*program, "run", "--config", str(self.config)], stderr=log, **options) as self.process,
        ):
            wait_for("the daemon", lambda: self.ask("status"))
            yield self

    def ask(self, method, **params):
        with Client(self.socket) as client:
            return client.ask(method, **params)

    def server(self):
        return self.ask("status")["servers"]["s"]

    def live(self):
        wait_for("a live link", lambda: self.server()["state"] == "live")


class Peer:
    """Keeps every frame of the mod's, and the state that they add up to."""

    def __init__(self):
        self.frames, self.maids, self.left, self.catalog = [], {}, {}, None
        self.connection = None
        self.refusing = False
        self._calls, self._results = 0, queue.Queue()

    def _serve(self, connection):
        self.connection = connection
        with suppress(ConnectionClosed):
            for message in connection:
                self._apply(frame := msgpack.unpackb(message))
                self.frames.append(frame)

    def _apply(self, frame):
        if frame["type"] == "catalog":
            self.catalog, self._chunks = frame, {}
        elif frame["type"] == "snapshot":
            self._chunks |= frame["maids"]
            if frame["last"]:
                self.maids = self._chunks
        elif frame["type"] == "delta":
            maids = self.maids | frame.get("add", {})
            for id, changes in frame.get("set", {}).items():
                values = maids[id]["values"] | changes
                maids[id] = maids[id] | {"values": {k: v for k, v in values.items() if v is not None}}
            self.left |= frame.get("remove", {})
            self.maids = {id: maid for id, maid in maids.items() if id not in frame.get("remove", {})}
        elif frame["type"] == "result":
            self._results.put(frame)

    def all(self, type):
        return [frame for frame in list(self.frames) if frame["type"] == type]

    def events(self, count):
        """Waits until there are that many."""
        return wait_for(f"{count} events", lambda: len(found := self.all("event")) >= count and found)

    def id_of(self, name):
        return wait_for(name, lambda: next((id for id, m in self.maids.items() if name in m["name"]), None))

    def send(self, **frame):
        self.connection.send(msgpack.packb(frame))

    def call(self, maid, tool, within_ms=30_000, **args):
        """Gives the code and the text."""
        self._calls += 1
        deadline = self.frames[-1]["at"] + within_ms
        self.send(type="command", id=str(self._calls), maid=maid, tool=tool, args=args, deadline=deadline)
        result = self._results.get(timeout=30)
        assert result["id"] == str(self._calls)
        return result["code"], result.get("text")

    def settle(self):
        """Waits until all that the game has done so far has arrived."""
        self.call("nobody", "nothing")
        time.sleep(0.1)


@contextmanager
def peer_and_host(folder, **options):
    peer = Peer()

    def admit(connection, request):
        return connection.respond(503, "") if peer.refusing else None

    with serve(
        peer._serve, "127.0.0.1", 0, subprotocols=["maidlink.v1"], process_request=admit, max_size=4 << 20
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/s"
        with mod_host(folder, url, TOKEN, **options) as host:
            wait_for("a snapshot", lambda: any(frame["last"] for frame in peer.all("snapshot")))
            yield peer, host
            assert host.process.poll() is None, list(host.lines)
            assert not logged(host, TOKEN)
