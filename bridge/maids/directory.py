"""The maids that a caller may see. Every lookup goes through `record`, so narrowing is written once."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple

from bridge.base.errors import NotFound
from bridge.base.methods import MaidSummary
from bridge.base.text import inline, listed
from bridge.game.link.link import Link
from bridge.game.mirror.index import owner_of
from bridge.game.mirror.records import DIED, Departure
from bridge.maids.caller import Caller
from protocol.messages import Catalog, Maid

# This is about her owner, and nothing corrects it once he has left with her or the game has stopped.
OWNER_ONLINE = "maidlink_owner_online"


class MaidRecord(NamedTuple):
    """A maid, present or departed. It is true until the next checkpoint."""

    link: Link
    id: str
    maid: Maid
    departure: Departure | None
    # The keys whose values its reader may not see and does not get, each with its class of facts.
    withheld: Mapping[str, str] = MappingProxyType({})

    @property
    def server(self) -> str:
        return self.link.config.name

    @property
    def world(self) -> str:
        return self.departure.world if self.departure else self.link.mirror.world

    @property
    def key(self) -> tuple[str, str]:
        return self.link.config.name, self.id

    @property
    def owner(self) -> str:
        """As it is compared: lower case, and "" for none."""
        return owner_of(self.maid)

    @property
    def catalog(self) -> Catalog:
        return self.departure.catalog if self.departure else self.link.mirror.catalog

    @property
    def is_dead(self) -> bool:
        return self.departure is not None and self.departure.reason == DIED

    @property
    def is_replaced(self) -> bool:
        return self.id in self.link.mirror.lineage.replaced

    @property
    def first_id(self) -> str:
        return self.link.mirror.lineage.first(self.id)

    @property
    def aliases(self) -> list[str]:
        """Her other names: the game's, and those that she had before a revival."""
        names = dict.fromkeys((*self.maid.aliases, *self.link.mirror.lineage.former_names(self.id)))
        return [name for name in names if name != self.maid.name]

    def in_event(self, time: float) -> tuple[str, float, str, str | None, str]:
        """The fields that every event about a maid starts with."""
        return self.server, time, self.id, self.maid.owner, self.maid.name

    def summary(self) -> MaidSummary:
        return {
            "id": self.id,
            "first_id": self.first_id,
            "name": self.maid.name,
            "server": self.server,
            "owner": self.maid.owner,
            "present": self.departure is None,
        }


def record(caller: Caller, link: Link, id: str) -> MaidRecord | None:
    mirror = link.mirror
    departure = mirror.departed.get(id)
    maid = departure.maid if departure else mirror.maids.get(id)
    if not (maid and caller.sees(mirror.server, maid.owner)):
        return None
    if (departure.world if departure else mirror.world) != mirror.worlds.last_of(caller.worlds):
        return None
    if (departure or mirror.state() != "live") and OWNER_ONLINE in maid.values:
        maid = maid.with_values({key: each for key, each in maid.values.items() if key != OWNER_ONLINE})
    return MaidRecord(link, id, maid, departure)


class Directory:
    def __init__(self, links: Mapping[str, Link]) -> None:
        self._links = links

    def link(self, caller: Caller, server: str) -> Link | None:
        return self._links.get(server) if caller.sees_server(server) else None

    def links(self, caller: Caller, server: str | None = None) -> list[Link]:
        """Those that the caller may see. One that it may not is as unknown as one that is not there."""
        if server is None:
            return [link for name, link in self._links.items() if caller.sees_server(name)]
        if link := self.link(caller, server):
            return [link]
        names = listed(link.config.name for link in self.links(caller))
        raise NotFound(f"no server is called '{inline(server)}'; there are: {names}")

    def find(self, caller: Caller, server: str, id: str, *, newest: bool = False) -> MaidRecord | None:
        """With `newest`, it follows her through her revivals."""
        link = self.link(caller, server)
        return record(caller, link, link.mirror.lineage.newest(id) if newest else id) if link else None

    def visible(
        self, caller: Caller, server: str | None = None, owner: str | None = None
    ) -> Iterator[MaidRecord]:
        """All the records, replaced ones too, or those of one server or owner."""
        for link in self.links(caller, server):
            mirror = link.mirror
            ids: Iterable[str]
            if owner is not None or caller.owners is not None:
                owners = sorted(caller.owners or ()) if owner is None else [owner]
                ids = chain.from_iterable(mirror.index.by_owner.get(each, ()) for each in owners)
            else:
                ids = chain(mirror.maids, mirror.departed)
            yield from (her for id in ids if (her := record(caller, link, id)))

    def current(
        self, caller: Caller, server: str | None = None, owner: str | None = None
    ) -> Iterator[MaidRecord]:
        """As `visible`, but each maid only under her newest UUID."""
        return (her for her in self.visible(caller, server, owner) if not her.is_replaced)

    def family(self, server: str, id: str) -> list[str]:
        """Her newest UUID, those that chats are bound to, and her first."""
        link = self._links.get(server)
        return link.mirror.lineage.family(id) if link else [id]

    def first_id(self, server: str, id: str) -> str:
        link = self._links.get(server)
        return link.mirror.lineage.first(id) if link else id

    def catalogs(self, caller: Caller, server: str | None = None) -> list[Catalog]:
        """Those of the games, and those that visible maids departed with."""
        links = self.links(caller, server)
        distinct = {id(link.mirror.catalog): link.mirror.catalog for link in links}
        for link in links:
            for gone in link.mirror.departed.values():
                if id(gone.catalog) not in distinct and caller.sees_owner(gone.maid.owner):
                    distinct[id(gone.catalog)] = gone.catalog
        return [each for each in distinct.values() if each.categories or each.tasks or each.tools]
