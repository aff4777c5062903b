"""Reads what a bot's plugin of 0.3.0 stored: three JSON objects, each taken value by value.

A value that is damaged costs only itself.
"""

import logging
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from bridge.base.errors import Invalid
from bridge.base.jsontext import loads
from bridge.base.text import inline
from bridge.chat.greetings import Greeted

log = logging.getLogger(__name__)

_Uuid = Annotated[str, msgspec.Meta(pattern="^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$")]


class StoredPair(NamedTuple):
    player: str
    name: str
    made: Mapping[str, str]  # By chat: `binding` or `voice`.


class StoredAlerts(NamedTuple):
    mode: Literal["text", "agent"]
    kinds: list[str]
    told: int | None  # The id of the newest entry for which the chat needs no alert, if that is known.


class StoredGreetings(NamedTuple):
    on: bool | None
    sent: Greeted


class Stored(NamedTuple):
    pairs: dict[str, StoredPair]  # By account.
    alerts: dict[str, StoredAlerts]  # By chat, and so is the next.
    greetings: dict[str, StoredGreetings]


def read_stored(texts: Mapping[str, str]) -> Stored:
    stored = Stored({}, {}, {})
    pairs, journal, greetings = (_object(key, texts.get(key)) for key in ("pairs", "journal", "greetings"))
    for account, pair in pairs.items():
        if player := _field(pair, "player", _Uuid, account):
            made = _field(pair, "made", dict, account) or {}
            made = {chat: what for chat, what in made.items() if what in ("binding", "voice")}
            stored.pairs[account] = StoredPair(player, _field(pair, "name", str, account) or "", made)
    place = _field(journal, "place", int, "the journal")
    for chat, alerts in (_field(journal, "chats", dict, "the journal") or {}).items():
        if mode := _field(alerts, "mode", Literal["text", "agent"], chat):
            told = max(
                (each for each in (place, _field(alerts, "told", int, chat)) if each is not None),
                default=None,
            )
            stored.alerts[chat] = StoredAlerts(mode, _field(alerts, "kinds", list[str], chat) or [], told)
    for chat, each in greetings.items():
        sent = _field(each, "sent", Greeted, chat) or ()
        stored.greetings[chat] = StoredGreetings(_field(each, "on", bool, chat), sent)
    return stored


def _object(key: str, text: str | None) -> dict[str, Any]:
    try:
        return msgspec.convert(loads(text or "{}"), dict[str, Any])
    except (Invalid, msgspec.ValidationError):
        log.warning("what a bot had stored as %s cannot be read, and must be set again in its chats", key)
        return {}


def _field(record: object, name: str, expected: object, of: str) -> Any:
    """None if it is missing or damaged."""
    try:
        value = msgspec.convert(record, dict).get(name)
        return None if value is None else msgspec.convert(value, expected)
    except msgspec.ValidationError:
        log.warning(
            "what a bot had stored as %s of %s cannot be read, and is left out", name, inline(of, 100)
        )
        return None
