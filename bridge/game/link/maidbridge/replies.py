"""Reads MaidBridge's replies. Each function gives a checked value, or raises `BadReply`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from attrs import frozen

from bridge.base.errors import Invalid
from bridge.base.jsontext import loads
from bridge.game.link.maidbridge.refusals import AGENT_MODE_IS_OFF, MESSAGE_BRIDGE_IS_OFF, BadReply, Refusal
from protocol.codec import pack
from protocol.errors import ProtocolError
from protocol.limits import MAX_DEPTH
from protocol.messages import QUERY_CONTEXT, SWITCH_TASK, Catalog, Tool
from protocol.shapes import (
    MSGPACK_INTEGERS,
    check_json,
    entries,
    optional,
    parse_catalog,
    required,
    word_or_none,
)

Payload = dict[str, Any]

MAX_LINE_LENGTH = 1024  # The game's own screen takes 128.
MAX_SCHEMA_BYTES = 256 * 1024

# The registry comes in a hash map's order. These go in the order that the game shows them in.
_CATEGORY_ORDER = "world equipment user status effects position nearby_entities".split()  # noqa: SIM905
_TASK_ORDER = [
    f"touhou_little_maid:{path}"
    for path in (  # noqa: SIM905
        "idle attack ranged_attack crossbow_attack danmaku_attack trident_attack farm sugar_cane melon cocoa "
        "honey grass snow feed shears milk torch feed_animal fishing extinguishing board_games"
    ).split()
]
# The daemon makes the first two itself. The others go on in the game's own chat, and never answer.
_NOT_OFFERED = (SWITCH_TASK, QUERY_CONTEXT, "query_minecraft_wiki", "use_skill")


@frozen
class Summary:
    uuid: str
    name: str
    owner: str | None
    alive: bool


@frozen
class Settings:
    """The mod's switches, as a handshake shows them."""

    queries: bool
    calls: bool
    agent_mode: bool
    message_bridge: bool

    def off_for_speech(self) -> list[str]:
        needed = {AGENT_MODE_IS_OFF: self.agent_mode, MESSAGE_BRIDGE_IS_OFF: self.message_bridge}
        return [advice for advice, on in needed.items() if not on]


@frozen
class Turn:
    """A line to a maid, which waits for an answer."""

    id: str
    maid: str
    data: dict[str, Any]  # As in a native mod's `chat` event.
    injected: bool  # By a program, with `maid.message.in`.


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (ProtocolError, Invalid) as error:
        raise BadReply(f"a reply that cannot be read: {error}") from None


def envelope(data: bytes | str) -> tuple[str, str | None, Payload | Refusal | BadReply]:
    """A frame's type, which request it answers, if any, and with what."""
    with _reading():
        if not isinstance(frame := loads(data), dict):
            raise Invalid("it is not a JSON object")
        kind, reply_to = str(frame.get("type")), optional(frame, "reply_to", str, "frame")
    try:
        with _reading():
            payload = required(frame, "payload", dict, "frame")
            if kind == "bridge.error":
                return kind, reply_to, Refusal(required(payload, "error", str, "payload"))
    except BadReply as error:
        return kind, reply_to, error
    return kind, reply_to, payload


def settings(payload: Payload) -> Settings:
    with _reading():
        found = required(payload, "capabilities", dict, "payload")
    names = ("maid_api_exposure", "maid_api_call", "maid_agent_turn_request", "maid_message_bridge")
    return Settings(*(found.get(name) is True for name in names))


def turn(payload: Payload) -> Turn:
    with _reading():
        speaker = required(payload, "speaker", dict, "payload")
        text = required(required(payload, "message", dict, "payload"), "text", str, "payload.message")
        maid = required(required(payload, "maid", dict, "payload"), "uuid", str, "payload.maid")
    if (id := word_or_none(payload.get("turn_id"))) is None:
        raise BadReply("a turn without a usable id")
    fields = {"player": "uuid", "player_name": "name", "language": "language"}
    data = {ours: word for ours, theirs in fields.items() if (word := word_or_none(speaker.get(theirs)))}
    # A program may name any speaker, but the mod always adds `description` to one, and never to a player.
    injected = "description" in speaker or "player" not in data
    return Turn(id, maid, data | {"text": text[:MAX_LINE_LENGTH]}, injected)


def summary(payload: Payload) -> Summary:
    with _reading():
        return _summary(required(payload, "maid", dict, "payload"), "payload.maid")


def summaries(payload: Payload) -> list[Summary]:
    with _reading():
        return [_summary(*entry) for entry in entries(payload, "maids", "payload")]


def _summary(maid: Payload, where: str) -> Summary:
    return Summary(
        required(maid, "uuid", str, where),
        required(maid, "name", str, where),
        optional(optional(maid, "owner", dict, where) or {}, "uuid", str, f"{where}.owner") or None,
        required(maid, "alive", bool, where),
    )


def _registry(payload: Payload, kind: str, order: list[str]) -> list[Payload]:
    found = list(entries(required(payload, "registries", dict, "payload"), kind, "payload.registries"))
    ids = [required(entry, "id", str, where) for entry, where in found]
    places = [(order.index(id) if id in order else len(order), id) for id in ids]
    return [found[index][0] for index in sorted(range(len(found)), key=places.__getitem__)]


def catalog(contexts: Payload, tasks: Payload) -> Catalog:
    """With each key standing in for its label, which the registry does not give."""
    with _reading():
        categories = [
            {
                "id": entry["id"],
                "summary": entry.get("description") or entry["id"],
                "prompt": entry.get("prompt_context"),
                "items": [
                    {"key": key, "label": key} for key in required(entry, "context_keys", list, entry["id"])
                ],
            }
            for entry in _registry(contexts, "contexts", _CATEGORY_ORDER)
        ]
        listed = [
            {"id": entry["id"], "summary": entry.get("description")}
            for entry in _registry(tasks, "tasks", _TASK_ORDER)
        ]
        return parse_catalog({"categories": categories, "tasks": listed, "tools": []})


def tool_names(payload: Payload) -> list[str]:
    with _reading():
        names = dict.fromkeys(entry["id"] for entry in _registry(payload, "tools", []))
    return [name for name in names if name not in _NOT_OFFERED]


def tool(payload: Payload, name: str) -> Tool:
    with _reading():
        for schema, where in entries(payload, "schemas", "payload"):
            if schema.get("id") == name:
                check_json(parameters := _storable(required(schema, "parameters", dict, where)), where)
                if len(pack(parameters)) > MAX_SCHEMA_BYTES:
                    raise BadReply(f"it is larger than {MAX_SCHEMA_BYTES} bytes")
                return Tool(name, optional(schema, "summary", str, where) or name, parameters)
    raise BadReply("the reply lacks that tool's schema")


def _storable(value: Any, depth: int = 0) -> Any:
    """JSON's integers have no limit, and msgpack's have 64 bits. A larger one becomes the nearest float."""
    if depth > MAX_DEPTH:
        return value  # `check_json` refuses it.
    if isinstance(value, dict):
        return {key: _storable(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_storable(each, depth + 1) for each in value]
    if isinstance(value, int) and value not in MSGPACK_INTEGERS:
        return float(max(-sys.float_info.max, min(value, sys.float_info.max)))
    return value


def item(payload: Payload, key: str) -> tuple[str, str | None]:
    """The label and value from a query by key, which is the only way to get them apart exactly."""
    with _reading():
        for entry, where in entries(payload, "values", "payload"):
            if entry.get("key") == key:
                return required(entry, "label", str, where), optional(entry, "value", str, where)
    raise BadReply("the reply lacks that key")


def values(payload: Payload, labels: dict[str, str]) -> dict[str, str]:
    """A whole category's values. A label and a value may both hold ": ", so the label must be known."""
    found = {}
    with _reading():
        for entry, where in entries(payload, "values", "payload"):
            key, text = required(entry, "key", str, where), required(entry, "text", str, where)
            if key in labels:
                if not text.startswith(start := f"- {labels[key]}: "):
                    raise BadReply(f"the label of {key} has changed")
                found[key] = text.removeprefix(start)
    return found
