"""Gives each plugin worker threads of its own.

Trio has one pool of 40 for all callers of `trio.to_thread.run_sync`. Were plugins' stuck threads counted in
it, a reload, or the lookup of a game's address, would wait behind them.
"""

from contextvars import ContextVar
from typing import Any

import trio

THREADS_PER_PLUGIN = 16  # The system unit allows 128 threads in all.

# Set in a plugin's task, and so inherited by the tasks that it starts.
own_threads: ContextVar[trio.CapacityLimiter | None] = ContextVar("own_threads", default=None)


def separate_thread_pools() -> None:
    """Make this Trio run's default limiter hand a plugin's requests to `own_threads`.

    Trio cannot be given another default limiter, but it promises to call only these two methods of one.
    """
    default: Any = trio.to_thread.current_default_thread_limiter()
    if "acquire_on_behalf_of" in vars(default):
        return
    acquire_shared, release_shared = default.acquire_on_behalf_of, default.release_on_behalf_of
    lenders: dict[object, trio.CapacityLimiter] = {}

    async def acquire(borrower: object) -> None:
        if (limiter := own_threads.get()) is None:
            await acquire_shared(borrower)
        else:
            await limiter.acquire_on_behalf_of(borrower)
            lenders[borrower] = limiter

    def release(borrower: object) -> None:
        if borrower in lenders:
            lenders.pop(borrower).release_on_behalf_of(borrower)
        else:
            release_shared(borrower)

    default.acquire_on_behalf_of = trio.lowlevel.enable_ki_protection(acquire)
    default.release_on_behalf_of = trio.lowlevel.enable_ki_protection(release)
