"""Finds maids by name or owner in constant time."""

from bridge.text import name_key
from protocol.messages import Maid


class Index:
    def __init__(self) -> None:
        # Dicts serve as ordered sets.
        self.by_name: dict[str, dict[str, None]] = {}
        self.by_owner: dict[str, dict[str, None]] = {}

    def add(self, uuid: str, maid: Maid) -> None:
        for table, key in self._places(maid):
            table.setdefault(key, {})[uuid] = None

    def discard(self, uuid: str, maid: Maid) -> None:
        for table, key in self._places(maid):
            del table[key][uuid]
            if not table[key]:
                del table[key]

    def _places(self, maid: Maid) -> list[tuple[dict[str, dict[str, None]], str]]:
        return [(self.by_name, name_key(maid.name)), (self.by_owner, owner_of(maid))]


def owner_of(maid: Maid) -> str:
    """Her owner's UUID as it is compared, or "" if she has none."""
    return (maid.owner or "").lower()
