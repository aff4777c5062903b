"""One short line for each maid."""

from collections.abc import Sequence
from typing import NamedTuple

from bridge.base.text import duration, inline
from bridge.game.mirror.records import DIED, UNLOADED, UNSEEN, Departure, Freshness
from bridge.game.mirror.vitals import TASK_KEY, health_of, why_not_working
from protocol.messages import Maid

HEADING = "Maids, as name (owner): health, task"
_GAMES_OWN = "touhou_little_maid:"
_LINK_STATES = {"connecting": "link down", "syncing": "link catching up", "stale": "game silent"}
_GONE = "gone"
_GONE_MEANS = f'"{_GONE}": the game did not say why; she may be unloaded, stored or dead.'
_NOT_LIVE = "A line with a note after ; is not live: its values are as old as the note says."


class RosterLine(NamedTuple):
    text: str
    why_old: str  # "" if her state is live.


def roster_line(
    handle: str, owner: str, maid: Maid, departure: Departure | None, freshness: Freshness, link_state: str
) -> RosterLine:
    start = f"- {handle} ({owner or 'no owner'}): "
    if departure and departure.reason == DIED:
        return RosterLine(f"{start}dead for {duration(freshness.age)}", "")
    facts = []
    if health := health_of(maid.values):
        facts.append(
            f"{round(health.now, 1):g}/{round(health.full, 1):g}{' badly hurt' if health.is_bad else ''}"
        )
    if task := maid.values.get(TASK_KEY):
        facts.append(inline(task.removeprefix(_GAMES_OWN), 60))
    text = start + (", ".join(facts) or "health and task unknown")
    if why_not := why_not_working(maid.values):
        text += f", {why_not}"
    if freshness.fresh:
        return RosterLine(text, "")
    why = _why_absent(departure) if departure else _LINK_STATES.get(link_state, "not read lately")
    return RosterLine(f"{text}; {why}, {duration(freshness.age)} old", why)


def _why_absent(departure: Departure) -> str:
    if departure.reason == UNSEEN:
        return _LINK_STATES["connecting"]
    return _GONE if departure.reason == UNLOADED and not departure.seen else inline(departure.reason, 30)


def roster_text(lines: Sequence[RosterLine]) -> str:
    """The short words in the lines are explained once, below them."""
    reasons = {line.why_old for line in lines if line.why_old}
    notes = [_NOT_LIVE] * bool(reasons) + [_GONE_MEANS] * (_GONE in reasons)
    return "\n".join([HEADING, *(line.text for line in lines), *notes])


def urgency(maid: Maid, departure: Departure | None) -> tuple[int, float]:
    """A sort key: the badly hurt, the worst first; then the present, the absent, and the dead."""
    if departure and departure.reason == DIED:
        return 4, 0
    if (health := health_of(maid.values)) and health.is_bad:
        return 1 if departure else 0, health.now / health.full
    return 3 if departure else 2, 0
