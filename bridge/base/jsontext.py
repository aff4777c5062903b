"""JSON from outside, and JSON for outside."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec.json
import webencodings

from bridge.base.errors import Invalid

PIECE_BYTES = 256 * 1024

dump_bytes = msgspec.json.Encoder(enc_hook=repr).encode


def loads(data: bytes | str) -> Any:
    """Parse, or raise `Invalid`. Every string in the result can be encoded as UTF-8."""
    try:
        text = data if isinstance(data, str) else webencodings.decode(data, "utf-8", "strict")[0]
        return msgspec.json.decode(text)
    except (UnicodeDecodeError, UnicodeEncodeError) as error:
        raise Invalid(f"not UTF-8 at byte {error.start}") from None
    except RecursionError:
        raise Invalid("JSON is nested too deep") from None
    except msgspec.DecodeError as error:
        if number := re.search(r"[:,\[]\s*(NaN|-?Infinity)\s*[,\]}]", text):  # Python's `json` writes these.
            raise Invalid(f"not JSON: {number[1]} is not a finite number") from None
        raise Invalid(f"not JSON: {str(error).removeprefix('JSON is malformed: ')}") from None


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
