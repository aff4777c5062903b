"""Players' names: from the config, the servers' `usercache.json`, and what the mods say of owners."""

import logging
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import trio

from bridge import jsontext
from bridge.config.parsers import player_or_maid_id
from bridge.config.settings import Config
from bridge.errors import Ambiguous, Invalid, NotFound
from bridge.link.link import Link
from bridge.maids.caller import Caller
from bridge.text import inline, name_key
from protocol.messages import Maid

log = logging.getLogger(__name__)

CHECK_EVERY = 1.0
MAX_CACHE_BYTES = 8 * 1024 * 1024
NOBODY = "(nobody)"  # An owner that no maid has.


class _Holder(NamedTuple):
    name: str
    uuid: str
    expired: bool


_Usercache = dict[str, list[_Holder]]  # By name key.


class Players:
    def __init__(self, links: Mapping[str, Link]) -> None:
        self._links = links
        self._configured: dict[str, _Holder] = {}
        self._files: dict[str, Path] = {}  # By server.
        self._caches: dict[Path, _Usercache] = {}  # As last read whole.
        self._stamps: dict[Path, object] = {}
        self._names: dict[str, str] = {}
        self._reading = trio.CapacityLimiter(4)

    def configure(self, config: Config) -> None:
        self._configured = {
            name_key(name): _Holder(name, uuid, False) for name, uuid in config.players.items()
        }
        self._files = {name: server.usercache for name, server in config.servers.items() if server.usercache}
        self._caches = {file: self._caches.get(file, {}) for file in self._files.values()}
        self._stamps = {}
        self._collect_names()

    def uuid(self, caller: Caller, player: str) -> str:
        """The config's word wins, then the usercaches', and then the mods'. Hidden servers are not asked."""
        with suppress(ValueError):
            return player_or_maid_id(player)
        key = name_key(player)
        if holder := self._configured.get(key):
            return holder.uuid
        caches = (self._caches[file] for server, file in self._files.items() if caller.sees_server(server))
        holders = [holder for cache in caches for holder in cache.get(key, ())]
        holders = [each for each in holders if not each.expired] or holders
        uuids = {each.uuid for each in [each for each in holders if each.name == player] or holders}
        if not uuids:
            indexes = (
                link.mirror.index for server, link in self._links.items() if caller.sees_server(server)
            )
            uuids = {uuid for index in indexes for uuid in index.owners_by_name.get(key, ())}
        if len(uuids) == 1:
            return uuids.pop()
        if uuids:
            raise Ambiguous(
                f"the servers know several players called '{inline(player)}'; give the UUID", player=player
            )
        raise NotFound(
            f"no player is called '{inline(player)}'; give a UUID, or add the name to [players]",
            player=player,
        )

    def find(self, caller: Caller, player: str | None) -> str | None:
        """As `uuid`, but a stranger is None. Nobody can be sure that he owns anything."""
        if player is not None:
            with suppress(NotFound, Ambiguous):
                return self.uuid(caller, player)
        return None

    def owner_filter(self, caller: Caller, owner: str | None) -> str | None:
        """The UUID for an `owner` param. A narrowed client is not told whether a name exists."""
        if owner is None:
            return None
        return self.find(caller, owner) or NOBODY if caller.narrowed else self.uuid(caller, owner)

    def name(self, uuid: str | None) -> str | None:
        uuid = (uuid or "").lower()
        if name := self._names.get(uuid):
            return name
        return next(
            filter(None, (link.mirror.index.owner_names.get(uuid) for link in self._links.values())), None
        )

    def owner_name(self, maid: Maid) -> str | None:
        return self._names.get((maid.owner or "").lower()) or maid.owner_name or self.name(maid.owner)

    def label(self, maid: Maid) -> str:
        """Her owner in a line for a model: his name, or else the start of his UUID."""
        return inline(self.owner_name(maid) or (maid.owner or "")[:8], 40)

    async def watch(self) -> None:
        while True:
            await trio.sleep(CHECK_EVERY)
            await self.refresh()

    async def refresh(self) -> None:
        """Read again each usercache that has changed. One that is half written leaves the old names."""
        for file in list(self._caches):
            try:
                stamp, cache = await trio.to_thread.run_sync(
                    _read, file, self._stamps.get(file), abandon_on_cancel=True, limiter=self._reading
                )
            except (OSError, Invalid) as error:
                log.warning("cannot read the usercache %s: %s", file, getattr(error, "strerror", error))
                continue
            if cache is not None and file in self._caches:
                self._stamps[file], self._caches[file] = stamp, cache
                self._collect_names()

    def _collect_names(self) -> None:
        cached = [
            holder for cache in self._caches.values() for holders in cache.values() for holder in holders
        ]
        cached.sort(key=lambda holder: not holder.expired)
        self._names = {holder.uuid: holder.name for holder in [*cached, *self._configured.values()]}


def _read(file: Path, known: object) -> tuple[object, _Usercache | None]:
    with file.open("rb") as opened:
        stat = os.fstat(opened.fileno())
        if (stamp := (stat.st_ino, stat.st_mtime_ns, stat.st_size)) == known:
            return stamp, None
        entries = jsontext.loads(opened.read(MAX_CACHE_BYTES))
    if not isinstance(entries, list):
        raise Invalid("it must hold a JSON array")
    cache: _Usercache = {}
    for entry in entries:
        with suppress(TypeError, KeyError, ValueError):
            if isinstance(name := entry["name"], str):
                holder = _Holder(name, player_or_maid_id(entry["uuid"]), _has_expired(entry.get("expiresOn")))
                holders = cache.setdefault(name_key(name), [])
                # The game lists the latest holder of a name first.
                if not any(each.name == name and each.expired <= holder.expired for each in holders):
                    holders.append(holder)
    return stamp, cache


def _has_expired(date: object) -> bool:
    try:
        return datetime.strptime(str(date), "%Y-%m-%d %H:%M:%S %z").timestamp() < time.time()
    except ValueError:
        return False
