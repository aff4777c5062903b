"""Queries within the budget, and the reading of one category of one maid."""

import logging
from typing import NamedTuple

import trio

from bridge.link.maidbridge import replies
from bridge.link.maidbridge.budget import Budget
from bridge.link.maidbridge.channel import Channel
from bridge.link.maidbridge.picture import Picture
from bridge.link.maidbridge.refusals import NO_SUCH_MAID, BadReply, Refusal
from bridge.link.maidbridge.replies import Payload
from bridge.mirror.mirror import Mirror
from bridge.mirror.records import UNLOADED
from protocol.messages import Category

log = logging.getLogger(__name__)


class Answer(NamedTuple):
    payload: Payload
    number: int  # The request's.
    when: float  # When it was sent: the answer was true no earlier.


class _Gone(Exception):
    """The game says that she is not there. Whether unloaded, stored or removed, it does not say."""


class Reader:
    def __init__(self, channel: Channel, mirror: Mirror, budget: Budget) -> None:
        self.budget = budget
        self.picture = Picture(mirror)
        self.problems: dict[str, str] = {}  # By subject, of which the registry bounds the number.
        self._channel, self._mirror = channel, mirror
        self._failing: dict[str, str] = {}  # Category -> the maid that it last failed for.

    def note(self, subject: str, problem: str) -> None:
        if subject not in self.problems:
            log.warning("%s: %s", self._mirror.server, problem)
        self.problems[subject] = problem

    async def query(self, what: str, payload: Payload, *, urgent: bool = False) -> Answer:
        if urgent:
            self.budget.jump_queue()
        else:
            await self.budget.wait_turn()
        self._mirror.counters["requests"] += 1
        number, when, started = self._channel.count + 1, self._mirror.clock(), trio.current_time()
        try:
            return Answer(await self._channel.query(what, payload), number, when)
        finally:
            self.budget.note_reply(trio.current_time() - started)

    async def read(self, uuid: str, category: Category, *, urgent: bool = False) -> bool:
        """Read one category into the picture. Gives whether that worked."""
        if uuid not in self.picture.maids:
            return False
        try:
            if not (await self._whole(uuid, category, urgent) or await self._by_key(uuid, category, urgent)):
                return False
        except _Gone:
            self.picture.lose(uuid, UNLOADED)
        self.picture.publish()
        return uuid in self.picture.maids

    async def _whole(self, uuid: str, category: Category, urgent: bool) -> bool:
        known = self.picture.labels
        labels = {item.key: known[item.key] for item in category.items if item.key in known}
        if len(labels) < len(category.items):
            return False
        try:
            payload, number, when = await self._context(uuid, {"category": category.id}, urgent)
            self.picture.take(
                replies.summary(payload), category, replies.values(payload, labels), number, when
            )
        except (Refusal, BadReply):
            return False
        if self._failing.get(category.id) == uuid:
            del self._failing[category.id], self.problems[f"category {category.id}"]
        return True

    async def _by_key(self, uuid: str, category: Category, urgent: bool) -> bool:
        """Learns the labels. It also gets past an add-on's key that fails its whole category."""
        values, first = {}, None
        for item in category.items:
            try:
                answer = await self._context(uuid, {"category": category.id, "key": item.key}, urgent)
                (label, value), summary = (
                    replies.item(answer.payload, item.key),
                    replies.summary(answer.payload),
                )
            except (Refusal, BadReply) as error:
                self._failing[category.id] = uuid
                self.note(f"category {category.id}", f"the key {item.key} of {category.id} fails: {error}")
                continue
            self.picture.learn_label(item.key, label)
            first = first or answer
            if value is not None:
                values[item.key] = value
        if first:
            self.picture.take(summary, category, values, first.number, first.when)
        return first is not None

    async def _context(self, uuid: str, ask: Payload, urgent: bool) -> Answer:
        try:
            return await self.query("maid_context", {"maid": {"uuid": uuid}} | ask, urgent=urgent)
        except Refusal as refusal:
            if refusal.text == NO_SUCH_MAID:
                raise _Gone from None
            raise
