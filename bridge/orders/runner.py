"""Sends the orders that are due, once at most, and tells what came of each.

An order is stored as sent before the game can have it. Its outcome goes into the journal, and only then is
the chat told and the order put away, in one write. So after a crash the journal says how it ended, or else
the outcome is UNKNOWN.
"""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import trio
from attrs import define, evolve

from bridge.access.chats import Chats
from bridge.base.errors import StoreError
from bridge.base.events import Events, OrderEnded
from bridge.base.jsontext import dumps, loads
from bridge.base.methods import CallResult
from bridge.base.store.records import RETRY_AFTER, Records
from bridge.base.text import cut
from bridge.base.words import Words, plain
from bridge.chat import outcome_words
from bridge.chat.bots import Bots
from bridge.chat.outbox import Outbox
from bridge.game.link.link import Link
from bridge.game.mirror.index import owner_of
from bridge.game.mirror.records import DIED
from bridge.game.mirror.targets import Target
from bridge.game.schemas.game_words import CHECK_WORK
from bridge.journal.entries import Group, Selection
from bridge.journal.journal import Journal
from bridge.journal.kinds import ORDER
from bridge.journal.sentences import ORDER_ENDINGS
from bridge.orders.book import Book, Order
from protocol.codes import Code
from protocol.messages import SAY

MAX_UNDER_WAY = 16  # So that a dawn with thousands of orders floods neither the game nor the daemon.
ENTRIES_SEARCHED = 1000
_NEVER_SENT = (Code.OFFLINE, Code.BUSY)
_WOULD_FAIL_AGAIN = (Code.FORBIDDEN, Code.INVALID)
_NOTICE = ("[预约 {}：{}] {}", "[Order {}: {}] {}")
_UNSEEN = (
    "[预约 {}] 已有结果，但这个聊天看不到那位女仆。她的主人可以私聊发送 /maid.history 查看。",
    "[Order {}] It has an outcome, but this chat does not see that maid. Her owner can read it in private, "
    "with /maid.history.",
)
_ENDED = ("这条预约到此结束。", "This order has ended.")


class Ending(NamedTuple):
    code: Code
    text: str = ""
    reason: str | None = None  # A key of ORDER_ENDINGS, if it ended without being sent.
    is_written: bool = False


@define
class Runner:
    _book: Book
    _records: Records
    _links: Mapping[str, Link]
    _journal: Journal
    _events: Events
    _bots: Bots
    _outbox: Outbox
    _chats: Chats

    async def run(self, send: Callable[[Order], Awaitable[CallResult]]) -> None:
        book, room = self._book, trio.Semaphore(MAX_UNDER_WAY)

        async def serve(order: Order) -> None:
            try:
                await self._serve(order, send)
            finally:
                room.release()
                book.under_way.discard(order.id)

        async with trio.open_nursery() as nursery:
            while True:
                key = await book.next_to_look_at()
                await room.acquire()
                if order := self._next_of(key):
                    book.under_way.add(order.id)
                    nursery.start_soon(serve, order)
                else:
                    room.release()

    def _next_of(self, key: Target) -> Order | None:
        """One at a time: one that has to end, or else the one that has been due longest, if she is there."""
        self._book.follow(key)
        orders = self._book.of_maid(key)
        if any(each.id in self._book.under_way for each in orders):
            return None
        if ending := next((each for each in orders if each.is_sent or self._why_it_ends(each)), None):
            return ending
        due = [each for each in orders if each.due_since is not None]
        return min(due, key=lambda each: (each.due_since, each.id)) if due and self._is_there(key) else None

    def _is_there(self, key: Target) -> bool:
        """If she is in the mirror but cannot take a command, nothing may tell of it when she can again."""
        if not ((link := self._links.get(key[0])) and key[1] in link.mirror.maids):
            return False
        if link.mirror.state() == "live" and (seen := link.mirror.last_seen(key[1])) and seen.reason != DIED:
            return True
        self._put_off(key)
        return False

    def _put_off(self, key: Target) -> None:
        self._book.put_off.setdefault(key[0], {})[key] = None

    def _why_it_ends(self, order: Order) -> Ending | None:
        if order.is_from_backup and not order.when.repeats:
            return Ending(Code.UNKNOWN, reason="restored")
        if order.expires is not None and order.expires <= self._book.clock.now():
            return Ending(Code.EXPIRED, reason="expired")
        if (link := self._links.get(order.server)) is None:
            return None
        if maid := link.mirror.maids.get(order.maid):  # After a crash, a stored record may have an old owner.
            return Ending(Code.FORBIDDEN, reason="new_owner") if owner_of(maid) != order.owner else None
        if order.maid in link.mirror.departed:
            return None
        if link.mirror.state() == "live":
            return Ending(Code.OFFLINE, reason="forgotten")
        self._put_off(order.key)  # A crash may have lost only her record.
        return None

    async def _serve(self, order: Order, send: Callable[[Order], Awaitable[CallResult]]) -> None:
        book = self._book
        ending = await (self._in_the_journal(order) if order.is_sent else self._try(order, send))
        if ending:
            await self._end(book.get(order.id) or order, ending)
        # She may have a new UUID by now, under which her other orders have waited for this one.
        link = self._links.get(order.server)
        newest = link.mirror.lineage.newest(order.maid) if link else order.maid
        for key in order.key, (order.server, newest), (book.get(order.id) or order).key:
            (book.look_at if ending else self._put_off)(key)

    async def _try(self, order: Order, send: Callable[[Order], Awaitable[CallResult]]) -> Ending | None:
        """None if it has neither been sent nor ended, and is as it was."""
        book = self._book
        if not (before := book.get(order.id)):
            return None
        book.put(evolve(before, is_sent=True, due_since=None))
        is_stored = await self._records.try_to_save()
        # Meanwhile she may have left, died, been revived or been forgotten, or another world been opened.
        if is_stored and (current := book.get(order.id)):
            if ending := self._why_it_ends(current):
                return ending
            can_go = before.due_since is not None and self._is_there(current.key)
            if can_go and (result := await send(current))["code"] not in _NEVER_SENT:
                return Ending(result["code"], result["text"])
        if current := book.get(order.id):
            book.put(evolve(current, is_sent=False, due_since=current.due_since or before.due_since))
        await trio.sleep(0 if is_stored else RETRY_AFTER)
        return None

    async def _in_the_journal(self, order: Order) -> Ending:
        """How the run ended that was begun before a crash."""
        while True:
            with suppress(StoreError):
                page = await self._journal.read(_entries_of(order), 0, ENTRIES_SEARCHED, newest=True)
                break
            await trio.sleep(RETRY_AFTER)
        for data in (loads(row.data) for row in page.rows):
            if (data.get("order"), data.get("run")) == (order.id, order.runs + 1):
                return Ending(Code(data["code"]), data.get("text", ""), data.get("reason"), is_written=True)
        return Ending(Code.UNKNOWN)

    async def _end(self, order: Order, ending: Ending) -> None:
        """End one run of it, and the whole order unless it repeats and can go on."""
        if not ending.is_written:
            about = order.server, self._events.now(), order.maid, order.owner or None, order.name
            self._events.publish(OrderEnded(*about, _as_entry(order, ending), order.giver.client))
            while self._journal.has_unwritten(_entries_of(order)):
                await self._journal.flush(RETRY_AFTER)
                await trio.sleep(RETRY_AFTER if self._journal.failing else 0)
        is_last = not order.when.repeats or ending.reason is not None or ending.code in _WOULD_FAIL_AGAIN
        has_failed = ending.code not in (Code.OK, Code.NO_CHANGE)
        # All that `check_work` does is to tell something.
        if order.giver.tell and (
            is_last or order.tool == CHECK_WORK or (has_failed and not order.has_failed)
        ):
            words = self._bots.words(order.giver.client)
            notice = _notice(words, order, ending, is_last)
            is_shown = self._sees_her(order.giver.tell, order, ending)
            self._outbox.post(order.giver.tell, notice if is_shown else words.say(_UNSEEN, order.id))
        if is_last:
            self._book.remove(order)
        elif current := self._book.get(order.id):
            self._book.put(
                evolve(current, is_sent=False, runs=order.runs + 1, has_failed=order.has_failed or has_failed)
            )

    def _sees_her(self, chat: str, order: Order, ending: Ending) -> bool:
        """The chat that gave it knows the order, and a refusal tells it no more than that."""
        giver, link = order.giver, self._links.get(order.server)
        if chat == f"{giver.client}{giver.chat}" and (giver.private or ending.reason != "new_owner"):
            return True
        world = link.mirror.world_of(order.maid) if link else order.server
        return bool(self._chats.bindings_to(chat, order.server, world, order.maid, order.owner))


def _entries_of(order: Order) -> Selection:
    return Selection(groups=(Group(owners={order.owner: None}),), kinds=frozenset({ORDER}))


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
