"""`python -m tests.release.v0_2.keepsakes CHECKOUT` wrote `jar-frames.json` and `store.db`.

CHECKOUT is a separate checkout of release 0.2.0, with its `.venv` and with its mod built.
`nekro-plugin.zip` is `git archive 9595cb0:bridge/nekro/maidlink`. Never make them from a later version.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import msgpack
from websockets.exceptions import ConnectionClosed

from tests.release.mod import ANN, FARM, running_mod
from tests.release.v0_2.clients import STORE, a_life, entry, eventually, running_daemon_0_2
from tests.release.v0_2.mod import FRAMES, SpeakingMod

LINES = (
    "site 咲夜 maidlink",
    "chat 咲夜 你好",
    "hurt 琪露诺 3",
    "kill 琪露诺",
    "revive 琪露诺",
    "unload 咲夜",
)


class Listener:
    """Keeps what a mod that dials in sends."""

    def __init__(self):
        self.frames = []

    def serve(self, connection):
        self.connection = connection
        with suppress(ConnectionClosed):
            for message in connection:
                self.frames.append(msgpack.unpackb(message))


def record_jar(built):
    with tempfile.TemporaryDirectory() as name, running_mod(Listener()) as peer:
        for folder in ("mods", "config"):
            Path(name, folder).mkdir()
        shutil.copy(built / "maidlink-neoforge-1.21.1-0.2.0.jar", Path(name, "mods"))
        Path(name, "config/maidlink.properties").write_text(f"url=ws://127.0.0.1:{peer.port}/s\ntoken=t\n")
        command = ["java", "-Dmaids=3", "-cp", built / "stand-in-host.jar", "maidlink.host.Host"]
        with subprocess.Popen(command, cwd=name, stdin=subprocess.PIPE, encoding="utf-8") as host:
            maids = eventually(lambda: [each["maids"] for each in peer.frames if each.get("last")])[0]
            order = {"type": "command", "id": "1", "tool": "switch_work_task", "args": {"task_id": FARM}}
            [reimu] = [id for id, her in maids.items() if her["name"] == "博丽灵梦"]
            peer.connection.send(msgpack.packb(order | {"maid": reimu, "deadline": 2**60}))
            for line in LINES:
                print(line, file=host.stdin, flush=True)
                time.sleep(0.4)
            time.sleep(1)
            host.kill()
    rows = [json.dumps(frame, ensure_ascii=False) for frame in peer.frames]
    FRAMES.write_text("[\n" + ",\n".join(rows) + "\n]\n", "utf-8")


def record_store(command):
    with running_daemon_0_2(command, SpeakingMod()) as daemon:
        a_life(daemon)
        daemon.http("PUT", "/v1/chats/群/maids", {"owner": "Alex"})
        daemon.ask("bind", chat="v", maid="Ann", access="control", voice=True)
        daemon.mod.chat(ANN, "在吗")
        daemon.ask("say", chat="v", text="在", reply_to=entry(daemon, "chat")["id"])
        daemon.ask("call", chat="c", tool="write_note", args={"note": "tea"})
        entry(daemon, "said")
        time.sleep(12)  # Maids are saved later than entries.
        STORE.unlink(missing_ok=True)
        daemon.run("backup", STORE, check=True)


if __name__ == "__main__":
    checkout = Path(sys.argv[1]).absolute()
    record_jar(checkout / "mod/target")
    record_store([checkout / ".venv/bin/maidlink"])
