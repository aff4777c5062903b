"""A connection as whole messages. Tests put a faulty network in virtual time behind the same shape."""

from contextlib import suppress
from typing import Protocol

import trio
from websockets.exceptions import ConcurrencyError, ConnectionClosed
from websockets.trio.connection import Connection

from bridge.base.errors import LinkError
from bridge.base.text import one_line
from protocol.limits import CLOSE_TOO_BIG, MAX_CLOSE_REASON_BYTES

CLOSE_TIMEOUT = 1.0
# Messages that websockets reads ahead. Few, because each may be megabytes.
READ_AHEAD = 4


class Wire(Protocol):
    """`send` and `recv` raise `LinkError` once the connection is gone."""

    async def send(self, data: bytes | str) -> None: ...

    async def recv(self) -> bytes | str: ...

    async def close(self, code: int, reason: str) -> None:
        """Say goodbye if that is possible within `CLOSE_TIMEOUT`, even when cancelled."""


class WebSocket:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    async def send(self, data: bytes | str) -> None:
        try:
            await self.connection.send(data)
        except ConnectionClosed as closed:
            raise _describe(closed) from None

    async def recv(self) -> bytes | str:
        try:
            return await self.connection.recv()
        except ConnectionClosed as closed:
            raise _describe(closed) from None

    async def close(self, code: int, reason: str) -> None:
        reason = reason.encode(errors="replace")[:MAX_CLOSE_REASON_BYTES].decode(errors="ignore")
        with trio.move_on_after(CLOSE_TIMEOUT, shield=True):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._drain)
                await self.connection.aclose(code, reason)
                nursery.cancel_scope.cancel()

    async def _drain(self) -> None:
        """The peer's goodbye may be queued behind messages that nobody else will read."""
        with suppress(ConnectionClosed, ConcurrencyError):
            while True:
                await self.connection.recv()


def _describe(closed: ConnectionClosed) -> LinkError:
    if closed.sent and closed.sent.code == CLOSE_TOO_BIG and not closed.rcvd_then_sent:
        return LinkError(f"the peer sent a message that is too large ({closed.sent.reason})")
    if closed.rcvd:
        reason = f": {one_line(closed.rcvd.reason)}" if closed.rcvd.reason else ""
        return LinkError(f"the peer closed the connection ({closed.rcvd.code}{reason})", closed.rcvd.code)
    return LinkError("the connection was lost" + (f" ({closed.sent.reason})" if closed.sent else ""))
