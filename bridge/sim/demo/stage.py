"""Starts the two processes, and talks to them from outside as a user would."""

import secrets
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from bridge.base.client import Client
from bridge.base.errors import MaidlinkError, NoAnswer
from bridge.base.system.paths import MAX_SOCKET_PATH_BYTES
from bridge.sim.content import PLAYERS
from bridge.sim.demo.modhost import mod_host
from bridge.sim.demo.processes import (
    MAIDLINK,
    DemoFailed,
    GameConsole,
    free_port,
    running,
    running_game,
    wait_for,
)


class Stage:
    game: GameConsole

    def __init__(self, folder: Path) -> None:
        self.socket = str(folder / "debug.sock")
        self.config = folder / "maidlink.toml"
        self.log = folder / "daemon.log"
        self._daemon = ExitStack()

    def start_daemon(self) -> None:
        with self.log.open("a") as log:
            self._daemon.enter_context(running([*MAIDLINK, "run", "--config", str(self.config)], stderr=log))
        wait_for("a live link", lambda: self.ask("status")["servers"]["demo"]["state"] == "live")

    def stop_daemon(self) -> None:
        self._daemon.close()

    def ask(self, method: str, **params: Any) -> Any:
        with Client(self.socket) as client:
            return client.ask(method, **params)

    def tail(self, **params: Any) -> list[Any]:
        """A list that grows by each entry that a reader of `tail` gets, until the daemon stops."""
        entries: list[Any] = []
        client = Client(self.socket)
        client.ask("tail", **params)

        def read() -> None:
            with client, suppress(NoAnswer):
                for entry in client.events():
                    entries.append(entry)

        threading.Thread(target=read, daemon=True).start()
        return entries


@contextmanager
def open_stage(dialect: str, loader: str | None = None) -> Iterator[Stage]:
    """The game is the simulator, which the daemon dials, or our jar for `loader`, which dials it."""
    token = secrets.token_hex(16)
    with ExitStack() as stack:
        # $TMPDIR can be too long for a socket's path.
        short = "/tmp" if len(tempfile.gettempdir()) + 48 > MAX_SOCKET_PATH_BYTES else None
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="maidlink-", dir=short)))
        stage = Stage(folder)
        if loader:
            address = f"127.0.0.1:{free_port()}"
            host = mod_host(folder / "game", f"ws://{address}/demo", token, loader=loader, relay=True)
            stage.game = stack.enter_context(host)
            link = f'[listen]\naddress = "{address}"\n'
        else:
            options = ["--dialect", dialect, "--listen", "127.0.0.1:0", "--token", token]
            stage.game = stack.enter_context(running_game([*MAIDLINK, "sim", *options]))
            link = f'url = "{stage.game.hear("listening on ").split()[-1]}"\n'
        players = "".join(f'{name} = "{uuid}"\n' for uuid, name in PLAYERS.items())
        stage.config.write_text(
            f'state_dir = "state"\n[debug]\nsocket = "debug.sock"\n[players]\n{players}'
            f'[servers.demo]\ntoken = "{token}"\n{link}'
        )
        stack.callback(stage.stop_daemon)
        try:
            stage.start_daemon()
            yield stage
        except MaidlinkError as error:
            raise DemoFailed(
                f"{error}\nThe daemon's log:\n{stage.log.read_text('utf-8', 'replace')}"
            ) from None
