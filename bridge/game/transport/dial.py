"""Opens a websocket, and says in plain words why that failed."""

import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

import trio
from websockets.exceptions import InvalidMessage, InvalidStatus, WebSocketException
from websockets.trio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from bridge.base.config.settings import ServerConfig, public_url
from bridge.base.config.tls import client_context
from bridge.base.dialects import CHECK_ADDRESS, DIALECTS
from bridge.base.errors import CannotConnect, ConfigError, HungUp, LinkError, NotListening, first_leaf
from bridge.base.system.threads import in_thread
from bridge.base.system.wording import describe_errno
from bridge.base.text import hide_token, one_line
from bridge.game.transport.wire import CLOSE_TIMEOUT, READ_AHEAD, WebSocket, Wire
from protocol.limits import SUBPROTOCOL

OPEN_TIMEOUT = 10.0
_PROXY_ONLY = (502, 503, 504)  # What a reverse proxy answers while nothing does behind it.

Dialer = Callable[[ServerConfig], AbstractAsyncContextManager[Wire]]


@asynccontextmanager
async def dial(server: ServerConfig) -> AsyncIterator[Wire]:
    """Leaving the block drops the connection at once. `Wire.close` is the polite way."""
    failure = None
    # websockets' reader task waits for ever if it has paused on a full queue, so it is cancelled.
    # That would swallow an error on its way out, which is therefore carried round.
    with trio.CancelScope() as scope:
        async with AsyncExitStack() as stack:
            connection = await _open(server, stack)
            try:
                if connection.subprotocol != DIALECTS[server.dialect].subprotocol:
                    raise LinkError(
                        f"the peer did not agree to the subprotocol {SUBPROTOCOL}; "
                        'if it is MaidBridge, end the URL in /maidbridge, or set dialect = "maidbridge"'
                    )
                yield WebSocket(connection)
            except Exception as error:
                failure = error
            finally:
                scope.cancel()
    if failure:
        raise failure


async def _open(server: ServerConfig, stack: AsyncExitStack) -> ClientConnection:
    assert server.url is not None
    dialect = DIALECTS[server.dialect]
    try:
        tls = None
        if server.url.startswith("wss:"):  # Reading the system's certificates takes a while.
            tls = await in_thread(client_context, server.ca_file)
        opening = connect(
            server.url,
            ssl=tls,
            subprotocols=[Subprotocol(dialect.subprotocol)] if dialect.subprotocol else None,
            additional_headers={"Authorization": f"Bearer {server.token}"} if server.token else None,
            compression=None,
            proxy=server.proxy,  # Never the environment's, which is meant for the web.
            open_timeout=OPEN_TIMEOUT,
            close_timeout=CLOSE_TIMEOUT,
            ping_interval=dialect.ping_every,
            ping_timeout=dialect.ping_every,
            max_size=dialect.max_message_bytes,
            max_queue=READ_AHEAD,
        )
        return await stack.enter_async_context(opening)
    except (OSError, ValueError, WebSocketException, trio.BrokenResourceError, ConfigError) as error:
        text = f"cannot connect to {public_url(server.url)}: "
        if _has_hung_up(error):
            text += "it accepts and closes at once, as a tunnel does while the game behind it is off"
            raise HungUp(f"{text}; {dialect.if_not_listening.removesuffix(CHECK_ADDRESS)}") from None
        text += _explain(error, server.token)
        if _is_not_listening(error):
            raise NotListening(f"{text}; {dialect.if_not_listening}") from None
        raise CannotConnect(text) from None


def _has_hung_up(error: BaseException) -> bool:
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, EOFError):  # Only websockets' words tell silence from the start of an answer.
        return "after 0 bytes" in str(error)
    return isinstance(
        error, ssl.SSLEOFError | ConnectionResetError | ConnectionAbortedError | BrokenPipeError
    )


def _is_not_listening(error: BaseException) -> bool:
    if isinstance(error, InvalidStatus):
        return error.response.status_code in _PROXY_ONLY
    return isinstance(first_leaf(error.__cause__ or error), ConnectionRefusedError)


def _explain(error: BaseException, token: str | None) -> str:
    if isinstance(error, InvalidStatus):
        status = error.response.status_code
        hints = {
            400: f"it may want the subprotocol {SUBPROTOCOL}, which is the native dialect",
            401: "the token is wrong or missing",
            403: "the token is wrong or missing",
            404: "the URL's path is wrong",
        } | dict.fromkeys(_PROXY_ONLY, "a proxy answers there, but nothing does behind it")
        return f"HTTP {status}; {hints.get(status, 'it is not a websocket endpoint')}"
    if isinstance(error, InvalidMessage):
        return "what listens there gave no HTTP answer; check the port, and ws:// against wss://"
    if isinstance(error, TimeoutError):
        return f"no answer within {OPEN_TIMEOUT:.0f} s; check the address and any firewall"
    if isinstance(error, OSError | trio.BrokenResourceError) and error.__cause__:
        error = first_leaf(error.__cause__)
    if isinstance(error, ConnectionRefusedError):
        return "nothing is listening there (connection refused)"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its TLS certificate is not trusted ({error.verify_message}); see ca_file"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({error.reason}); if it has no TLS, use ws://"
    if isinstance(error, socket.gaierror):
        return f"the host name is unknown ({error.strerror})"
    if isinstance(error, OSError) and error.errno:
        return describe_errno(error.errno)
    return one_line(hide_token(str(error), token), 200) or type(error).__name__
