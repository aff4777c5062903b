"""How the daemon is told from outside to reload or to stop."""

import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

import trio


@contextmanager
def reloads_until_stop() -> Iterator[AsyncIterator[None]]:
    """Gives an iterator that has an item for each SIGHUP, and ends at SIGTERM or SIGINT."""
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:

        async def reloads() -> AsyncIterator[None]:
            while await anext(signals) == signal.SIGHUP:
                yield

        yield reloads()
