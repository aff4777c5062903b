"""The parts that the methods' handlers work with, put together."""

from contextlib import suppress

from bridge.config.settings import Config, HttpClient
from bridge.errors import Ambiguous, NotFound
from bridge.events import CatalogChanged, Events
from bridge.link.link import Link
from bridge.plugins.host import Host
from bridge.service.caller import Caller
from bridge.service.chats import Chats
from bridge.service.commands import Commands
from bridge.service.contexts import Contexts
from bridge.service.directory import Directory
from bridge.service.keeper import Keeper
from bridge.service.players import Players
from bridge.service.streams import Streams
from bridge.store.database import Database


class Service:
    def __init__(self, config: Config, database: Database) -> None:
        self.links: dict[str, Link] = {}
        self.addresses: dict[str, str | None] = {}  # Where the daemon listens; None while it cannot.
        self.database = database
        self.events = Events()
        self.directory = Directory(self.links)
        self.players = Players()
        self.host = Host()
        self.contexts = Contexts(self.host)
        self.streams = Streams(self.events)
        self.commands = Commands(self.events)
        self.keeper = Keeper(database, self.links, self.events)
        self.chats = Chats(database, self.directory, self.players, self.keeper)
        self.events.listen(CatalogChanged, self._catalog_changed)
        self.configure(config)

    def configure(self, config: Config) -> None:
        self.config = config
        self.keeper.keep_days = config.keep_days
        self.players.configure(config)

    def _catalog_changed(self, event: CatalogChanged) -> None:
        """Lay the catalog out now, so that a clash with a plugin is logged now."""
        self.contexts.layout(self.links[event.server].mirror.catalog)

    def caller(self, client: HttpClient) -> Caller:
        owners = set()
        for owner in client.owners or ():
            with suppress(NotFound, Ambiguous):  # Such a name shows nothing, never everything.
                owners.add(self.players.uuid(owner))
        return Caller(
            client.name,
            client.access == "control",
            None if client.servers is None else frozenset(client.servers),
            None if client.owners is None else frozenset(owners),
            f"{client.name}/",
            client.commands_per_second,
            client.burst,
        )
