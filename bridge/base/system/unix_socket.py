"""The debug socket on POSIX: a Unix socket, whose file's mode decides who gets in."""

import os
import socket
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import trio

from bridge.base.errors import Unavailable

assert sys.platform != "win32"

MODE = 0o660


class DebugListener:
    needs_token = False

    def __init__(self, sock: socket.socket) -> None:
        self.listener = trio.SocketListener(trio.socket.from_stdlib_socket(sock))

    async def admit(self, stream: trio.SocketStream) -> bool:
        return True


@contextmanager
def open_debug_listener(path: Path) -> Iterator[DebugListener]:
    """Refuses a socket that is in use, takes over a stale one, and removes its own afterwards."""
    with socket.socket(socket.AF_UNIX) as sock:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _remove_if_stale(path)
            sock.bind(str(path))
            path.chmod(MODE)  # Before `listen`, so nobody can connect while it is looser.
            sock.listen(512)
            ours = path.stat()
        except OSError as error:
            raise Unavailable(f"cannot open the debug socket {path}: {error.strerror or error}") from None
        try:
            yield DebugListener(sock)
        finally:
            with suppress(OSError):
                if os.path.samestat(ours, path.stat()):
                    path.unlink()


async def check_still_open(stream: trio.SocketStream) -> None:
    """Raises `OSError` once the client has gone altogether, and not just stopped writing."""
    await stream.socket.send(b"")


def _remove_if_stale(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if not stat.S_ISSOCK(path.lstat().st_mode):
        raise Unavailable(f"{path} is there already, and is not a socket; choose another debug.socket")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(str(path))
        except ConnectionRefusedError:
            path.unlink()
            return
        except BlockingIOError:
            pass  # Its backlog is full, so it is alive.
    raise Unavailable(f"the debug socket {path} is in use: another daemon is already running")
