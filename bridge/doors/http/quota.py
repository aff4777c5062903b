"""What one client may hold of the HTTP server: requests in progress, and replies that it has not read."""

import logging

import trio
from attrs import define
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bridge.base.errors import Unavailable
from bridge.doors.http.connection import Connection

log = logging.getLogger(__name__)

MAX_REQUESTS = 192  # Fewer than the server has connections, so that one client cannot take them all.
# Past the first, a GET waits before its reply is made. Other requests do not wait, because a command
# must not start late. Past the second, the connections that have stalled for longest are dropped.
WAIT_AT_BYTES = 8 * 1024 * 1024
MAX_UNREAD_BYTES = 32 * 1024 * 1024


@define(eq=False)
class _Request:
    connection: Connection
    unread: int = 0


class Quota:
    def __init__(self, client: str) -> None:
        self._client = client
        self._requests: list[_Request] = []
        self._unread = 0
        self._waiting = trio.lowlevel.ParkingLot()

    def check(self) -> None:
        if len(self._requests) >= MAX_REQUESTS:
            raise Unavailable(
                f"the client {self._client} has {MAX_REQUESTS} requests in progress; this one was not started"
            )

    async def run(
        self, app: ASGIApp, connection: Connection, scope: Scope, receive: Receive, send: Send
    ) -> None:
        declared = 0

        async def counting_send(message: Message) -> None:
            nonlocal declared
            if message["type"] == "http.response.start":  # Unless it streams, the whole body exists by now.
                declared = int(Headers(raw=message.get("headers", [])).get("content-length", 0))
            self._hold(request, declared or len(message.get("body", b"")))
            await send(message)
            self._hold(request, declared)

        self._requests.append(request := _Request(connection))
        try:
            while scope["method"] == "GET" and self._unread > WAIT_AT_BYTES:
                await self._waiting.park()
            await app(scope, receive, counting_send)
        finally:
            self._hold(request, 0)
            self._requests.remove(request)

    def _hold(self, request: _Request, size: int) -> None:
        self._unread += size - request.unread
        request.unread = size
        if self._unread > MAX_UNREAD_BYTES:
            self._drop_stalled(keep=request.connection)
        if self._unread <= WAIT_AT_BYTES:
            self._waiting.unpark_all()

    def _drop_stalled(self, keep: Connection) -> None:
        others = [each for each in self._requests if each.unread and each.connection is not keep]
        for request in sorted(others, key=lambda each: each.connection.stalled_since):
            if self._unread > MAX_UNREAD_BYTES:
                log.warning("http: dropped a connection of %s, which leaves its replies unread", self._client)
                request.connection.drop()
                self._unread -= request.unread
                request.unread = 0
