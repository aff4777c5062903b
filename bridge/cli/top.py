"""`maidlink top`: a live view of links, maids and commands. `top_view` draws it."""

import os
import re
import select
import signal
import sys
import termios
import time
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import click
from rich.console import Console
from rich.live import Live
from rich.text import Text

from bridge.cli.output import socket_option
from bridge.cli.top_view import SORT_KEYS, View
from bridge.client import Client
from bridge.errors import MaidlinkError
from bridge.methods import Roster, Status
from bridge.methods.results import DaemonStatus, MaidRow
from bridge.text import one_line

REFRESH_EVERY = 1.0
PATIENCE = 3.0  # While it waits for a daemon that hangs, the last picture passes for live.
_KEY = re.compile(r"\x1b[\[O][\d;]*.|.", re.DOTALL)
# Terminals differ in what they send for the same key.
_LETTERS = {"A": "k", "B": "j", "5~": "b", "6~": " ", "H": "g", "1~": "g", "F": "G", "4~": "G"}


@click.command()
@socket_option
@click.option("--sort", type=click.Choice(list(SORT_KEYS)), default="health", help="The maids' order.")
@click.option("--once", is_flag=True, help="Print one picture with every maid, and exit.")
def top(socket: str | None, sort: str, once: bool) -> None:
    """Watch links, maids and commands live.

    The arrows, PgUp, PgDn, Home and End scroll the maids. s changes their order, r reverses it, and q quits.

    \b
    Example:  maidlink top --sort owner
    """
    console, view, state = Console(), View(sort), fetch(socket)
    if once or not console.is_terminal:
        console.print(view.render(*state, console.width, None))
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the terminal is put back.
    with (
        suppress(KeyboardInterrupt),
        _keyboard() as read_keys,
        Live(console=console, screen=True, auto_refresh=False) as live,
    ):
        problem, due = None, time.monotonic() + REFRESH_EVERY
        while True:
            live.update(problem or view.render(*state, console.width, console.height), refresh=True)
            for key in read_keys(max(0, due - time.monotonic())):
                if key == "q":
                    return
                _press(view, key, len(state[1]))
            if time.monotonic() >= due:
                try:
                    state, problem = fetch(socket), None
                except MaidlinkError as error:  # The last picture would pass for live.
                    problem = Text(f"{one_line(str(error))}; trying again", "red")
                due = time.monotonic() + REFRESH_EVERY


def fetch(socket: str | None) -> tuple[DaemonStatus, list[MaidRow]]:
    """The roster has each maid once, under her newest UUID."""
    with Client(socket, PATIENCE) as client:
        return client.perform(Status()), client.perform(Roster())["maids"]


def _press(view: View, key: str, maids: int) -> None:
    steps = {"k": -1, "j": 1, "b": -view.page, " ": view.page, "g": -maids, "G": maids}
    view.first = max(0, min(view.first + steps.get(key, 0), maids - view.page))
    if key == "s":
        orders = list(SORT_KEYS)
        view.sort, view.reverse, view.first = orders[(orders.index(view.sort) + 1) % len(orders)], False, 0
    elif key == "r":
        view.reverse, view.first = not view.reverse, 0


@contextmanager
def _keyboard() -> Iterator[Callable[[float], list[str]]]:
    """Gives a function that waits some seconds for keys, and returns them as letters."""

    def wait(seconds: float) -> list[str]:
        time.sleep(seconds)
        return []

    def read(seconds: float) -> list[str]:
        if not select.select([sys.stdin], [], [], seconds)[0]:
            return []
        typed = os.read(sys.stdin.fileno(), 1024).decode(errors="ignore") or "q"  # The terminal has closed.
        return [_LETTERS.get(key[2:], key) for key in _KEY.findall(typed)]

    if not (sys.stdin and sys.stdin.isatty()):
        yield wait
        return
    before = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin)
        yield read
    finally:
        with suppress(termios.error):
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
