"""The debug socket on Windows, where Python has no Unix sockets: a TCP port on loopback.

Every user and every web page can reach such a port. So a file that only this user can read holds
`{host, port, token, greeting}`. A client's first line is the token, and the daemon's is the greeting. The
greeting is a secret too, because after a crash the file stays, and anybody may then listen on its port.
"""

import hmac
import json
import secrets
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import trio

from bridge.base.errors import Unavailable
from bridge.base.system import locks
from bridge.base.system.files import write_secret

assert sys.platform == "win32"

TOKEN_WITHIN = 5.0  # Seconds.
_KIND = "maidlink debug socket"


class DebugListener:
    needs_token = True

    def __init__(self, sock: socket.socket) -> None:
        self.listener = trio.SocketListener(trio.socket.from_stdlib_socket(sock))
        self.token, self.greeting = secrets.token_hex(32), secrets.token_hex(32)

    async def admit(self, stream: trio.SocketStream) -> bool:
        """It reads no further than the token, so the line's end is left over as an empty request."""
        given = b""
        with trio.move_on_after(TOKEN_WITHIN):
            while (missing := len(self.token) - len(given)) and (more := await stream.receive_some(missing)):
                given += more
        if not hmac.compare_digest(given, self.token.encode()):
            return False
        await stream.send_all(f"{self.greeting}\n".encode())
        return True


@contextmanager
def open_debug_listener(path: Path) -> Iterator[DebugListener]:
    """Refuses a file that is in use, takes over a stale one, and removes its own afterwards."""
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.callback(locks.lock_file(path.with_name(f"{path.name}.lock")))
            _check_is_ours(path)
            sock = stack.enter_context(socket.socket())
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, True)
            sock.bind(("127.0.0.1", 0))
            sock.listen(512)
            (host, port), debug = sock.getsockname(), DebugListener(sock)
            told = {
                "kind": _KIND,
                "host": host,
                "port": port,
                "token": debug.token,
                "greeting": debug.greeting,
            }
            _replace_despite_readers(path, json.dumps(told).encode())
        except BlockingIOError:
            raise Unavailable(
                f"the debug socket {path} is in use: another daemon is already running"
            ) from None
        except OSError as error:
            raise Unavailable(f"cannot open the debug socket {path}: {error.strerror or error}") from None
        try:
            yield debug
        finally:
            with suppress(OSError):
                path.unlink()


async def check_still_open(stream: trio.SocketStream) -> None:
    """Over TCP, a client that has only stopped writing looks like one that has gone. So it counts as gone."""
    raise BrokenPipeError


def _replace_despite_readers(path: Path, data: bytes) -> None:
    """Windows replaces no file that is open, and `start` keeps reading the one that a crash has left."""
    for _ in range(40):
        with suppress(PermissionError):
            return write_secret(path, data)
        time.sleep(0.05)
    return write_secret(path, data)


def _check_is_ours(path: Path) -> None:
    with suppress(FileNotFoundError), path.open("rb") as file:
        start = file.read(64).strip(b"\0")  # A power cut can leave a new file empty, or full of zeros.
        if start and _KIND.encode() not in start:
            raise Unavailable(f"{path} is there already, and is not a socket; choose another debug.socket")
