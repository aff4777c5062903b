"""The two values that the daemon reads itself: her health and her task. It works without either."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from protocol.limits import HURT_AT, RECOVERED_ABOVE

HEALTH_KEY = "healthy"
TASK_KEY = "work_task"

_NUMBER = r"(\d{1,12}(?:[.,]\d{1,20})?(?:E-?\d{1,2})?)"
_HEALTH = re.compile(rf"{_NUMBER} \(max {_NUMBER}\)", re.ASCII)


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
    text = values.get(HEALTH_KEY)
    return _parse(text[:80]) if text else None


@lru_cache(maxsize=1024)
def _parse(text: str) -> Health | None:
    """Java writes the numbers, perhaps with a decimal comma or an exponent."""
    if not (match := _HEALTH.match(text)):
        return None
    now, full = (float(each.replace(",", ".")) for each in match.groups())
    return Health(now, full) if full else None
