"""JSON from outside, and JSON for outside."""

import json
import math
import re
from typing import Any

from bridge.errors import Invalid

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


_decode = json.JSONDecoder(parse_float=_finite, parse_constant=_finite).decode
dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=repr).encode


def loads(data: bytes | str) -> Any:
    """Parse, or raise `Invalid`. Every string in the result can be encoded as UTF-8."""
    try:
        text = data if isinstance(data, str) else data.decode()
        value = _decode(text.removeprefix("\ufeff"))
        if "\\u" in text and _SURROGATE_ESCAPE.search(text):
            value = _decode(_SURROGATE.sub("\ufffd", dumps(value)))
    except UnicodeDecodeError as error:
        raise Invalid(f"not UTF-8 at byte {error.start}") from None
    except RecursionError:
        raise Invalid("JSON is nested too deep") from None
    except ValueError as error:
        raise Invalid(f"not JSON: {error}") from None
    return value
