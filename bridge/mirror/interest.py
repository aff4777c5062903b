"""Which maids readers care about. A dialect that has to poll asks for those first."""

from collections.abc import Collection

from bridge.mirror.index import owner_of
from protocol.messages import Maid

IN_USE_FOR = 60.0
MAX_READ = 256


class Interest:
    def __init__(self) -> None:
        self.bound_maids: Collection[str] = ()
        self.bound_owners: Collection[str] = ()
        self._read: dict[str, float] = {}  # Oldest first.

    def note_read(self, uuid: str, now: float) -> None:
        self._read.pop(uuid, None)
        self._read[uuid] = now
        if len(self._read) > MAX_READ:
            del self._read[next(iter(self._read))]

    def read_lately(self, now: float) -> list[str]:
        return [uuid for uuid, when in reversed(self._read.items()) if now - when < IN_USE_FOR]

    def is_bound(self, uuid: str, maid: Maid) -> bool:
        return uuid in self.bound_maids or owner_of(maid) in self.bound_owners
