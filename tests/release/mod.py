"""A mod written against the wire protocol of release 0.1.0. It uses none of our code."""

import threading
import time
from contextlib import contextmanager, suppress

import msgpack
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

ANN, BEA, CAT = (f"0b5a0f0e-6f0c-4c58-9d57-3f6f3a3c1a0{n}" for n in (1, 2, 3))
STEVE, ALEX = (f"00000000-0000-4000-8000-00000000000{n}" for n in (1, 2))
IDLE, FARM = "touhou_little_maid:idle", "touhou_little_maid:farm"
CATALOG = {
    "categories": [
        {
            "id": "status",
            "summary": "Her health and task",
            "prompt": True,
            "items": [{"key": "healthy", "label": "Self health"}, {"key": "work_task", "label": "Work task"}],
        },
        {
            "id": "effects",
            "summary": "Her potion effects",
            "prompt": False,
            "interval_ms": 1000,
            "items": [{"key": "effects", "label": "Self effects"}],
        },
    ],
    "tasks": [{"id": IDLE}, {"id": FARM, "summary": "Tend the fields"}],
    "tools": [
        {
            "name": "answer",
            "summary": "Answers with the code that it is given",
            "parameters": {
                "type": "object",
                "properties": {"code": {"type": "string"}},
                "required": ["code"],
            },
        }
    ],
}


def maid(name, owner):
    values = {"healthy": "20.0 (max 20.0)", "work_task": IDLE, "effects": "None"}
    return {"name": name, "owner": owner, "values": values}


class Mod:
    def __init__(self):
        self.hello = {"mod": "examplemod 1.0"}
        self.maids = {ANN: maid("Ann", STEVE), BEA: maid("Bea", ALEX)}
        self.heard = []  # Every frame from the daemon, decoded.
        self.heard_resync = threading.Event()
        self.authorization = None
        self._lock = threading.RLock()
        self._connection = None
        self._seq = 0

    def send(self, type, **fields):
        with self._lock:
            frame = {"type": type, "at": int(time.monotonic() * 1000), "from_a_later_version": 1} | fields
            self._connection.send(msgpack.packb(frame))

    def send_numbered(self, type, **fields):
        with self._lock:
            self._seq += 1
            self.send(type, seq=self._seq, tick=self._seq, **fields)

    def _send_state(self):
        with self._lock:
            self.send("catalog", **CATALOG)
            self.send_numbered("snapshot", last=False, maids={ANN: self.maids[ANN]})
            self.send_numbered("snapshot", last=True, maids={BEA: self.maids[BEA]})

    def serve(self, connection):
        with self._lock:
            self._connection, self.authorization = connection, connection.request.headers["Authorization"]
            self.send("hello", **self.hello)
            self._send_state()
        with suppress(ConnectionClosed):
            while True:
                try:
                    self._answer(msgpack.unpackb(connection.recv(timeout=0.2)))
                except TimeoutError:
                    with self._lock:
                        self.send("heartbeat", seq=self._seq, tick=int(time.monotonic() * 20))
                        self.send("from_a_later_version")

    def _answer(self, frame):
        self.heard.append(frame)
        if frame["type"] == "resync":
            self.heard_resync.set()
            self._send_state()
        elif frame["type"] == "command" and frame["tool"] == "answer":
            self.send("result", id=frame["id"], code=frame["args"]["code"], text="The mod's own words.")
        elif frame["type"] == "command":
            self.send_numbered("delta", set={frame["maid"]: {"work_task": frame["args"]["task_id"]}})
            self.send("result", id=frame["id"], code="OK")


@contextmanager
def running_mod(mod):
    with serve(mod.serve, "127.0.0.1", 0, subprotocols=["maidlink.v1"], compression=None) as server:
        mod.port = server.socket.getsockname()[1]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield mod
