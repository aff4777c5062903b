"""Listens for HTTP, and serves each connection."""

import errno
import logging
from functools import partial

import trio

from bridge.base.config.address import Address
from bridge.base.config.settings import Endpoint
from bridge.base.config.tls import ServerTls, server_tls
from bridge.base.errors import Unavailable
from bridge.doors.http.app import App
from bridge.doors.http.connection import Connection
from bridge.game.transport.accept import bound_address, open_listeners
from bridge.game.transport.limit import LimitedListener, keep_serving
from bridge.handlers.service import Service

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 256
BIND_EVERY = 2.0


async def serve_http(service: Service, endpoint: Endpoint, task_status: trio.TaskStatus[None]) -> None:
    """Started once it accepts, or once it is clear that it has to wait for its address."""
    tls = server_tls(endpoint)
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
    limited = [LimitedListener(each, MAX_CONNECTIONS, needs_token=True) for each in listeners]
    await keep_serving("the HTTP server", limited, partial(_serve_listeners, service, limited, tls))


async def _serve_listeners(service: Service, listeners: list[LimitedListener], tls: ServerTls | None) -> None:
    async with trio.open_nursery() as nursery:
        app = App(service, nursery)

        async def serve(listener: LimitedListener, stream: trio.SocketStream) -> None:
            if slot := listener.slots.get(stream):  # It may have had to make room already.
                await Connection(slot, tls).serve(app.handle)

        for listener in listeners:
            nursery.start_soon(trio.serve_listeners, partial(serve, listener), [listener])


async def _bind(address: Address) -> list[trio.SocketListener]:
    try:
        return await open_listeners(address)
    except Unavailable as error:
        if error.data["errno"] != errno.EADDRNOTAVAIL:
            raise
        # Docker's bridge, for one, may come up after us.
        log.warning("http: %s does not exist on this machine yet; trying on until it does", address.host)
        return []
