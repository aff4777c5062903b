"""One entry in words. `digest.py` makes a text of many."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from bridge.base.jsontext import dumps, loads
from bridge.base.text import inline, keys_as_words
from bridge.game.schemas.catalog import task_path
from bridge.journal.entries import Row
from protocol.codes import Code
from protocol.messages import DIED, HURT

Data = Mapping[str, Any]

_NAME = 60
_DETAIL = 120
_SPEECH = 600


def name_and_data(row: Row) -> tuple[str, dict[str, Any]]:
    """With keys as words. A dedicated server names a maid by a key, also as an attacker."""
    data = loads(row.data)
    if row.kind in (DIED, HURT):
        data |= {key: keys_as_words(data[key]) for key in ("by", "cause") if isinstance(data.get(key), str)}
    return keys_as_words(row.name), data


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
        case "task" if "from" not in data:
            return f"{her} changed task to {word('to')}"
        case "task" if data["from"] == data.get("to"):
            return f"{her} changed task and went back to {word('to')}"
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
