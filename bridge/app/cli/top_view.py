"""Draws one picture of `maidlink top`, for a terminal of any size."""

import re
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from bridge.app.cli.output import age, tick_rate, whereabouts
from bridge.base.methods import CommandRecord, DaemonStatus, MaidRow
from bridge.base.text import listed, name_key, one_line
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
    most: int  # Its greatest width.
    needs: int = 0  # A terminal that is narrower than this does without the column.


_LINKS = (
    Column("SERVER", 20),
    Column("STATE", 10),
    Column("DIALECT", 10, needs=56),
    Column("MAIDS", 6),
    Column("TICKS/S", 7, needs=44),
    Column("AGE", 7),
)
_MAIDS = (
    Column("MAID", 24),
    Column("OWNER", 16),
    Column("SERVER", 16, needs=72),
    Column("HEALTH", 11),
    Column("TASK", 20),
    Column("STATE", 12),
    Column("AGE", 7, needs=60),
)
_COMMANDS = (
    Column("TIME", 8),
    Column("WHO", 20, needs=64),
    Column("MAID", 24),
    Column("COMMAND", 30),
    Column("OUTCOME", 21),
    Column("MS", 5, needs=76),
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
    unheard = [each["chat"] for each in status["voices"] if not each["followed"]]
    if unheard:
        troubles.append(f"nobody follows the lines of {listed(unheard[:5])}; see maidlink check")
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


def _cut(text: Text, width: int) -> Text:
    text.truncate(width, overflow="ellipsis")
    return text


def _table(columns: Sequence[Column], rows: Sequence[Sequence[object]], width: int) -> list[Text]:
    """One line for each row, so that the caller can count them."""
    shown = [number for number, column in enumerate(columns) if column.needs <= width]
    table = Table(
        box=None, padding=(0, 2 if width >= 80 else 1, 0, 0), pad_edge=False, header_style="bold cyan"
    )
    for number in shown:
        table.add_column(_cell(columns[number].title), max_width=columns[number].most)
    for row in rows:
        table.add_row(*(_cell(row[number]) for number in shown))
    lines = Console(width=width, height=1).render_lines(table, pad=False)
    return [_cut(Text.assemble(*((part.text, part.style or "") for part in line)), width) for line in lines]


def _cell(value: object) -> Text:
    """As a `Text`, a name with [brackets] in it is never taken for markup."""
    text = value if isinstance(value, Text) else Text("-" if value is None else one_line(str(value)))
    text.no_wrap = True  # On the cell, since rich narrows the widest columns first only if they may wrap.
    return text
