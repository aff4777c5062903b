"""The table of bindings, in memory and in the store. It holds no rule about who may change it."""

from collections import Counter
from collections.abc import Collection, Iterator

import trio

from bridge.chats import binding_table as stored
from bridge.chats.binding_table import Binding
from bridge.mirror.bound import Bound, Target
from bridge.store.database import Database


def prefix_of(chat: str) -> str:
    """The start of a stored chat key that would name its client, or ""."""
    name, slash, _ = chat.partition("/")
    return name + slash if slash else ""


class Bindings:
    """Chat keys are as stored here, with their client's prefix."""

    def __init__(self, database: Database) -> None:
        self.bound = Bound()
        self.counts: Counter[str] = Counter()  # By `prefix_of`.
        self.newest_voice = 0
        self.changing = trio.StrictFIFOLock()  # Hold it from the checks to the end of a change.
        self._database = database
        self._by_chat: dict[str, dict[Target, Binding]] = {}
        self._by_target: dict[Target, dict[str, Binding]] = {}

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
            await stored.save(self._database, binding)
        self._add(binding)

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
