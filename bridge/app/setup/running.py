"""Starts, reloads and stops the daemon of a config. Each function gives the lines that say what it did."""

import os
import time
from contextlib import suppress
from pathlib import Path

from bridge import __version__
from bridge.app.setup import phrases
from bridge.app.setup.lines import Line, Refusal
from bridge.app.setup.naming import is_same_folder
from bridge.app.setup.ports import need_free
from bridge.base.client import Client, DaemonError
from bridge.base.config.load import load
from bridge.base.errors import ConfigError, NoAnswer, NoDaemon, Unavailable
from bridge.base.methods import DaemonStatus, Reload, Status, Stop
from bridge.base.system import background, paths

STOP_WITHIN = 120.0  # Seconds, as in the units.


def socket_of(config: Path) -> str:
    with suppress(ConfigError):  # A daemon must be stoppable while its config is broken.
        if (socket := str(load(config).socket)) != paths.daemon_socket():
            return socket
    return paths.SYSTEM_SOCKET if paths.is_the_services(config) else paths.daemon_socket()


def _status(socket: str) -> DaemonStatus | None:
    with suppress(Unavailable), Client(socket) as client:
        return client.perform(Status())
    return None


def refresh(config: Path, *, has_new_key: bool = False) -> bool | None:
    """Reload the config's daemon. Gives whether that was enough, or None if it is not running."""
    status = _status(socket := socket_of(config))
    if status and status["version"] != __version__:
        return False
    if not (status and is_same_folder(status.get("config"), config)):
        return None
    with Client(socket) as client:
        return not (client.perform(Reload())["needs_restart"] or has_new_key)


def start(config: Path, run_command: str, *, is_current: bool) -> list[Line]:
    """A daemon that is not current, or that runs in a window, makes way for one in the background."""
    loaded, socket, had_entry = load(config), socket_of(config), background.has_entry(config)
    status = _status(socket)
    if status and (other := status.get("config")) and not is_same_folder(other, config):
        raise Refusal(phrases.ANOTHER_DAEMON, file=other)
    try:
        lingers = background.add_entry(config, Path(socket))
    except Unavailable as why:
        raise Refusal(phrases.NO_BACKGROUND, why=why, command=run_command) from None
    if not (had_entry and is_current):
        _end(config)
        for endpoint in filter(None, (loaded.listen, loaded.http)):
            need_free(endpoint.address)
        try:
            background.launch(config, lambda: _status(socket))
        except Unavailable as why:
            raise Refusal(phrases.NOT_STARTED, why=why) from None
    return [Line(phrases.STARTED)] + ([] if lingers else [Line(phrases.NO_LINGER)])


def stop(config: Path, *, for_good: bool) -> list[Line]:
    was_running = _status(socket_of(config))
    is_ours = was_running or background.has_entry(config)
    if paths.is_the_services(config) or (
        not is_ours and os.path.exists(os.path.dirname(paths.SYSTEM_SOCKET))
    ):
        raise Refusal(phrases.IS_THE_SERVICE)
    _end(config)
    if for_good:
        background.remove_entry()
    lines = [Line(phrases.STOPPED if was_running else phrases.NOT_RUNNING)]
    return lines + ([Line(phrases.STARTS_AGAIN)] if background.has_entry(config) else [])


def _end(config: Path) -> None:
    """Returns once the daemon has let go of its socket, which is the last thing that it does."""
    background.halt(config)
    socket, deadline = socket_of(config), time.monotonic() + STOP_WITHIN
    while time.monotonic() < deadline:
        try:
            with suppress(NoAnswer), Client(socket) as client:
                client.perform(Stop())
        except NoDaemon:
            return
        except DaemonError:
            break
        time.sleep(0.1)
    raise Refusal(phrases.NOT_STOPPED)
