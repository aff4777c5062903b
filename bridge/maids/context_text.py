"""Context lines, and the blocks that carry them."""

from collections.abc import Iterable, Mapping

from bridge.base.text import inline
from bridge.base.words import ENGLISH
from bridge.game.mirror.records import Freshness
from protocol.messages import Category

# An item's key, and its line up to the value.
LineStarts = tuple[tuple[str, str], ...]


def line_starts(categories: Iterable[Category]) -> LineStarts:
    return tuple((item.key, f"- {inline(item.label, 200)}: ") for each in categories for item in each.items)


def lines(starts: LineStarts, values: Mapping[str, str], freshness: Freshness) -> str:
    """A line for each value that she has, and one more if they are not live."""
    found = [start + inline(values[key]) for key, start in starts if key in values]
    if not freshness.fresh:
        age = f" The lines above are {ENGLISH.duration(freshness.age)} old." if found else ""
        found.append(f"- Data status: not live; {freshness.why}.{age}")
    return "\n".join(found)


def context_block(text: str) -> str:
    return f"<context>\n{text}\n</context>" if text else ""
