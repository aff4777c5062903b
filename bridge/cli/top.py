"""`maidlink top`: a live view of links, maids and commands."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress

import click
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from bridge.cli.output import age, socket_option, tick_rate, whereabouts
from bridge.client import Client
from bridge.errors import MaidlinkError
from bridge.methods import Maids, Status
from bridge.methods.results import CommandRecord, DaemonStatus, MaidRow
from bridge.text import one_line
from protocol.codes import ACTED

COMMANDS_SHOWN = 5
_STYLES = {"live": "green", "syncing": "yellow", "old": "yellow", "unloaded": "dim", "UNKNOWN": "yellow"}
_STYLES |= dict.fromkeys(ACTED, "green")


@click.command()
@socket_option
@click.option("--once", is_flag=True, help="Print one picture, and exit.")
def top(socket: str | None, once: bool) -> None:
    """Watch links, maids and commands live, until Ctrl-C.

    \b
    Example:  maidlink top
    """
    console = Console()
    if once or not console.is_terminal:
        console.print(picture(socket, console.height))
        return
    first = picture(socket, console.height)
    with suppress(KeyboardInterrupt), Live(first, console=console, screen=True, auto_refresh=False) as live:
        while True:
            live.refresh()
            time.sleep(1)
            try:
                live.update(picture(socket, console.height))
            except MaidlinkError as error:  # The last picture would pass for live.
                live.update(Text(f"{one_line(str(error))}; trying again", "red"))


def picture(socket: str | None, height: int) -> RenderableType:
    with Client(socket) as client:
        return render(client.perform(Status()), client.perform(Maids(keys=["work_task", "healthy"])), height)


def render(status: DaemonStatus, maids: list[MaidRow], height: int) -> RenderableType:
    servers, commands = status["servers"], status["commands"][-COMMANDS_SHOWN:]
    links = _table(
        {"SERVER": 18, "STATE": 10, "DIALECT": 11, "MAIDS": 7, "TICKS/S": 9, "AGE": 8},
        (
            (name, _state(each["state"]), each["dialect"], each["maids"], tick_rate(each), age(each["age"]))
            for name, each in servers.items()
        ),
    )
    troubles = [
        Text(one_line(f"{name}: {trouble}"), "yellow", no_wrap=True, overflow="ellipsis")
        for name, each in servers.items()
        for trouble in [each["state"] != "live" and each["last_error"], *each["problems"]][:3]
        if trouble
    ]
    room = max(1, height - len(servers) - len(troubles) - len(commands) - 6)
    shown = sorted(maids, key=lambda maid: not maid["present"])[:room]
    mirrored = _table(
        {"MAID": 18, "SERVER": 10, "TASK": 15, "HEALTH": 15, "STATE": 8, "AGE": 7},
        (
            (
                *(maid["name"], maid["server"], maid["values"].get("work_task", "-").split(":")[-1]),
                *(maid["values"].get("healthy"), _state(whereabouts(maid)), age(maid["age"])),
            )
            for maid in shown
        ),
    )
    recent = _table(
        {"TIME": 8, "WHO": 7, "MAID": 12, "COMMAND": 18, "OUTCOME": 21, "MS": 5},
        (
            (
                *(time.strftime("%H:%M:%S", time.localtime(each["at"])), each["who"], each["name"]),
                *(_command(each), _state(each["code"]), f"{each['seconds'] * 1000:.0f}"),
            )
            for each in reversed(commands)
        ),
    )
    more = [Text(f"… and {len(maids) - room} more", "dim")] * (len(maids) > room)
    return Group(links, *troubles, Text(), mirrored, *more, Text(), recent)


def _command(record: CommandRecord) -> str:
    task = re.search(r'"task_id":"(?:[^":]*:)?([^"]*)"', record["args"])
    return f"task {task[1]}" if task else str(record["tool"])


def _state(word: str) -> Text:
    return Text(one_line(word), _STYLES.get(word, "red"))


def _table(widths: dict[str, int], rows: Iterable[Iterable[object]]) -> Table:
    """Every cell is a `Text`, so that a name with [brackets] in it is never taken for markup."""
    columns = (Column(title, width=width, no_wrap=True) for title, width in widths.items())
    table = Table(*columns, box=None, padding=(0, 1, 0, 0), header_style="bold cyan")
    for row in rows:
        table.add_row(
            *(c if isinstance(c, Text) else Text("-" if c is None else one_line(str(c))) for c in row)
        )
    return table
