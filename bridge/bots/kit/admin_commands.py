"""What the bot's admins can type."""

from typing import Any

from . import alerts, names
from .bot import Sender
from .daemon import reference
from .kit import Kit
from .replies import Refusal, binding_label, page_number, paged, switch
from .text import keyword, plain
from .voice import has_voice
from .words import WORDS

_ACCESSES = {"control": "control", "控制": "control", "可控制": "control", "read": "read", "只读": "read"}
_MODES = {"text": "text", "文字": "text", "agent": "agent", "模型": "agent"}
_KINDS = {word: kind for kind in alerts.KINDS for word in (kind, *WORDS[f"kind {kind}"])}


async def list_maids(kit: Kit, sender: Sender, given: list[str]) -> str:
    words = kit.words
    servers = (await kit.daemon.ask("GET", "status"))["servers"]
    troubles = [
        words.say("game_down" if server["state"] == "connecting" else "game_silent", plain(name))
        for name, server in servers.items()
        if server["state"] != "live"
    ]
    lines = []
    for her in sorted((await kit.daemon.ask("GET", "roster"))["maids"], key=lambda her: not her["present"]):
        notes = [words.owner_label(her["owner_name"], her["owner"])]
        if len(servers) > 1:
            notes.append(plain(her["server"]))
        if not her["present"]:
            notes.append(names.absence(words, her["left_reason"], her["left_seen"]))
        name = plain(her.get("handle") or f"{plain(her['name'])}~{her['id'][:8]}", 160)
        lines.append(words.say("noted", name, words.joined(notes)))
    page = paged(words, lines, page_number("".join(given)), "list")
    return "\n".join([*troubles, page or words.say("no_maids")])


def _subject(given: list[str]) -> dict[str, Any]:
    if keyword(given[0]) in ("owner", "主人") and len(given) > 1:
        return {"owner": " ".join(given[1:])}
    return {"maid": " ".join(given)}


def _subject_of(row: Any) -> dict[str, Any]:
    return {key: row[key] for key in ("maid", "server", "owner") if key in row}


async def bind(kit: Kit, sender: Sender, given: list[str]) -> str:
    words, chat = kit.words, sender.chat
    access = _ACCESSES[keyword(given.pop())] if len(given) > 1 and keyword(given[-1]) in _ACCESSES else "read"
    if not given:
        raise Refusal(words.usage("bind"))
    subject, before = _subject(given), await kit.daemon.bindings(chat)
    rows = await kit.daemon.bind(chat, **subject, access=access)
    await _hand_over(kit, chat, subject, rows)
    # The row that changed has the whole name, where only a part or a UUID may have been typed.
    known = [(_subject_of(row), row["access"]) for row in before]
    changed = [row for row in rows if (_subject_of(row), row["access"]) not in known]
    if not changed:
        return words.say("bound", plain(subject.get("maid") or subject["owner"]), words.say(access))
    text = words.say("bound", binding_label(words, changed[0]), words.say(access))
    lacks_voice = any(row["voice"] for row in rows) and not changed[0]["voice"]
    return f"{text}\n{words.say('voice_again')}" if lacks_voice else text


async def _hand_over(kit: Kit, chat: str, subject: dict[str, Any], rows: list[Any]) -> None:
    """A binding that an admin makes again is his, and no longer goes with its player's pairing."""
    if typed := subject.get("owner"):
        his = (await kit.daemon.ask("GET", "roster", chat=chat, owner=typed))["maids"]
        for row in [row for row in rows if "owner" in row]:
            is_named = keyword(typed) in (row["owner"], keyword(row["name"] or ""))
            if is_named or any(her["owner"] == row["owner"] for her in his):
                await kit.pairing.hand_over(chat, row["owner"])


async def unbind(kit: Kit, sender: Sender, given: list[str]) -> str:
    words, chat = kit.words, sender.chat
    rows = before = await kit.daemon.need_bindings(chat)
    for query in [_subject(given)] if given else list(map(_subject_of, rows)):
        if not rows:  # Two bindings to one maid, from before and after a revival, go together.
            break
        rows = await kit.daemon.unbind(chat, **query)
    for player in {row["owner"] for row in before if "owner" in row} - {row.get("owner") for row in rows}:
        await kit.pairing.hand_over(chat, player)
    if not rows:
        await kit.follower.subscribe(chat, "off", [])
        await kit.greetings.switch(chat, False)
    return words.say("unbind")


async def set_alerts(kit: Kit, sender: Sender, given: list[str]) -> str:
    words, chat = kit.words, sender.chat
    await kit.follower.load()
    if given:
        on = switch(given[0])
        mode = _MODES.get(keyword(given[0])) if on is None else "text" if on else "off"
        kinds = [_KINDS.get(keyword(word), "") for word in given[1:]]
        if mode is None or not all(kinds):
            choices = words.joined(words.say(f"kind {kind}") for kind in alerts.KINDS)
            raise Refusal(f"{words.usage('alerts')}\n{words.say('alert_kinds', choices)}")
        if mode != "off":
            await kit.daemon.need_bindings(chat)
        await kit.follower.subscribe(chat, mode, list(dict.fromkeys(kinds or alerts.DEFAULT_KINDS)))
    if not (subscription := kit.follower.subscriptions.get(chat)):
        return words.say("alerts off")
    return words.say(
        f"alerts {subscription.mode}", words.joined(words.say(f"kind {kind}") for kind in subscription.kinds)
    )


def _switch_given(kit: Kit, command: str, given: list[str]) -> bool | None:
    if (on := switch(" ".join(given))) is None and given:
        raise Refusal(kit.words.usage(command))
    return on


async def set_voice(kit: Kit, sender: Sender, given: list[str]) -> str:
    on, chat = _switch_given(kit, "voice", given), sender.chat
    rows, notes = await kit.daemon.need_bindings(chat), []
    if on is not None:
        await kit.follower.start_from_now()
        # A binding to a maid who has expired can no longer be named.
        for row in [row for row in rows if "owner" in row or row["maids"]]:
            subject = {"owner": row["owner"]} if "owner" in row else {"maid": reference(row["maids"][0])}
            rows = await kit.daemon.bind(chat, **subject, voice=on)
            if any(each.get("voice_taken_from") for each in rows):
                notes = [kit.words.say("voice_taken")]
        await kit.pairing.hand_over(chat)
    state = kit.words.say("voice on" if any(map(has_voice, rows)) else "voice off")
    return kit.words.sentences([state, *notes])


async def set_greet(kit: Kit, sender: Sender, given: list[str]) -> str:
    words, chat = kit.words, sender.chat
    on = _switch_given(kit, "greet", given)
    if on:
        await kit.daemon.need_bindings(chat)
        await kit.follower.start_from_now()
    if on is not None:
        await kit.greetings.switch(chat, on)
    if not await kit.greetings.are_on(chat):
        return words.say("greet off")
    settings = kit.bot.settings()
    lines = [words.say("greet on", round(settings.greet_cooldown / 60, 1), settings.greetings_a_day)]
    if not any(map(has_voice, await kit.daemon.bindings(chat))):
        lines.append(words.say("greet_needs_voice"))
    return "\n".join(lines)
