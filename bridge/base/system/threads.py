"""The daemon's own work in threads.

Trio's default limiter is left to plugins. Were a reload, or the lookup of a game's address, counted in it, it
would wait behind a plugin's stuck threads.
"""

import socket
from collections.abc import Callable
from typing import Any, TypeVar

import trio

T = TypeVar("T")

MAX_THREADS = 16
_limiter = trio.lowlevel.RunVar[trio.CapacityLimiter | None]("the daemon's threads", default=None)


async def in_thread(function: Callable[..., T], *args: object) -> T:
    """A caller that is cancelled does not wait for the thread."""
    if (limiter := _limiter.get()) is None:
        _limiter.set(limiter := trio.CapacityLimiter(MAX_THREADS))
    return await trio.to_thread.run_sync(function, *args, limiter=limiter, abandon_on_cancel=True)


class Resolver(trio.abc.HostnameResolver):
    """For `trio.socket.set_custom_hostname_resolver`, since Trio's own lookups take no limiter."""

    async def getaddrinfo(self, *args: Any) -> Any:
        return await in_thread(socket.getaddrinfo, *args)

    async def getnameinfo(self, sockaddr: Any, flags: int) -> tuple[str, str]:
        return await in_thread(socket.getnameinfo, sockaddr, flags)
