"""Reads what a bot's plugin of 0.3.0 stored: three JSON objects, each taken value by value.

A value that is damaged costs only itself.
"""

import logging
from collections.abc import Iterator, Mapping
from typing import Any, Literal, TypeVar

import msgspec
from attrs import frozen

from bridge.base.errors import Invalid
from bridge.base.jsontext import loads
from bridge.base.text import inline
from bridge.chat.greetings import Greeted

log = logging.getLogger(__name__)

T = TypeVar("T")


@frozen
class StoredPair:
    player: str
    name: str = ""
    made: Mapping[str, Literal["binding", "voice"]] = {}  # By chat.


@frozen
class StoredAlerts:
    mode: Literal["text", "agent"]
    kinds: tuple[str, ...] = ()
    told: int = 0  # The id of the newest entry for which the chat needs no alert.


@frozen
class StoredGreetings:
    on: bool = False
    sent: Greeted = ()


@frozen
class Stored:
    pairs: dict[str, StoredPair]  # By account.
    alerts: dict[str, StoredAlerts]  # By chat, and so is the next.
    greetings: dict[str, StoredGreetings]
    place: int | None  # No chat needs an alert for an entry up to this id.


def read_stored(texts: Mapping[str, str]) -> Stored:
    pairs, journal, greetings = (_object(key, texts.get(key)) for key in ("pairs", "journal", "greetings"))
    place = journal.get("place")
    return Stored(
        dict(_sound("pairing", pairs, StoredPair)),
        dict(_sound("alerts", journal.get("chats", {}), StoredAlerts)),
        dict(_sound("greetings", greetings, StoredGreetings)),
        place if type(place) is int else None,
    )


def _object(key: str, text: str | None) -> dict[str, Any]:
    try:
        return msgspec.convert(loads(text or "{}"), dict[str, Any])
    except (Invalid, msgspec.ValidationError):
        log.warning("what a bot had stored as %s cannot be read, and must be made again in its chats", key)
        return {}


def _sound(what: str, values: object, record_type: type[T]) -> Iterator[tuple[str, T]]:
    for key, value in values.items() if isinstance(values, dict) else [("all its chats", None)]:
        try:
            yield key, msgspec.convert(value, record_type)
        except msgspec.ValidationError:
            log.warning(
                "a bot's stored %s for %s cannot be read, and must be made again", what, inline(key, 100)
            )
