"""Journal entries in words: one line for one entry, and a short text for many."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bridge.jsontext import dumps
from bridge.schemas.catalog import task_path
from bridge.text import duration, inline, listed
from protocol.codes import Code

Data = Mapping[str, Any]

_JUST_NOW = 120.0
_NAME = 60
_DETAIL = 120
_SPEECH = 600
_SUMMARY = 400  # Characters that are kept free for saying what was cut.
# What is cut last comes first. Other kinds come after these.
_PRIORITY = ("missed", "died", "hurt", "revived", "link", "chat", "said", "task", "left", "arrived")
_FOLD_FROM = {"died": 3, "revived": 3, "link": 3}  # Repeats of other kinds are folded from the second.
_NEVER_FOLDED = ("chat", "said")


class Happening(NamedTuple):
    time: float
    server: str
    maid: str  # Her first UUID, so that she is one maid across revivals.
    name: str
    owner_name: str | None
    kind: str
    data: Data


def entry_text(kind: str, name: str, server: str, data: Data, owner_name: str | None = None) -> str:
    """One English line that is safe for a prompt."""
    her = inline(name, _NAME) + (f" ({inline(owner_name, 40)})" if owner_name else "")
    return inline(_line(kind, her, server, data))


def _line(kind: str, her: str, server: str, data: Data) -> str:
    def word(key: str) -> str:
        return inline(str(data.get(key, "")), _DETAIL)

    match kind:
        case "died":
            return f"{her} died{_death(data)}"
        case "revived":
            guess = "seems to have been revived (a guess, from her name and owner)"
            return f"{her} {guess if data.get('guessed') else 'was revived'}"
        case "hurt":
            by = f" by {word('by')}" if data.get("by") else ""
            known = "health" in data and "max_health" in data
            health = f": health {data['health']:.1f} (max {data['max_health']:.1f})" if known else ""
            return f"{her} was badly hurt{by}{health}"
        case "left":
            return f"{her} left ({word('reason') if data.get('seen') else 'unloaded, stored or dead'})"
        case "arrived":
            return f"{her} {'came back' if data.get('reason') == 'returned' else 'arrived'}"
        case "owner_joined":
            return f"{word('player_name') or 'Her owner'} logged in; the nearest of his maids is {her}"
        case "task":
            return f"{her} changed task from {word('from')} to {word('to')}"
        case "command":
            return f"{her} got the command {word('tool')} {word('args')} from {word('who')}: {word('code')}"
        case "link":
            return f"The link to the server {server} {'is down' if data.get('down') else 'is back'}"
        case "chat":
            return f"{word('player_name') or 'A player'} said to {her} in the game: {_quoted(data)}"
        case "said":
            said = "may have said" if data.get("code") == Code.UNKNOWN else "said"
            return f"{her} {said} in the game: {_quoted(data)}"
        case "missed":
            count = f"Events ({data['count']})" if data.get("count") else "Some entries"
            where = f" of the server {server}" if server else ""
            return f"{count}{where} are lost, so there may be more to tell"
    return f"{her}: {inline(kind, _NAME)}" + (f" {inline(dumps(data), 200)}" if data else "")


def _quoted(data: Data) -> str:
    """As a JSON string, so that no text can end the quotation and pass for another speaker."""
    return dumps(inline(str(data.get("text", "")), _SPEECH))


def _death(data: Data) -> str:
    cause, by, dimension = (inline(str(data.get(key) or ""), _DETAIL) for key in ("cause", "by", "dimension"))
    text = f", killed by {by}" if by and by not in cause else ""  # The game's own message may name him.
    text += f" (cause: {cause})" if cause else ""
    if position := data.get("position"):
        text += f", at {_block(position)}"
    text += f" in {task_path(dimension)}" if dimension else ""
    return (
        f"{text}; her things are in a tombstone at {_block(data['tombstone'])}"
        if _has_tombstone(data)
        else text
    )


def _has_tombstone(data: Data) -> bool:
    """Releases that knew no tombstone stored whatever a mod sent under that name."""
    place = data.get("tombstone")
    return isinstance(place, list) and all(isinstance(each, int | float) for each in place)


def _block(position: Sequence[float]) -> str:
    return ", ".join(str(math.floor(each)) for each in position)


def history_text(
    happenings: Sequence[Happening], now: float, budget: int, more: bool, *, for_turn: bool = False
) -> str:
    """Oldest first, with repeats folded. Deaths and injuries are the last to be cut.

    `more` says that there are entries beyond these. A turn names the owners elsewhere, and its
    latest news needs no time.
    """
    with_owners = not for_turn and len({each.owner_name for each in happenings if each.maid}) > 1

    def line(run: list[Happening]) -> str:
        first, last = run[0], run[-1]
        text = entry_text(
            last.kind, last.name, last.server, last.data, last.owner_name if with_owners else None
        )
        when = "" if for_turn and now - last.time < _JUST_NOW else f"{_ago(now, last)}: "
        return f"- {when}{text}" + (f" ({len(run)} times since {_ago(now, first)})" if len(run) > 1 else "")

    runs = _folded(happenings)
    lines = {index: line(run) for index, run in enumerate(runs)}
    footer = "- There are more entries than these." if more else ""
    if sum(len(each) + 1 for each in lines.values()) + len(footer) > budget:
        room, cut = budget - _SUMMARY, []
        for index in sorted(lines, key=lambda index: (_priority(runs[index][0].kind), -index)):
            if (room := room - len(lines[index]) - 1) < 0:
                del lines[index]
                cut += runs[index]
        footer = _summary(cut, more)
    return "\n".join(filter(None, [*lines.values(), footer]))


def _ago(now: float, happening: Happening) -> str:
    return f"{duration(max(0.0, now - happening.time))} ago"


def _priority(kind: str) -> int:
    return _PRIORITY.index(kind) if kind in _PRIORITY else len(_PRIORITY)


def _folded(happenings: Sequence[Happening]) -> list[list[Happening]]:
    """Runs of like entries about one maid, each in the place of its last entry."""
    groups: dict[object, list[tuple[int, Happening]]] = {}
    for index, each in enumerate(happenings):
        alike = (each.data.get("tool"), each.data.get("code")) if each.kind == "command" else ()
        key = index if each.kind in _NEVER_FOLDED else (each.server, each.maid, each.kind, alike)
        groups.setdefault(key, []).append((index, each))
    runs: list[list[tuple[int, Happening]]] = []
    for group in groups.values():
        runs += [group] if len(group) >= _FOLD_FROM.get(group[0][1].kind, 2) else [[each] for each in group]
    runs.sort(key=lambda run: run[-1][0])
    return [[happening for _, happening in run] for run in runs]


def _summary(cut: list[Happening], more: bool) -> str:
    counts = Counter(each.kind if each.kind in (*_PRIORITY, "command") else "other" for each in cut)
    text = f"- Not shown, to save space: {', '.join(f'{count} {kind}' for kind, count in counts.items())}"
    text += " and more." if more else "."
    if dead := list(dict.fromkeys(inline(each.name, 20) for each in cut if each.kind == "died")):
        most = next(n for n in range(len(dead), 0, -1) if n == 1 or len(listed(dead, n)) <= _SUMMARY // 2)
        text += f" Those who died: {listed(dead, most)}."
    return text
