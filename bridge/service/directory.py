"""Looks maids up. Everything goes through `resolve` or `visible`, so narrowing is written once."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

from bridge.errors import Ambiguous, NotFound
from bridge.link.link import Link
from bridge.methods.results import MaidSummary
from bridge.mirror.records import Departure
from bridge.service.caller import Caller
from bridge.text import inline, listed, name_key
from protocol.messages import Catalog, Maid

MAX_CANDIDATES = 20


class MaidRecord(NamedTuple):
    """A maid, present or departed. It is true until the next checkpoint."""

    link: Link
    id: str
    maid: Maid
    departure: Departure | None

    @property
    def server(self) -> str:
        return self.link.config.name

    @property
    def catalog(self) -> Catalog:
        return self.departure.catalog if self.departure else self.link.mirror.catalog

    def summary(self) -> MaidSummary:
        return {
            "id": self.id,
            "name": self.maid.name,
            "server": self.server,
            "owner": self.maid.owner,
            "present": self.departure is None,
        }


class Directory:
    def __init__(self, links: Mapping[str, Link]) -> None:
        self._links = links

    def links(self, caller: Caller, server: str | None = None) -> list[Link]:
        """Those that the caller may see. One that it may not is as unknown as one that is not there."""
        links = [link for name, link in self._links.items() if caller.sees_server(name)]
        if server is None:
            return links
        if server in self._links and caller.sees_server(server):
            return [self._links[server]]
        names = listed(link.config.name for link in links)
        raise NotFound(f"no server is called '{inline(server)}'; there are: {names}")

    def visible(
        self,
        caller: Caller,
        server: str | None = None,
        *,
        owner: str | None = None,
        id: str | None = None,
        departed_only: bool = False,
    ) -> Iterator[MaidRecord]:
        """The maids that the caller may see: all, or those of one server, owner or UUID."""
        for link in self.links(caller):
            if server not in (None, link.config.name):
                continue
            mirror = link.mirror
            ids: Iterable[str]
            if id is not None:
                ids = (id,)
            elif owner is not None or caller.owners is not None:
                owners = sorted(caller.owners or ()) if owner is None else [owner]
                ids = chain.from_iterable(mirror.index.by_owner.get(each, ()) for each in owners)
            else:
                ids = chain(mirror.maids, mirror.departed)
            if departed_only:
                ids = filter(mirror.departed.__contains__, ids)
            yield from (her for each in ids if (her := _known(caller, link, each)))

    def resolve(self, caller: Caller, name: str, server: str | None = None) -> MaidRecord:
        """The one maid that a UUID, a name or the start of a UUID means, tried in that order."""
        prefix, slash, rest = name.partition("/")
        if server is None and slash and prefix in self._links and caller.sees_server(prefix):
            found = _match(caller, [self._links[prefix]], rest)
        else:
            found = _match(caller, self.links(caller, server), name)
        if len(found) == 1:
            return found[0]
        others = found or self.visible(caller)
        candidates = list(islice(others, MAX_CANDIDATES + 1))
        text = ", ".join(
            f"{inline(her.maid.name, 60)} ({her.server}/{inline(her.id, 60)})"
            for her in candidates[:MAX_CANDIDATES]
        ) + (" and more" if len(candidates) > MAX_CANDIDATES else "")
        data = [her.summary() for her in candidates[:MAX_CANDIDATES]]
        if found:
            raise Ambiguous(f"'{inline(name)}' fits {len(found)} maids: {text}", candidates=data)
        raise NotFound(f"no maid is called '{inline(name)}'; known maids: {text or 'none'}", candidates=data)

    def handle(self, caller: Caller, her: MaidRecord) -> str:
        """The friendliest name that resolves to her, as a model would copy it from a prompt."""
        name = inline(her.maid.name, 100).strip()
        for handle in (name, f"{her.server}/{name}", inline(her.id)) if name else (inline(her.id),):
            try:
                if self.resolve(caller, handle)[:2] == her[:2]:
                    return handle
            except (Ambiguous, NotFound):
                continue
        return f"{her.server}/{inline(her.id)}"


def _known(caller: Caller, link: Link, id: str) -> MaidRecord | None:
    mirror = link.mirror
    departure = mirror.departed.get(id)
    maid = departure.maid if departure else mirror.maids.get(id)
    return MaidRecord(link, id, maid, departure) if maid and caller.sees(mirror.server, maid.owner) else None


def _match(caller: Caller, links: Collection[Link], name: str) -> list[MaidRecord]:
    found = [her for link in links if (her := _known(caller, link, name))]
    if not found:
        uuid = name.strip().lower()
        found = [her for link in links if (her := _known(caller, link, uuid))]
    if not found:
        key = name_key(name)
        named = ((link, id) for link in links for id in link.mirror.index.by_name.get(key, ()))
        found = [her for link, id in named if (her := _known(caller, link, id))]
    if len(found) > 1:
        present = [her for her in found if her.departure is None]
        return present if len(present) == 1 else found
    if not found and uuid:  # The only search that reads every maid.
        for link in links:
            ids = chain(link.mirror.maids, link.mirror.departed)
            found += [her for id in ids if id.lower().startswith(uuid) and (her := _known(caller, link, id))]
    return found
