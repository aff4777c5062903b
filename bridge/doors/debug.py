"""The debug socket: one JSON-RPC 2.0 message a line."""

import logging
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from typing import NamedTuple

import trio

from bridge.base.errors import Invalid, MaidlinkError, NotFound, TooLarge
from bridge.base.jsontext import dump_bytes, dump_in_pieces, loads
from bridge.base.methods import MAX_REQUEST_BYTES, METHODS
from bridge.base.methods.declare import Feed, Stream
from bridge.base.system.listener import DebugListener, check_still_open
from bridge.base.text import listed, one_line
from bridge.doors.lines import LineStream
from bridge.game.transport.limit import LimitedListener, keep_serving
from bridge.handlers.dispatch import perform
from bridge.handlers.service import Service
from bridge.maids.caller import SOCKET

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 512
MAX_CALLS = 512  # Waiting on one connection. Past that, the next holds up what follows it.
LONG_LIST = 100  # A longer result is sent in pieces, since it may come to many megabytes.
HANGUP_CHECK_EVERY = 1.0

PARSE_ERROR = -32700
BAD_REQUEST = -32600
NO_METHOD = -32601
BAD_PARAMS = -32602
INTERNAL = -32603
REFUSED = -32000
_CODES = {"invalid": BAD_PARAMS, "internal": INTERNAL}
_ID_TYPES = (int, str, float, type(None))
_NO_ID = object()


class _Request(NamedTuple):
    id: object
    method: str
    params: dict[str, object]


async def serve_debug(debug: DebugListener, service: Service) -> None:
    limited = LimitedListener(debug.listener, MAX_CONNECTIONS, needs_token=debug.needs_token)
    serve = partial(trio.serve_listeners, partial(_serve, debug, limited, service), [limited])
    await keep_serving("the debug socket", [limited], serve)


async def _serve(
    debug: DebugListener, limited: LimitedListener, service: Service, stream: trio.SocketStream
) -> None:
    try:
        if await debug.admit(stream):
            if slot := limited.slots.get(stream):
                slot.has_token = slot.busy = True
            await _Connection(service, stream).run()
    except* (trio.BrokenResourceError, trio.ClosedResourceError, OSError):
        pass
    except* Exception:
        log.exception("internal error on the debug socket")


class _Connection:
    """Requests are answered in order, but a command and a stream let later ones pass."""

    def __init__(self, service: Service, stream: trio.SocketStream) -> None:
        self._service, self._stream, self._lines = service, stream, LineStream(stream)
        self._calls = self._streams = 0

    async def run(self) -> None:
        async with trio.open_nursery() as self._nursery:
            await self._read()

    async def _read(self) -> None:
        while (line := await self._lines.read()) is not None:
            try:
                request = _parse(line)
            except _BadRequest as bad:
                await self._refuse(*bad.args)
                continue
            if request is None:
                continue
            if METHODS[request.method].commands and self._calls < MAX_CALLS:
                await self._nursery.start(self._answer_command, request)
            else:
                await self._answer(request)
        # The client has stopped writing, as socat does, but it may still be reading a stream.
        while self._streams:
            await check_still_open(self._stream)
            await trio.sleep(HANGUP_CHECK_EVERY)

    async def _answer_command(self, request: _Request, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()  # This task runs on, so its command is queued before the next line is read.
        self._calls += 1
        await self._answer(request)
        self._calls -= 1

    async def _answer(self, request: _Request) -> None:
        id, method, params = request
        try:
            result = await perform(self._service, SOCKET, (declared := METHODS[method]).parse(params))
            if issubclass(declared, Stream):
                await self._nursery.start(self._follow, id, declared.notification, result)
            elif id is not _NO_ID and type(result) is list and len(result) > LONG_LIST:
                start = b'{"jsonrpc":"2.0","id":' + dump_bytes(id) + b',"result":'
                await self._lines.write(chain([start], dump_in_pieces(result), [b"}\n"]))
            elif id is not _NO_ID:
                await self._send({"jsonrpc": "2.0", "id": id, "result": result})
        except MaidlinkError as error:
            await self._refuse(id, error, _CODES.get(error.kind, REFUSED))

    async def _follow(
        self,
        id: object,
        notification: str,
        subscribe: AbstractContextManager[Feed[object]],
        task_status: trio.TaskStatus[None],
    ) -> None:
        with subscribe as subscription:
            self._streams += 1
            if id is not _NO_ID:
                await self._send({"jsonrpc": "2.0", "id": id, "result": {"streaming": True}})
            task_status.started()
            while True:
                events = await subscription.next()
                await self._send(
                    *({"jsonrpc": "2.0", "method": notification, "params": each} for each in events)
                )

    async def _refuse(self, id: object, error: MaidlinkError, code: int) -> None:
        if id is not _NO_ID:
            await self._send(
                {
                    "jsonrpc": "2.0",
                    "id": id,
                    "error": {"code": code, "message": str(error), "data": error.data},
                }
            )

    async def _send(self, *messages: object) -> None:
        await self._lines.write([b"\n".join(map(dump_bytes, messages)) + b"\n"])


class _BadRequest(Exception):
    """Its arguments are the id, the error and the code."""


def _parse(line: bytes) -> _Request | None:
    """None for an empty line."""
    if len(line) > MAX_REQUEST_BYTES:
        raise _BadRequest(None, TooLarge("the line is longer than 1 MiB"), BAD_REQUEST)
    if not (line := line.strip()):
        return None
    try:
        bare = line.isalpha() and line not in (b"null", b"true", b"false")
        request = {"id": None, "method": line.decode()} if bare else loads(line)
    except Invalid as error:
        raise _BadRequest(None, error, PARSE_ERROR) from None
    if type(request) is not dict:
        raise _BadRequest(None, Invalid("a request must be one JSON object"), BAD_REQUEST)
    id, method, params = request.get("id", _NO_ID), request.get("method"), request.get("params")
    if id is not _NO_ID and type(id) not in _ID_TYPES:
        raise _BadRequest(None, Invalid("id must be a string or a number"), BAD_REQUEST)
    if type(method) is not str or request.get("jsonrpc", "2.0") != "2.0":
        problem = Invalid('a request needs "jsonrpc": "2.0" and a method, as a string')
        raise _BadRequest(None if id is _NO_ID else id, problem, BAD_REQUEST)
    if method not in METHODS:
        unknown = NotFound(f"there is no method {one_line(method, 80)!r}; there are: {listed(METHODS)}")
        raise _BadRequest(id, unknown, NO_METHOD)
    if params and type(params) is not dict:
        raise _BadRequest(id, Invalid("params must be an object: they go by name"), BAD_PARAMS)
    return _Request(id, method, params or {})
