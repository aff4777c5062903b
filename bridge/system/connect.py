"""The client's end of the debug socket. It does not import Trio, so that the CLI starts fast."""

import socket

from bridge.errors import NoDaemon


def connect_to_daemon(path: str, timeout: float) -> socket.socket:
    """Raises `NoDaemon` if this user is not let in, and `OSError` if nothing answers there."""
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(timeout)
    try:
        connection.connect(path)
    except OSError as error:
        connection.close()
        if isinstance(error, PermissionError):
            raise NoDaemon(
                f"permission denied on {path}; join the daemon's group "
                "(sudo usermod -aG maidlink $USER), then log in again"
            ) from None
        raise
    return connection
