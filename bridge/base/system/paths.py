"""Where the socket and the state are when nobody says."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

SYSTEM_CONFIG = "/etc/maidlink/maidlink.toml"
SYSTEM_SOCKET = "/run/maidlink/debug.sock"
SYSTEM_STATE = "/var/lib/maidlink"


def is_the_services(config: os.PathLike[str]) -> bool:
    return os.fspath(config) == SYSTEM_CONFIG


def state_dir() -> str:
    import platformdirs

    return _from_systemd("STATE_DIRECTORY") or platformdirs.user_state_dir("maidlink", appauthor=False)


def daemon_socket() -> str:
    folder = _from_systemd("RUNTIME_DIRECTORY")
    return os.path.join(folder, "debug.sock") if folder else user_socket()


def _from_systemd(variable: str) -> str:
    return os.environ.get(variable, "").partition(":")[0]


if sys.platform == "win32":
    MAX_SOCKET_PATH_BYTES = 32767  # It is a plain file there.

    def user_socket() -> str:
        """Not in the runtime folder, which on Windows is among the temporary files that cleaners delete."""
        return os.path.join(state_dir(), "debug.sock")

    def sockets_to_try() -> Iterator[str]:
        yield user_socket()

    @contextmanager
    def linked_from_home(socket: str) -> Iterator[None]:
        yield

else:
    MAX_SOCKET_PATH_BYTES = 107
    # MCP hosts and cron start programs without $XDG_RUNTIME_DIR. This link needs only the home folder.
    _SOCKET_LINK = "~/.local/state/maidlink/debug.sock.link"

    def user_socket() -> str:
        import platformdirs

        with warnings.catch_warnings(action="ignore"):  # It warns when $XDG_RUNTIME_DIR is unset.
            folder = platformdirs.user_runtime_dir("maidlink")
        return os.path.join(folder, "debug.sock")

    def sockets_to_try() -> Iterator[str]:
        """Where a client looks, in order."""
        own = None
        with suppress(OSError):  # There may be no runtime folder that is safe to use.
            yield (own := user_socket())
        if not os.environ.get("XDG_RUNTIME_DIR"):
            with suppress(OSError):
                linked = os.readlink(os.path.expanduser(_SOCKET_LINK))
                # After a crash the link stays, and another user might make a socket where it points.
                if linked != own and os.stat(linked).st_uid == os.geteuid():
                    yield linked
        yield SYSTEM_SOCKET

    @contextmanager
    def linked_from_home(socket: str) -> Iterator[None]:
        """While the block runs, `sockets_to_try` knows this socket, if it is in the user's runtime folder."""
        link = os.path.expanduser(_SOCKET_LINK)
        with suppress(OSError):  # A home that cannot be written costs only this convenience.
            if os.environ.get("XDG_RUNTIME_DIR") and socket == user_socket():
                os.makedirs(os.path.dirname(link), mode=0o700, exist_ok=True)
                with suppress(FileNotFoundError):
                    os.unlink(link)
                os.symlink(socket, link)
        try:
            yield
        finally:
            with suppress(OSError):
                if os.readlink(link) == socket:
                    os.unlink(link)
