"""Messages to msgpack and back."""

from functools import cache
from typing import Any, NoReturn

import attrs
import msgpack

from protocol.errors import ProtocolError
from protocol.limits import CLOSE_TOO_BIG, MAX_ENTRIES, MAX_MESSAGE_BYTES, MAX_VALUE_LENGTH
from protocol.messages import (
    Code,
    Command,
    Delta,
    FromDaemon,
    FromMod,
    Heartbeat,
    Hello,
    Maid,
    Other,
    Result,
    Resync,
    Snapshot,
)
from protocol.shapes import Fields, check_json, check_map, optional, parse_catalog, parse_maids, required

_CODES = {code.value: code for code in Code}


def encode(message: FromMod | FromDaemon, at: int | None = None) -> bytes:
    """One websocket message. The mod's side gives `at`."""
    fields = {"type": type(message).__name__.lower(), **_fields(message)}
    if at is not None:
        fields["at"] = at
    return pack(fields)


def pack(value: object) -> bytes:
    # The buffer grows as needed. The default starts at 256 KiB, which costs more than packing a command.
    packed: bytes = msgpack.packb(value, default=_fields, unicode_errors="replace", buf_size=1024)
    return packed


def _fields(record: Any) -> Fields:
    kind: type = type(record)
    if kind is Maid:
        return {"name": record.name, "owner": record.owner, "values": record.values}
    if kind is Delta:
        parts = {"add": record.add, "set": record.set, "remove": record.remove}
        return {"seq": record.seq, "tick": record.tick} | {name: part for name, part in parts.items() if part}
    return {name: value for name in _names(kind) if (value := getattr(record, name)) is not None}


@cache
def _names(kind: type) -> tuple[str, ...]:
    if not attrs.has(kind):
        raise OverflowError(f"msgpack cannot hold this {kind.__name__}")
    return tuple(attrs.fields_dict(kind))


def decode_from_mod(data: bytes | str) -> tuple[FromMod, int] | None:
    """A message and its `at`, or None for a frame that says nothing at all."""
    fields, sound_strings = unpack(data)
    kind = required(fields, "type", str, "frame")
    message: FromMod
    if kind == "delta":
        message = _delta(fields, sound_strings)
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
        message = Hello(required(fields, "mod", str, kind))
    elif type(fields.get("at")) is int:
        message = Other()
    else:
        return None
    return message, required(fields, "at", int, kind)


def decode_from_daemon(data: bytes | str) -> FromDaemon | None:
    """A message, or None for one of an unknown type."""
    fields, _ = unpack(data)
    kind = required(fields, "type", str, "frame")
    if kind == "resync":
        return Resync()
    if kind != "command":
        return None
    args = required(fields, "args", dict, kind)
    check_json(args, "command.args")
    return Command(
        required(fields, "id", str, kind),
        required(fields, "maid", str, kind),
        required(fields, "tool", str, kind),
        args,
        required(fields, "deadline", int, kind),
    )


def _delta(fields: Fields, sound_strings: bool) -> Delta:
    remove = optional(fields, "remove", dict, "delta") or {}
    check_map(remove, str, "delta.remove")
    return Delta(
        required(fields, "seq", int, "delta"),
        required(fields, "tick", int, "delta"),
        parse_maids(optional(fields, "add", dict, "delta") or {}, "delta.add"),
        # Its inside is checked by the receiver, in the same pass as its keys and values.
        optional(fields, "set", dict, "delta") or {},
        remove,
        sound_strings,
    )


def unpack(data: bytes | str) -> tuple[Fields, bool]:
    """A frame's map, and whether all its strings are UTF-8 and short enough for a value.

    The strict first try lets the C decoder check every string, so that Python need not.
    """
    if isinstance(data, str):
        raise ProtocolError("frame is text, not binary msgpack")
    if len(data) > MAX_MESSAGE_BYTES:
        raise ProtocolError(f"frame is larger than {MAX_MESSAGE_BYTES} bytes", CLOSE_TOO_BIG)
    try:
        try:
            fields, sound_strings = msgpack.unpackb(data, max_str_len=MAX_VALUE_LENGTH, **_LIMITS), True
        except ValueError:
            fields, sound_strings = None, False
        if not sound_strings:  # Outside the handler, which would keep the first try's objects alive.
            fields = msgpack.unpackb(data, unicode_errors="replace", **_LIMITS)
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise ProtocolError(_explain(error)) from None
    if type(fields) is not dict:
        raise ProtocolError("frame must be a map")
    return fields, sound_strings


def _explain(error: Exception) -> str:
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
