"""Runs hypercorn's trio worker on connections that we accept.

Its own accept loop has no limit on connections, and its writes cannot time out.
"""

import errno
import logging
import ssl
from typing import Any

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config as WorkerConfig
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext

from bridge.api.http.app import App
from bridge.config.address import Address
from bridge.config.settings import Endpoint
from bridge.config.tls import server_context
from bridge.errors import Unavailable
from bridge.service.service import Service
from bridge.transport.accept import LimitedListener, bound_address, open_listeners

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 256
IDLE_TIMEOUT = 10.0  # For a request's head, and between requests.
WRITE_TIMEOUT = 30.0
BIND_EVERY = 2.0


async def serve_http(service: Service, endpoint: Endpoint, task_status: trio.TaskStatus[None]) -> None:
    """Started once it accepts, or once it is clear that it has to wait for its address."""
    config, context, tls = WorkerConfig(), WorkerContext(None), server_context(endpoint)
    config.keep_alive_timeout = config.ssl_handshake_timeout = IDLE_TIMEOUT
    config.errorlog, config.include_server_header = log, False
    config.h2_max_concurrent_streams = 8

    listeners = await _bind(endpoint.address)
    service.addresses["http"] = None
    task_status.started()
    while not listeners:
        await trio.sleep(BIND_EVERY)
        try:
            listeners = await _bind(endpoint.address)
        except Unavailable as error:
            log.warning("%s", error)
    service.addresses["http"] = str(bound_address(listeners))
    log.info("serving HTTP on %s", service.addresses["http"])

    async with trio.open_nursery() as nursery:
        app: Any = App(service, nursery)

        async def serve(raw: trio.SocketStream) -> None:
            stream: Any = _Impatient(raw)
            if tls:
                stream = trio.SSLStream(stream, tls, server_side=True, https_compatible=True)
            try:
                await TCPServer(ASGIWrapper(app), config, context, {}, stream)
            except* (trio.BrokenResourceError, trio.ClosedResourceError, ssl.SSLError):
                pass
            except* Exception as error:
                log.warning("dropped an HTTP connection: %r", error.exceptions[0])

        await trio.serve_listeners(serve, [LimitedListener(each, MAX_CONNECTIONS) for each in listeners])


async def _bind(address: Address) -> list[trio.SocketListener]:
    try:
        return await open_listeners(address)
    except Unavailable as error:
        if error.data["errno"] != errno.EADDRNOTAVAIL:
            raise
        # Docker's bridge, for one, may come up after us.
        log.warning("http: %s does not exist on this machine yet; trying on until it does", address.host)
        return []


class _Impatient(trio.abc.Stream):
    """A stream whose writes give up. hypercorn shields them, so they must end by themselves."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self.socket = stream.socket
        self._stream = stream

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        with trio.move_on_after(WRITE_TIMEOUT):
            return await self._stream.send_all(data)
        self.socket.close()
        raise trio.BrokenResourceError("the client has stopped reading")

    async def wait_send_all_might_not_block(self) -> None:
        await self._stream.wait_send_all_might_not_block()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        try:
            return await self._stream.receive_some(max_bytes)
        except trio.Cancelled:
            self.socket.close()  # The daemon is stopping. This frees a write that is blocked.
            raise

    async def aclose(self) -> None:
        await self._stream.aclose()
