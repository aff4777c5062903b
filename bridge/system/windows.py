"""The calls into Windows itself. Import this only there."""

import sys

assert sys.platform == "win32"  # On other systems, mypy stops reading here.
# ruff: noqa: E402

import msvcrt
import os
import signal
import time
from functools import cache
from pathlib import Path

import pywintypes
import win32api
import win32file
import win32security

_SYSTEM, _ADMINISTRATORS = "SY", "BA"  # They can read any file, as root can.
_CLOSING = (2, 5, 6)  # CTRL_CLOSE_EVENT, CTRL_LOGOFF_EVENT and CTRL_SHUTDOWN_EVENT.


def create_private(file: Path, for_owner_of: Path | None) -> int:
    """A descriptor for writing a new file, which inherits no rights from its folder.

    The rights are given at creation, because whoever opens a file before they change keeps his handle.
    """
    try:
        process = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
        users = [win32security.GetTokenInformation(process, win32security.TokenUser)[0]]
        if for_owner_of:
            folder = win32security.GetFileSecurity(
                str(for_owner_of), win32security.OWNER_SECURITY_INFORMATION
            )
            users.append(folder.GetSecurityDescriptorOwner())
        readers = {_SYSTEM, _ADMINISTRATORS} | {
            win32security.ConvertSidToStringSid(user) for user in users if user
        }
        attributes = win32security.SECURITY_ATTRIBUTES()
        attributes.bInheritHandle = False
        attributes.SECURITY_DESCRIPTOR = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            "D:P" + "".join(f"(A;;FA;;;{reader})" for reader in sorted(readers)),
            win32security.SDDL_REVISION_1,
        )
        handle = win32file.CreateFile(
            str(file), win32file.GENERIC_WRITE, 0, attributes, win32file.CREATE_NEW, 0, None
        )
    except pywintypes.error as error:
        raise OSError(None, error.strerror, str(file), error.winerror) from None
    return msvcrt.open_osfhandle(handle.Detach(), os.O_WRONLY | os.O_NOINHERIT)


@cache
def terminate_when_console_closes() -> None:
    """Turn the closing of the window into SIGTERM, and keep the process alive while it deals with that.

    Windows ends the process as soon as the handler returns, or else after about 5 s.
    """

    def handle(event: int) -> bool:
        if event in _CLOSING:
            signal.raise_signal(signal.SIGTERM)
            time.sleep(30)  # On a thread of its own, which ends with the process.
        return False

    win32api.SetConsoleCtrlHandler(handle, True)


def send_ctrl_break(group: int) -> bool:
    """False if we have no console to send it through. Python 3.11's `os.kill` raises `SystemError` then."""
    try:
        win32api.GenerateConsoleCtrlEvent(signal.CTRL_BREAK_EVENT, group)
    except pywintypes.error:
        return False
    return True
