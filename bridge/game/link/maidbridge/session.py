"""One connection to MaidBridge, and its commands, which this mod cannot cancel."""

import logging
from collections.abc import Mapping
from typing import Any

import trio
from attrs import define, field

from bridge.base.text import one_line
from bridge.game.link.maidbridge import results
from bridge.game.link.maidbridge.channel import Channel, Request
from bridge.game.link.maidbridge.pacing import Budget
from bridge.game.link.maidbridge.poller import Poller
from bridge.game.link.maidbridge.problems import Problems
from bridge.game.link.maidbridge.queries import Queries
from bridge.game.link.maidbridge.refusals import COMMANDS_ARE_OFF, BadReply, Refusal
from bridge.game.link.maidbridge.replies import Payload, Settings
from bridge.game.link.maidbridge.speech import Speech
from bridge.game.link.session import TOO_MANY, Connection, Outcome, never_sent
from protocol.codes import Code
from protocol.limits import MAX_COMMANDS
from protocol.messages import DECLINE, SAY

log = logging.getLogger(__name__)

READ_BACK = ("status", "equipment")
# How long a maid stays BUSY after a timeout. An add-on's tool may never answer. To go on then is safe,
# because the mod runs each maid's calls in order.
LOST_CALL_AFTER = 20.0


@define(eq=False)
class _Call:
    uuid: str
    tool: str
    request: Request
    done: trio.Event = field(factory=trio.Event)
    reply: Payload | Refusal | BadReply | None = None
    read_back: set[str] = field(factory=set)  # The categories that have been read since the reply.
    abandoned: bool = False  # Its caller was told UNKNOWN.


class MaidBridgeSession:
    def __init__(self, connection: Connection) -> None:
        mirror, config = connection.mirror, connection.config
        self._connection, self._mirror, self._config = connection, mirror, config
        self._channel = Channel(connection.wire, connection.on_frame)
        self._calls: list[_Call] = []
        self._ended = False
        self._budget = Budget(config.requests_per_second)
        self._problems = Problems(mirror.server)
        self._poller: Poller | None = None
        self._speech: Speech | None = None

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as self._nursery:
                self._nursery.start_soon(self._channel.run)
                settings = await self._read_settings()
                await trio.lowlevel.checkpoint_if_cancelled()  # The mirror may be another link's by now.
                self._mirror.connect(polled=True)
                self._speech = Speech(
                    self._connection, self._nursery, self._problems, settings, self._read_settings
                )
                self._nursery.start_soon(self._speech.run)
                queries = Queries(self._channel, self._budget, self._mirror.clock, self._mirror.counters)
                self._poller = Poller(queries, self._mirror, self._config, self._problems)
                await self._poller.run()
        finally:
            self._ended = True
            self._channel.give_up()

    async def _read_settings(self) -> Settings:
        settings = await self._channel.handshake()
        self._problems.set("actions", None if settings.calls else COMMANDS_ARE_OFF)
        return settings

    def resync(self) -> None:
        if self._poller:
            self._mirror.counters["resyncs"] += 1
            self._poller.resync()

    def event_run(self) -> str | None:
        return self._speech.run_id if self._speech else None

    def acknowledge(self, run: str, n: int) -> None:
        """MaidBridge keeps no events, so there is nobody to tell."""

    def cannot_speak(self) -> str | None:
        """The mod's settings change without notice, so `command` looks at them when it needs them."""
        return None

    def problems(self) -> list[str]:
        return self._problems.texts() + [
            f"the game has not answered {one_line(call.tool, 80)} for the maid {call.uuid}, so she is BUSY "
            f"for up to {LOST_CALL_AFTER:.0f} s"
            for call in self._overdue()[:10]
        ]

    def _overdue(self) -> list[_Call]:
        return [call for call in self._calls if call.abandoned and call.reply is None]

    async def command(self, uuid: str, tool: str, args: Mapping[str, Any], timeout: float) -> Outcome:
        assert self._poller and self._speech  # The mirror is live.
        if self._ended or self._nursery.cancel_scope.cancel_called:
            return never_sent(link_ended=True)
        if tool in (SAY, DECLINE):
            return await self._speech.command(uuid, tool, args, timeout)
        if any(call.uuid == uuid for call in self._overdue()):
            return Outcome(
                Code.BUSY, "Not sent: the game has not answered her last command, which may still run."
            )
        if len(self._calls) >= MAX_COMMANDS:
            return TOO_MANY
        if tool in results.ACTIONS:
            route, ask = "maid_action", {**args, "type": tool}
        else:
            route, ask = "maid_tool", {"tool_id": tool, "arguments": args}
        request = self._channel.send(f"maid.api.call.{route}", ask | {"maid": {"uuid": uuid}})
        self._budget.jump_queue()
        self._calls.append(call := _Call(uuid, tool, request))
        self._nursery.start_soon(self._follow, call, self._poller)
        try:
            with trio.move_on_after(timeout):
                await call.done.wait()
        finally:
            call.abandoned = True
            if not request.outgoing.sent:
                self._channel.outbox.withdraw(request.outgoing)
                request.waiting.cancel()
            request.waiting.deadline = trio.current_time() + LOST_CALL_AFTER

        if not request.outgoing.sent:
            return never_sent(link_ended=call.done.is_set())
        if call.reply is None:
            what = (
                "The link dropped before an answer" if call.done.is_set() else f"No answer in {timeout:g} s"
            )
            return Outcome(Code.UNKNOWN, f"{what}. This mod cannot cancel, so the command may still run.")
        her = self._mirror.maids.get(uuid)
        return results.outcome(
            call.reply, tool, args, her.values if her and "status" in call.read_back else {}
        )

    async def _follow(self, call: _Call, poller: Poller) -> None:
        """Wait for the answer, however late, and then read what it changed."""
        try:
            try:
                call.reply = await self._channel.reply(call.request)
                self._problems.set("actions", None)
            except (Refusal, BadReply) as error:
                call.reply = error
                if not call.request.outgoing.sent or (isinstance(error, Refusal) and error.nothing_happened):
                    return
                if call.request.reply is None:
                    log.warning("%s: %s was never answered", self._mirror.server, one_line(call.tool, 80))
            # An add-on's tool may have changed anything.
            touched = READ_BACK if call.tool in results.ACTIONS else None
            await poller.read_back(call.uuid, touched, call.read_back.add)
        finally:
            self._calls.remove(call)
            call.done.set()
