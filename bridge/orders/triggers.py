"""Makes orders due: by the daemon's clock, by the game's, and by entries of the journal."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import trio
from attrs import evolve

from bridge.base.events import Arrived, Events, Forgotten, Revived
from bridge.base.store.records import Records
from bridge.base.when import DAWN, DELAY, DUSK, EVENTS
from bridge.game.link.link import Link
from bridge.game.mirror.mirror import Mirror
from bridge.journal.entries import Row, Selection
from bridge.journal.journal import Journal
from bridge.orders.book import Book, Order
from bridge.orders.clock import MINUTES_IN_DAY, GameClock, game_minute
from protocol.messages import OWNER_JOINED

TICK = 1.0
EVENT_COUNTS_FOR = 30.0
AT_ONCE = 100


class Triggers:
    def __init__(
        self, book: Book, records: Records, links: Mapping[str, Link], journal: Journal, events: Events
    ) -> None:
        self._book, self._links, self._journal, self._date = book, links, journal, events.now
        # By world. A clock is stored no later than the orders that it has made due, so no dawn counts twice.
        self._clocks = records.shelf("game_clocks", GameClock)
        events.listen(Arrived, self._note_arrival)
        events.listen(Forgotten, lambda her: book.look_at((her.server, her.maid)))
        events.listen(Revived, lambda her: book.follow((her.server, her.was)))

    def _note_arrival(self, her: Arrived) -> None:
        """A crash can keep a revival and lose her new record, so orders may wait under an earlier life."""
        if len(self._book) and (link := self._links.get(her.server)):
            for life in (her.maid, *link.mirror.lineage.before(her.maid)):
                self._book.look_at((her.server, life))

    async def _change(self, ids: Iterable[int], change: Callable[[Order], Order | None]) -> None:
        """Thousands may be due at one dawn, so other work goes on in between."""
        for number, id in enumerate(ids, 1):
            if (order := self._book.get(id)) and (changed := change(order)):
                self._book.put(changed)
                self._book.look_at(changed.key)
            if not number % AT_ONCE:
                await trio.lowlevel.checkpoint()

    async def watch_clocks(self) -> None:
        book = self._book
        while True:
            if len(book):
                await self._change(book.whose_time_has_come(book.clock.now()), self._by_the_clock)
            for server, link in list(self._links.items()):
                if link.mirror.state() == "live":
                    for key in book.put_off.pop(server, ()):
                        book.look_at(key)
                if book.has_any_with(server, DAWN, DUSK):
                    await self._read_game_clock(link.mirror)
            await trio.sleep(TICK)

    def _by_the_clock(self, order: Order) -> Order:
        """Unchanged, if it has only expired. Times missed while the daemon was off are not made up for."""
        due, now, when = order.next_time, self._book.clock.now(), order.when
        if due is None or due > now:
            return order
        last = now - (now - due) % when.seconds if when.trigger == DELAY else now
        return evolve(order, next_time=self._book.next_time(when, last) if when.repeats else None).made_due(
            due
        )

    async def _read_game_clock(self, mirror: Mirror) -> None:
        """While no maid is loaded there is no clock. What it has passed by the next reading counts then."""
        if (minute := game_minute(mirror)) is None:
            return
        now, world = self._book.clock.now(), mirror.world
        last = self._clocks.get(world, GameClock(minute, now))
        reading, passed = last.go_on(minute, now)
        self._clocks.set_quietly(world, reading)

        def made_due(time: float, order: Order) -> Order | None:
            """One that was given since the last reading may have come after that dawn."""
            is_meant = not last.seen < order.made <= now and mirror.world_of(order.maid) == world
            return order.made_due(time) if is_meant else None

        for trigger in sorted(passed, key=passed.__getitem__, reverse=True):  # Of two, the later runs last.
            time = now - passed[trigger] / MINUTES_IN_DAY
            await self._change(self._book.with_trigger(mirror.server, trigger), partial(made_due, time))

    async def follow_journal(self) -> None:
        def recent() -> Selection:
            return Selection(kinds=frozenset(EVENTS), since=self._date() - EVENT_COUNTS_FOR)

        place = 0
        while True:
            page = await self._journal.follow(recent, place)
            place = page.end
            for row in page.rows:
                if link := self._links.get(row.server):
                    await self._hear(row, link.mirror)

    async def _hear(self, row: Row, mirror: Mirror) -> None:
        book, now = self._book, self._book.clock.now()
        time = row.time - book.clock.ahead

        def made_due(order: Order) -> Order | None:
            is_older = row.id <= order.after or time < order.made <= now
            if order.when.trigger != row.kind or is_older or abs(now - time) > 2 * EVENT_COUNTS_FOR:
                return None
            is_hers = order.owner == row.owner and mirror.world_of(order.maid) == row.world
            return evolve(order, after=row.id).made_due(time) if is_hers else None

        if row.kind == OWNER_JOINED:
            await self._change(book.with_trigger(row.server, row.kind), made_due)
        else:
            hers = book.of_maid((row.server, mirror.lineage.newest(row.maid)))
            await self._change([each.id for each in hers], made_due)
