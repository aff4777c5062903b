"""A stream as lines."""

from collections import deque
from collections.abc import Iterable

import trio

from bridge.base.methods import MAX_REQUEST_BYTES


class LineStream:
    """One reader at a time, and any number of writers."""

    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream
        self._lines: deque[bytes] = deque()
        self._partial = b""
        self._skipping = self._ended = False
        self._writing = trio.StrictFIFOLock()

    async def read(self) -> bytes | None:
        """The next line, or None at the end. A line that is too long is cut, but stays too long."""
        if self._lines:
            await trio.lowlevel.checkpoint()
        while not self._lines:
            if self._ended:
                return None
            data = bytes(await self._stream.receive_some())
            self._ended = not data
            self._split(data or b"\n")
        return self._lines.popleft()

    def _split(self, data: bytes) -> None:
        if self._skipping:
            _, end, data = data.partition(b"\n")
            self._skipping = not end
        *lines, self._partial = (self._partial + data).split(b"\n")
        self._lines += lines
        if len(self._partial) > MAX_REQUEST_BYTES:
            self._lines.append(self._partial)
            self._partial, self._skipping = b"", True

    async def write(self, pieces: Iterable[bytes]) -> None:
        """No other writer comes between the pieces. Each is made only when the one before has been sent."""
        async with self._writing:
            for piece in pieces:
                await self._stream.send_all(piece)
