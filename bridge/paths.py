"""Where the socket and the state are when nobody says."""

import os
import warnings

SYSTEM_SOCKET = "/run/maidlink/debug.sock"
MAX_SOCKET_PATH_BYTES = 107


def user_socket() -> str:
    import platformdirs

    with warnings.catch_warnings(action="ignore"):  # It warns when $XDG_RUNTIME_DIR is unset.
        folder = platformdirs.user_runtime_dir("maidlink")
    return os.path.join(folder, "debug.sock")


def daemon_socket() -> str:
    folder = _from_systemd("RUNTIME_DIRECTORY")
    return os.path.join(folder, "debug.sock") if folder else user_socket()


def state_dir() -> str:
    import platformdirs

    return _from_systemd("STATE_DIRECTORY") or platformdirs.user_state_dir("maidlink")


def _from_systemd(variable: str) -> str:
    return os.environ.get(variable, "").partition(":")[0]
