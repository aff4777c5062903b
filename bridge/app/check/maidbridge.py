"""Diagnoses a MaidBridge, with queries alone."""

import statistics

import trio

from bridge.app.check.report import Report
from bridge.base.errors import LinkError
from bridge.base.text import keys_as_words
from bridge.game.link.maidbridge import replies
from bridge.game.link.maidbridge.channel import Channel
from bridge.game.link.maidbridge.pacing import SLOW_REPLY
from bridge.game.link.maidbridge.poller import UNTAMED
from bridge.game.link.maidbridge.refusals import COMMANDS_ARE_OFF, NO_REASON, BadReply, Refusal
from bridge.game.link.maidbridge.replies import Payload
from bridge.game.transport.wire import Wire
from protocol.messages import Catalog

ANSWER_WITHIN = 5.0


class MaidBridgeCheck:
    @staticmethod
    async def greet(wire: Wire) -> None:
        """Raises `LinkError` unless the peer is a MaidBridge that accepts the token."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon((channel := Channel(wire)).run)
            await channel.handshake()
            nursery.cancel_scope.cancel()

    def __init__(self, wire: Wire, report: Report) -> None:
        self._channel, self._report = Channel(wire), report
        self._took: list[float] = []

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._channel.run)
            settings = await self._channel.handshake()
            self._report.add("ok", "MaidBridge accepts the token, and its API is switched on")
            self._report.judge(settings.calls, "commands are switched on", COMMANDS_ARE_OFF)
            for advice in settings.off_for_speech():
                self._report.add("warn", f"only if you want speech: {advice}")
            if not settings.off_for_speech():
                self._report.add("ok", "speech is switched on, so the game's own AI is silent for every maid")
            try:
                await self._read()
            except (Refusal, BadReply) as error:
                untamed = isinstance(error, Refusal) and error.text == NO_REASON
                self._report.add("FAIL", UNTAMED if untamed else f"a query fails: {error}")
            if self._took:
                took = statistics.median(self._took)
                self._report.judge(
                    took <= SLOW_REPLY,
                    f"replies take about {took * 1000:.0f} ms",
                    f"replies are slow, about {took * 1000:.0f} ms: the game is overloaded or far away, so "
                    "fewer maids will be fresh; run maidlink beside the game, and look at its tick rate",
                )
            nursery.cancel_scope.cancel()

    async def _read(self) -> None:
        report = self._report
        catalog = replies.catalog(
            *[await self._query("registry", {"kind": kind}) for kind in ("contexts", "tasks")]
        )
        report.add("ok", f"the game has {len(catalog.categories)} categories and {len(catalog.tasks)} tasks")
        maids = replies.summaries(await self._query("maids", {}))
        if not maids:
            report.add("warn", "no maid is loaded; one exists only while a player is near her")
            return
        report.add("ok", f"{len(maids)} maids are loaded")
        failures = []
        for category in catalog.categories:
            try:
                await self._query("maid_context", {"maid": {"uuid": maids[0].uuid}, "category": category.id})
            except (Refusal, BadReply) as error:
                failures.append(f"the category {category.id} fails, probably in an add-on: {error}")
        name = keys_as_words(maids[0].name)
        report.judge(not failures, f"every category of {name} can be read", "; ".join(failures))
        await self._read_tools(maids[0].uuid)

    async def _read_tools(self, uuid: str) -> None:
        tools = []
        for name in replies.tool_names(await self._query("registry", {"kind": "tools"})):
            try:
                schema = await self._query("maid_tool_schema", {"maid": {"uuid": uuid}, "tool_id": name})
                tools.append(replies.tool(schema, name))
            except (Refusal, BadReply) as error:
                self._report.add("warn", f"the tool {name} is not offered, since its schema fails: {error}")
        self._report.name_unportable_tools(Catalog(tools=tuple(tools)))

    async def _query(self, what: str, payload: Payload) -> Payload:
        started = trio.current_time()
        with trio.move_on_after(ANSWER_WITHIN):
            reply = await self._channel.query(what, payload)
            self._took.append(trio.current_time() - started)
            return reply
        raise LinkError(f"the game answered no query in {ANSWER_WITHIN:.0f} s: it is stalled, or paused")
