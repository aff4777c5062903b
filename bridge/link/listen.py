"""Lets mods dial in, at `/<server name>`."""

import logging
import ssl
from collections.abc import Mapping
from urllib.parse import unquote

import trio
from websockets.http11 import Request

from bridge.link.link import Link
from bridge.transport.accept import authorization, bearer_is, serve_websockets
from bridge.transport.wire import Wire
from protocol.limits import CLOSE_GOING_AWAY

log = logging.getLogger(__name__)


async def listen(
    listeners: list[trio.SocketListener], links: Mapping[str, Link], tls: ssl.SSLContext | None
) -> None:
    """`links` is read for each connection, so a reload takes effect here."""

    def find(request: Request) -> Link | None:
        link = links.get(unquote(request.path.partition("?")[0].strip("/")))
        if link is None or link.config.url or not link.config.token:
            log.warning("refused a mod that dialled in: its path names no server that waits to be dialled")
        elif not bearer_is(authorization(request), link.config.token):
            log.warning("%s: refused a mod that dialled in with a wrong token", link.config.name)
        else:
            return link
        return None

    async def attach(wire: Wire, request: Request) -> None:
        if link := find(request):  # Again, in case of a reload during the handshake.
            await link.attach(wire)
        else:
            await wire.close(CLOSE_GOING_AWAY, "the daemon has a new config")

    # An unknown name gets the same 401 as a wrong token, so strangers cannot learn the names.
    await serve_websockets(listeners, attach, lambda request: find(request) is not None, tls=tls)
