"""Draws one picture of `maidlink top`, for a terminal of any size."""

import re
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from bridge.cli.output import age, tick_rate, whereabouts
from bridge.methods.results import CommandRecord, DaemonStatus, MaidRow
from bridge.text import name_key, one_line
from protocol.codes import ACTED
from protocol.limits import HURT_AT

COMMANDS_SHOWN = 5
MIN_MAID_ROWS = 5  # The commands give way before the maids get fewer.
_STYLES = {"live": "green", "syncing": "yellow", "old": "yellow", "UNKNOWN": "yellow"}
_STYLES |= dict.fromkeys(("unloaded", "gone", "unseen"), "dim") | dict.fromkeys(ACTED, "green")


def _owner(maid: MaidRow) -> str:
    return maid["owner_name"] or (maid["owner"] or "")[:8]


def _task(maid: MaidRow) -> str:
    return maid.get("task", "").split(":")[-1]


def _health_share(maid: MaidRow) -> float:
    return maid["health"] / maid["max_health"] if "health" in maid else 1


# Maids that a key does not tell apart keep the roster's order.
SORT_KEYS: dict[str, Callable[[MaidRow], Any]] = {
    "health": lambda maid: (not maid["present"], _health_share(maid)),
    "name": lambda maid: name_key(maid["name"]),
    "owner": lambda maid: (not _owner(maid), _owner(maid).casefold()),
    "task": _task,
    "state": lambda maid: (not maid["present"], whereabouts(maid)),
    "server": lambda maid: maid["server"],
}


class Column(NamedTuple):
    title: str
    least: int  # It is never narrower, unless its cells are.
    most: int
    optional: int = 0  # On a narrow terminal the column with the highest number goes first. 0 stays.


_LINKS = (
    Column("SERVER", 8, 20),
    Column("STATE", 10, 10),
    Column("DIALECT", 10, 10, optional=2),
    Column("MAIDS", 6, 6),
    Column("TICKS/S", 7, 7, optional=1),
    Column("AGE", 7, 7),
)
_MAIDS = (
    Column("MAID", 10, 24),
    Column("OWNER", 7, 16),
    Column("SERVER", 8, 16, optional=2),
    Column("HEALTH", 7, 11),
    Column("TASK", 8, 20),
    Column("STATE", 8, 12),
    Column("AGE", 7, 7, optional=1),
)
_COMMANDS = (
    Column("TIME", 8, 8),
    Column("WHO", 7, 20, optional=1),
    Column("MAID", 10, 24),
    Column("COMMAND", 12, 30),
    Column("OUTCOME", 12, 21),
    Column("MS", 5, 5, optional=2),
)


class View:
    """What the user has chosen: the order of the maids, and how far they are scrolled."""

    def __init__(self, sort: str = "health") -> None:
        self.sort, self.reverse = sort, False
        self.first = 0
        self.page = 1  # How many maids the last picture had room for.

    def render(
        self, status: DaemonStatus, maids: Sequence[MaidRow], width: int, height: int | None
    ) -> RenderableType:
        """With no height it shows every maid, and no keys."""
        above, below = _links(status, width), _commands(status["commands"][-COMMANDS_SHOWN:], width)
        maids = sorted(maids, key=SORT_KEYS[self.sort], reverse=self.reverse)
        if height is None:
            return Group(*above, Text(), *_maids(maids, width), *below)
        room = height - 3  # A blank line, the maids' heading, and the last line.
        least = min(MIN_MAID_ROWS, len(maids))
        if len(above) > (most := max(2, room - least)):
            above = [*above[: most - 1], _cut(Text("… see maidlink status", "yellow"), width)]
        spare = room - least - len(above)
        below = below[:spare] if spare > 2 else []
        self.page = max(1, room - len(above) - len(below))
        self.first = max(0, min(self.first, len(maids) - self.page))
        shown = maids[self.first : self.first + self.page]
        lines = [*above, Text(), *_maids(shown, width), *below]
        lines += [Text()] * (height - 1 - len(lines))
        place = f"{self.first + 1}-{self.first + len(shown)}/{len(maids)}" if maids else "no maids"
        order = f"-{self.sort}" if self.reverse else self.sort
        keys = (
            "↑↓ PgUp PgDn: scroll  s: sort  r: reverse  q: quit" if width >= 76 else "↑↓ s:sort r:rev q:quit"
        )
        return Group(*lines, _cut(Text(f"{place} by {order}  {keys}", "dim"), width))


def _links(status: DaemonStatus, width: int) -> list[Text]:
    servers = status["servers"]
    rows = [
        (name, _state(each["state"]), each["dialect"], each["maids"], tick_rate(each), age(each["age"]))
        for name, each in servers.items()
    ]
    troubles = [
        f"{name}: {trouble}"
        for name, each in servers.items()
        for trouble in [each["state"] != "live" and each["last_error"], *each["problems"]][:3]
        if trouble
    ]
    if store_error := status["store_error"]:
        troubles.insert(0, store_error)
    return [*_table(_LINKS, rows, width), *(_cut(Text(one_line(each), "yellow"), width) for each in troubles)]


def _maids(maids: Sequence[MaidRow], width: int) -> list[Text]:
    rows = [
        (
            *(maid["name"], _owner(maid) or None, maid["server"], _health(maid), _task(maid) or None),
            *(_state(whereabouts(maid)), age(maid["age"])),
        )
        for maid in maids
    ]
    return _table(_MAIDS, rows, width)


def _health(maid: MaidRow) -> Text | None:
    if "health" not in maid:
        return None
    numbers = f"{round(maid['health'], 1):g}/{round(maid['max_health'], 1):g}"
    return Text(numbers, "red" if _health_share(maid) <= HURT_AT else "")


def _commands(commands: Sequence[CommandRecord], width: int) -> list[Text]:
    rows = [
        (
            *(time.strftime("%H:%M:%S", time.localtime(each["at"])), each["who"], each["name"]),
            *(_command(each), _state(each["code"]), f"{each['seconds'] * 1000:.0f}"),
        )
        for each in reversed(commands)
    ]
    return [Text(), *_table(_COMMANDS, rows, width)] if rows else []


def _command(record: CommandRecord) -> str:
    task = re.search(r'"task_id":"(?:[^":]*:)?([^"]*)"', record["args"])
    return f"task {task[1]}" if task else record["tool"].removeprefix("maidlink:")


def _state(word: str) -> Text:
    return Text(one_line(word), _STYLES.get(word, "red"))


def _cut(text: Text, width: int, *, pad: bool = False) -> Text:
    text.truncate(width, overflow="ellipsis", pad=pad)
    return text


def _table(columns: Sequence[Column], rows: Sequence[Sequence[object]], width: int) -> list[Text]:
    """Every cell is a `Text`, so that a name with [brackets] in it is never taken for markup."""
    lines = [[Text(column.title, "bold cyan") for column in columns]]
    for row in rows:
        lines.append(
            [c if isinstance(c, Text) else Text("-" if c is None else one_line(str(c))) for c in row]
        )
    widths, gap = _widths(
        columns, [max(each.cell_len for each in cells) for cells in zip(*lines, strict=True)], width
    )
    table = []
    for cells in lines:
        line = Text(" " * gap).join(_cut(cells[number], each, pad=True) for number, each in widths.items())
        line.rstrip()
        table.append(_cut(line, width))
    return table


def _widths(columns: Sequence[Column], longest: Sequence[int], width: int) -> tuple[dict[int, int], int]:
    """The width of each column that is shown, by its number, and the gap between two."""
    wanted = [min(column.most, cells) for column, cells in zip(columns, longest, strict=True)]
    widths = {number: min(column.least, wanted[number]) for number, column in enumerate(columns)}

    def spare() -> int:
        return width - sum(widths.values()) - (len(widths) - 1)

    for number in sorted(widths, key=lambda number: -columns[number].optional):
        if spare() < 0 and columns[number].optional:
            del widths[number]
    while spare() < 0 and max(widths.values()) > 1:
        widths[max(widths, key=widths.__getitem__)] -= 1
    while spare() > 0 and (short := [number for number in widths if widths[number] < wanted[number]]):
        widths[min(short, key=widths.__getitem__)] += 1
    return widths, 1 + min(2, max(0, spare()) // (len(widths) - 1))
