"""Takes over what a bot's plugin of 0.3.0 stored: three JSON objects, each read value by value.

A value that is damaged costs only itself.
"""

import logging
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec

from bridge.base.errors import Invalid
from bridge.base.jsontext import loads
from bridge.base.text import inline
from bridge.chat.lines import Greeted
from bridge.handlers.service import Service
from bridge.journal import kinds
from bridge.journal.entries import Row, Selection
from bridge.maids.caller import Caller

log = logging.getLogger(__name__)

_Uuid = Annotated[str, msgspec.Meta(pattern="^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$")]


async def take_over(service: Service, caller: Caller, texts: Mapping[str, str]) -> None:
    """Pairings can be adopted twice. The rest is changed with no pause, so it is stored in one piece."""
    bot, settings = caller.chat_prefix, service.chat_settings
    pairs, journal, greetings = (_object(key, texts.get(key)) for key in ("pairs", "journal", "greetings"))
    for account, pair in pairs.items():
        if player := _field(pair, "player", _Uuid, account):
            made = _field(pair, "made", dict, account) or {}
            made = {chat: what for chat, what in made.items() if what in ("binding", "voice")}
            name = _field(pair, "name", str, account) or ""
            await service.pairing_effects.adopt(caller, account, player, name, made)
    await _take_alerts(service, bot, journal)
    for chat, each in greetings.items():
        if settings.of(bot + chat).greet is None:
            settings.change(bot + chat, greet=_field(each, "on", bool, chat))
            service.lines.greeted[bot + chat] = _field(each, "sent", Greeted, chat) or ()
    # A chat that was bound keeps what it had: a later pairing switches on neither alerts nor the voice.
    for chat in {binding.chat for binding in service.bindings.with_prefix(bot)}:
        if service.bots.of_chat(chat) == bot:
            if settings.of(chat).alerts == "unset":
                settings.change(chat, alerts="off")
            if not any(binding.voice for binding in service.bindings.of_chat(chat).values()):
                settings.change(chat, voice_off=True)


async def _take_alerts(service: Service, bot: str, journal: dict[str, Any]) -> None:
    chats, place = (
        _field(journal, "chats", dict, "the journal") or {},
        _field(journal, "place", int, "the journal"),
    )
    modes = {chat: _field(each, "mode", Literal["text", "agent"], chat) for chat, each in chats.items()}
    told = {}  # The id of the newest entry for which a chat needs no alert, where that is known.
    for chat in filter(modes.get, chats):
        if known := {place, _field(chats[chat], "told", int, chat)} - {None}:
            told[chat] = max(0, *known)
    untold = await _read_up_to_now(service, min(told.values())) if told else []
    for chat, mode in modes.items():
        if mode and service.chat_settings.of(bot + chat).alerts == "unset":
            stored = _field(chats[chat], "kinds", list[str], chat) or []
            chosen = tuple(kind for kind in kinds.alertable() if kind in stored)
            is_default = set(chosen) == {"died", "revived", "hurt", "link"}  # It grows with later releases.
            service.chat_settings.change(bot + chat, alerts=mode, kinds=() if is_default else chosen)
            if chat in told:  # Otherwise any old entry could be a repeat.
                service.alerts.hear([row for row in untold if row.id > told[chat]], [bot + chat])


async def _read_up_to_now(service: Service, after: int) -> list[Row]:
    """Later entries reach the chats through the intake."""
    rows: list[Row] = []
    selection = Selection(kinds=frozenset(kinds.alertable()))
    while after < service.intake.place:
        page = await service.journal.read(selection, after, 1000)
        rows += page.rows
        after = page.end
    return [row for row in rows if row.id <= service.intake.place]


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
