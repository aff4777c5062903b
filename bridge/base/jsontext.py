"""JSON from outside, and JSON for outside."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec.json

from bridge.base.errors import Invalid

PIECE_BYTES = 256 * 1024
# JavaScript and Java send half of a surrogate pair when they cut a text in the middle of an emoji.
_HALF_A_PAIR = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)

_encode = msgspec.json.Encoder(enc_hook=repr).encode


def loads(data: bytes | str) -> Any:
    """Parse, or raise `Invalid`. Every string in the result can be encoded as UTF-8."""
    try:
        text = data if isinstance(data, str) else data.decode()
        if "\\ud" in text or "\\uD" in text:
            text = _HALF_A_PAIR.sub(lambda found: found[1] or "\ufffd", text)
        return msgspec.json.decode(text.removeprefix("\ufeff"))
    except (UnicodeDecodeError, UnicodeEncodeError) as error:
        raise Invalid(f"not UTF-8 at byte {error.start}") from None
    except RecursionError:
        raise Invalid("JSON is nested too deep") from None
    except msgspec.DecodeError as error:
        if number := re.search(r"[:,\[]\s*(NaN|-?Infinity)\s*[,\]}]", text):  # Python's `json` writes these.
            raise Invalid(f"not JSON: {number[1]} is not a finite number") from None
        raise Invalid(f"not JSON: {str(error).removeprefix('JSON is malformed: ')}") from None


def dump_bytes(value: object) -> bytes:
    try:
        return _encode(value)
    except (TypeError, UnicodeEncodeError):
        return _encode(_encodable(value))


def _encodable(value: object) -> object:
    """A file's name or a plugin's text may hold half a surrogate pair, and a mod's map any kind of key."""
    if isinstance(value, dict):
        return {
            _encodable(key) if isinstance(key, str) else dumps(key): _encodable(each)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [_encodable(each) for each in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def dump_in_pieces(items: list[Any]) -> Iterator[bytes]:
    """A list that is not empty, in pieces of about `PIECE_BYTES` each."""
    start, count = 0, 1
    while start < len(items):
        piece = dump_bytes(items[start : start + count])
        yield (b"," if start else b"[") + piece[1:-1]
        start += count
        count = max(1, min(2 * count, count * PIECE_BYTES // len(piece)))
    yield b"]"


def dumps(value: object) -> str:
    return dump_bytes(value).decode()
