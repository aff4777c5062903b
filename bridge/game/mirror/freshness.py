"""The two ways to know how old a present maid's values are. `Mirror.freshness` asks whichever is in use.

In both, `now` and `true_at` are on the mirror's clock, and `true_at` is when the game was last heard.
"""

from collections.abc import Iterable, Sequence

from bridge.base.text import inline
from protocol.limits import MAX_LAG
from protocol.messages import Category

MAX_POLLED_AGE = 5.0
IN_USE_FOR = 60.0  # After someone has read a maid, she is polled first for this long.
MAX_IN_USE = 256


class Pushed:
    """The mod sends every change. So values are as old as its last frame, plus their sampling interval."""

    max_silence = MAX_LAG
    counts_ticks = True
    sees_unloads = True

    def age(self, uuid: str, categories: Sequence[Category], now: float, true_at: float) -> tuple[float, str]:
        """The age of these categories, and why they are not fresh even on a live link, or ""."""
        slowest = max((category.interval_ms or 0 for category in categories), default=0)
        return now - true_at + slowest / 1000, ""

    def all_true_at(self, uuid: str, true_at: float) -> float:
        """When all of her values were last known to be true."""
        return true_at

    def forget(self, uuid: str) -> None:
        """She has departed. Nothing is kept for her here."""


class Polled:
    """The daemon has to ask. So each category of each maid has an age of its own."""

    max_silence = MAX_POLLED_AGE
    counts_ticks = False
    sees_unloads = False  # A poll shows only that she is not there.

    def __init__(self) -> None:
        self._true_at: dict[str, dict[str, float]] = {}  # By maid, then by category.
        self._doubted: dict[str, set[str]] = {}  # The categories not polled since a command for her.
        self._unreadable: dict[str, set[str]] = {}  # The categories that the game cannot give for her.
        self._read_at: dict[str, float] = {}  # When a caller last read her; the oldest first.

    def confirm(self, uuid: str, category: str, when: float | None) -> None:
        if when is None:
            self._true_at.get(uuid, {}).pop(category, None)
            self._unreadable.setdefault(uuid, set()).add(category)
        else:
            self._true_at.setdefault(uuid, {})[category] = when
            self._unreadable.get(uuid, set()).discard(category)
        self._doubted.get(uuid, set()).discard(category)

    def doubt(self, uuid: str, categories: Iterable[str]) -> None:
        self._doubted.setdefault(uuid, set()).update(categories)

    def age(self, uuid: str, categories: Sequence[Category], now: float, true_at: float) -> tuple[float, str]:
        polled = self._true_at.get(uuid, {})
        asked = [category.id for category in categories if category.items]
        age = now - min([polled[each] for each in asked if each in polled], default=true_at)
        if unreadable := self._unreadable.get(uuid):
            if asked and unreadable.issuperset(asked):
                return age, f"the game fails to give {inline(', '.join(asked), 200)}"
            asked = [each for each in asked if each not in unreadable]  # They have no values to be old.
        if unread := [each for each in asked if each not in polled]:
            return age, f"{inline(', '.join(unread), 200)} not read yet"
        if age > MAX_POLLED_AGE:
            return age, "the game has not been read lately"
        if not self._doubted.get(uuid, set()).isdisjoint(asked):
            return age, "she has not been read since the last command, which may have changed this"
        return age, ""

    def all_true_at(self, uuid: str, true_at: float) -> float:
        return min(self._true_at.get(uuid, {}).values(), default=true_at)

    def note_read(self, uuid: str, now: float) -> None:
        self._read_at.pop(uuid, None)
        self._read_at[uuid] = now
        if len(self._read_at) > MAX_IN_USE:
            del self._read_at[next(iter(self._read_at))]

    def in_use(self, now: float) -> list[str]:
        """The maids that callers have read lately, the latest first."""
        return [uuid for uuid, when in reversed(self._read_at.items()) if now - when < IN_USE_FOR]

    def forget(self, uuid: str) -> None:
        self._true_at.pop(uuid, None)
        self._doubted.pop(uuid, None)
        self._unreadable.pop(uuid, None)
