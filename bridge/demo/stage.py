"""Starts the two processes, and talks to them from outside as a user would."""

import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from bridge.client import Client
from bridge.errors import MaidlinkError
from bridge.sim.content import PLAYERS

T = TypeVar("T")
PATIENCE = 30.0
# -P keeps a folder called `bridge` in the working directory from being imported.
MAIDLINK = (sys.executable, "-P", "-m", "bridge")


class DemoFailed(MaidlinkError):
    pass


def wait_for(what: str, look: Callable[[], T | None]) -> T:
    deadline, last = time.monotonic() + PATIENCE, ""
    while time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except MaidlinkError as error:
            last = f" ({error})"
        time.sleep(0.05)
    raise DemoFailed(f"waited {PATIENCE:.0f} s for {what}{last}")


class Stage:
    def __init__(self, folder: Path, game: "subprocess.Popen[str]") -> None:
        self.socket = str(folder / "debug.sock")
        self.config = folder / "maidlink.toml"
        self.log = folder / "daemon.log"
        self.game = game
        self.game_said: deque[str] = deque(maxlen=100)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self.game.stdout or ():
            self.game_said.append(line.strip())

    def ask(self, method: str, **params: Any) -> Any:
        with Client(self.socket) as client:
            return client.ask(method, **params)

    def tell_game(self, line: str) -> None:
        assert self.game.stdin
        self.game_said.clear()
        print(line, file=self.game.stdin, flush=True)
        self.hear(line.split()[0])

    def hear(self, text: str) -> str:
        """Wait for the game to print a line with this in it."""
        return wait_for(
            f"the game to say {text!r}", lambda: next((s for s in list(self.game_said) if text in s), None)
        )


@contextmanager
def open_stage(dialect: str) -> Iterator[Stage]:
    token = secrets.token_hex(16)
    with ExitStack() as stack:
        # $TMPDIR can be too long for a socket's path.
        short = None if len(tempfile.gettempdir()) < 60 else "/tmp"
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="maidlink-", dir=short)))
        options = ["--dialect", dialect, "--listen", "127.0.0.1:0", "--token", token]
        game = stack.enter_context(_running("sim", *options, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        stage = Stage(folder, game)
        url = stage.hear("listening on ").split()[-1]
        players = "".join(f'{name} = "{uuid}"\n' for uuid, name in PLAYERS.items())
        stage.config.write_text(
            f'state_dir = "state"\n[debug]\nsocket = "debug.sock"\n[servers.demo]\nurl = "{url}"\n'
            f'token = "{token}"\n[players]\n{players}'
        )
        log = stack.enter_context(stage.log.open("w"))
        stack.enter_context(_running("run", "--config", str(stage.config), stderr=log))
        try:
            wait_for("a live link", lambda: stage.ask("status")["servers"]["demo"]["state"] == "live")
            yield stage
        except MaidlinkError as error:
            raise DemoFailed(f"{error}\nThe daemon's log:\n{stage.log.read_text(errors='replace')}") from None


@contextmanager
def _running(*arguments: str, **streams: Any) -> Iterator["subprocess.Popen[str]"]:
    process = subprocess.Popen([*MAIDLINK, *arguments], text=True, errors="replace", **streams)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        process.wait()
