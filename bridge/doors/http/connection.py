"""One HTTP connection: hypercorn speaks the protocol, and we decide how long the connection lives.

This is the only module that uses hypercorn's internal classes. Its public `serve` cannot do the job:
it accepts without a limit, its writes never time out, it keeps a connection that the client has closed
until the idle timeout, and it has no idle timeout at all after the HTTP/2 preface. pyproject.toml
therefore pins hypercorn's minor version, and tests/api/test_connections.py fails if these classes change.
"""

import logging
import math
import ssl
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import cast

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ASGIFramework
from starlette.types import Message, Receive, Scope, Send

from bridge.base.config.tls import ServerTls
from bridge.game.transport.limit import Slot
from bridge.game.transport.tls import Accepted

log = logging.getLogger(__name__)

IDLE_TIMEOUT = 10.0  # For the TLS handshake and a request's head, and between requests.
WRITE_TIMEOUT = 30.0
# A body is written in pieces, so that the timeout measures progress and hypercorn copies little.
PIECE_BYTES = 64 * 1024

_CONFIG = Config()
_CONFIG.keep_alive_timeout = math.inf
_CONFIG.errorlog, _CONFIG.include_server_header = log, False
_CONFIG.h2_max_concurrent_streams = 8

Handler = Callable[["Connection", Scope, Receive, Send], Awaitable[None]]


class Connection:
    """To hypercorn it is a plain stream, also with TLS, whose handshake is part of the first read."""

    def __init__(self, slot: Slot, tls: ServerTls | None) -> None:
        self.slot, self.socket = slot, slot.stream.socket
        self._stream = Accepted(slot.stream, tls)
        self._life = trio.CancelScope()
        self._requests = 0  # Over HTTP/2, several run at once.
        self._writes_began: list[float] = []
        self._input_ended = False

    async def serve(self, handler: Handler) -> None:
        app = ASGIWrapper(cast(ASGIFramework, partial(self._request, handler)))
        stream = cast("trio.SSLStream[trio.SocketStream]", self)
        self._set_deadline()
        try:
            with self._life:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._close_when_cancelled)
                    await TCPServer(app, _CONFIG, WorkerContext(None), {}, stream)
                    self.drop()
        except* (trio.BrokenResourceError, trio.ClosedResourceError, ssl.SSLError):
            pass
        except* Exception as error:
            log.warning("dropped an HTTP connection: %r", error.exceptions[0])

    @property
    def is_tls(self) -> bool:
        return self._stream.is_tls

    def drop(self) -> None:
        self._life.cancel()

    @property
    def stalled_since(self) -> float:
        """When the oldest write that is not done began."""
        return min(self._writes_began, default=math.inf)

    def _set_deadline(self) -> None:
        if self._input_ended and not (self._requests and self.slot.has_token):
            self.drop()  # A client's request goes on, since it may be a command whose outcome is recorded.
        elif self._requests:
            self._life.deadline = self.stalled_since + WRITE_TIMEOUT
        else:
            self._life.deadline = trio.current_time() + IDLE_TIMEOUT

    async def _close_when_cancelled(self) -> None:
        """hypercorn shields its writes, so only closing the socket ends one that is blocked."""
        try:
            await trio.sleep_forever()
        finally:
            self.socket.close()

    async def _request(self, handler: Handler, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        is_unread = b"transfer-encoding" in headers or headers.get(b"content-length", b"0") != b"0"

        async def receive_noting_the_end() -> Message:
            nonlocal is_unread
            message = await receive()
            is_unread = is_unread and message.get("more_body", False)
            return message

        async def send_in_pieces(message: Message) -> None:
            if is_unread and message["type"] == "http.response.start" and scope["http_version"] == "1.1":
                # hypercorn may close the connection, and must not take the client's next request with it.
                message = {**message, "headers": [*message.get("headers", ()), (b"connection", b"close")]}
            body, more = message.get("body", b""), message.get("more_body", False)
            for start in range(0, len(body) or 1, PIECE_BYTES):
                if len(body) > PIECE_BYTES:
                    end = start + PIECE_BYTES
                    message = {**message, "body": body[start:end], "more_body": more or end < len(body)}
                with self._writing():
                    await send(message)

        self._requests += 1
        self.slot.busy = True
        self._life.deadline = self.stalled_since + WRITE_TIMEOUT
        try:
            await handler(self, scope, receive_noting_the_end, send_in_pieces)
        finally:
            self._requests -= 1
            self.slot.busy, self.slot.since = self._requests > 0, trio.current_time()
            self._set_deadline()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._writes_began.append(began := trio.current_time())
        self._life.deadline = self.stalled_since + WRITE_TIMEOUT
        try:
            yield
        finally:
            self._writes_began.remove(began)
            self._life.deadline = self.stalled_since + WRITE_TIMEOUT

    # The rest is what hypercorn calls.

    async def send_all(self, data: bytes) -> None:
        try:
            await self._stream.send_all(data)
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            if self._requests <= 1:  # Else the others, over HTTP/2, finish first.
                self.drop()  # hypercorn would go on to the requests that are pipelined behind it.
            raise

    async def receive_some(self, max_bytes: int) -> bytes | bytearray:
        data: bytes | bytearray = b""
        try:
            data = await self._stream.receive_some(max_bytes)
        finally:
            if not data:
                self._input_ended = True
                self._set_deadline()
        return data

    async def aclose(self) -> None:
        await self._stream.aclose()
