"""Players' names: from the config, the servers' `usercache.json`, and what the mods say of owners."""

import logging
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import trio

from bridge.base import jsontext
from bridge.base.config.parsers import player_or_maid_id
from bridge.base.config.settings import Config
from bridge.base.errors import Ambiguous, Invalid, NotFound
from bridge.base.text import inline, listed, name_key
from bridge.game.link.link import Link
from bridge.game.mirror.index import owner_of
from bridge.maids.caller import SOCKET, Caller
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

    def _called(self, caller: Caller, player: str) -> set[str]:
        """The config's word wins, then the usercaches', and then the mods'. Hidden servers are not asked."""
        with suppress(ValueError):
            return {player_or_maid_id(player)}
        key = name_key(player)
        if holder := self._configured.get(key):
            return {holder.uuid}
        caches = (self._caches[file] for server, file in self._files.items() if caller.sees_server(server))
        holders = [holder for cache in caches for holder in cache.get(key, ())]
        holders = [each for each in holders if not each.expired] or holders
        if holders := [each for each in holders if each.name == player] or holders:
            return {each.uuid for each in holders}
        indexes = (link.mirror.index for link in self._visible_links(caller))
        return {uuid for index in indexes for uuid in index.owners_by_name.get(key, ())}

    def find(self, caller: Caller, player: str | None) -> str | None:
        """The UUID of the one player who is meant. Nobody can be sure that a stranger owns anything."""
        uuids = set() if player is None else self._called(caller, player)
        return uuids.pop() if len(uuids) == 1 else None

    def refusal(self, caller: Caller, player: str, cure: str = "") -> Ambiguous | NotFound:
        """Why `find` finds nobody by this name."""
        if self._called(caller, player):
            problem = f"the servers know several players called '{inline(player)}'"
            return Ambiguous(f"{problem}; {cure or 'give the UUID'}", player=player)
        cure = cure or "give a UUID, or add the name to [players]"
        return NotFound(f"no player is called '{inline(player)}'; {cure}", player=player)

    def owner_filter(self, caller: Caller, owner: str | None) -> str | None:
        """The UUID for an `owner` param, which also takes every form in which `label` shows an owner.

        A narrowed client is not told whether a name exists, unless it sees that player's maids.
        """
        if owner is None:
            return None
        uuid = self.find(caller, owner)
        if not caller.sees_owner(uuid):
            uuid = None
        if uuid and self._has_maids(caller, uuid):
            return uuid
        key, labels = name_key(owner), self._labels(caller)
        if uuid:
            alike = [label for label in labels.values() if name_key(label.rpartition("~")[0]) == key]
        elif len(shown_so := [each for each, label in labels.items() if name_key(label) == key]) == 1:
            return shown_so[0]
        else:
            alike = [label for label in labels.values() if _is_near_miss(owner, label)]
        if not alike and (uuid or caller.narrowed):
            return uuid or NOBODY
        hint = f"if you mean {listed(alike, 5)}, spell it so" if alike else ""
        if uuid:
            raise NotFound(f"the player called '{inline(owner)}' has no maid; {hint}", player=owner)
        raise self.refusal(caller, owner, hint)

    def names_another(self, caller: Caller, text: str, maid: Maid) -> bool:
        """Whether this text is the name or the UUID of a known player who does not own her."""
        if len(uuids := self._called(caller, text)) != 1:
            return bool(uuids)
        [uuid] = uuids
        return uuid != owner_of(maid) and bool(self._has_maids(caller, uuid) or self.name_for(caller, uuid))

    def _has_maids(self, caller: Caller, uuid: str) -> bool:
        return any(uuid in link.mirror.index.by_owner for link in self._visible_links(caller))

    def _visible_links(self, caller: Caller) -> list[Link]:
        return [link for server, link in self._links.items() if caller.sees_server(server)]

    def _labels(self, caller: Caller) -> dict[str, str]:
        """Of all the owners whose maids the caller sees, by UUID."""
        owners = (
            each
            for link in self._visible_links(caller)
            for each in link.mirror.index.by_owner
            if caller.worlds is None or caller.worlds & link.mirror.worlds_with(("", each))
        )
        return {
            each: self._label(each, self.name(each)) for each in owners if each and caller.sees_owner(each)
        }

    def name(self, uuid: str | None) -> str | None:
        uuid = (uuid or "").lower()
        if name := self._names.get(uuid):
            return name
        return next(
            filter(None, (link.mirror.index.owner_names.get(uuid) for link in self._links.values())), None
        )

    def name_for(self, caller: Caller, uuid: str) -> str | None:
        """His name, unless only a server that is hidden from the caller knows it."""
        name = self.name(uuid)
        if caller.servers is None or self._has_maids(caller, uuid):
            return name
        return name if name and uuid in self._called(caller, name) else None

    def owner_name(self, maid: Maid) -> str | None:
        return self._names.get((maid.owner or "").lower()) or maid.owner_name or self.name(maid.owner)

    def label(self, maid: Maid) -> str:
        """Her owner in a line for a model. Given as `owner`, it finds his maids."""
        return self._label(owner_of(maid), self.owner_name(maid))

    def _label(self, uuid: str, name: str | None) -> str:
        if not name:
            return inline(uuid[:8])
        shown = inline(name, 40)
        # Two players can have one name, as when a server has changed its online mode.
        return shown if self.find(SOCKET, name) == uuid else f"{shown}~{inline(uuid[:8])}"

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


def _is_near_miss(given: str, label: str) -> bool:
    """Such a name may be another person's, so it is only suggested. Bedrock players have a dot in front."""
    typed, shown = ("".join(filter(str.isalnum, name_key(each))) for each in (given, label.partition("~")[0]))
    return bool(typed) and SequenceMatcher(None, typed, shown).ratio() >= 0.85


def _read(file: Path, known: object) -> tuple[object, _Usercache | None]:
    with file.open("rb") as opened:
        stat = os.fstat(opened.fileno())
        if (stamp := (stat.st_ino, stat.st_mtime_ns, stat.st_size)) == known:
            return stamp, None
        if stat.st_size > MAX_CACHE_BYTES:
            raise Invalid(f"it is larger than {MAX_CACHE_BYTES // 2**20} MiB")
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
