"""The commands that only read. Anybody in a bound chat can type them."""

import time
from typing import Any

from . import calls, names
from .alerts import Burst, place
from .bot import Sender
from .daemon import reference
from .kit import Kit
from .replies import PAGE_LINES, Refusal, binding_label, page_count, page_number, paged
from .text import hours_in, plain
from .words import Words

HISTORY_HOURS = 24.0
# Each is asked for by itself, so that routine entries cannot crowd out a death.
_HISTORY_KINDS = ("died,revived", "hurt,link", "task")


async def _maids_meant(kit: Kit, sender: Sender, given: list[str]) -> tuple[list[Any], int, list[str]]:
    """Their rows, the page, and the words that named them."""
    chat, player = sender.chat, await kit.pairing.player_of(sender.platform, sender.account)
    await kit.daemon.need_bindings(chat)
    rows = (await kit.daemon.ask("GET", "roster", chat=chat))["maids"]
    # A number is a page only if there is such a page. Otherwise it may be a name.
    page = page_number(given[-1]) if given else None
    if page and page <= page_count(len(rows)):
        given = given[:-1]
    else:
        page = 1
    maids = await calls.select(kit.daemon, chat, " ".join(given), player)
    if maids.name:
        her = await kit.daemon.ask("GET", "maids", maids.name, chat=chat, player=player)
        rows = [row for row in rows if reference(row) == reference(her)] or [her]
    elif maids.owner:
        rows = (await kit.daemon.ask("GET", "roster", chat=chat, owner=maids.owner))["maids"]
    return rows, min(page, page_count(len(rows))), list(map(plain, given))


async def status(kit: Kit, sender: Sender, given: list[str]) -> str:
    rows, page, named = await _maids_meant(kit, sender, given)
    lines = [_state(kit.words, her) for her in rows]
    return paged(kit.words, lines, page, "status", *named) or kit.words.say("no_maids")


def _state(words: Words, her: Any) -> str:
    if her.get("left_reason") == "died":
        return _dead(words, her)
    health = f"{round(her['health'], 1):g}/{round(her['max_health'], 1):g}" if "health" in her else "?"
    line = words.say("state", words.maid_label(her), names.task(words, her.get("task", "?")), health)
    return _with_age(words, line, her)


def _dead(words: Words, her: Any) -> str:
    since = words.say("noted", words.say("absent died"), words.ago(her["age"]))
    return words.say("named", words.maid_label(her), since)


def _with_age(words: Words, line: str, her: Any) -> str:
    notes = [] if her["present"] else [names.absence(words, her["left_reason"], her["left_seen"])]
    if not her["fresh"]:
        notes.append(words.say("old", words.ago(her["age"])))
    return " ".join([line, *(f"[{note}]" for note in notes)])


async def where(kit: Kit, sender: Sender, given: list[str]) -> str:
    rows, page, named = await _maids_meant(kit, sender, given)
    lines = [
        await _whereabouts(kit, sender.chat, her) if number // PAGE_LINES == page - 1 else ""
        for number, her in enumerate(rows)
    ]
    return paged(kit.words, lines, page, "where", *named) or kit.words.say("no_maids")


async def _whereabouts(kit: Kit, chat: str, row: Any) -> str:
    words = kit.words
    if row.get("left_reason") == "died":
        found = await kit.daemon.ask("GET", "history", chat=chat, maid=reference(row), kinds="died", limit=1)
        deaths = [each for each in found["entries"] if each["maid"] == row["id"]]
        if deaths and (details := place(words, deaths[0]["data"])):
            return f"{_dead(words, row)} {words.sentences(details)}"
        return _dead(words, row)
    her = await kit.daemon.ask("GET", "maids", reference(row), chat=chat)
    values = her["values"]
    spot = f"{names.dimension(words, values.get('dimension', ''))} {plain(values.get('self_position', '?'))}"
    return _with_age(words, words.say("named", words.maid_label(row), spot.strip()), her)


async def history(kit: Kit, sender: Sender, given: list[str]) -> str:
    chat, player = sender.chat, await kit.pairing.player_of(sender.platform, sender.account)
    await kit.daemon.need_bindings(chat)
    if hours := hours_in(given[-1]) if given else None:
        given = given[:-1]
    hours = hours or HISTORY_HOURS
    maids = await calls.select(kit.daemon, chat, " ".join(given), player)
    query: dict[str, Any] = {"chat": chat, "maid": maids.name, "owner": maids.owner, "player": player}
    entries: dict[int, Any] = {}
    is_cut = False
    for kinds in _HISTORY_KINDS:
        found = await kit.daemon.ask("GET", "history", kinds=kinds, within=hours * 3600, limit=500, **query)
        entries |= {each["id"]: each for each in found["entries"]}
        is_cut |= found["more"]
    burst = Burst(0, 0)
    for id in sorted(entries):
        burst.add(kit.words, entries[id], min(entries[id]["time"], time.time()))
    text = burst.text(kit.words, PAGE_LINES) or kit.words.say("no_news", round(hours, 1))
    return f"{text}\n{kit.words.say('only_newest')}" if is_cut else text


async def tasks(kit: Kit, sender: Sender, given: list[str]) -> str:
    words = kit.words
    await kit.daemon.need_bindings(sender.chat)
    tools = await kit.daemon.ask("GET", "tools", chat=sender.chat, portable="true")
    ids = [id for tool in tools if tool["name"] == calls.SWITCH_TASK for id in calls.choices_of(tool)]
    if not ids:
        raise Refusal(words.say("no_maids"))
    labels = [names.task(words, id) for id in ids]
    lines = [words.joined(labels[start : start + 6]) for start in range(0, len(labels), 6)]
    page = paged(words, lines, page_number("".join(given)), "tasks")
    return words.say("tasks", f"\n{page}").replace(" \n", "\n")


async def bindings(kit: Kit, sender: Sender, given: list[str]) -> str:
    words, lines = kit.words, []
    for row in await kit.daemon.need_bindings(sender.chat):
        notes = [words.say(row["access"])]
        if row["voice"]:
            notes.append(words.say("voice_lost" if row.get("voice_lost_to") else "voiced"))
        if row.get("lapsed"):
            notes.append(words.say("lapsed"))
        if "owner" in row:
            notes.insert(0, words.say("count", len(row["maids"])))
        lines.append(words.say("noted", binding_label(words, row), words.joined(notes)))
    return paged(words, lines, page_number("".join(given)), "bindings")
