"""Remembers which questions fail, so that they are asked seldom.

MaidBridge writes a stack trace into the game's log for each request that fails.
"""

from collections.abc import Collection, Iterable

import trio
from attrs import define, field

FIRST_PAUSE = 5.0
LONGEST_PAUSE = 120.0


@define
class Retry:
    """When to try again. The pause doubles with each failure."""

    longest: float = LONGEST_PAUSE
    _pause: float = field(default=FIRST_PAUSE, init=False)
    _due: float = field(default=-float("inf"), init=False)

    def is_due(self) -> bool:
        return trio.current_time() >= self._due

    def failed(self) -> None:
        if self.is_due():  # Requests that were in flight together count as one failure.
            self._due = trio.current_time() + self._pause
            self._pause = min(2 * self._pause, self.longest)


@define
class _FailingKey:
    maids: dict[str, None] = field(factory=dict)  # The first is the next to be tried.
    retry: Retry = field(factory=Retry)


class FailingKeys:
    """The keys whose add-on throws, and for which maids. One maid at a time tries such a key again."""

    def __init__(self) -> None:
        self._keys: dict[str, _FailingKey] = {}

    def fails(self, uuid: str, key: str) -> bool:
        return key in self._keys and uuid in self._keys[key].maids

    def may_ask(self, uuid: str, key: str) -> bool:
        if not self.fails(uuid, key):
            return True
        failing = self._keys[key]
        return failing.retry.is_due() and next(iter(failing.maids)) == uuid

    def failed(self, uuid: str, key: str) -> None:
        failing = self._keys.setdefault(key, _FailingKey())
        failing.maids.pop(uuid, None)
        failing.maids[uuid] = None
        failing.retry.failed()

    def suspect(self, uuid: str, keys: Iterable[str]) -> None:
        """Her category has failed. Take it, without asking, that the cause is the same as for other maids."""
        for key in self._keys.keys() & keys:
            self._keys[key].maids[uuid] = None

    def recovered(self, key: str) -> None:
        """It worked for a maid for whom it had failed, so it may work for all."""
        del self._keys[key]

    def keep_only(self, maids: Collection[str], keys: Collection[str]) -> list[str]:
        """Forget all other maids and keys. Gives the keys that no longer fail for anyone."""
        for failing in self._keys.values():
            failing.maids = {uuid: None for uuid in failing.maids if uuid in maids}
        over = [key for key, failing in self._keys.items() if not failing.maids or key not in keys]
        for key in over:
            del self._keys[key]
        return over
