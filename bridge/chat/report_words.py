"""A report of what maids have gathered, for a model and for people alike."""

from collections import Counter
from collections.abc import Mapping, Sequence

from bridge.base.methods import Gatherer, ReportResult
from bridge.base.text import inline
from bridge.base.words import Phrase, Words, plain
from bridge.game import names
from bridge.maids.roster import absence

STOPPED_AFTER = 1800.0  # Longer than a day of the game, of which she rests half.
MAX_LISTED = 10  # Maids in each part of the text.
ITEMS_OF_ONE = 6
ITEMS_OF_ALL = 30

_HEADING = (
    "最近 {}进入背包的东西（按整点小时统计）：",
    "What came into the maids' backpacks in the last {} (counted in whole hours of the clock):",
)
_SPAN = ("{} 小时 {} 分钟", "{} h {} min")
_NOTHING = ("什么也没有。", "Nothing.")
_TOGETHER = ("合计", "Together")
_MORE_ITEMS = ("另有 {} 种", "{} more kinds")
_MORE_MAIDS = ("另有 {} 位", "{} more maids")
_STOPPED = ("已经停止收集：{}", "Stopped gathering: {}")
_LAST = ("最后一次是 {}", "last {}")
_IDLE = ("没有收集到东西：{}", "Gathered nothing: {}")
_NOT_COUNTED = (
    "无法统计：{}。统计需要最新的 maidlink 模组，MaidBridge 和旧版模组不提供。",
    "Not counted: {}. Counting needs the latest maidlink mod; MaidBridge and older jars do not count.",
)
_NOT_HEARD = (
    "现在连不上游戏；如果它还在运行，之后收集的会在连上后补上。",
    "The game is not being heard. If it runs, what is gathered now is added when the link is back.",
)
_INCOMPLETE = (
    "有些记录丢失或还没有写入，实际数量可能更多。",
    "Some events are lost or not yet written, so the counts may be too low.",
)


def report_text(words: Words, report: ReportResult, now: float) -> str:
    """The maids must be in the order of how much they have gathered."""
    rows = report["maids"]
    busy = [her for her in rows if her["items"]]
    stopped = [her for her in rows if her["stopped"]]
    idle = [her for her in rows if her["counted"] and not (her["items"] or her["stopped"])]
    uncounted = [her for her in rows if not her["counted"]]
    lines = []
    if busy or len(uncounted) < len(rows) or not rows:
        span = words.say(_SPAN, *divmod(int(max(0, now - report["since"]) // 60), 60))
        lines += [words.say(_HEADING, span), *(_amounts(words, busy) or [words.say(_NOTHING)])]
    for phrase, maids in (_STOPPED, stopped), (_IDLE, idle), (_NOT_COUNTED, uncounted):
        if maids:
            labels = [_label(words, her, now if maids is stopped else None) for her in maids[:MAX_LISTED]]
            lines.append(words.say(phrase, words.joined(labels + _rest(words, _MORE_MAIDS, maids, labels))))
    lines += [words.say(_NOT_HEARD)] * any(her["counted"] and not her["game_live"] for her in rows)
    lines += [words.say(_INCOMPLETE)] * (not report["complete"])
    return "\n".join(map(inline, lines))


def _amounts(words: Words, busy: Sequence[Gatherer]) -> list[str]:
    most = ITEMS_OF_ONE if len(busy) > 1 else ITEMS_OF_ALL
    lines = [words.named(_label(words, her), _items(words, her["items"], most)) for her in busy[:MAX_LISTED]]
    lines += _rest(words, _MORE_MAIDS, busy, lines)
    if len(busy) > 1:
        together: Counter[str] = Counter()
        for her in busy:
            together.update(her["items"])
        lines.append(words.named(words.say(_TOGETHER), _items(words, together, ITEMS_OF_ALL)))
    return lines


def _items(words: Words, items: Mapping[str, int], most: int) -> str:
    parts = [f"{names.item(words, id)} ×{count}" for id, count in Counter(items).most_common(most)]
    return words.joined(parts + _rest(words, _MORE_ITEMS, list(items), parts))


def _rest(words: Words, phrase: Phrase, whole: Sequence[object], shown: Sequence[str]) -> list[str]:
    return [words.say(phrase, len(whole) - len(shown))] * (len(whole) > len(shown))


def _label(words: Words, her: Gatherer, now: float | None = None) -> str:
    """With `now`, it also says when she last gathered, and why she is not in the world."""
    notes = [names.player(words, her["owner_name"], her["owner"])]
    if now is not None:
        notes.append(words.say(_LAST, words.ago(now - (her["last_gathered"] or now))))
        notes.append(absence(words, her["left_reason"], her["left_seen"]) if "left_reason" in her else "")
    return words.noted(plain(her["name"], 30), *notes)
