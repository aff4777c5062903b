"""Players' names, from the config and from the servers' `usercache.json`."""

import logging
import os
from contextlib import suppress
from pathlib import Path

import trio

from bridge import jsontext
from bridge.config.parsers import player_or_maid_id
from bridge.config.settings import Config
from bridge.errors import Ambiguous, Invalid, NotFound
from bridge.text import inline, name_key

log = logging.getLogger(__name__)

CHECK_EVERY = 1.0
MAX_CACHE_BYTES = 8 * 1024 * 1024


class Players:
    def __init__(self) -> None:
        self._configured: dict[str, str] = {}
        self._caches: dict[Path, dict[str, str]] = {}  # Name -> UUID, as last read whole.
        self._stamps: dict[Path, object] = {}
        self._uuids: dict[str, set[str]] = {}
        self._names: dict[str, str] = {}

    def configure(self, config: Config) -> None:
        files = [server.usercache for server in config.servers.values() if server.usercache]
        self._configured = config.players
        self._caches = {file: self._caches.get(file, {}) for file in files}
        self._stamps = {}
        self._rebuild()

    def uuid(self, player: str) -> str:
        with suppress(ValueError):
            return player_or_maid_id(player)
        uuids = self._uuids.get(name_key(player), set())
        if not uuids:
            raise NotFound(
                f"no player is called '{inline(player)}'; give a UUID, or add the name to [players]"
            )
        if len(uuids) > 1:
            raise Ambiguous(f"the servers know several players called '{inline(player)}'; give the UUID")
        return next(iter(uuids))

    def name(self, uuid: str | None) -> str | None:
        return self._names.get((uuid or "").lower())

    async def watch(self) -> None:
        while True:
            await trio.sleep(CHECK_EVERY)
            await self.refresh()

    async def refresh(self) -> None:
        """Read again each usercache that has changed. One that is half written leaves the old names."""
        for file in list(self._caches):
            try:
                stamp, names = await trio.to_thread.run_sync(
                    _read, file, self._stamps.get(file), abandon_on_cancel=True
                )
            except (OSError, Invalid) as error:
                log.warning("cannot read the usercache %s: %s", file, getattr(error, "strerror", error))
                continue
            if names is not None and file in self._caches:
                self._stamps[file], self._caches[file] = stamp, names
                self._rebuild()

    def _rebuild(self) -> None:
        self._uuids, self._names = {}, {}
        for names in self._caches.values():
            for name, uuid in names.items():
                self._uuids.setdefault(name_key(name), set()).add(uuid)
                self._names[uuid] = name
        for name, uuid in self._configured.items():  # The config wins.
            self._uuids[name_key(name)], self._names[uuid] = {uuid}, name


def _read(file: Path, known: object) -> tuple[object, dict[str, str] | None]:
    with file.open("rb") as opened:
        stat = os.fstat(opened.fileno())
        if (stamp := (stat.st_ino, stat.st_mtime_ns, stat.st_size)) == known:
            return stamp, None
        entries = jsontext.loads(opened.read(MAX_CACHE_BYTES))
    if not isinstance(entries, list):
        raise Invalid("it must hold a JSON array")
    names: dict[str, str] = {}
    for entry in entries:
        with suppress(TypeError, KeyError, ValueError):
            if isinstance(entry["name"], str):  # The game lists the latest holder of a name first.
                names.setdefault(entry["name"], player_or_maid_id(entry["uuid"]))
    return stamp, names
