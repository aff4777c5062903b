"""Sends the orders that are due, once at most, and tells what came of each.

An order is stored as sent before the game can have it. Its outcome goes into the journal, and only then is
the chat told and the order put away, in one write. So after a crash the journal says how it ended, or else
the outcome is UNKNOWN.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

import trio
from attrs import define, evolve, field

from bridge.base.errors import StoreError
from bridge.base.events import Events, OrderEnded
from bridge.base.jsontext import dumps, loads
from bridge.base.methods.results import CallResult
from bridge.base.text import cut
from bridge.base.words import Words, plain
from bridge.chat import outcome_words
from bridge.chat.bots import Bots
from bridge.chat.outbox import Outbox
from bridge.chat.records import RETRY_AFTER, Records
from bridge.game.link.link import Link
from bridge.game.mirror.targets import Target
from bridge.game.schemas.game_words import CHECK_WORK
from bridge.journal.entries import Group, Selection
from bridge.journal.journal import Journal
from bridge.journal.kinds import ORDER
from bridge.journal.sentences import ORDER_ENDINGS
from bridge.orders.book import MAX_OF_A_MAID, Book, Order
from protocol.codes import Code
from protocol.messages import SAY

TRY_AGAIN_AFTER = 5.0
_NEVER_SENT = (Code.OFFLINE, Code.BUSY)
_WOULD_FAIL_AGAIN = (Code.FORBIDDEN, Code.INVALID)
_NOTICE = ("[预约 {}：{}] {}", "[Order {}: {}] {}")
_ENDED = ("这条预约到此结束。", "This order has ended.")


class Ending(NamedTuple):
    code: Code
    text: str = ""
    reason: str | None = None  # A key of ORDER_ENDINGS, if it ended without being sent.


@define
class Runner:
    _book: Book
    _records: Records
    _links: Mapping[str, Link]
    _journal: Journal
    _events: Events
    _bots: Bots
    _outbox: Outbox
    _served: set[Target] = field(factory=set)  # One task for each maid keeps her orders in their order.
    _from_before_the_start: set[int] = field(factory=set)  # The journal may know more of these than we do.

    async def run(self, send: Callable[[Order], Awaitable[CallResult]]) -> None:
        book = self._book
        self._from_before_the_start = {order.id for order in book}
        async with trio.open_nursery() as nursery:
            while True:
                book.has_work = trio.Event()
                for key in book.to_look_at.keys() - self._served:
                    del book.to_look_at[key]
                    if self._next_of(key):
                        self._served.add(key)
                        nursery.start_soon(self._serve, key, send)
                await book.has_work.wait()

    def _next_of(self, key: Target) -> Order | None:
        """One that has to end, or else the one that has been due longest, if she is there to take it."""
        orders = self._book.of_maid(key)
        if ending := next((each for each in orders if each.is_sent or self._why_it_ends(each)), None):
            return ending
        link = self._links.get(key[0])
        if not (link and key[1] in link.mirror.maids and link.mirror.state() == "live"):
            return None
        due = (each for each in orders if each.due_since is not None)
        return min(due, key=lambda each: (each.due_since, each.id), default=None)

    def _why_it_ends(self, order: Order) -> Ending | None:
        if order.expires is not None and order.expires <= self._events.now():
            return Ending(Code.EXPIRED, reason="expired")
        if (link := self._links.get(order.server)) is None:
            return None
        if (seen := link.mirror.last_seen(order.maid)) is None:
            return Ending(Code.OFFLINE, reason="forgotten")
        return (
            Ending(Code.FORBIDDEN, reason="new_owner")
            if (seen.maid.owner or "").lower() != order.owner
            else None
        )

    async def _serve(self, key: Target, send: Callable[[Order], Awaitable[CallResult]]) -> None:
        try:
            while order := self._next_of(key):
                try:
                    if order.is_sent:  # Before a crash.
                        await self._end(order, Ending(Code.UNKNOWN))
                    elif ending := self._why_it_ends(order):
                        await self._end(order, ending)
                    elif not await self._try(order, send):
                        await trio.sleep(TRY_AGAIN_AFTER)
                except StoreError:
                    await trio.sleep(RETRY_AFTER)
        finally:
            self._served.discard(key)
            self._book.has_work.set()

    async def _try(self, order: Order, send: Callable[[Order], Awaitable[CallResult]]) -> bool:
        """False if it was never sent, and is due again."""
        book = self._book
        book.put(evolve(order, is_sent=True, due_since=None))
        is_stored = await self._records.try_to_save()
        if not (current := book.get(order.id)):  # It was cancelled meanwhile.
            return True
        result = await send(current) if is_stored and not self._why_it_ends(current) else None
        if result and result["code"] not in _NEVER_SENT:
            await self._end(current, Ending(result["code"], result["text"]))
            return True
        if current := book.get(order.id):
            book.put(evolve(current, is_sent=False, due_since=current.due_since or order.due_since))
        return False

    async def _end(self, order: Order, ending: Ending) -> None:
        """End one run of it, and the whole order unless it repeats and can go on."""
        while True:
            try:
                ending = await self._journalled(order, ending)
                break
            except StoreError:
                await trio.sleep(RETRY_AFTER)
        is_last = not order.when.repeats or ending.reason is not None or ending.code in _WOULD_FAIL_AGAIN
        has_failed = ending.code not in (Code.OK, Code.NO_CHANGE)
        # All that `check_work` does is to tell something.
        if order.giver.tell and (
            is_last or order.tool == CHECK_WORK or (has_failed and not order.has_failed)
        ):
            words = self._bots.words(order.giver.client)
            self._outbox.post(order.giver.tell, _notice(words, order, ending, is_last))
        if is_last:
            self._book.remove(order)
        elif current := self._book.get(order.id):
            self._book.put(
                evolve(current, is_sent=False, runs=order.runs + 1, has_failed=order.has_failed or has_failed)
            )

    async def _journalled(self, order: Order, ending: Ending) -> Ending:
        """The ending that the journal has for this run. It is this one, unless one was there already."""
        hers = Selection(
            groups=(Group(owners={order.owner: None}),), kinds=frozenset({ORDER}), since=order.made
        )
        if order.id in self._from_before_the_start:
            page = await self._journal.read(hers, 0, 100 * MAX_OF_A_MAID, newest=True)
            self._from_before_the_start.discard(order.id)
            for data in (loads(row.data) for row in page.rows):
                if (data.get("order"), data.get("run")) == (order.id, order.runs + 1):
                    return Ending(Code(data["code"]), data.get("text", ""), data.get("reason"))
        about = order.server, self._events.now(), order.maid, order.owner or None, order.name
        self._events.publish(OrderEnded(*about, _as_entry(order, ending), order.giver.client))
        while self._journal.has_unwritten(evolve(hers, since=None)):
            await self._journal.flush(RETRY_AFTER)
            await trio.sleep(RETRY_AFTER if self._journal.failing else 0)
        return ending


def _as_entry(order: Order, ending: Ending) -> dict[str, Any]:
    data = {
        "order": order.id,
        "run": order.runs + 1,
        "when": order.when_text,
        "who": order.giver.name,
        "tool": order.tool,
        "args": "{}" if order.tool == SAY else cut(dumps(order.args), 200),  # Her words are talk.
        "code": ending.code,
        "text": cut(ending.text, 500),
    }
    return data | ({"reason": ending.reason} if ending.reason else {})


def _notice(words: Words, order: Order, ending: Ending, is_last: bool) -> str:
    request = outcome_words.request(words, order.tool, order.args, order.when_text)
    if ending.reason:
        outcome = words.named(plain(order.name), words.say(ORDER_ENDINGS[ending.reason]))
    else:
        result = CallResult(code=ending.code, text=ending.text, name=order.name, args=order.args)
        outcome = outcome_words.outcomes(words, order.tool, [result])
    notice = words.say(_NOTICE, order.id, request, outcome)
    return f"{notice}\n{words.say(_ENDED)}" if is_last and order.when.repeats else notice
