"""Requests and their replies on one connection."""

import logging
import secrets
from collections.abc import Awaitable, Callable

import trio
from attrs import define, field

from bridge.base.errors import LinkError
from bridge.base.jsontext import dumps
from bridge.game.link.maidbridge import replies
from bridge.game.link.maidbridge.refusals import API_IS_OFF, EXPOSURE_OFF, BadReply, Refusal
from bridge.game.link.maidbridge.replies import Payload, Settings
from bridge.game.transport.outbox import Outbox, Outgoing
from bridge.game.transport.wire import Wire
from protocol.limits import CLOSE_BAD_FRAME, MAX_COMMANDS

log = logging.getLogger(__name__)

QUERY = "maid.api.query."
HANDSHAKE_TIMEOUT = 10.0
# Queries are answered in order, so one that a later one has overtaken by this long was dropped.
LOST_AFTER = 2.0
# A stalled game answers nothing, and nor does a mod that drops our frames. A new connection cures
# the second, and costs the first one more waiting request each time.
GIVE_UP_AFTER = 60.0
API_CLIENT = {"client_name": "maidlink", "roles": ["maid_api_query", "maid_api_call"], "subscriptions": []}


@define(eq=False)
class Request:
    id: str
    number: int
    type: str
    outgoing: Outgoing
    waiting: trio.CancelScope = field(factory=trio.CancelScope)
    reply: Payload | Refusal | BadReply | None = None
    over: trio.Event = field(factory=trio.Event)


class Channel:
    def __init__(
        self,
        wire: Wire,
        on_frame: Callable[[str, bytes | str], None] = lambda way, data: None,
        on_event: Callable[[str, Payload], None] = lambda kind, payload: None,
    ) -> None:
        """`on_event` gets the frames that answer no request. It may raise `BadReply`."""
        self.count = 0  # Of requests so far, and so the newest one's number.
        self.outbox = Outbox(wire, 4 * MAX_COMMANDS, lambda data: on_frame("out", data))
        self._wire, self._on_frame, self._on_event = wire, on_frame, on_event
        # The mod takes two handshakes with the same id for the same client, even if they are strangers'.
        self._id_start = secrets.token_hex(4)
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
                kind, reply_to, reply = replies.envelope(data)
                if reply_to is None and isinstance(reply, dict):
                    self._on_event(kind, reply)
            except BadReply as error:
                log.warning("MaidBridge: ignored %s", error)
                continue
            if (request := self._requests.get(reply_to or "")) is None:
                continue
            self.settle(request, reply)
            if request.type.startswith(QUERY):
                for older in self._requests.values():
                    if older.number < request.number and older.type.startswith(QUERY):
                        older.waiting.deadline = min(older.waiting.deadline, trio.current_time() + LOST_AFTER)

    def settle(self, request: Request, reply: Payload | Refusal | BadReply | None) -> None:
        """End a request's wait with this reply, unless it has ended already."""
        if self._requests.pop(request.id, None):
            request.reply = reply
            request.over.set()
            request.waiting.cancel()

    def give_up(self) -> None:
        """The connection has ended, so whoever still waits gets `BadReply`."""
        for request in list(self._requests.values()):
            self.settle(request, None)

    def send(self, type: str, payload: Payload) -> Request:
        self.count += 1
        id = f"{self._id_start}-{self.count}"
        frame = {"protocol": "maidbridge.maid", "type": type, "id": id, "direction": "client_to_java"}
        request = Request(id, self.count, type, self.outbox.put(dumps(frame | {"payload": payload})))
        self._requests[id] = request
        return request

    async def reply(self, request: Request) -> Payload:
        """Raises `Refusal` or `BadReply`."""
        try:
            with request.waiting:
                await trio.sleep_forever()
        finally:
            self._requests.pop(request.id, None)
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

    async def handshake(self, hello: Payload = API_CLIENT) -> Settings:
        """Until this returns, even the token is not proved. It may be repeated, to see the settings again."""
        with trio.move_on_after(HANDSHAKE_TIMEOUT):
            try:
                settings = replies.settings(await self.reply(self.send("bridge.session.initialize", hello)))
            except (Refusal, BadReply) as error:
                raise LinkError(f"MaidBridge refused the handshake: {error}") from None
            if not settings.queries:
                raise LinkError(API_IS_OFF)
            return settings
        raise LinkError(f"no answer to the handshake in {HANDSHAKE_TIMEOUT:.0f} s; is that MaidBridge?")
