"""Finds maids, present and departed, by name, alias or owner in constant time."""

from functools import lru_cache

from bridge.base.text import name_key
from protocol.messages import Maid

Table = dict[str, dict[str, None]]  # The inner dicts serve as ordered sets.


class Index:
    def __init__(self) -> None:
        self.by_name: Table = {}
        self.by_alias: Table = {}
        self.by_owner: Table = {}
        self.owner_names: dict[str, str] = {}  # What the game last called each owner.
        self.owners_by_name: Table = {}

    def add(self, uuid: str, maid: Maid) -> None:
        owner = owner_of(maid)
        self.by_name.setdefault(name_key(maid.name), {})[uuid] = None
        for key in _alias_keys(maid.aliases):
            self.by_alias.setdefault(key, {})[uuid] = None
        self.by_owner.setdefault(owner, {})[uuid] = None
        if maid.owner_name and owner:
            self._learn_name(owner, maid.owner_name)

    def discard(self, uuid: str, maid: Maid) -> None:
        owner = owner_of(maid)
        _remove(self.by_name, name_key(maid.name), uuid)
        for key in _alias_keys(maid.aliases):
            _remove(self.by_alias, key, uuid)
        _remove(self.by_owner, owner, uuid)
        if owner not in self.by_owner:
            self._forget_name(owner)

    def _learn_name(self, owner: str, name: str) -> None:
        if self.owner_names.get(owner) != name:
            self._forget_name(owner)
            self.owner_names[owner] = name
            self.owners_by_name.setdefault(name_key(name), {})[owner] = None

    def _forget_name(self, owner: str) -> None:
        if name := self.owner_names.pop(owner, None):
            _remove(self.owners_by_name, name_key(name), owner)


@lru_cache(maxsize=1024)  # The maids of one model share their aliases.
def _alias_keys(aliases: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(name_key, aliases)))


def _remove(table: Table, key: str, member: str) -> None:
    del table[key][member]
    if not table[key]:
        del table[key]


def owner_of(maid: Maid) -> str:
    """Her owner's UUID as it is compared, or "" if she has none."""
    return (maid.owner or "").lower()
