"""A limit on open connections that strangers cannot use to keep a client out."""

import logging
from collections.abc import Awaitable, Callable
from operator import attrgetter

import trio
from attrs import define, field

from bridge.base.supervise import supervised

log = logging.getLogger(__name__)


@define(eq=False)
class Slot:
    """One open connection. Whoever serves it keeps `has_token` and `busy` up to date."""

    stream: trio.SocketStream
    has_token: bool
    busy: bool
    since: float = field(factory=trio.current_time)  # When it was accepted, or last stopped being busy.


class LimitedListener(trio.abc.Listener[trio.SocketStream]):
    """At the limit, a new connection takes the place of one that has shown no token or is idle.

    A new connection has had no time to show its token, so to refuse it would let anybody who holds the
    others open keep every client out. It is refused only when all the others are in use by clients.
    """

    def __init__(self, listener: trio.SocketListener, limit: int, *, needs_token: bool = False) -> None:
        self.socket = listener.socket
        self._listener, self._limit, self._needs_token = listener, limit, needs_token
        self.slots: dict[trio.SocketStream, Slot] = {}

    async def accept(self) -> trio.SocketStream:
        while True:
            stream = await self._listener.accept()
            self.slots = {each: slot for each, slot in self.slots.items() if each.socket.fileno() != -1}
            if len(self.slots) < self._limit or self._make_room():
                self.slots[stream] = Slot(stream, has_token=not self._needs_token, busy=not self._needs_token)
                return stream
            log.warning("refused a connection, because all %d of its socket are in use", self._limit)
            await stream.aclose()

    def _make_room(self) -> bool:
        strangers = [slot for slot in self.slots.values() if not slot.has_token]
        idle = [slot for slot in self.slots.values() if slot.has_token and not slot.busy]
        # A few connections without a token are most likely clients that have only just arrived.
        candidates = strangers if len(strangers) > self._limit // 4 else idle or strangers
        if candidates:
            oldest = min(candidates, key=attrgetter("since"))
            oldest.stream.socket.close()
        return bool(candidates)

    async def aclose(self) -> None:
        """Trio calls this after a fault too. The socket stays open then, and `keep_serving` closes it."""


async def keep_serving(
    name: str, listeners: list[LimitedListener], serve: Callable[[], Awaitable[None]]
) -> None:
    """Run `serve` until cancelled. A fault costs its connections, and it starts again on the same sockets."""
    async with trio.open_nursery() as nursery:
        nursery.start_soon(supervised, name, serve)
        try:
            await trio.sleep_forever()
        finally:  # At once, though the connections may take a while to say goodbye.
            for listener in listeners:
                listener.socket.close()
