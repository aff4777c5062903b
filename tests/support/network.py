"""A connection in memory and in virtual time, with the faults that a real one can have."""

from collections import deque

import trio

from bridge.base.errors import LinkError


class Pipe:
    """One direction."""

    def __init__(self, delay):
        self.delay = delay
        self.capacity = 64
        self.held_until = 0.0  # Nothing arrives before then, and the pipe fills up.
        self.black_hole = False  # Half open: nothing arrives, ever, not even the end.
        self.on_deliver = lambda data: None
        self.queue = deque()
        self.changed = trio.lowlevel.ParkingLot()

    def put(self, item):
        if not self.black_hole:
            self.queue.append((trio.current_time() + self.delay, item))
            self.changed.unpark_all()


class End:
    """A `Wire`."""

    def __init__(self, incoming, outgoing):
        self.incoming, self.outgoing = incoming, outgoing
        self.closed_with = None
        self.sent = []
        self._error = None

    async def send(self, data):
        await trio.lowlevel.checkpoint_if_cancelled()
        while not self._error and len(self.outgoing.queue) >= self.outgoing.capacity:
            await self.outgoing.changed.park()
        if self._error:
            raise self._error
        self.sent.append(data)
        self.outgoing.put(data)

    async def recv(self):
        pipe = self.incoming
        await trio.lowlevel.checkpoint_if_cancelled()
        while not self._error:
            if not pipe.queue:
                await pipe.changed.park()
            elif (due := max(pipe.queue[0][0], pipe.held_until)) > trio.current_time():
                await trio.sleep_until(due)
            else:
                _, item = pipe.queue.popleft()
                pipe.changed.unpark_all()
                if not isinstance(item, LinkError):
                    pipe.on_deliver(item)
                    return item
                self._fail(item)
        raise self._error

    async def close(self, code, reason):
        self.drop(code, reason)

    def drop(self, code=None, reason="the connection was lost"):
        if self.closed_with is None:
            self.closed_with = (code, reason)
            self.outgoing.put(LinkError(reason, code))
            self._fail(LinkError("closed"))

    def _fail(self, error):
        self._error = self._error or error
        self.incoming.changed.unpark_all()
        self.outgoing.changed.unpark_all()


def connection(delay=0.005):
    """The daemon's end, and the game's."""
    up, down = Pipe(delay), Pipe(delay)
    return End(up, down), End(down, up)
