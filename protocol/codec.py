"""Messages to msgpack and back."""

from contextlib import suppress
from functools import cache
from typing import Any, NoReturn, get_args

import attrs
import msgpack

from protocol.codes import FROM_MOD, Code
from protocol.errors import ProtocolError
from protocol.limits import (
    CLOSE_TOO_BIG,
    MAX_ENTRIES,
    MAX_EVENT_DATA_BYTES,
    MAX_EVENT_NUMBER,
    MAX_MESSAGE_BYTES,
    MAX_VALUE_LENGTH,
    MAX_WORD_LENGTH,
)
from protocol.messages import (
    Ack,
    Catalog,
    Command,
    Delta,
    Event,
    FromDaemon,
    FromMod,
    Heartbeat,
    Hello,
    Maid,
    MalformedEvent,
    Other,
    Pair,
    PairingAnswer,
    Result,
    Resync,
    Snapshot,
    Stopping,
    Unpair,
)
from protocol.shapes import (
    Fields,
    check_json,
    check_map,
    optional,
    parse_catalog,
    parse_event_data,
    parse_maids,
    parse_past,
    parse_record,
    required,
    word_or_none,
    words,
)

_CODES = {code.value: code for code in FROM_MOD}
_TYPES: dict[type, str] = {
    Hello: "hello",
    Catalog: "catalog",
    Snapshot: "snapshot",
    Delta: "delta",
    Heartbeat: "heartbeat",
    Result: "result",
    Event: "event",
    Pair: "pair",
    Unpair: "unpair",
    PairingAnswer: "pairing",
    Stopping: "stopping",
    Resync: "resync",
    Ack: "ack",
    Command: "command",
}
_FROM_DAEMON: dict[str, type[FromDaemon]] = {_TYPES[each]: each for each in get_args(FromDaemon)}


def encode(message: FromMod | FromDaemon, at: int | None = None) -> bytes:
    """One websocket message. The mod's side gives `at`."""
    fields = {"type": _TYPES[type(message)], **_fields(message)}
    if type(message) is Event and message.run:
        fields["type"] = "earlier_event"
    if at is not None:
        fields["at"] = at
    return pack(fields)


def pack(value: object) -> bytes:
    # The buffer grows as needed. The default starts at 256 KiB, which costs more than packing a command.
    packed: bytes = msgpack.packb(value, default=_fields, unicode_errors="replace", buf_size=1024)
    return packed


def _fields(record: Any) -> Fields:
    kind: type = type(record)
    if kind is Delta:
        parts = {"add": record.add, "set": record.set, "remove": record.remove}
        return {"seq": record.seq, "tick": record.tick} | {name: part for name, part in parts.items() if part}
    fields = {name: value for name in _names(kind) if (value := getattr(record, name)) is not None}
    if kind is Maid or kind is Event:
        fields = {name: value for name, value in fields.items() if value != ()}
    return {"name": record.name, "owner": record.owner} | fields if kind is Maid else fields


@cache
def _names(kind: type) -> tuple[str, ...]:
    if not attrs.has(kind):
        raise OverflowError(f"msgpack cannot hold this {kind.__name__}")
    return tuple(attrs.fields_dict(kind))


def decode_from_mod(data: bytes | str) -> tuple[FromMod, int] | None:
    """A message and its `at`, or None for a frame that says nothing at all."""
    try:
        fields, strings_checked = unpack(data)
    except ProtocolError as error:
        if salvaged := _salvage_event(data, str(error)):
            return salvaged
        raise
    kind = required(fields, "type", str, "frame")
    message: FromMod
    if kind == "delta":
        message = _delta(fields, strings_checked)
    elif kind == "result":
        code = _CODES.get(required(fields, "code", str, kind), Code.UNKNOWN)
        message = Result(required(fields, "id", str, kind), code, optional(fields, "text", str, kind))
    elif kind == "heartbeat":
        message = Heartbeat(required(fields, "seq", int, kind), required(fields, "tick", int, kind))
    elif kind == "snapshot":
        message = Snapshot(
            required(fields, "seq", int, kind),
            required(fields, "tick", int, kind),
            parse_maids(required(fields, "maids", dict, kind), "snapshot.maids"),
            required(fields, "last", bool, kind),
        )
    elif kind == "catalog":
        message = parse_catalog(fields)
    elif kind == "hello":
        message = _hello(fields)
    elif type(fields.get("at")) is not int:
        return None
    elif _is_event(fields):
        message = _event(fields)
    elif kind == "pair":
        message = _pair(fields)
    elif kind == "unpair" and (player := word_or_none(fields.get("player"))):
        message = Unpair(player)
    elif kind == "stopping":
        message = Stopping()
    else:
        message = Other()
    return message, required(fields, "at", int, kind)


def decode_from_daemon(data: bytes | str) -> FromDaemon | None:
    """A message, or None for one of an unknown type."""
    fields, _ = unpack(data)
    kind = required(fields, "type", str, "frame")
    if kind == "command":
        check_json(fields.get("args"), "command.args")
    record = _FROM_DAEMON.get(kind)
    return parse_record(fields, record, kind) if record else None


def _hello(fields: Fields) -> Hello:
    features = words(fields.get("features"), MAX_ENTRIES)
    run, world = word_or_none(fields.get("run")), word_or_none(fields.get("world"))
    return Hello(required(fields, "mod", str, "hello"), features, run, world)


def _pair(fields: Fields) -> Pair | Other:
    """A malformed one is a frame of an unknown type."""
    player, name, code = (word_or_none(fields.get(each)) for each in ("player", "player_name", "code"))
    confirmed = fields.get("confirmed") is True or None
    return Pair(player, name, code, confirmed) if player and name and code else Other()


def _is_event(fields: Fields) -> bool:
    """Without a usable `n` it is a frame of an unknown type."""
    n, has_run = fields.get("n"), fields.get("type") == "event" or _earlier_run(fields) is not None
    return has_run and type(n) is int and 1 <= n <= MAX_EVENT_NUMBER


def _earlier_run(fields: Fields) -> str | None:
    return word_or_none(fields.get("run")) if fields.get("type") == "earlier_event" else None


def _event(fields: Fields) -> Event | MalformedEvent:
    def word(name: str) -> str:
        if value := word_or_none(fields.get(name)):
            return value
        raise ProtocolError(f"event.{name} must be a string of 1 to {MAX_WORD_LENGTH} characters")

    try:
        kind, data = word("kind"), optional(fields, "data", dict, "event") or {}
        check_json(data, "event.data")
        if len(pack(data)) > MAX_EVENT_DATA_BYTES:
            raise ProtocolError(f"event.data is larger than {MAX_EVENT_DATA_BYTES} bytes")
        return Event(
            fields["at"],
            fields["n"],
            required(fields, "happened", int, "event"),
            kind,
            word("maid"),
            required(fields, "name", str, "event")[:MAX_WORD_LENGTH],
            None if fields.get("owner") is None else word("owner"),
            parse_event_data(kind, data),
            *parse_past(fields),
            _earlier_run(fields),
        )
    except ProtocolError as error:
        return MalformedEvent(fields["n"], str(error), _earlier_run(fields))


def _salvage_event(data: bytes | str, why: str) -> tuple[MalformedEvent, int] | None:
    """Find `n` and `at` in an event that `unpack` refused, such as one with an integer key in its data.

    To close the connection would not help, since the mod would send that event again on the next.
    """
    if isinstance(data, str) or len(data) > MAX_MESSAGE_BYTES:
        return None
    reader = msgpack.Unpacker(max_buffer_size=MAX_MESSAGE_BYTES, max_array_len=0, max_map_len=0)
    reader.feed(data)
    fields: Fields = {}
    with suppress(ValueError, TypeError, msgpack.UnpackException):
        for _ in range(min(reader.read_map_header(), MAX_ENTRIES)):
            if (name := reader.unpack()) in ("type", "n", "at", "run"):
                fields[name] = reader.unpack()
            else:
                reader.skip()
    if _is_event(fields) and type(fields.get("at")) is int:
        return MalformedEvent(fields["n"], why, _earlier_run(fields)), fields["at"]
    return None


def _delta(fields: Fields, strings_checked: bool) -> Delta:
    remove = optional(fields, "remove", dict, "delta") or {}
    check_map(remove, str, "delta.remove")
    return Delta(
        required(fields, "seq", int, "delta"),
        required(fields, "tick", int, "delta"),
        parse_maids(optional(fields, "add", dict, "delta") or {}, "delta.add"),
        # Its inside is checked by the receiver, in the same pass as its keys and values.
        optional(fields, "set", dict, "delta") or {},
        remove,
        strings_checked,
    )


def unpack(data: bytes | str) -> tuple[Fields, bool]:
    """A frame's map, and whether all its strings are UTF-8 and short enough for a value.

    The strict first try lets the C decoder check every string, so that Python need not. To check them
    in Python makes a delta 7% to 10% dearer to decode and apply.
    """
    if isinstance(data, str):
        raise ProtocolError("frame is text, not binary msgpack")
    if len(data) > MAX_MESSAGE_BYTES:
        raise ProtocolError(f"frame is larger than {MAX_MESSAGE_BYTES} bytes", CLOSE_TOO_BIG)
    try:
        try:
            fields, strings_checked = msgpack.unpackb(data, max_str_len=MAX_VALUE_LENGTH, **_LIMITS), True
        except ValueError:
            fields, strings_checked = None, False
        if not strings_checked:  # Outside the handler, which would keep the first try's objects alive.
            fields = msgpack.unpackb(data, unicode_errors="replace", **_LIMITS)
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise ProtocolError(_explain(error)) from None
    if type(fields) is not dict:
        raise ProtocolError("frame must be a map")
    return fields, strings_checked


def _explain(error: Exception) -> str:
    """msgpack raises a plain `ValueError` for each of its limits, so only its wording tells them apart.

    The frame is refused whatever the wording. `test_a_bad_frame_names_its_field` fails if that changes.
    """
    text = str(error)
    if isinstance(error, msgpack.StackError):
        return "frame is nested too deep"
    if "max_array_len" in text or "max_map_len" in text:
        return f"frame has a map or array of more than {MAX_ENTRIES} entries"
    if "max_ext_len" in text:
        return "frame holds an ext type"
    if "map key" in text:
        return "frame has a map key that is not a string"
    return f"frame is not msgpack ({text or type(error).__name__})"


def _refuse_ext(code: int, data: bytes) -> NoReturn:
    raise ProtocolError("frame holds an ext type")


# max_ext_len is what stops timestamps, which never reach the hook.
_LIMITS = {
    "max_array_len": MAX_ENTRIES,
    "max_map_len": MAX_ENTRIES,
    "max_ext_len": 0,
    "ext_hook": _refuse_ext,
}
