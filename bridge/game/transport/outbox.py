"""The one writer of a connection.

Cancelling a send that is half done corrupts the stream. So nobody else sends: callers queue a
message and time out on their own, and a write that blocks ends the whole connection.
"""

import math
from collections import deque
from collections.abc import Callable

import trio
from attrs import define

from bridge.base.errors import LinkError
from bridge.game.transport.wire import Wire

WRITE_TIMEOUT = 3.0


@define(eq=False)
class Outgoing:
    data: bytes | str
    sent: bool = False  # From the moment that the write begins.


class Outbox:
    def __init__(self, wire: Wire, limit: int, on_send: Callable[[bytes | str], None] | None = None) -> None:
        self._wire, self._limit, self._on_send = wire, limit, on_send
        self._queue: deque[Outgoing] = deque()
        self._writer = trio.lowlevel.ParkingLot()

    def __len__(self) -> int:
        return len(self._queue)

    def put(self, data: bytes | str) -> Outgoing:
        """Callers bound what they queue; this limit only backs them up."""
        if len(self._queue) >= self._limit:
            raise LinkError("the peer has stopped reading")
        self._queue.append(outgoing := Outgoing(data))
        self._writer.unpark()
        return outgoing

    def withdraw(self, outgoing: Outgoing) -> None:
        if not outgoing.sent and outgoing in self._queue:
            self._queue.remove(outgoing)

    async def run(self) -> None:
        with trio.CancelScope() as patience:  # One for all writes, since making one costs as much as a write.
            while True:
                while not self._queue:
                    await self._writer.park()
                outgoing = self._queue.popleft()
                outgoing.sent = True
                if self._on_send:
                    self._on_send(outgoing.data)
                patience.deadline = trio.current_time() + WRITE_TIMEOUT
                await self._wire.send(outgoing.data)
                patience.deadline = math.inf
        raise LinkError(f"the peer has stopped reading: a write blocked for {WRITE_TIMEOUT:.0f} s")
