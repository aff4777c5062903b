"""The values that the daemon reads itself, such as her health and her task."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from protocol.limits import HURT_AT, RECOVERED_ABOVE
from protocol.messages import Changes

HEALTH_KEY = "healthy"
TASK_KEY = "work_task"
POSITION_KEY = "self_position"
DIMENSION_KEY = "dimension"
CARRIED = {
    "mainhand_item": ("主手", "main hand"),
    "offhand_item": ("副手", "off hand"),
    "armor_items": ("护甲", "armour"),
    "inventory_items": ("背包", "backpack"),
}
EMPTY = "Empty"  # The value of each of those while it holds nothing.


class Health(NamedTuple):
    now: float
    full: float

    @property
    def is_bad(self) -> bool:
        return self.now / self.full <= HURT_AT

    @property
    def is_recovered(self) -> bool:
        return self.now / self.full > RECOVERED_ABOVE


def health_of(values: Mapping[str, str | None]) -> Health | None:
    """From a value such as `15.0 (max 20.0)`. Java writes it, perhaps with decimal commas."""
    now, _, full = (values.get(HEALTH_KEY) or "").replace(",", ".").partition(" (max ")
    if not full:
        return None
    try:
        health = Health(float(now), float(full.removesuffix(")")))
    except ValueError:
        return None
    return health if 0 <= health.now < math.inf and 0 < health.full < math.inf else None


def may_be_hurt(changes: Changes) -> list[str]:
    """A quick look at a frame, for the hot path. Whoever's health has turned bad is among these maids."""
    found = []
    limit, last_full = math.inf, ""  # Most maids have the same full health.
    for uuid, values in changes.items():
        if value := values.get(HEALTH_KEY):
            now, _, full = value.partition(" (max ")
            try:
                if full != last_full:
                    limit, last_full = RECOVERED_ABOVE * float(full[:-1]), full
                if full and float(now) <= limit:
                    found.append(uuid)
            except ValueError:
                found.append(uuid)
    return found
