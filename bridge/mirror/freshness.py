"""The one place that says whether values may be passed off as live."""

from collections.abc import Sequence

from bridge.mirror.mirror import MAX_POLLED_AGE, Mirror
from bridge.mirror.records import UNLOADED, UNSEEN, Freshness
from bridge.text import inline
from protocol.messages import Category

LINK_TROUBLE = {
    "connecting": "the link to the game is down",
    "syncing": "the link to the game is out of step, and is catching up",
    "stale": "the game is not being heard",
}
_DEPARTURES = {
    UNLOADED: "she is unloaded (no player is near her)",
    "died": "she died",
    UNSEEN: "the link to the game has been down since the bridge restarted",
}


def freshness(mirror: Mirror, uuid: str, categories: Sequence[Category]) -> Freshness:
    """How fresh these categories of a known maid are. With none: whether she can be reached."""
    now = mirror.clock()
    if gone := mirror.departed.get(uuid):
        why = _DEPARTURES.get(gone.reason) or f"she left the world ({inline(gone.reason, 60)})"
        return Freshness(False, now - gone.true_at, why)

    why = LINK_TROUBLE.get(mirror.state(), "")
    age = now - mirror.true_at
    if mirror.read_at is None:
        slowest = 0
        for category in categories:
            if category.interval_ms and category.interval_ms > slowest:
                slowest = category.interval_ms
        return Freshness(not why, age + slowest / 1000, why)

    read_at = mirror.read_at.get(uuid, {})
    asked = [category.id for category in categories if category.items]
    age = max([now - read_at[each] for each in asked if each in read_at], default=age)
    if why:
        pass
    elif unread := [each for each in asked if each not in read_at]:
        why = f"{inline(', '.join(unread), 200)} not read yet"
    elif age > MAX_POLLED_AGE:
        why = "the game has not been read lately"
    elif not mirror.doubted.get(uuid, set()).isdisjoint(asked):
        why = "she has not been read since the last command, which may have changed this"
    return Freshness(not why, age, why)
