"""One connection to MaidBridge, and its commands, which this mod cannot cancel."""

from collections.abc import Callable, Mapping
from typing import Any

import trio
from attrs import define, field

from bridge.config.settings import ServerConfig
from bridge.link.maidbridge import results
from bridge.link.maidbridge.budget import Budget
from bridge.link.maidbridge.channel import Channel, Request
from bridge.link.maidbridge.poller import Poller
from bridge.link.maidbridge.reader import Reader
from bridge.link.maidbridge.refusals import COMMANDS_ARE_OFF, BadReply, Refusal
from bridge.link.maidbridge.replies import Payload
from bridge.link.session import BUSY, TOO_MANY, Outcome, never_sent
from bridge.mirror.mirror import Mirror
from bridge.transport.wire import Wire
from protocol.limits import MAX_COMMANDS
from protocol.messages import Category, Code

READ_BACK = ("status", "equipment")


@define(eq=False)
class _Call:
    uuid: str
    tool: str
    request: Request
    done: trio.Event = field(factory=trio.Event)
    reply: Payload | Refusal | BadReply | None = None
    read_back: bool = False
    abandoned: bool = False  # Its caller was told UNKNOWN.


class MaidBridgeSession:
    def __init__(
        self, wire: Wire, mirror: Mirror, config: ServerConfig, on_frame: Callable[[str, bytes | str], None]
    ) -> None:
        self._mirror, self._config = mirror, config
        self._channel = Channel(wire, on_frame)
        self._calls: list[_Call] = []
        self._ended = False
        self._reader: Reader | None = None
        self._poller: Poller | None = None

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as self._nursery:
                self._nursery.start_soon(self._channel.run)
                may_call = await self._channel.handshake()
                await trio.lowlevel.checkpoint_if_cancelled()  # The mirror may be another link's by now.
                self._mirror.connect(polled=True)
                self._reader = Reader(self._channel, self._mirror, Budget(self._config.requests_per_second))
                if not may_call:
                    self._reader.note("actions", COMMANDS_ARE_OFF)
                self._poller = Poller(self._reader, self._mirror, self._config)
                await self._poller.run()
        finally:
            self._ended = True

    def resync(self) -> None:
        if self._poller:
            self._mirror.counters["resyncs"] += 1
            self._poller.registry_due = True

    def event_run(self) -> str | None:
        return None

    def acknowledge(self, n: int) -> None:
        """MaidBridge keeps no events, so there is nobody to tell."""

    def cannot_speak(self) -> str | None:
        return "speech through MaidBridge is not supported"

    def problems(self) -> list[str]:
        return list(self._reader.problems.values()) if self._reader else []

    async def command(self, uuid: str, tool: str, args: Mapping[str, Any], timeout: float) -> Outcome:
        assert self._reader is not None  # The mirror is live.
        if self._ended or self._nursery.cancel_scope.cancel_called:
            return never_sent(link_ended=True)
        if any(call.abandoned and call.uuid == uuid and call.reply is None for call in self._calls):
            return Outcome(BUSY, "Not sent: the game has not answered her last command, which may still run.")
        if len(self._calls) >= MAX_COMMANDS:
            return TOO_MANY
        maid = {"maid": {"uuid": uuid}}
        if tool in results.ACTIONS:
            request = self._channel.send("maid.api.call.maid_action", {**args, "type": tool} | maid)
        else:
            request = self._channel.send(
                "maid.api.call.maid_tool", {"tool_id": tool, "arguments": args} | maid
            )
        self._reader.budget.jump_queue()
        self._calls.append(call := _Call(uuid, tool, request))
        self._nursery.start_soon(self._follow, call, self._reader)
        try:
            with trio.move_on_after(timeout):
                await call.done.wait()
        finally:
            call.abandoned = True
            if not request.letter.sent:
                self._channel.outbox.withdraw(request.letter)
                request.waiting.cancel()

        if not request.letter.sent:
            return never_sent(link_ended=call.done.is_set())
        if call.reply is None:
            what = (
                "The link dropped before an answer" if call.done.is_set() else f"No answer in {timeout:g} s"
            )
            return Outcome(Code.UNKNOWN, f"{what}. This mod cannot cancel, so the command may still run.")
        her = self._mirror.maids.get(uuid)
        return results.outcome(call.reply, tool, args, her.values if her and call.read_back else {})

    async def _follow(self, call: _Call, reader: Reader) -> None:
        """Wait for the answer, however late, and then read what it changed."""
        try:
            try:
                call.reply = await self._channel.reply(call.request)
                reader.problems.pop("actions", None)
            except (Refusal, BadReply) as error:
                call.reply = error
                if not call.request.letter.sent or (isinstance(error, Refusal) and error.nothing_happened):
                    return
            categories = reader.picture.registry.categories
            # An add-on's tool may have changed anything.
            touched = [
                each.id for each in categories if each.id in READ_BACK or call.tool not in results.ACTIONS
            ]
            reader.picture.doubt(call.uuid, touched, self._channel.count)
            async with trio.open_nursery() as nursery:
                for category in categories:
                    if category.id in touched and category.items:
                        nursery.start_soon(self._read_back, call, reader, category)
        finally:
            self._calls.remove(call)
            call.done.set()

    async def _read_back(self, call: _Call, reader: Reader, category: Category) -> None:
        if await reader.read(call.uuid, category, urgent=True) and category.id == "status":
            call.read_back = True
