"""`maidlink top`: a live view of links, maids and commands. `top_view` draws it."""

import time
from contextlib import suppress

import click
from rich.console import Console
from rich.live import Live
from rich.text import Text

from bridge.app.cli.output import socket_option
from bridge.app.cli.top_view import SORT_KEYS, View
from bridge.base.client import Client
from bridge.base.errors import MaidlinkError
from bridge.base.methods import DaemonStatus, MaidRow, Roster, Status
from bridge.base.system.signals import treat_any_stop_as_ctrl_c
from bridge.base.system.terminal import keyboard
from bridge.base.text import one_line

REFRESH_EVERY = 1.0
PATIENCE = 3.0  # While it waits for a daemon that hangs, the last picture passes for live.
_LETTERS = {"up": "k", "down": "j", "page up": "b", "page down": " ", "home": "g", "end": "G"}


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
    treat_any_stop_as_ctrl_c()  # So that the terminal is put back.
    with (
        suppress(KeyboardInterrupt),
        keyboard() as read_keys,
        Live(console=console, screen=True, auto_refresh=False) as live,
    ):
        problem, due = None, time.monotonic() + REFRESH_EVERY
        while True:
            live.update(problem or view.render(*state, console.width, console.height), refresh=True)
            for key in read_keys(max(0, due - time.monotonic())):
                if key == "q":
                    return
                _press(view, _LETTERS.get(key, key), len(state[1]))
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
