"""Reads the journal once for all bots, and fills the outbox. Its place is stored with what it has put in."""

import trio

from bridge.base.store.records import Records
from bridge.chat.alerts import Alerts
from bridge.chat.bots import Bots
from bridge.chat.lines import Lines
from bridge.journal.entries import Selection
from bridge.journal.journal import Journal

# After a crash, entries that gave nothing are read again, and could reach a chat that was bound since.
SAVE_PLACE_EVERY = 60.0
_PLACE = "journal"
_EVERYTHING = Selection(gets_talk=lambda row: True)


class Intake:
    def __init__(self, records: Records, bots: Bots, journal: Journal, alerts: Alerts, lines: Lines) -> None:
        self._places = records.shelf("places", int)
        self._bots, self._journal, self._alerts, self._lines = bots, journal, alerts, lines

    @property
    def place(self) -> int:
        """The id of the last entry that has been read."""
        return self._places[_PLACE]

    def start(self) -> None:
        """Call it when the journal has been loaded, and before it is written."""
        newest = self._journal.newest
        self._places.set_quietly(
            _PLACE, min(self._places.get(_PLACE, newest), newest) if self._bots.known else newest
        )

    async def run(self) -> None:
        saved = trio.current_time()
        while True:
            page = await self._journal.follow(lambda: _EVERYTHING, self.place)
            # The place moves first, so that an entry on which we fail costs only its page.
            place = page.end
            if self._bots.known and trio.current_time() - saved > SAVE_PLACE_EVERY:
                self._places[_PLACE], saved = place, trio.current_time()
            self._places.set_quietly(_PLACE, place)
            self._alerts.hear(page.rows)
            for row in page.rows:
                self._lines.hear(row)
