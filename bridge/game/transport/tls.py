"""The accepting end of TLS, on a port that may take connections in clear too."""

import socket
from contextlib import suppress

import trio

from bridge.base.config.tls import ServerTls

_HANDSHAKE = b"\x16"  # The first byte of TLS. No HTTP request begins with it.


class Accepted(trio.abc.Stream):
    """The handshake is part of the first read, and so falls under the caller's timeout for a request."""

    def __init__(self, tcp: trio.SocketStream, tls: ServerTls | None) -> None:
        self.tcp, self._undecided = tcp, tls
        self._stream: trio.abc.Stream = tcp

    @property
    def is_tls(self) -> bool:
        return self._stream is not self.tcp

    async def receive_some(self, max_bytes: int | None = None) -> bytes | bytearray:
        if tls := self._undecided:
            if not tls.also_clear or await self._begins_with_tls():
                self._stream = trio.SSLStream(self.tcp, tls.context, server_side=True, https_compatible=True)
            self._undecided = None
        return await self._stream.receive_some(max_bytes)

    async def _begins_with_tls(self) -> bool:
        with suppress(OSError):  # The read that follows reports it.
            return await self.tcp.socket.recv(1, socket.MSG_PEEK) == _HANDSHAKE
        return False

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await self._stream.send_all(data)

    async def wait_send_all_might_not_block(self) -> None:
        await self._stream.wait_send_all_might_not_block()

    async def aclose(self) -> None:
        await self._stream.aclose()
