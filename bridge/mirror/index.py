"""Finds maids, present and departed, by name or owner in constant time."""

from bridge.text import name_key
from protocol.messages import Maid

Table = dict[str, dict[str, None]]  # The inner dicts serve as ordered sets.


class Index:
    def __init__(self) -> None:
        self.by_name: Table = {}
        self.by_owner: Table = {}
        self.owner_names: dict[str, str] = {}  # What the game last called each owner.
        self.owners_by_name: Table = {}

    def add(self, uuid: str, maid: Maid) -> None:
        owner = owner_of(maid)
        self.by_name.setdefault(name_key(maid.name), {})[uuid] = None
        self.by_owner.setdefault(owner, {})[uuid] = None
        if maid.owner_name and owner and self.owner_names.get(owner) != maid.owner_name:
            self._forget_name(owner)
            self.owner_names[owner] = maid.owner_name
            self.owners_by_name.setdefault(name_key(maid.owner_name), {})[owner] = None

    def discard(self, uuid: str, maid: Maid) -> None:
        owner = owner_of(maid)
        _remove(self.by_name, name_key(maid.name), uuid)
        _remove(self.by_owner, owner, uuid)
        if owner not in self.by_owner:
            self._forget_name(owner)

    def _forget_name(self, owner: str) -> None:
        if name := self.owner_names.pop(owner, None):
            _remove(self.owners_by_name, name_key(name), owner)


def _remove(table: Table, key: str, member: str) -> None:
    del table[key][member]
    if not table[key]:
        del table[key]


def owner_of(maid: Maid) -> str:
    """Her owner's UUID as it is compared, or "" if she has none."""
    return (maid.owner or "").lower()
