"""Running under systemd: its journal, and its notify protocol of datagrams to $NOTIFY_SOCKET."""

import logging
import os
import socket
import sys
from collections.abc import Callable

import trio

log = logging.getLogger(__name__)

STATUS_EVERY = 0.5


def notify(*assignments: str) -> None:
    address = os.environ.get("NOTIFY_SOCKET")
    if sys.platform != "win32" and address:
        address = "\0" + address[1:] if address[0] == "@" else address
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
                sock.settimeout(0.5)
                sock.sendto("\n".join(assignments).encode(), address)
        except OSError as error:
            log.warning("cannot notify systemd: %s", error)


async def feed_watchdog() -> None:
    """From the event loop and not a thread, so that a stuck loop is what systemd notices."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    ours = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
    while ours and microseconds.isdecimal() and int(microseconds):
        notify("WATCHDOG=1")
        await trio.sleep(int(microseconds) / 1e6 / 3)


async def report_status(describe: Callable[[], str]) -> None:
    told = None
    while "NOTIFY_SOCKET" in os.environ:
        if (status := describe()) != told:
            notify(f"STATUS={status}")
            told = status
        await trio.sleep(STATUS_EVERY)


def under_journald() -> bool:
    """The variable is inherited, so it counts only if it names our own standard error."""
    try:
        stat = os.fstat(2)
    except OSError:
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{stat.st_dev}:{stat.st_ino}"
