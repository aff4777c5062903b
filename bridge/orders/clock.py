"""The two clocks by which orders become due. Neither can be taken at its word."""

import re
from collections.abc import Callable

import trio
from attrs import frozen

from bridge.base.store.records import Records
from bridge.base.when import DAWN, DUSK
from bridge.game.mirror.mirror import Mirror
from bridge.journal.retention import ALLOWANCE

SAVE_EVERY = 3600
GAME_TIME = "game_time"
MINUTES_IN_DAY = 24 * 60
MINUTES_A_SECOND = 1.2
_MINUTE_OF = {DAWN: 6 * 60, DUSK: 18 * 60}
SEEMING_STEP_BACK = 120  # Maids are read at different moments, and a crash loses the last few minutes.
WAKES_WITHIN = 15  # The minutes after 06:00 in which a clock that has leapt is one of people who have slept.
_SAME_CLOCK = ("Overworld", "Nether", "End")  # A mod's dimension may have a clock of its own.


@frozen
class _Date:
    seen: float
    ahead: float


class Clock:
    """The machine's date, less its leaps of more than a day. Every time in an `Order` is on this clock.

    Such a leap may be a wrong date, and neither a run nor an expiry can be undone. The journal's `Retention`
    catches up with a leap slowly instead, which here would make every delay run out too fast.
    """

    def __init__(self, records: Records, date: Callable[[], float], on_leap: Callable[[], None]) -> None:
        self._shelf, self._date, self._on_leap = records.shelf("order_clock", _Date), date, on_leap
        self._read_at: float | None = None
        self.ahead = 0.0  # How far the date is ahead of this clock.

    def now(self) -> float:
        date, time = self._date(), trio.current_time()
        last = self._shelf.get("", _Date(date, 0))
        leap = date - last.seen - (0 if self._read_at is None else time - self._read_at)
        has_leapt = abs(leap) > ALLOWANCE
        self._read_at, self.ahead = time, last.ahead + leap * has_leapt
        if date // SAVE_EVERY != last.seen // SAVE_EVERY:  # Or quiet days before a crash would seem a leap.
            self._shelf[""] = _Date(date, self.ahead)
        else:
            self._shelf.set_quietly("", _Date(date, self.ahead))
        if has_leapt:
            self._on_leap()
        return date - self.ahead


@frozen
class GameClock:
    minute: int
    seen: float

    def go_on(self, minute: int, now: float) -> tuple["GameClock", dict[str, int]]:
        """The next reading, and how many minutes ago it has passed dawn and dusk, if it has."""
        passed = (minute - self.minute) % MINUTES_IN_DAY
        if passed > MINUTES_IN_DAY - SEEMING_STEP_BACK:
            return GameClock(self.minute, now), {}
        ago = {trigger: (minute - its) % MINUTES_IN_DAY for trigger, its in _MINUTE_OF.items()}
        # A night's sleep skips under half a day. More is a step back, or a sleep through a thunderstorm.
        if passed > MINUTES_IN_DAY / 2 + abs(now - self.seen) * MINUTES_A_SECOND:
            passed = WAKES_WITHIN if ago[DAWN] < WAKES_WITHIN else 0
        return GameClock(minute, now), {trigger: ago[trigger] for trigger in ago if ago[trigger] < passed}


def game_minute(mirror: Mirror) -> int | None:
    """From a maid whose clock is fresh. TLM's can show the minutes 60 to 62."""
    holders = [each for each in mirror.catalog.categories if GAME_TIME in (item.key for item in each.items)]
    has_asked = False
    for uuid, maid in mirror.maids.items() if holders and mirror.state() == "live" else ():
        if maid.values.get("dimension", _SAME_CLOCK[0]) not in _SAME_CLOCK:
            continue
        if not mirror.freshness(uuid, holders).fresh:
            if not has_asked:
                mirror.note_read(uuid)  # MaidBridge is then asked for her first.
            has_asked = True
        elif time := re.fullmatch("([0-9]{1,2}):([0-9]{2})", maid.values.get(GAME_TIME, "")):
            return int(time[1]) % 24 * 60 + min(int(time[2]), 59)
    return None
