"""Converts a value that does not fit its shape, where it can mean only one thing that does."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from bridge.base.errors import Invalid
from bridge.base.jsontext import loads
from bridge.game.schemas.choices import Aliases, loosen, meanings
from bridge.game.schemas.game_words import FALSE_WORDS, TRUE_WORDS
from bridge.game.schemas.portable import portable_argument
from bridge.game.schemas.shape import ANYTHING, MAX_NUMBER, Shape

MAX_COMPARISONS = 100_000  # Of a list's items with their choices. A longer list must be spelled exactly.

_INTEGER = re.compile(r"[+-]?\d{1,18}", re.ASCII)
_DECIMAL = re.compile(r"[+-]?(\d{1,18}\.?\d{0,18}|\.\d{1,18})(e[+-]?\d{1,2})?", re.ASCII)
_BLANK_WORDS = ("", "null")
# These can be real text, so they count as blank only where the shape has no place for them.
_OTHER_BLANK_WORDS = ("none", "nil", "undefined")


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in _BLANK_WORDS)


def declared_keys(given: Mapping[str, Any], shape: Shape) -> dict[str, Any]:
    """Rename keys to the declared ones that they stand for: `taskId` and `task` to `task_id`."""
    if given.keys() <= shape.properties.keys():
        return dict(given)
    spellings: dict[str, set[str]] = {}
    for name in shape.properties:
        for spelling in (name, name.removesuffix("_id"), portable_argument(name)):
            spellings.setdefault(loosen(spelling), set()).add(name)
    claims: dict[str, list[str]] = {}
    for key in given:
        if key not in shape.properties and len(names := spellings.get(loosen(key), set())) == 1:
            claims.setdefault(min(names), []).append(key)
    renamed = {keys[0]: name for name, keys in claims.items() if len(keys) == 1 and name not in given}
    return {renamed.get(key, key): value for key, value in given.items()}


def convert(value: Any, shape: Shape, aliases: Aliases) -> Any:
    """The value as its shape wants it, or as it was if there is no single way to get there."""
    if not shape.has_type_and_choice(value):
        readings = _readings(value, shape, aliases)
        fits = [each for each in readings if shape.has_type_and_choice(each)]
        if not fits or any(
            each != fits[0] or (type(each) is bool) != (type(fits[0]) is bool) for each in fits
        ):
            return value
        value = fits[0]
    if isinstance(value, list) and shape.items and len(value) * len(shape.items.choices) <= MAX_COMPARISONS:
        return [convert(each, shape.items, aliases) for each in value]
    if isinstance(value, dict) and shape.properties:
        return _convert_object(value, shape, aliases)
    return value


def _convert_object(given: dict[str, Any], shape: Shape, aliases: Aliases) -> dict[str, Any]:
    converted = {}
    for key, value in declared_keys(given, shape).items():
        inner = shape.properties.get(key, ANYTHING)
        blank = is_blank(value) or (isinstance(value, str) and value.strip().lower() in _OTHER_BLANK_WORDS)
        if not blank:
            converted[key] = convert(value, inner, aliases)
        elif inner.has_type_and_choice(value):
            converted[key] = value
        elif not is_blank(value) and len(choice := meanings(value, inner.types.get("string") or ())) == 1:
            converted[key] = choice[0]
        elif key in shape.required:
            converted[key] = None if "null" in inner.types else value
    return converted


def _readings(value: object, shape: Shape, aliases: Aliases) -> Iterator[object]:
    """Everything that the value could stand for. The caller keeps what fits."""
    if isinstance(value, list):
        if len(value) == 1 and not isinstance(value[0], list):
            yield convert(value[0], shape, aliases)
        return
    if isinstance(value, str):
        yield from _readings_of_text(value, shape, aliases)
    elif isinstance(value, bool):
        yield from meanings(str(value), shape.types.get("string") or ())
    elif isinstance(value, int | float):
        whole = isinstance(value, int) or (value.is_integer() and abs(value) <= MAX_NUMBER)
        number = int(value) if whole else value
        if shape.has_type_and_choice(number):
            yield number
            return
        yield str(number)
        if number in (0, 1):
            yield bool(number)
    looks_like_list = isinstance(value, str) and value.lstrip().startswith("[")
    if "array" in shape.types and len(shape.types.keys() - {"null"}) == 1 and not looks_like_list:
        yield [value]


def _readings_of_text(text: str, shape: Shape, aliases: Aliases) -> Iterator[object]:
    yield from meanings(text, shape.types.get("string") or (), aliases)
    word = unicodedata.normalize("NFKC", text).strip().lower() if len(text) <= 100 else ""
    if _INTEGER.fullmatch(word):
        yield int(word)
    elif _DECIMAL.fullmatch(word):
        yield (number := float(word))
        if number.is_integer() and abs(number) <= MAX_NUMBER:
            yield int(number)
    if word in TRUE_WORDS or word in FALSE_WORDS:
        yield word in TRUE_WORDS
    if text.lstrip().startswith(("[", "{")):
        with suppress(Invalid):
            yield loads(text)
