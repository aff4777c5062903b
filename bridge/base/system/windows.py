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
import win32console
import win32file
import win32security

_SYSTEM, _ADMINISTRATORS = "SY", "BA"  # They can read any file, as root can.
_KEY_NAMES = {0x21: "page up", 0x22: "page down", 0x23: "end", 0x24: "home", 0x26: "up", 0x28: "down"}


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
def turn_console_events_into_sigterm() -> None:
    """For Ctrl-Break and the closing of the window.

    At a closing, Windows ends the process as soon as the handler returns, or else after about 5 s.
    """

    def handle(event: int) -> bool:
        if event == signal.CTRL_C_EVENT:
            return False  # Python makes SIGINT of it.
        signal.raise_signal(signal.SIGTERM)
        if event != signal.CTRL_BREAK_EVENT:
            time.sleep(30)  # On a thread of its own, which ends with the process.
        return True

    win32api.SetConsoleCtrlHandler(handle, True)


def send_ctrl_break(group: int) -> bool:
    """False if we have no console to send it through. Python 3.11's `os.kill` raises `SystemError` then."""
    try:
        win32api.GenerateConsoleCtrlEvent(signal.CTRL_BREAK_EVENT, group)
    except pywintypes.error:
        return False
    return True


def pressed_keys() -> list[str]:
    """The keys that wait in the console, without waiting for any."""
    try:
        console = win32console.GetStdHandle(win32console.STD_INPUT_HANDLE)
        waiting = console.GetNumberOfConsoleInputEvents()
    except pywintypes.error:  # NUL passes for a terminal.
        return []
    events = console.ReadConsoleInput(waiting) if waiting else ()
    keys = [each for each in events if each.EventType == win32console.KEY_EVENT and each.KeyDown]
    return [_KEY_NAMES.get(key.VirtualKeyCode, key.Char) for key in keys]
