"""Checks of a decoded frame's fields. Nothing is coerced, and every error names the field."""

import math
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from protocol.errors import ProtocolError
from protocol.limits import (
    MAX_ALIASES,
    MAX_DEPTH,
    MAX_EARLIER,
    MAX_GATHERED_COUNT,
    MAX_ITEMS,
    MAX_TASKS,
    MAX_TOOLS,
    MAX_WORD_LENGTH,
)
from protocol.messages import (
    CHAT,
    DIED,
    GATHERED,
    HURT,
    OWNER_JOINED,
    QUERY_CONTEXT,
    SWITCH_TASK,
    TOOL_BROKE,
    Catalog,
    Maid,
    Tool,
)

T = TypeVar("T")
Fields = dict[str, Any]

MSGPACK_INTEGERS = range(-(2**63), 2**64)
_NAMES = {str: "a string", int: "an integer", bool: "a boolean", dict: "a map", list: "an array"}


def required(fields: Fields, name: str, kind: type[T], where: str) -> T:
    value = fields.get(name)
    if type(value) is not kind:  # Not isinstance: true is no integer.
        raise ProtocolError(f"{where}.{name} must be {_NAMES[kind]}")
    return value


def optional(fields: Fields, name: str, kind: type[T], where: str) -> T | None:
    return None if fields.get(name) is None else required(fields, name, kind, where)


def parse_record(fields: Fields, kind: type[T], where: str) -> T:
    """For a record that forgives nothing but unknown fields, so that its annotations are all of its rules."""
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise ProtocolError(f"{where}: {error}") from None


def word_or_none(value: object) -> str | None:
    """Read a field that the frame can do without, so that no value of it is an error."""
    return value if type(value) is str and 0 < len(value) <= MAX_WORD_LENGTH else None


def words(value: object, most: int) -> tuple[str, ...]:
    """The first words in an array. As in `word_or_none`, anything else counts as absent."""
    return tuple(filter(word_or_none, value))[:most] if type(value) is list else ()


def parse_past(fields: Fields) -> tuple[str | None, tuple[str, ...], tuple[str, ...]]:
    """The `was`, `earlier` and `aliases` of a maid or an event."""
    return (
        word_or_none(fields.get("was")),
        words(fields.get("earlier"), MAX_EARLIER),
        words(fields.get("aliases"), MAX_ALIASES),
    )


def entries(fields: Fields, name: str, where: str) -> Iterator[tuple[Fields, str]]:
    """The maps in an array, each with its place."""
    for index, entry in enumerate(required(fields, name, list, where)):
        place = f"{where}.{name}[{index}]"
        if type(entry) is not dict:
            raise ProtocolError(f"{place} must be a map")
        yield entry, place


def check_map(value: Any, kind: type, where: str) -> None:
    """Check a map from UUIDs to things of one kind."""
    for key, entry in value.items():
        if type(key) is not str:
            raise ProtocolError(f"{where} has a key that is not a string")
        if type(entry) is not kind:
            raise ProtocolError(f"{where}[{key[:36]}] must be {_NAMES[kind]}")


def check_json(value: Any, where: str, depth: int = 0) -> None:
    """Schemas and arguments are passed on as JSON and stored as msgpack, so they must fit both."""
    if depth > MAX_DEPTH:
        raise ProtocolError(f"{where} is nested more than {MAX_DEPTH} deep")
    if isinstance(value, dict):
        if not all(type(key) is str for key in value):
            raise ProtocolError(f"{where} has a key that is not a string")
        value = list(value.values())
    if isinstance(value, list):
        for entry in value:
            check_json(entry, where, depth + 1)
    elif isinstance(value, bytes) or (isinstance(value, float) and not math.isfinite(value)):
        raise ProtocolError(f"{where} holds a value that JSON cannot")
    elif isinstance(value, int) and value not in MSGPACK_INTEGERS:
        raise ProtocolError(f"{where} holds an integer of more than 64 bits")


def parse_maids(maids: Fields, where: str) -> dict[str, Maid]:
    """The values inside are left to `protocol.values`, which forgives."""
    check_map(maids, dict, where)
    parsed = {}
    for uuid, maid in maids.items():
        place = f"{where}[{uuid[:36]}]"
        parsed[uuid] = Maid(
            required(maid, "name", str, place),
            optional(maid, "owner", str, place),
            required(maid, "values", dict, place),
            word_or_none(maid.get("owner_name")),
            *parse_past(maid),
        )
    return parsed


_Position = tuple[float, float, float]
_EVENT_DATA: dict[str, dict[str, object]] = {
    HURT: {"health": float, "max_health": float, "by": str},
    DIED: {"cause": str, "by": str, "position": _Position, "dimension": str, "tombstone": _Position},
    OWNER_JOINED: {"player": str, "player_name": str},
    TOOL_BROKE: {"item": str, "item_name": str},
    CHAT: {"player": str, "player_name": str, "text": str, "language": str},
}


def _fits(value: object, kind: object) -> bool:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return False
    return True


def _counts(items: Fields) -> dict[str, int]:
    return {
        item: count
        for item, count in items.items()
        if word_or_none(item) and type(count) is int and 0 < count <= MAX_GATHERED_COUNT
    }


def parse_event_data(kind: str, data: Fields) -> Fields:
    """Leave out each known field that has the wrong type, so that a bad detail does not lose a death."""
    if kind == CHAT:
        required(data, "text", str, "event.data")
    if kind == GATHERED:
        return {"items": _counts(required(data, "items", dict, "event.data"))}
    types = _EVENT_DATA.get(kind, {})
    return {name: value for name, value in data.items() if name not in types or _fits(value, types[name])}


def parse_catalog(fields: Fields) -> Catalog:
    parts = {name: required(fields, name, list, "catalog") for name in ("categories", "tasks")}
    offered = []
    for tool, place in entries(fields, "tools", "catalog"):
        if tool.get("name") not in (SWITCH_TASK, QUERY_CONTEXT):
            check_json(tool.get("parameters"), f"{place}.parameters")
            offered.append(parse_record(tool, Tool, place))
    catalog = parse_record(parts | {"tools": offered}, Catalog, "catalog")
    categories = catalog.categories
    _check_names("items", [item.key for category in categories for item in category.items], MAX_ITEMS)
    _check_names("categories", [category.id for category in categories], len(categories))
    _check_names("tasks", [task.id for task in catalog.tasks], MAX_TASKS)
    _check_names("tools", [tool.name for tool in catalog.tools], MAX_TOOLS)
    return catalog


def _check_names(what: str, names: list[str], limit: int) -> None:
    if len(names) > limit:
        raise ProtocolError(f"catalog has more than {limit} {what}")
    seen = set()
    for name in names:
        if name in seen:
            raise ProtocolError(f"catalog has {name[:60]!r} twice among its {what}")
        seen.add(name)
