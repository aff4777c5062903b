"""Lets mods dial in, at `/<server name>`."""

import logging
from collections.abc import Mapping
from urllib.parse import unquote

import trio
from websockets.http11 import Request

from bridge.base.config.tls import ServerTls
from bridge.base.troubles import WRONG_PATH, WRONG_TOKEN
from bridge.game.link.link import Link
from bridge.game.transport.accept import Dialled, authorization, bearer_is, serve_websockets
from bridge.game.transport.wire import Wire
from protocol.limits import CLOSE_GOING_AWAY

log = logging.getLogger(__name__)


async def listen(
    listeners: list[trio.SocketListener], links: Mapping[str, Link], tls: ServerTls | None
) -> None:
    """`links` is read for each connection, so a reload takes effect here."""

    def find(request: Request) -> Link | None:
        name = unquote(request.path.partition("?")[0].strip("/"))
        tokens = {each: link.config.token for each, link in links.items() if not link.config.url}
        fitting = [
            each for each, token in tokens.items() if token and bearer_is(authorization(request), token)
        ]
        if name in fitting:
            return links[name]
        if tokens.get(name):
            links[name].note_refusal(WRONG_TOKEN)
        elif len(fitting) == 1:
            links[fitting[0]].note_refusal(WRONG_PATH)
        else:
            log.warning("refused a mod that dialled in: its path names no server that waits to be dialled")
        return None

    async def attach(wire: Wire, dialled: Dialled) -> None:
        if link := find(dialled.request):  # Again, in case of a reload during the handshake.
            link.is_in_clear = dialled.crossed_a_network_in_clear
            await link.attach(wire)
        else:
            await wire.close(CLOSE_GOING_AWAY, "the daemon has a new config")

    # An unknown name gets the same 401 as a wrong token, so strangers cannot learn the names.
    await serve_websockets(listeners, attach, lambda request: find(request) is not None, tls=tls)
