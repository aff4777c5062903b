"""Keeps what was worked out from a catalog or a tool for exactly as long as that object lives."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def cached_per_object(function: Callable[[K], V]) -> Callable[[K], V]:
    """Catalogs and tools hold dicts, so they have no hash and `functools.cache` cannot take them.

    The cache is bounded by the catalogs that the daemon holds. A result must not refer to its argument,
    or neither would ever be freed.
    """
    results: dict[int, V] = {}

    @wraps(function)
    def cached(source: K) -> V:
        key = id(source)
        if key not in results:
            results[key] = function(source)
            weakref.finalize(source, results.pop, key)
        return results[key]

    return cached
