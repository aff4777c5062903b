"""Many entries as a few lines for people: an alert, or a chat's history."""

from collections import Counter
from collections.abc import Iterable, Mapping

from bridge.base.methods import Entry
from bridge.base.words import Words
from bridge.journal import kinds
from bridge.journal.wording import entry_words

JUST_NOW = 120.0  # What is older says how long ago it was.

_TIMES = ("共 {} 次，这是最近一次", "the latest of {}")
_ALSO = ("还有：{}", "Also: {}")


def fold(
    words: Words, entries: Iterable[Entry], now: float, most_lines: int, cut: Mapping[str, int] = {}
) -> str:
    """Like entries about one maid or server become one line, in the words of the newest.

    The lines that matter least give way to a count, which also takes in the kinds that were `cut` earlier.
    """
    alike: dict[tuple[object, ...], list[Entry]] = {}
    for entry in sorted(entries, key=lambda each: each["id"]):
        key = entry["kind"], entry["server"], entry["first_id"], str(entry["data"].get("down"))
        alike.setdefault(key, []).append(entry)
    ranked = sorted(alike.values(), key=lambda each: (kinds.of(each[-1]["kind"]).priority, -each[-1]["id"]))
    lines = []
    for group in sorted(ranked[:most_lines], key=lambda each: each[-1]["id"]):
        line, age = entry_words(words, group[-1]), now - group[-1]["time"]
        line = words.named(words.ago(age), line) if age > JUST_NOW else line
        lines.append(words.noted(line, words.say(_TIMES, len(group))) if len(group) > 1 else line)
    counts = Counter(cut) + Counter(
        kinds.of(each["kind"]).id for group in ranked[most_lines:] for each in group
    )
    if counts:
        parts = (f"{words.say(kinds.of(kind).name)} ×{count}" for kind, count in counts.items())
        lines.append(words.say(_ALSO, words.joined(parts)))
    return "\n".join(lines)
