"""The worlds that one server has had. A host's saves are one server, and so is a server with a new map.

Records, entries, bindings and pairings name a world by its key. The key of a server's first world is the
server's name, and it has all that was stored before its mod named worlds. The mirror finds out which save
that is, by the maids that a save reports.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

MAX_WORLDS = 1000


class World(NamedTuple):
    key: str
    id: str = ""  # The game's, from the world's folder. A game that gives none has only its first world.
    opened: float = 0.0  # Unix time.


class Worlds:
    def __init__(self, server: str, stored: Iterable[World] = ()) -> None:
        self._server = server
        # In the order in which they were last opened.
        self._worlds = {each.key: each for each in stored} or {server: World(server)}
        self.last = next(reversed(self._worlds))

    def __iter__(self) -> Iterator[World]:
        return iter(self._worlds.values())

    def __len__(self) -> int:
        return len(self._worlds)

    def __contains__(self, key: str) -> bool:
        return key in self._worlds

    def last_of(self, keys: Collection[str] | None) -> str:
        """The one that was opened last among these or, if none of them is this server's, among all."""
        if keys is None or self.last in keys:
            return self.last
        return next((key for key in reversed(self._worlds) if key in keys), self.last)

    def lacks_id(self, key: str) -> bool:
        return key in self and not self._worlds[key].id

    def key_for(self, id: str | None) -> str:
        first = self._worlds.get(self._server)
        if id is None or (first and first.id == id):
            return self._server
        return f"{self._server}/{hashlib.sha256(id.encode()).hexdigest()[:8]}"

    def open(self, key: str, id: str | None, now: float) -> None:
        self.last = key
        known = self._worlds.pop(key, World(key))
        self._worlds[key] = World(key, id or known.id, now)
        if len(self._worlds) > MAX_WORLDS:
            self.drop(next(each for each in self._worlds if each != self._server))

    def drop(self, key: str) -> None:
        del self._worlds[key]
        self._worlds = self._worlds or {self._server: World(self._server)}
        self.last = next(reversed(self._worlds))
