"""One entry in words, for a person or a model. `digest.py` makes a text of many."""

from collections.abc import Collection
from typing import Any

from bridge.base.jsontext import loads
from bridge.base.methods import Entry
from bridge.base.text import inline, keys_as_words
from bridge.base.words import ENGLISH, Words, plain
from bridge.game.mirror.records import VANISHED
from bridge.journal import kinds
from bridge.journal.entries import Row
from bridge.journal.sentences import Facts
from protocol.messages import DIED, HURT

_PLACE_HELD_BACK = ("位置未公开", "place held back")
_DETAILS_HELD_BACK = ("详情未公开", "details held back")


def name_and_data(row: Row) -> tuple[str, dict[str, Any]]:
    """With keys as words. A dedicated server names a maid by a key, also as an attacker."""
    data = loads(row.data)
    if row.kind in (DIED, HURT):
        data |= {key: keys_as_words(data[key]) for key in ("by", "cause") if isinstance(data.get(key), str)}
    return keys_as_words(row.name), data


def entry_words(words: Words, entry: Entry) -> str:
    """An entry as its reader may see it, for people. It names her owner too."""
    about = entry["kind"], entry["name"] or "", entry["server"] or "", entry["data"], entry["owner_name"]
    return entry_text(*about, held_back=entry.get("held_back", ()), words=words)


def entry_text(
    kind: str,
    name: str,
    server: str,
    data: kinds.Data,
    owner_name: str | None = None,
    *,
    held_back: Collection[str] = (),
    words: Words = ENGLISH,
) -> str:
    """One line that is safe for a prompt, with no full stop."""
    her = words.noted(plain(name), plain(owner_name or "", 40))
    text = kinds.of(kind).sentence(Facts(words, kind, her, server, data))
    if held_back:
        text = words.noted(
            text, words.say(_PLACE_HELD_BACK if kind in (DIED, VANISHED) else _DETAILS_HELD_BACK)
        )
    return inline(text)
