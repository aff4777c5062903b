"""The questions that can be put to MaidBridge. Each waits for the budget, and gives a checked value.

Each raises `Refusal` or `BadReply` when it fails. Nothing is remembered here.
"""

from collections import Counter
from typing import NamedTuple

import trio

from bridge.base.system.clock import Clock
from bridge.game.link.maidbridge import replies
from bridge.game.link.maidbridge.channel import Channel
from bridge.game.link.maidbridge.pacing import Budget
from bridge.game.link.maidbridge.replies import Payload, Summary
from protocol.messages import Catalog, Tool


class Reading(NamedTuple):
    """Some of a maid's values."""

    summary: Summary
    values: dict[str, str]
    labels: dict[str, str]  # Those that the reply taught us.
    number: int  # Of the first request that went into it.
    when: float  # When that request was sent: the values were true no earlier.


class _Answer(NamedTuple):
    payload: Payload
    number: int
    when: float


class Queries:
    def __init__(self, channel: Channel, budget: Budget, clock: Clock, counters: Counter[str]) -> None:
        self._channel, self._budget, self._clock, self._counters = channel, budget, clock, counters

    def rate(self) -> float:
        """How many may be asked in a second, at present."""
        return self._budget.rate()

    def last_number(self) -> int:
        return self._channel.count

    async def registry(self) -> tuple[Catalog, list[str]]:
        """The categories and tasks, and the names of the tools to offer."""
        contexts, tasks, tools = [
            (await self._ask("registry", {"kind": kind})).payload for kind in ("contexts", "tasks", "tools")
        ]
        return replies.catalog(contexts, tasks), replies.tool_names(tools)

    async def tool(self, uuid: str, name: str) -> Tool:
        answer = await self._ask("maid_tool_schema", {"maid": {"uuid": uuid}, "tool_id": name})
        return replies.tool(answer.payload, name)

    async def maids(self) -> list[Summary]:
        return replies.summaries((await self._ask("maids", {})).payload)

    async def maid(self, uuid: str, urgent: bool = False) -> Summary:
        return replies.summary((await self._ask("maid", {"maid": {"uuid": uuid}}, urgent)).payload)

    async def anything(self) -> None:
        """A cheap question that needs no maid."""
        await self._ask("registry", {"kind": "contexts"})

    async def category(self, uuid: str, category: str, labels: dict[str, str], urgent: bool) -> Reading:
        ask = {"maid": {"uuid": uuid}, "category": category}
        payload, number, when = await self._ask("maid_context", ask, urgent)
        return Reading(replies.summary(payload), replies.values(payload, labels), {}, number, when)

    async def item(self, uuid: str, category: str, key: str, urgent: bool) -> Reading:
        ask = {"maid": {"uuid": uuid}, "category": category, "key": key}
        payload, number, when = await self._ask("maid_context", ask, urgent)
        label, value = replies.item(payload, key)
        values = {} if value is None else {key: value}
        return Reading(replies.summary(payload), values, {key: label}, number, when)

    async def _ask(self, what: str, payload: Payload, urgent: bool = False) -> _Answer:
        if urgent:
            self._budget.jump_queue()
        else:
            await self._budget.wait_turn()
        self._counters["requests"] += 1
        number, when, started = self._channel.count + 1, self._clock(), trio.current_time()
        try:
            return _Answer(await self._channel.query(what, payload), number, when)
        finally:
            self._budget.note_reply(trio.current_time() - started)


def combined(readings: list[Reading]) -> Reading:
    """Readings of one maid, oldest first, as one."""
    values = {key: value for each in readings for key, value in each.values.items()}
    labels = {key: label for each in readings for key, label in each.labels.items()}
    return Reading(readings[-1].summary, values, labels, readings[0].number, readings[0].when)
