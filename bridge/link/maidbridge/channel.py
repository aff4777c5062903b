"""Requests and their replies on one connection."""

import json
import logging
from collections.abc import Awaitable, Callable

import trio
from attrs import define, field

from bridge.errors import LinkError
from bridge.link.maidbridge import replies
from bridge.link.maidbridge.refusals import API_IS_OFF, EXPOSURE_OFF, BadReply, Refusal
from bridge.link.maidbridge.replies import Payload
from bridge.transport.outbox import Letter, Outbox
from bridge.transport.wire import Wire
from protocol.limits import CLOSE_BAD_FRAME, MAX_COMMANDS

log = logging.getLogger(__name__)

QUERY = "maid.api.query."
HANDSHAKE_TIMEOUT = 10.0
# Queries are answered in order, so one that a later one has overtaken by this long was dropped.
LOST_AFTER = 2.0
# A stalled game answers nothing, and nor does a mod that drops our frames. A new connection cures
# the second, and costs the first one more waiting request each time.
GIVE_UP_AFTER = 60.0


@define(eq=False)
class Request:
    number: int
    type: str
    letter: Letter
    waiting: trio.CancelScope = field(factory=trio.CancelScope)
    reply: Payload | Refusal | BadReply | None = None


class Channel:
    def __init__(
        self, wire: Wire, on_frame: Callable[[str, bytes | str], None] = lambda way, data: None
    ) -> None:
        self.count = 0  # Of requests so far, and so the newest one's number.
        self.outbox = Outbox(wire, 4 * MAX_COMMANDS, lambda data: on_frame("out", data))
        self._wire, self._on_frame = wire, on_frame
        self._requests: dict[str, Request] = {}

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._explained, self.outbox.run)
            await self._explained(self._read)

    async def _explained(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except LinkError as error:
            if error.close_code != CLOSE_BAD_FRAME:
                raise
            raise LinkError(
                "MaidBridge says unauthorized (未授权): the token is not its bridgeAccessToken, "
                "or the URL's path is not exactly that of its bridgeServerUrl",
                error.close_code,
            ) from None

    async def _read(self) -> None:
        while True:
            self._on_frame("in", data := await self._wire.recv())
            try:
                reply_to, reply = replies.envelope(data)
            except BadReply as error:
                log.warning("MaidBridge: ignored %s", error)
                continue
            if (request := self._requests.pop(reply_to or "", None)) is None:
                continue  # A pushed event.
            request.reply = reply
            request.waiting.cancel()
            if request.type.startswith(QUERY):
                for older in self._requests.values():
                    if older.number < request.number and older.type.startswith(QUERY):
                        older.waiting.deadline = min(older.waiting.deadline, trio.current_time() + LOST_AFTER)

    def send(self, type: str, payload: Payload) -> Request:
        self.count += 1
        frame = {
            "protocol": "maidbridge.maid",
            "type": type,
            "id": str(self.count),
            "direction": "client_to_java",
        }
        request = Request(self.count, type, self.outbox.put(json.dumps(frame | {"payload": payload})))
        self._requests[str(self.count)] = request
        return request

    async def reply(self, request: Request) -> Payload:
        """Raises `Refusal` or `BadReply`."""
        try:
            with request.waiting:
                await trio.sleep_forever()
        finally:
            self._requests.pop(str(request.number), None)
        if isinstance(request.reply, dict):
            return request.reply
        raise request.reply or BadReply("no reply came")

    async def query(self, what: str, payload: Payload) -> Payload:
        with trio.move_on_after(GIVE_UP_AFTER):
            try:
                return await self.reply(self.send(QUERY + what, payload))
            except Refusal as refusal:
                if refusal.text == EXPOSURE_OFF:
                    raise LinkError(str(refusal)) from None
                raise
        raise LinkError(f"the game has answered nothing for {GIVE_UP_AFTER:.0f} s; it is stalled or paused")

    async def handshake(self) -> bool:
        """Gives whether commands are switched on. Until this returns, even the token is not proved."""
        hello = {"client_name": "maidlink", "roles": ["maid_api_query", "maid_api_call"], "subscriptions": []}
        with trio.move_on_after(HANDSHAKE_TIMEOUT):
            try:
                queries, calls = replies.capabilities(
                    await self.reply(self.send("bridge.session.initialize", hello))
                )
            except (Refusal, BadReply) as error:
                raise LinkError(f"MaidBridge refused the handshake: {error}") from None
            if not queries:
                raise LinkError(API_IS_OFF)
            return calls
        raise LinkError(f"no answer to the handshake in {HANDSHAKE_TIMEOUT:.0f} s; is that MaidBridge?")
