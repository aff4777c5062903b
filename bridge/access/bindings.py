"""The table of bindings, in memory and in the store. It holds no rule about who may change it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import trio
from attrs import astuple, evolve, field, fields, frozen

from bridge.base.jsontext import dumps, loads
from bridge.base.methods import Access
from bridge.base.store.records import Records, Statement
from bridge.game.mirror.targets import BoundTargets, Target

MAX_IN_CHAT = 100
MAID = "maid"
OWNER = "owner"


@frozen
class Binding:
    chat: str
    kind: str
    server: str  # "" for an owner.
    uuid: str
    access: Access
    voice: int = 0  # 0 unless the chat has the voice. Of two that have it, the greater number is the newer.
    her_owner: str | None = None  # When it was made; "" for none. None for an owner's, or until it is known.
    lapsed: bool = field(default=False, converter=bool)
    share: bool = field(default=False, converter=bool)  # Her owner lets the chat see places.
    worlds: frozenset[str] | None = None  # Those in which an owner's binding holds. None is all.
    # The account whose pairing made the binding, or only its voice. Unpairing undoes just those.
    paired: str = ""
    voice_paired: str = ""

    @property
    def target(self) -> Target:
        return self.server, self.uuid

    def holds_in(self, world: str) -> bool:
        return self.worlds is None or world in self.worlds

    def shares_places_of(self, owner: str) -> bool:
        """An owner shares what happened in his own time only."""
        return self.share and owner == (self.her_owner if self.server else self.uuid)

    def under(self, owner: str | None) -> "Binding":
        """What it is while she has this owner. What one owner allowed does not pass to the next."""
        if not self.server or not owner:
            return self
        if self.her_owner is None:
            return evolve(self, her_owner=owner.lower())
        if self.her_owner != owner.lower() and (self.voice or self.share or self.access == "control"):
            return evolve(self, access="read", voice=0, share=False, lapsed=True)
        return self


_KEY = "chat, kind, server, target"
_OTHERS = "access, voice, her_owner, lapsed, share, worlds, paired, voice_paired"


def _from_row(row: Sequence[Any]) -> Binding:
    binding = Binding(*row)
    return binding if row[-3] is None else evolve(binding, worlds=frozenset(loads(row[-3])))


def _saving(binding: Binding) -> Statement:
    """An update keeps the row's place, which is the order of binding."""
    query = (
        f"INSERT INTO bindings ({_KEY}, {_OTHERS}) VALUES ({', '.join('?' * len(fields(Binding)))}) "
        f"ON CONFLICT ({_KEY}) DO UPDATE SET ({_OTHERS}) = (excluded.{_OTHERS.replace(', ', ', excluded.')})"
    )
    worlds = None if binding.worlds is None else dumps(sorted(binding.worlds))
    return query, (*astuple(binding, recurse=False)[:-3], worlds, binding.paired, binding.voice_paired)


def _deleting(chat: str, target: Target) -> Statement:
    return "DELETE FROM bindings WHERE (chat, server, target) = (?, ?, ?)", (chat, *target)


def prefix_of(chat: str) -> str:
    """The start of a stored chat key that would name its client, or ""."""
    name, slash, _ = chat.partition("/")
    return name + slash if slash else ""


class Bindings:
    """Chat keys are as stored here, with their client's prefix."""

    def __init__(self, records: Records) -> None:
        self.bound = BoundTargets()
        self.counts: Counter[str] = Counter()  # By `prefix_of`.
        self.newest_voice = 0
        self.changing = trio.StrictFIFOLock()  # Hold it from the checks to the end of a change.
        # Each is told the key of a chat that has got its first binding, or has lost its last.
        self.on_first: list[Callable[[str], None]] = []
        self.on_last: list[Callable[[str], None]] = []
        self._records = records
        self._by_chat: dict[str, dict[Target, Binding]] = {}
        self._by_target: dict[Target, dict[str, Binding]] = {}

    async def load(self) -> None:
        query = f"SELECT {_KEY}, {_OTHERS} FROM bindings ORDER BY rowid"
        for row in await self._records.database.read(lambda db: db.execute(query).fetchall()):
            self._add(_from_row(row))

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
        await self._records.write_first([_saving(binding)])
        for tell in () if self.of_chat(binding.chat) else self.on_first:
            tell(binding.chat)
        self._add(binding)

    def amend(self, binding: Binding) -> None:
        """Change one that exists, without waiting for the disk."""
        self._add(binding)
        self._records.note_change(self._as_it_is, (binding.chat, binding.target))

    def _as_it_is(self, key: tuple[str, Target]) -> Statement:
        binding = self.of_chat(key[0]).get(key[1])
        return _saving(binding) if binding else _deleting(*key)

    async def remove(self, bindings: list[Binding]) -> None:
        await self._records.write_first(_deleting(each.chat, each.target) for each in bindings)
        for binding in bindings:
            self._count(self._by_chat[binding.chat].pop(binding.target), -1)
            del self._by_target[binding.target][binding.chat]
            if not self._by_chat[binding.chat]:
                del self._by_chat[binding.chat]
                for tell in self.on_last:
                    tell(binding.chat)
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
