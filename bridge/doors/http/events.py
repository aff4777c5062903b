"""Server-sent events."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import trio
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from bridge.base.errors import MaidlinkError, Unavailable
from bridge.base.jsontext import dumps
from bridge.base.methods import ClosedEvent
from bridge.base.methods.declare import Feed
from bridge.chat.outbox_feed import OutboxFeed
from bridge.doors.http.access import Access
from bridge.journal.history import Tail

KEEP_ALIVE = 15.0
CHECK_ACCESS_EVERY = 0.5
_HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),
]


class TooSlowReader(Unavailable):
    kind = "too_slow"


class EventStream(Response):
    def __init__(self, subscribe: AbstractContextManager[Feed[Any]], access: Access) -> None:
        self._subscribe, self._access = subscribe, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(text: str, more: bool = True) -> None:
            await send(
                {"type": "http.response.body", "body": text.encode(errors="replace"), "more_body": more}
            )

        async def stop_at_disconnect() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            nursery.cancel_scope.cancel()

        async def read() -> None:
            """In a task of its own, so that a read from a slow disk is never cancelled and begun again."""
            while True:
                await offer.send(await feed.next())

        offer, batches = trio.open_memory_channel[Sequence[Any]](0)
        with self._subscribe as feed:
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            async with trio.open_nursery() as nursery:
                nursery.start_soon(stop_at_disconnect)
                nursery.start_soon(read)
                # With this id, a client that reconnects before its first entry loses none.
                place = f"id: {feed.after}\n" if isinstance(feed, Tail) else ""
                await write(f": connected\n{place}\n")
                try:
                    while scope["method"] == "GET":
                        await write(await self._next(feed, batches))
                    await write("", more=False)
                except MaidlinkError as error:
                    reason: ClosedEvent = {
                        "type": "closed",
                        "server": None,
                        "data": {"message": str(error), "kind": error.kind},
                    }
                    await write(_event(reason), more=False)
                nursery.cancel_scope.cancel()

    async def _next(self, feed: object, batches: trio.MemoryReceiveChannel[Sequence[Any]]) -> str:
        for _ in range(int(KEEP_ALIVE / CHECK_ACCESS_EVERY)):
            events: Sequence[Any] = []
            with trio.move_on_after(CHECK_ACCESS_EVERY):
                events = await batches.receive()
            self._access.check()
            if events and events[0].get("type") == "missed":
                raise TooSlowReader(
                    "this reader is too slow and has missed events; read the state, and reconnect"
                )
            if events:
                return "".join(_event(each, feed) for each in events)
        return ": keep-alive\n\n"


def _event(event: Mapping[str, Any], feed: object = None) -> str:
    if isinstance(feed, OutboxFeed):
        return f"event: item\ndata: {dumps(event)}\n\n"
    if isinstance(feed, Tail):  # A client that reconnects sends the id as Last-Event-ID.
        return f"id: {event['id']}\nevent: entry\ndata: {dumps(event)}\n\n"
    return f"event: {event['type']}\ndata: {dumps(event)}\n\n"
