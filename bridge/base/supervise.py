"""The fault boundary of the daemon's background tasks."""

import logging
from collections.abc import Awaitable, Callable

import trio

log = logging.getLogger(__name__)

RESTART_AFTER = 2.0


async def supervised(name: str, work: Callable[[], Awaitable[None]]) -> None:
    """Run `work` until it returns. After a fault of ours it is started again, and the daemon runs on."""
    while True:
        try:
            return await work()
        except* Exception:  # The star also catches one that comes in a group with a cancellation.
            log.exception("internal error in %s, which starts again in %g s", name, RESTART_AFTER)
        await trio.sleep(RESTART_AFTER)
