"""Makes orders due: by the daemon's clock, by the game's, and by entries of the journal."""

import re
from collections.abc import Mapping

import trio
from attrs import evolve, frozen

from bridge.base.errors import StoreError
from bridge.base.events import Arrived, Events, Forgotten, Revived, StateChanged
from bridge.base.when import DAWN, DELAY, DUSK, EVENTS
from bridge.chat.records import RETRY_AFTER, Records
from bridge.game.link.link import Link
from bridge.game.mirror.mirror import Mirror
from bridge.journal.entries import Row, Selection
from bridge.journal.journal import Journal
from bridge.orders.book import Book, Order
from protocol.messages import OWNER_JOINED

TICK = 1.0
EVENT_COUNTS_FOR = 30.0
AT_ONCE = 200
MINUTES_IN_DAY = 24 * 60
_MINUTE_OF = {DAWN: 6 * 60, DUSK: 18 * 60}
# Maids are read at different moments, so the clock can seem to go back a little. That is not a whole day.
SEEMING_STEP_BACK = 120
_SAME_CLOCK = (None, "Overworld", "Nether", "End")  # A mod's dimension may have a clock of its own.


@frozen
class GameClock:
    minute: int
    seen: float  # Unix time.


class Triggers:
    def __init__(
        self, book: Book, records: Records, links: Mapping[str, Link], journal: Journal, events: Events
    ) -> None:
        self._book, self._links, self._journal, self._now = book, links, journal, events.now
        # By world. A clock is stored with the orders that it has made due, so no dawn counts twice.
        self._clocks = records.shelf("game_clocks", GameClock)
        events.listen(Arrived, lambda her: book.look_at((her.server, her.maid)))
        events.listen(Forgotten, lambda her: book.look_at((her.server, her.maid)))
        events.listen(Revived, lambda her: self._follow(book.of_maid((her.server, her.was))))
        events.listen(StateChanged, self._state_changed)

    def start(self) -> None:
        """Call it once the maids have been restored."""
        self._follow(list(self._book))

    def _follow(self, orders: list[Order]) -> None:
        """An order goes with her through a revival."""
        for order in orders:
            link = self._links.get(order.server)
            order = evolve(order, maid=link.mirror.lineage.newest(order.maid)) if link else order
            self._book.put(order)
            self._book.look_at(order.key)

    def _state_changed(self, event: StateChanged) -> None:
        if event.state == "live" and len(self._book):
            for uuid in self._links[event.server].mirror.maids:
                self._book.look_at((event.server, uuid))

    def _make_due(self, order: Order, time: float) -> None:
        self._book.put(order.made_due(time))
        self._book.look_at(order.key)

    async def watch_clocks(self) -> None:
        while True:
            now = self._now()
            for order in self._book.whose_time_has_come(now):
                if (due := order.next_time) is not None and due <= now:
                    self._make_due(evolve(order, next_time=_time_after(order, due, now)), due)
                self._book.look_at(order.key)  # Or else it has expired.
            for server, link in self._links.items():
                if self._book.has_any_with(server, DAWN, DUSK):
                    self.read_game_clock(link.mirror)
            await trio.sleep(TICK)

    def read_game_clock(self, mirror: Mirror) -> None:
        """While no maid is loaded there is no clock. What it has passed by the next reading counts then."""
        if (minute := _game_minute(mirror)) is None:
            return
        now, last = self._now(), self._clocks.get(mirror.world)
        passed = (minute - last.minute) % MINUTES_IN_DAY if last else 0
        if last and passed > MINUTES_IN_DAY - SEEMING_STEP_BACK and now - last.seen < EVENT_COUNTS_FOR:
            minute, passed = last.minute, 0
        self._clocks.set_quietly(mirror.world, GameClock(minute, now))
        for trigger, its_minute in _MINUTE_OF.items():
            if last and (minutes_ago := (minute - its_minute) % MINUTES_IN_DAY) < passed:
                for order in self._book.with_trigger(mirror.server, trigger):
                    # One that was given since the last reading may have come after that dawn.
                    if order.made <= last.seen and mirror.world_of(order.maid) == mirror.world:
                        self._make_due(
                            order, now - minutes_ago / MINUTES_IN_DAY
                        )  # Of two, the later runs last.

    async def follow_journal(self) -> None:
        place = 0
        while True:
            await self._journal.wait_for_entry(place)
            if not len(self._book):
                place = self._journal.newest
                continue
            recent = Selection(kinds=frozenset(EVENTS), since=self._now() - EVENT_COUNTS_FOR)
            try:
                page = await self._journal.read(recent, place, AT_ONCE)
            except StoreError:
                await trio.sleep(RETRY_AFTER)
                continue
            place = page.rows[-1].id if page.more else page.newest
            for row in page.rows:
                self._hear(row)

    def _hear(self, row: Row) -> None:
        if not (link := self._links.get(row.server)):
            return
        mirror = link.mirror
        hers = mirror.index.by_owner.get(row.owner, ()) if row.kind == OWNER_JOINED else [row.maid]
        for uuid in {mirror.lineage.newest(each) for each in hers if mirror.world_of(each) == row.world}:
            for order in self._book.of_maid((row.server, uuid)):
                if order.when.trigger == row.kind and row.id > order.after and row.time >= order.made:
                    self._make_due(evolve(order, after=row.id), row.time)


def _time_after(order: Order, due: float, now: float) -> float | None:
    """Times that were missed while the daemon was off are not made up for."""
    when = order.when
    if not when.repeats:
        return None
    return when.next_time(now - (now - due) % when.seconds if when.trigger == DELAY else now)


def _game_minute(mirror: Mirror) -> int | None:
    """TLM's clock can show the minutes 60 to 62."""
    if mirror.state() != "live":
        return None
    for maid in mirror.maids.values():
        if "game_time" not in mirror.catalog.keys:
            break
        time = re.fullmatch("([0-9]{1,2}):([0-9]{2})", maid.values.get("game_time", ""))
        if time and maid.values.get("dimension") in _SAME_CLOCK:
            return int(time[1]) % 24 * 60 + min(int(time[2]), 59)
    return None
