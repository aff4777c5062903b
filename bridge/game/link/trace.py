"""A frame of either dialect as JSON, for people to read."""

import math

from bridge.base import jsontext
from bridge.base.errors import Invalid
from bridge.base.text import hide_token
from protocol.codec import unpack
from protocol.errors import ProtocolError
from protocol.limits import MAX_DEPTH


def readable(data: bytes | str, token: str | None) -> object:
    try:
        return _as_json(jsontext.loads(data) if isinstance(data, str) else unpack(data)[0], token, 0)
    except (Invalid, ProtocolError) as error:
        return {"undecodable": str(error)}


def _as_json(value: object, token: str | None, depth: int) -> object:
    if depth > MAX_DEPTH:
        return "…"
    if isinstance(value, dict):
        return {_as_json(key, token, 0): _as_json(each, token, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_json(each, token, depth + 1) for each in value]
    if isinstance(value, bytes) or (isinstance(value, float) and not math.isfinite(value)):
        value = repr(value)
    return hide_token(value, token) if isinstance(value, str) else value
