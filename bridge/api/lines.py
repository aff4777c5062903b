"""A socket as lines.

Trio's streams go through the scheduler on every read and write, and that costs more than answering
a request does. Here a write that fits the buffer is just a system call.
"""

import os
from collections import deque
from collections.abc import Iterable

import trio

from bridge.methods import MAX_REQUEST_BYTES

_READ_BYTES = 65536


class LineSocket:
    """One reader at a time, and any number of writers."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self._stream, self._fd = stream, stream.socket.fileno()
        self._lines: deque[bytes] = deque()
        self._partial = b""
        self._skipping = self._ended = False
        self._blocked = trio.StrictFIFOLock()

    async def read(self) -> bytes | None:
        """The next line, or None at the end. Of one that is too long, only a start that is too long."""
        await trio.lowlevel.checkpoint()
        while not self._lines:
            if self._ended:
                return None
            try:
                data = os.read(self._fd, _READ_BYTES)
            except BlockingIOError:
                await trio.lowlevel.wait_readable(self._fd)
                continue
            self._ended = not data
            self._split(data or b"\n")
            if not self._lines:
                await trio.lowlevel.checkpoint()  # A line without end must not hog the loop.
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

    async def write(self, data: bytes) -> None:
        """It is a checkpoint only if the reader has fallen behind."""
        if self._blocked.locked():
            await self._blocked.acquire()
        else:
            try:
                sent = os.write(self._fd, data)
            except BlockingIOError:
                sent = 0
            if sent == len(data):
                return
            data = data[sent:]
            self._blocked.acquire_nowait()
        try:
            await self._stream.send_all(data)
        finally:
            self._blocked.release()

    async def write_pieces(self, pieces: Iterable[bytes]) -> None:
        """One long line, which is made as fast as the client reads it, and lets other tasks run meanwhile."""
        async with self._blocked:
            for piece in pieces:
                await self._stream.send_all(piece)

    async def check_open(self) -> None:
        """Raises `OSError` once the client has gone altogether, and not just stopped writing."""
        await self._stream.socket.send(b"")
