"""Mods that use what release 0.2.0 added to the wire protocol. They use none of our code."""

import json
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgpack
from websockets.exceptions import ConnectionClosed

from tests.release.mod import ANN, BEA, CAT, STEVE, Mod, maid

FRAMES = Path(__file__).with_name("jar-frames.json")
REVIVED = "0b5a0f0e-6f0c-4c58-9d57-3f6f3a3c1a04"
CATS = maid("Cat", STEVE) | {"owner_name": "Steve"}
DEATH = {"cause": "mob", "by": "Zombie", "position": [12, 64, -30], "dimension": "minecraft:overworld"}


class SpeakingMod(Mod):
    def __init__(self):
        super().__init__()
        self.hello |= {"features": ["events", "speech"], "run": "5f1c9a07"}
        self.maids[ANN]["owner_name"], self.maids[BEA]["owner_name"] = "Steve", "Alex"
        self.events = 0

    def event(self, kind, id, name, owner, **data):
        self.events += 1
        now = int(time.monotonic() * 1000)
        self.send("event", n=self.events, happened=now, kind=kind, maid=id, name=name, owner=owner, data=data)

    def chat(self, id, text):
        her = self.maids[id]
        player = {"player": her["owner"], "player_name": her["owner_name"]}
        self.event("chat", id, her["name"], her["owner"], **player, text=text, language="zh_cn")

    def cat_arrives(self):
        self.send_numbered("delta", add={CAT: CATS})

    def cat_dies(self):
        self.event("hurt", CAT, "Cat", STEVE, health=4.0, max_health=20.0, by="Zombie")
        self.event("died", CAT, "Cat", STEVE, **DEATH)
        self.send_numbered("delta", remove={CAT: "died"})

    def cat_is_revived(self):
        self.send_numbered("delta", add={REVIVED: CATS | {"was": CAT}})

    def _answer(self, frame):
        if frame.get("tool", "").startswith("maidlink:"):
            self.heard.append(frame)
            self.send("result", id=frame["id"], code="OK")
        else:
            super()._answer(frame)


class ReleasedJar:
    """Sends what the released jar sent, at its pace, and then heartbeats."""

    def __init__(self):
        self.finished = threading.Event()

    def serve(self, connection):
        frames = json.loads(FRAMES.read_bytes())
        origin = time.monotonic() - frames[0]["at"] / 1000
        last = [each for each in frames if "seq" in each][-1]
        with suppress(ConnectionClosed):
            for frame in frames:
                time.sleep(max(0, origin + frame["at"] / 1000 - time.monotonic()))
                connection.send(msgpack.packb(frame))
            self.finished.set()
            while True:
                time.sleep(0.2)
                beat = {"type": "heartbeat", "seq": last["seq"], "tick": last["tick"]}
                connection.send(msgpack.packb(beat | {"at": int((time.monotonic() - origin) * 1000)}))
