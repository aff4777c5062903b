"""The client's end of the debug socket. It does not import Trio, so that the CLI starts fast."""

import json
import socket
import sys
from contextlib import ExitStack

from bridge.base.errors import NoDaemon


def connect_to_daemon(path: str, timeout: float) -> socket.socket:
    """Raises `NoDaemon` if this user is not let in, and `OSError` if nothing answers there."""
    with ExitStack() as on_failure:
        connection = on_failure.enter_context(socket.socket(_FAMILY))
        connection.settimeout(timeout)
        try:
            _connect(connection, path)
        except PermissionError:
            raise NoDaemon(f"permission denied on {path}; {_HOW_TO_GET_IN}") from None
        on_failure.pop_all()
        return connection


if sys.platform == "win32":
    _FAMILY = socket.AF_INET
    _HOW_TO_GET_IN = "run this as the user who runs the daemon"

    def _connect(connection: socket.socket, path: str) -> None:
        """`loopback_socket` says what the file holds."""
        try:
            with open(path, "rb") as file:
                told = json.loads(file.read(4096))
            connection.connect(("127.0.0.1", told["port"]))
            token, greeting = (f"{told[key]}\n".encode() for key in ("token", "greeting"))
        except (ValueError, KeyError, TypeError, OverflowError):
            raise OSError("the daemon did not write that file") from None
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connection.sendall(token)
        with connection.makefile("rb") as answer:
            if answer.readline(len(greeting)) != greeting:
                raise OSError("another program has its port now")

else:
    _FAMILY = socket.AF_UNIX
    _HOW_TO_GET_IN = "join the daemon's group (sudo usermod -aG maidlink $USER), then log in again"

    def _connect(connection: socket.socket, path: str) -> None:
        connection.connect(path)
