"""The values that follow a roster's lines: those that were asked for, and those that contain a text."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bridge.base.errors import Invalid
from bridge.base.text import inline, one_line
from bridge.game.schemas.arguments import find_category
from bridge.game.schemas.choices import Aliases, loosen
from bridge.maids.contexts import Contexts
from bridge.maids.directory import MaidRecord
from protocol.limits import MAX_VALUE_LENGTH
from protocol.messages import PERSONA, Catalog, Category

MAX_FOUND = 300  # Characters of a value that contains the text. Of a longer one, those around it are shown.


class Extra(NamedTuple):
    """What follows one maid's line."""

    values: dict[str, str]  # By key, as the game sent them.
    text: str
    sources: list[Category]  # The game's categories that they come from.


class RosterValues:
    """For one reply."""

    def __init__(
        self, contexts: Contexts, catalogs: Sequence[Catalog], show: Sequence[str], aliases: Aliases
    ) -> None:
        """Each word of `show` must mean something in one of the catalogs."""
        self._contexts = contexts
        self._keys: set[str] = set()
        merged = [contexts.layout(catalog).merged for catalog in catalogs]
        for word in filter(str.strip, show):
            self._keys |= _keys_meant(word, merged, aliases)

    def held_back(self, her: MaidRecord, *, is_search: bool) -> set[str]:
        """The classes of facts that were asked for, or would have been searched, and that she lacks here."""
        return {
            held for key, held in her.withheld.items() if key in self._keys or (is_search and key != PERSONA)
        }

    def of(self, her: MaidRecord, containing: str | None) -> Extra | None:
        """None if none of her values contains the text."""
        layout, wanted = self._contexts.layout(her.catalog), _as_searched(containing or "")
        values, parts, is_found = {}, [], False
        sources: list[Category] = []
        for category in layout.merged.categories:
            asked = [item for item in category.items if item.key in self._keys]
            is_searched = bool(wanted) and category.id != PERSONA
            if not (asked or is_searched):
                continue
            hers = self._contexts.values(her, category.id)
            for item in category.items:
                found = _around(wanted, hers, item.key) if is_searched else None
                if item in asked or found:
                    sources += layout.categories[category.id].sources
                if found or (item in asked and item.key in hers):
                    is_found, values[item.key] = is_found or bool(found), hers[item.key]
                    shown = hers[item.key] if item in asked else found
                    parts.append(f"{inline(item.label, 200)}: {inline(shown or '')}")
        return Extra(values, " | ".join(parts), sources) if is_found or not wanted else None


def _keys_meant(word: str, catalogs: Sequence[Catalog], aliases: Aliases) -> set[str]:
    """A category's id goes first, then an item's key or label, and then an everyday word for a category."""
    categories, loose = [each for catalog in catalogs for each in catalog.categories], loosen(word)
    keys = {item.key for each in categories if loosen(each.id) == loose for item in each.items} or {
        item.key
        for each in categories
        for item in each.items
        if loose in (loosen(item.key), loosen(item.label))
    }
    problem = None
    for catalog in [] if keys else catalogs:
        try:
            id = find_category(word, catalog, aliases, any_category=True)
            keys |= {item.key for each in catalog.categories if each.id == id for item in each.items}
        except Invalid as error:
            problem = error
    if problem and not keys:
        raise Invalid(
            f"show takes categories and their keys. {problem}", **problem.data | {"argument": "show"}
        )
    return keys


def _as_searched(text: str) -> str:
    """Case and width do not count, and `diamond_sword` finds `Diamond Sword`."""
    return (
        unicodedata.normalize("NFKC", one_line(text, MAX_VALUE_LENGTH)).casefold().replace("_", " ").strip()
    )


def _around(wanted: str, values: Mapping[str, str], key: str) -> str | None:
    if (at := _as_searched(values.get(key, "")).find(wanted)) < 0:
        return None
    value = one_line(values[key], MAX_VALUE_LENGTH)
    start = max(0, min(at - MAX_FOUND // 2, len(value) - MAX_FOUND))
    end = start + MAX_FOUND + len(wanted)
    return ("…" if start else "") + value[start:end] + ("…" if end < len(value) else "")
