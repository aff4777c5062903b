"""How old is too old, when the machine's date may be wrong.

Expiry cannot be undone, and one start with a date far ahead must not cause it. So ages are counted up to a
trusted time, which is stored, and which moves towards the machine's date only while the daemon runs. So one
start with a date far behind does not hold expiry back either.
"""

import trio

from bridge.base.events import Events
from bridge.base.store import numbers
from bridge.base.store.database import Database
from bridge.journal import maid_table as maids

DAY = 86400.0
CATCH_UP = 10  # Seconds of a leap in the date that are believed for each second of running.
ALLOWANCE = DAY  # A leap up to this long is believed at once, as a night with the daemon off would be.


class Retention:
    def __init__(self, database: Database, events: Events) -> None:
        self.keep_days = 30.0
        self._database, self._events = database, events
        self._trusted = self._trusted_as_of = 0.0

    async def load(self) -> None:
        now = self._events.now()
        trusted = await self._database.read(lambda db: numbers.get(db, numbers.TRUSTED_TIME))
        if trusted is None:
            # Format 1 has no such time. The date is believed unless it would make every saved maid expire.
            newest = await maids.newest_time(self._database)
            trusted = newest if newest is not None and now - newest > self.keep_days * DAY else now
        self._trusted, self._trusted_as_of = trusted, trio.current_time()

    def _advance(self) -> float:
        ran, self._trusted_as_of = trio.current_time() - self._trusted_as_of, trio.current_time()
        step = CATCH_UP * ran
        self._trusted = max(self._trusted - step, min(self._events.now(), self._trusted + step))
        return self._trusted

    def cutoff(self) -> float:
        """The Unix time before which things expire."""
        return min(self._events.now(), self._advance() + ALLOWANCE) - self.keep_days * DAY

    async def save(self) -> None:
        trusted = self._advance()
        await self._database.write(lambda db: numbers.put(db, numbers.TRUSTED_TIME, trusted))
