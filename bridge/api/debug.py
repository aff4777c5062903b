"""The debug socket: one JSON-RPC 2.0 message a line."""

import logging
import re
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import trio

from bridge.api.dispatch import dispatch
from bridge.errors import Invalid, MaidlinkError, NotFound, TooLarge
from bridge.jsontext import dumps, loads
from bridge.methods import MAX_REQUEST_BYTES, METHODS
from bridge.service.caller import SOCKET
from bridge.service.events import Subscription
from bridge.service.service import Service
from bridge.text import listed, one_line
from bridge.transport.accept import LimitedListener

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 512
MAX_CALLS = 512  # Waiting on one connection. Past that, it is not read until one ends.
HANGUP_CHECK_EVERY = 1.0

PARSE_ERROR, BAD_REQUEST, NO_METHOD, BAD_PARAMS, INTERNAL, REFUSED = (
    -32700,
    -32600,
    -32601,
    -32602,
    -32603,
    -32000,
)
_CODES = {"invalid": BAD_PARAMS, "internal": INTERNAL}
_BARE = re.compile(rb"[A-Za-z_]+")
_NO_ID = object()


async def serve_debug(listener: trio.SocketListener, service: Service) -> None:
    await trio.serve_listeners(partial(_serve, service), [LimitedListener(listener, MAX_CONNECTIONS)])


async def _serve(service: Service, stream: trio.SocketStream) -> None:
    try:
        await _Connection(service, stream).run()
    except* (trio.BrokenResourceError, trio.ClosedResourceError, OSError):
        pass
    except* Exception:
        log.exception("internal error on the debug socket")


class _Connection:
    """Requests are answered in order, but a `call` and a stream let later ones pass."""

    def __init__(self, service: Service, stream: trio.SocketStream) -> None:
        self._service, self._stream = service, stream
        self._sending = trio.StrictFIFOLock()
        self._calls = trio.Semaphore(MAX_CALLS)
        self._streams = 0

    async def run(self) -> None:
        async with trio.open_nursery() as self._nursery:
            buffer, skipping = bytearray(), False
            while data := await self._stream.receive_some():
                *ends, rest = data.split(b"\n")
                for number, end in enumerate(ends):
                    if number:
                        await trio.lowlevel.checkpoint()  # A call that went before gets queued first.
                    if not skipping:
                        await self._line(bytes(buffer + end) if buffer else end)
                    buffer, skipping = bytearray(), False
                if not skipping:
                    buffer += rest
                if len(buffer) > MAX_REQUEST_BYTES:
                    await self._line(bytes(buffer))
                    buffer, skipping = bytearray(), True
            await self._line(bytes(buffer))
            # The client has stopped writing, as socat does, but it may still be reading a stream.
            while self._streams:
                await self._stream.socket.send(b"")
                await trio.sleep(HANGUP_CHECK_EVERY)

    async def _line(self, line: bytes) -> None:
        if len(line) > MAX_REQUEST_BYTES:
            return await self._refuse(None, TooLarge("the line is longer than 1 MiB"), BAD_REQUEST)
        if not (line := line.strip()):
            return None
        try:
            bare = _BARE.fullmatch(line) and line not in (b"null", b"true", b"false")
            request = {"id": None, "method": line.decode()} if bare else loads(line)
        except Invalid as error:
            return await self._refuse(None, error, PARSE_ERROR)
        if type(request) is not dict:
            return await self._refuse(None, Invalid("a request must be one JSON object"), BAD_REQUEST)
        id, method, params = request.get("id", _NO_ID), request.get("method"), request.get("params")
        if id is not _NO_ID and type(id) not in (int, str, float, type(None)):
            return await self._refuse(None, Invalid("id must be a string or a number"), BAD_REQUEST)
        if type(method) is not str or request.get("jsonrpc", "2.0") != "2.0":
            problem = Invalid('a request needs "jsonrpc": "2.0" and a method, as a string')
            return await self._refuse(None if id is _NO_ID else id, problem, BAD_REQUEST)
        if method not in METHODS:
            unknown = NotFound(f"there is no method {one_line(method, 80)!r}; there are: {listed(METHODS)}")
            return await self._refuse(id, unknown, NO_METHOD)
        if params and type(params) is not dict:
            return await self._refuse(id, Invalid("params must be an object: they go by name"), BAD_PARAMS)
        if method != "call":
            return await self._answer(id, method, params or {})
        await _take(self._calls)
        self._nursery.start_soon(self._call, id, params or {})
        return None

    async def _call(self, id: object, params: dict[str, Any]) -> None:
        try:
            await self._answer(id, "call", params)
        finally:
            self._calls.release()

    async def _answer(self, id: object, method: str, params: dict[str, Any]) -> None:
        try:
            result = await dispatch(self._service, SOCKET, method, params)
            if method in ("watch", "trace"):
                await self._nursery.start(self._follow, id, result)
            elif id is not _NO_ID:
                await self._send({"jsonrpc": "2.0", "id": id, "result": result})
        except MaidlinkError as error:
            await self._refuse(id, error, _CODES.get(error.kind, REFUSED))

    async def _follow(
        self, id: object, subscribe: AbstractContextManager[Subscription], task_status: trio.TaskStatus[None]
    ) -> None:
        with subscribe as subscription:
            self._streams += 1
            if id is not _NO_ID:
                await self._send({"jsonrpc": "2.0", "id": id, "result": {"streaming": True}})
            task_status.started()
            while True:
                events = await subscription.next()
                await self._send(*({"jsonrpc": "2.0", "method": "event", "params": each} for each in events))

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
        data = ("\n".join(map(dumps, messages)) + "\n").encode(errors="replace")
        await _take(self._sending)
        try:
            await self._stream.send_all(data)
        finally:
            self._sending.release()


async def _take(lock: trio.StrictFIFOLock | trio.Semaphore) -> None:
    """Acquire, with no trip through the scheduler when it is free."""
    try:
        lock.acquire_nowait()
    except trio.WouldBlock:
        await lock.acquire()
