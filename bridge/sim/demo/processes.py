"""Starts processes, waits for them, and talks to a game through its console."""

import os
import random
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from bridge.base.errors import MaidlinkError
from bridge.base.system.signals import STOPPABLE, ask_to_stop

T = TypeVar("T")
PATIENCE = 30.0
# -P keeps a folder called `bridge` in the working directory from being imported.
MAIDLINK = (sys.executable, "-P", "-m", "bridge")


class DemoFailed(MaidlinkError):
    pass


def wait_for(what: str, look: Callable[[], T | None], patience: float = PATIENCE) -> T:
    deadline, last = time.monotonic() + patience, ""
    while time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except MaidlinkError as error:
            last = f" ({error})"
        time.sleep(0.02)
    raise DemoFailed(f"waited {patience:.0f} s for {what}{last}")


def free_port() -> int:
    """One below those that the system gives to connections, so that none takes it before it is used."""
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


@contextmanager
def running(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[str]"]:
    ours = tuple(command[: len(MAIDLINK)]) == MAIDLINK
    if ours:
        options = {"env": os.environ | {"PYTHONIOENCODING": "utf-8"}, **STOPPABLE, **options}
    process = subprocess.Popen(command, encoding="utf-8", errors="replace", **options)
    try:
        yield process
    finally:
        if ours:
            ask_to_stop(process)
        else:
            process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        process.wait()


class GameConsole:
    """The standard input and output of the simulator, or of the mod's stand-in host."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.lines: deque[str] = deque(maxlen=2000)
        self._since_told: deque[str] = deque(maxlen=2000)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self.process.stdout or ():
            self.lines.append(line.rstrip())
            self._since_told.append(line.rstrip())

    def tell(self, line: str) -> str:
        """Type a line, and give the game's answer without its first word."""
        assert self.process.stdin
        self._since_told.clear()
        print(line, file=self.process.stdin, flush=True)
        verb = line.split()[0] + " "
        answer = self._await(f"the answer to {line!r}", lambda said: said.startswith((verb, "error: ")))
        if not answer.startswith(verb):
            raise DemoFailed(f"the game answered {line!r} with {answer!r}")
        return answer.removeprefix(verb)

    def hear(self, text: str, patience: float = PATIENCE) -> str:
        """Wait for a line with this in it, among those printed since the last `tell`."""
        return self._await(f"the game to say {text!r}", lambda said: text in said, patience)

    def _await(self, what: str, fits: Callable[[str], bool], patience: float = PATIENCE) -> str:
        try:
            return wait_for(what, lambda: next(filter(fits, list(self._since_told)), None), patience)
        except DemoFailed as error:
            last = "\n".join(line[:300] for line in list(self.lines)[-15:])
            raise DemoFailed(f"{error}. Its last lines:\n{last}") from None


@contextmanager
def running_game(command: Sequence[str], **options: Any) -> Iterator[GameConsole]:
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        yield GameConsole(process)
