"""What the commands share: pages, switches, and a problem in people's words."""

from collections import Counter
from typing import Any

from .daemon import Problem
from .text import keyword, plain
from .words import WORDS, Words

PAGE_LINES = 15
MAX_CANDIDATES = 10
_ON = ("on", "true", "yes", "开", "开启", "打开", "是")
_OFF = ("off", "false", "no", "关", "关闭", "否")


class Refusal(Exception):
    """Its message is the reply, in the chat's language."""


def explain(words: Words, problem: Problem) -> str:
    """From the kind and the data alone. The daemon's message is English, and its wording may change."""
    kind, data = problem.kind, problem.data
    if data.get("reason") in ("not_bound", "not_owner", "no_voice"):
        return words.say("no_binding" if kind == "not_found" else data["reason"])
    if "player" in data:
        return words.say(
            "ambiguous_player" if kind == "ambiguous" else "unknown_player", plain(data["player"])
        )
    if kind in ("not_found", "ambiguous"):
        return (
            words.say(kind, _candidates(words, data["candidates"]))
            if data.get("candidates")
            else words.say("nobody")
        )
    return words.say(kind if kind in WORDS else "error")


def _candidates(words: Words, maids: list[Any]) -> str:
    counts, labels = Counter(keyword(plain(her["name"])) for her in maids), []
    for her in maids[:MAX_CANDIDATES]:
        name, notes = plain(her["name"]), [words.owner_label(her["owner_name"], her["owner"])]
        if her["state"] != "present":
            notes.append(words.say("absent died" if her["state"] == "dead" else "absent otherwise"))
        # The daemon takes this form back, to tell namesakes apart.
        tag = f"~{plain(her['id'])[:4]}" if counts[keyword(name)] > 1 else ""
        labels.append(words.say("noted", name + tag, words.joined(notes)))
    return words.joined(labels) + ("…" if len(maids) > MAX_CANDIDATES else "")


def switch(word: str) -> bool | None:
    return True if keyword(word) in _ON else False if keyword(word) in _OFF else None


def page_count(lines: int) -> int:
    return max(1, -(-lines // PAGE_LINES))


def page_number(word: str) -> int | None:
    word = keyword(word)
    return int(word) if word.isdecimal() and len(word) < 5 else None


def paged(words: Words, lines: list[str], page: int | None, *command: str) -> str:
    last = page_count(len(lines))
    page = min(page or 1, last)
    shown = lines[(page - 1) * PAGE_LINES : page * PAGE_LINES]
    if last > 1:
        next_page = words.command(" ".join([*command, str(page + 1)]))
        shown.append(
            words.say("page", page, last, next_page) if page < last else words.say("last_page", last)
        )
    return "\n".join(shown)


def binding_label(words: Words, row: Any) -> str:
    if "owner" in row:
        return words.say("maids_of", words.owner_label(row["name"], row["owner"]))
    return plain(row["name"]) if row["name"] else words.say("forgotten", plain(row["maid"]))
