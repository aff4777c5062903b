"""Ends the process although a plugin's task, thread or exit handler does not end."""

import logging
import os
import threading
from collections.abc import Awaitable, Callable

from bridge.plugins.loader import imported

log = logging.getLogger(__name__)

GRACE = 2.0  # Seconds for plugins to clean up.


async def exit_despite_plugins(daemon: Callable[[], Awaitable[int]]) -> int:
    """Run the daemon to its exit status. If the process then does not end by itself, end it."""
    earlier = len(imported)
    status = await daemon()

    def leave() -> None:
        log.warning("a plugin is still running %g s after the stop; exiting without it", GRACE)
        logging.shutdown()
        os._exit(status)

    if any(not source.startswith("bridge.") for source in imported[earlier:]):
        timer = threading.Timer(GRACE, leave)
        timer.daemon = True
        timer.start()
    return status
