"""The table of bindings, in memory and in the store. It holds no rule about who may change it."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator

import trio

from bridge.access import binding_table as stored
from bridge.access.binding_table import Binding
from bridge.base.errors import StoreError
from bridge.base.store.database import Database
from bridge.game.mirror.targets import BoundTargets, Target

log = logging.getLogger(__name__)

RETRY_AFTER = 2.0
MAX_IN_CHAT = 100


def prefix_of(chat: str) -> str:
    """The start of a stored chat key that would name its client, or ""."""
    name, slash, _ = chat.partition("/")
    return name + slash if slash else ""


class Bindings:
    """Chat keys are as stored here, with their client's prefix."""

    def __init__(self, database: Database) -> None:
        self.bound = BoundTargets()
        self.counts: Counter[str] = Counter()  # By `prefix_of`.
        self.newest_voice = 0
        self.changing = trio.StrictFIFOLock()  # Hold it from the checks to the end of a change.
        self._database = database
        self._by_chat: dict[str, dict[Target, Binding]] = {}
        self._by_target: dict[Target, dict[str, Binding]] = {}
        self._unsaved: set[tuple[str, Target]] = set()
        self._has_unsaved = trio.Event()

    async def load(self) -> None:
        for binding in await stored.load(self._database):
            self._add(binding)

    def of_chat(self, chat: str) -> dict[Target, Binding]:
        """In the order bound. It is the table's own dict: do not change it."""
        return self._by_chat.get(chat, {})

    def to_target(self, target: Target) -> Collection[Binding]:
        return self._by_target.get(target, {}).values()

    def with_prefix(self, prefix: str) -> Iterator[Binding]:
        for chat, bindings in self._by_chat.items():
            if chat.startswith(prefix):
                yield from bindings.values()

    async def put(self, binding: Binding) -> None:
        with trio.CancelScope(shield=True):  # Or the file and this table could end up different.
            await stored.save(self._database, [binding])
        self._add(binding)

    def amend(self, binding: Binding) -> None:
        """Change one that exists, without waiting for the disk. `keep_saving` writes it."""
        self._add(binding)
        self._unsaved.add((binding.chat, binding.target))
        self._has_unsaved.set()

    async def save(self) -> None:
        """Try once to write those that were amended."""
        async with self.changing:
            keys, self._unsaved = self._unsaved, set()
            amended = [each for chat, target in keys if (each := self.of_chat(chat).get(target))]
            try:
                if amended:
                    with trio.CancelScope(shield=True):
                        await stored.save(self._database, amended)
            except StoreError as error:
                self._unsaved |= keys
                log.warning("cannot save the bindings whose maids have a new owner or world: %s", error)

    async def keep_saving(self) -> None:
        while True:
            await self._has_unsaved.wait()
            self._has_unsaved = trio.Event()
            await self.save()
            if self._unsaved:
                self._has_unsaved.set()
                await trio.sleep(RETRY_AFTER)

    async def remove(self, bindings: list[Binding]) -> None:
        with trio.CancelScope(shield=True):
            await stored.delete(self._database, bindings)
        for binding in bindings:
            self._count(self._by_chat[binding.chat].pop(binding.target), -1)
            del self._by_target[binding.target][binding.chat]
            if not self._by_chat[binding.chat]:
                del self._by_chat[binding.chat]
            if not self._by_target[binding.target]:
                del self._by_target[binding.target]

    def _add(self, binding: Binding) -> None:
        if old := self.of_chat(binding.chat).get(binding.target):
            self._count(old, -1)
        self._by_chat.setdefault(binding.chat, {})[binding.target] = binding
        self._by_target.setdefault(binding.target, {})[binding.chat] = binding
        self._count(binding, 1)
        self.newest_voice = max(self.newest_voice, binding.voice)

    def _count(self, binding: Binding, step: int) -> None:
        self.bound.count(binding.target, bool(binding.voice), step)
        self.counts[prefix := prefix_of(binding.chat)] += step
        if not self.counts[prefix]:
            del self.counts[prefix]
