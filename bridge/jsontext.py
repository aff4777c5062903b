"""JSON from outside, and JSON for outside.

msgspec is several times faster than `json`, but takes only flawless text. What it refuses goes to
`json`, which can mend half a surrogate pair and says better what is wrong.
"""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import msgspec.json

from bridge.errors import Invalid

PIECE_BYTES = 256 * 1024
_SURROGATE = re.compile("[\ud800-\udfff]")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


_fast_decode = msgspec.json.Decoder().decode
_fast_encode = msgspec.json.Encoder(enc_hook=repr).encode
_decode = json.JSONDecoder(parse_float=_finite, parse_constant=_finite).decode
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=repr).encode


def loads(data: bytes | str) -> Any:
    """Parse, or raise `Invalid`. Every string in the result can be encoded as UTF-8."""
    try:
        return _fast_decode(data)
    except (msgspec.DecodeError, ValueError, RecursionError):
        pass
    try:
        text = data if isinstance(data, str) else data.decode()
        return _decode(_SURROGATE.sub("\ufffd", _encode(_decode(text.removeprefix("\ufeff")))))
    except UnicodeDecodeError as error:
        raise Invalid(f"not UTF-8 at byte {error.start}") from None
    except RecursionError:
        raise Invalid("JSON is nested too deep") from None
    except ValueError as error:
        raise Invalid(f"not JSON: {error}") from None


def dump_bytes(value: object) -> bytes:
    try:
        return _fast_encode(value)
    except (TypeError, ValueError):
        return _encode(value).encode(errors="replace")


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
