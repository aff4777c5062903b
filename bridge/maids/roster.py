"""A maid's state in one short line, for the roster and for people alike."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bridge.base.methods import MaidRow
from bridge.base.text import inline
from bridge.base.words import ENGLISH, Phrase, Words
from bridge.game import names
from bridge.game.mirror.records import DIED, UNLOADED, UNSEEN, VANISHED, Departure
from bridge.game.mirror.vitals import TASK_KEY, health_of
from protocol.messages import Maid

HEADING = "Maids, as name (owner): health, task"
_GAMES_OWN = "touhou_little_maid:"
_LINK_STATES: dict[str, Phrase] = {
    "connecting": ("连不上游戏", "link down"),
    "syncing": ("正在同步", "link catching up"),
    "stale": ("游戏没有回应", "game silent"),
}
_NOT_READ = ("最近没有读到", "not read lately")
_REASONS = {DIED: "已死亡", UNLOADED: "未加载", "stored": "已被收起", VANISHED: "已失踪"}
GONE = ("可能未加载、被收起或已死亡", "gone")
GONE_MEANS = '"gone": the game did not say why; she may be unloaded, stored or dead.'
_NOT_LIVE = "A line with a note after ; is not live: its values are as old as the note says."


class RosterLine(NamedTuple):
    text: str
    why_old: str  # "" if her state is live.


def state_line(words: Words, her: MaidRow, link_state: str, facts: str | None = None) -> RosterLine:
    """From a row with values: her health and task, or other `facts`, and a note if they are not live."""
    if her.get("left_reason") == DIED:
        return RosterLine(words.say(("已死亡 {}", "dead for {}"), words.duration(her["age"])), "")
    facts = facts or _vitals(words, her["values"])
    if her["fresh"]:
        return RosterLine(facts, "")
    if "left_reason" in her:
        why = absence(words, her["left_reason"], her["left_seen"])
    else:
        why = words.say(_LINK_STATES.get(link_state, _NOT_READ))
    old = ("{}；{}，{}前的旧数据", "{}; {}, {} old")
    return RosterLine(words.say(old, facts, why, words.duration(her["age"])), why)


def _vitals(words: Words, values: Mapping[str, str]) -> str:
    facts = []
    if health := health_of(values):
        phrase = (
            ("生命 {:g}/{:g} 重伤", "{:g}/{:g} badly hurt")
            if health.is_bad
            else ("生命 {:g}/{:g}", "{:g}/{:g}")
        )
        facts.append(words.say(phrase, round(health.now, 1), round(health.full, 1)))
    if task := values.get(TASK_KEY):
        # A model gives the id back to us, so the English form keeps it.
        facts.append(
            inline(task.removeprefix(_GAMES_OWN), 60) if words.is_english else names.task(words, task)
        )
    facts = facts or [words.say(("生命和工作不明", "health and task unknown"))]
    return words.say(("，", ", ")).join([*facts, *map(words.say, _why_not_working(values))])


def _why_not_working(values: Mapping[str, str]) -> list[Phrase]:
    if values.get("sleep_state") == "yes":
        return [("在睡觉", "asleep")]
    is_off_duty = values.get("activity", "").removeprefix("minecraft:") in ("idle", "rest")
    return [("坐着", "sitting")] * (values.get("sitting") == "yes") + [
        ("不在工作时间", "off duty")
    ] * is_off_duty


def absence(words: Words, reason: str, seen: bool) -> str:
    """Why a maid is not in the world, as far as the game has said."""
    if reason == UNSEEN:
        return words.say(_LINK_STATES["connecting"])
    if reason == UNLOADED and not seen:
        return words.say(GONE)
    return inline(reason, 30) if words.is_english else _REASONS.get(reason, "不在世界里")


def roster_text(lines: Sequence[RosterLine]) -> str:
    """The short words in the lines are explained once, below them."""
    reasons = {line.why_old for line in lines if line.why_old}
    notes = [_NOT_LIVE] * bool(reasons) + [GONE_MEANS] * (ENGLISH.say(GONE) in reasons)
    return "\n".join([HEADING, *(line.text for line in lines), *notes])


def urgency(maid: Maid, departure: Departure | None) -> tuple[int, float]:
    """A sort key: the badly hurt, the worst first; then the present, the absent, and the dead."""
    if departure and departure.reason == DIED:
        return 4, 0
    if (health := health_of(maid.values)) and health.is_bad:
        return 1 if departure else 0, health.now / health.full
    return 3 if departure else 2, 0
