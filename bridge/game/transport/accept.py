"""Accepts connections."""

import hmac
import logging
import socket
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

import trio
from websockets.http11 import Request, Response
from websockets.trio.server import ServerConnection, serve
from websockets.typing import Subprotocol

from bridge.base.config.address import Address, is_loopback
from bridge.base.config.tls import ServerTls
from bridge.base.errors import Unavailable, first_leaf
from bridge.base.system.wording import describe_errno
from bridge.base.text import without_bearer
from bridge.game.transport.limit import LimitedListener, keep_serving
from bridge.game.transport.tls import Accepted
from bridge.game.transport.wire import CLOSE_TIMEOUT, READ_AHEAD, WebSocket, Wire
from protocol.limits import MAX_MESSAGE_BYTES, SUBPROTOCOL

HANDSHAKE_TIMEOUT = 5.0
MAX_CONNECTIONS = 128

# websockets logs a traceback for each port scan, and headers (so tokens) when debugging.
logging.getLogger("websockets").setLevel(logging.CRITICAL)


async def open_listeners(address: Address) -> list[trio.SocketListener]:
    """Trio sets SO_REUSEADDR, so a restart can bind at once."""
    try:
        return await trio.open_tcp_listeners(address.port, host=address.host)
    except OSError as outer:
        error = first_leaf(outer.__cause__ or outer)
        errno = getattr(error, "errno", None)
        why = describe_errno(errno) if errno and not isinstance(error, socket.gaierror) else error
        raise Unavailable(f"cannot listen on {address}: {why}", errno=errno) from None


def bound_address(listeners: list[trio.SocketListener]) -> Address:
    host, port, *_ = listeners[0].socket.getsockname()
    return Address(host, port)


def bearer_is(header: str, token: str) -> bool:
    scheme, _, given = header.partition(" ")
    same = hmac.compare_digest(without_bearer(given).strip().encode(errors="replace"), token.encode())
    return same and scheme.lower() == "bearer"


def authorization(request: Request) -> str:
    return next(iter(request.headers.get_all("Authorization")), "")


class Dialled(NamedTuple):
    """How a peer has come in."""

    request: Request
    is_tls: bool

    @property
    def crossed_a_network_in_clear(self) -> bool:
        """By the host that it dialled, since a tunnel ends on loopback. A web proxy may have had the TLS."""
        headers = self.request.headers
        host = next(iter(headers.get_all("Host")), "localhost").rsplit(":", 1)[0].strip("[]")
        return not (self.is_tls or is_loopback(host) or "X-Forwarded-For" in headers)


class _Connection(ServerConnection):
    """Keeps two of the arguments that websockets gives to its `create_connection`."""

    def __init__(
        self,
        nursery: trio.Nursery,
        stream: trio.SocketStream,
        *args: Any,
        tls: ServerTls | None,
        **options: Any,
    ) -> None:
        self.accepted = Accepted(stream, tls)
        super().__init__(nursery, self.accepted if tls else stream, *args, **options)
        # Once the task that reads has paused on a full queue, not even closing the connection ends it.
        self.stop_tasks = nursery.cancel_scope.cancel


async def serve_websockets(
    listeners: list[trio.SocketListener],
    handler: Callable[[Wire, Dialled], Awaitable[None]],
    admit: Callable[[Request], bool] = lambda request: True,
    *,
    native: bool = True,
    tls: ServerTls | None = None,
) -> None:
    """Run `handler` for each connection. A request that `admit` refuses gets 401, with no upgrade."""

    limited = [LimitedListener(listener, MAX_CONNECTIONS, needs_token=True) for listener in listeners]

    def check(connection: ServerConnection, request: Request) -> Response | None:
        assert isinstance(connection, _Connection)
        if admit(request):
            for listener in limited:
                if slot := listener.slots.get(connection.accepted.tcp):
                    slot.has_token = slot.busy = True
            return None
        response = connection.respond(401, "The token or the server's name is wrong.\n")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response

    async def run(connection: ServerConnection) -> None:
        assert isinstance(connection, _Connection) and connection.request is not None
        try:
            await handler(WebSocket(connection), Dialled(connection.request, connection.accepted.is_tls))
        finally:
            connection.stop_tasks()

    serve_once = partial(
        serve,
        run,
        listeners=limited,  # type: ignore[arg-type]
        create_connection=partial(_Connection, tls=tls),  # type: ignore[arg-type]
        subprotocols=[Subprotocol(SUBPROTOCOL)] if native else None,
        compression=None,
        process_request=check,
        server_header=None,
        open_timeout=HANDSHAKE_TIMEOUT,
        close_timeout=CLOSE_TIMEOUT,
        ping_interval=None,
        max_size=MAX_MESSAGE_BYTES,
        max_queue=READ_AHEAD,
    )
    await keep_serving("the listener for websockets", limited, serve_once)
