"""The daemon or the floor as a process, seen from outside. It reads /proc, so it needs Linux."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from bridge.base.client import Client
from bridge.sim.demo.processes import wait_for

MAIDLINK = str(Path(sys.executable).with_name("maidlink"))


class Subject:
    def __init__(self, pid, folder, maids):
        self.pid, self.folder, self.socket = pid, folder, str(folder / "maidlink/debug.sock")
        wait_for(f"{maids} maids", lambda: self.status()["maids"] >= maids)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(self.socket)
        self._lines = self._socket.makefile("rb")

    def status(self):
        with Client(self.socket) as client:
            return client.ask("status")["servers"]["s"]

    def timed(self, method, **params):
        """Seconds for a round trip. A quick wrong answer does not count."""
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
        started = time.perf_counter()
        self._socket.sendall(line)
        reply = self._lines.readline()
        took = time.perf_counter() - started
        result = json.loads(reply)["result"]
        assert result.get("code") == "OK" or any(map(result.get, ("fresh", "blocks", "newest", "maids"))), (
            result
        )
        return took

    def cpu(self):
        """Seconds, of all its threads. The number is what clock_getcpuclockid gives."""
        return time.clock_gettime(~self.pid << 3 | 2)

    def memory(self):
        """Resident MiB."""
        return int(Path(f"/proc/{self.pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.pid}/fd"))


@contextmanager
def open_subject(url, maids, floor=False, config="", prepare=None):
    """`prepare` is given its folder first."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name, open(f"{name}/log", "w") as log:
        (folder := Path(name)).joinpath("maidlink").mkdir(mode=0o700)
        (folder / "maidlink.toml").write_text(
            f'state_dir = "state"\ndebug.socket = "maidlink/debug.sock"\nservers.s.url = "{url}"\n{config}'
        )
        if prepare:
            prepare(folder)
        floor_command = [
            sys.executable,
            "-P",
            Path(__file__).with_name("floor.py"),
            url,
            "maidlink/debug.sock",
        ]
        process = subprocess.Popen(floor_command if floor else [MAIDLINK, "run"], cwd=folder, stderr=log)
        try:
            yield Subject(process.pid, folder, maids)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            process.wait()
