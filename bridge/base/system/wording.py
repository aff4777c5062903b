"""What a message to the user says differently on each system."""

import os
import shlex
import sys

if sys.platform == "win32":
    AS_ADMINISTRATOR = "as an administrator"

    def describe_errno(number: int) -> str:
        """The C library there knows none of the sockets' errors, whose numbers start at 10000."""
        import ctypes

        return os.strerror(number) if number < 10_000 else ctypes.FormatError(number).rstrip(".。")

    def shell_line_for(socket: str) -> str:
        """What to type so that `maidlink` is found, and asks the daemon with this socket."""
        programs, socket = (each.replace("'", "''") for each in (_programs(), socket))
        return f"$env:PATH = '{programs};' + $env:PATH; $env:MAIDLINK_SOCKET = '{socket}'  # in PowerShell"

    def shell_line_to_follow(file: str) -> str:
        return "Get-Content -Wait -Encoding UTF8 '{}'".format(file.replace("'", "''"))

else:
    AS_ADMINISTRATOR = "with sudo"
    describe_errno = os.strerror

    def shell_line_for(socket: str) -> str:
        return f'export PATH={shlex.quote(_programs())}:"$PATH" MAIDLINK_SOCKET={shlex.quote(socket)}'

    def shell_line_to_follow(file: str) -> str:
        return f"tail -f {shlex.quote(file)}"


def _programs() -> str:
    import sysconfig

    return sysconfig.get_path("scripts")
