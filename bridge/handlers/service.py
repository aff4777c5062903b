"""The parts that the methods' handlers work with, put together."""

import time
from collections.abc import Awaitable, Callable
from functools import partial

import trio
from attrs import evolve

from bridge.access.askers import Askers
from bridge.access.bindings import Bindings, prefix_of
from bridge.access.chats import Chats
from bridge.access.owners import Owners
from bridge.access.pairings import Pairings
from bridge.access.rights import Rights
from bridge.base.config.settings import Config, HttpClient
from bridge.base.events import CatalogChanged, Events
from bridge.base.methods import CallResult, ReloadResult
from bridge.base.store.database import Database
from bridge.base.store.records import Records
from bridge.base.supervise import supervised
from bridge.chat.alerts import Alerts
from bridge.chat.bots import Bots
from bridge.chat.chat_settings import ChatSettings
from bridge.chat.confirmations import Confirmations
from bridge.chat.lines import Greeted, Lines
from bridge.chat.old_worlds import OldWorlds
from bridge.chat.outbox import Outbox
from bridge.chat.outbox_intake import Intake
from bridge.chat.pairing_desk import PairingDesk
from bridge.chat.pairing_effects import PairingEffects
from bridge.chat.voice import Voice
from bridge.game.link.link import Link
from bridge.journal.history import History, Wanted
from bridge.journal.journal import Journal
from bridge.journal.news import News
from bridge.maids.asker import Asker
from bridge.maids.caller import SOCKET, Caller
from bridge.maids.chooser import Chooser
from bridge.maids.contexts import Contexts
from bridge.maids.directory import Directory
from bridge.maids.players import Players
from bridge.maids.streams import Streams
from bridge.maids.tools.commands import Commands
from bridge.orders.book import Book, Order
from bridge.orders.runner import Runner
from bridge.orders.triggers import Triggers
from bridge.plugins.host import Host
from protocol.messages import CHAT


class Service:
    def __init__(self, config: Config, database: Database, now: Callable[[], float] = time.time) -> None:
        self.links: dict[str, Link] = {}
        self.addresses: dict[str, str | None] = {}  # Where the daemon listens; None while it cannot.
        self.reload: Callable[[], Awaitable[ReloadResult]] | None = None  # Set by whoever knows the file.
        self.config_file: str | None = None
        self.dialled_in_clear: dict[str, str] = {}  # For a client, the host that it last dialled without TLS.
        self.database = database
        self.events = Events(now)
        self.directory = Directory(self.links)
        self.players = Players(self.links)
        self.records = Records(database)
        self.bindings = Bindings(self.records)
        self.pairings = Pairings(self.records, self.players, self.client_of)
        self.chats = Chats(self.bindings, self.directory, self.client_of)
        self.rights = Rights(self.directory, self.chats, self.players)
        self.owners = Owners(self.bindings, self.directory, self.events)
        self.chooser = Chooser(self.directory, self.rights, self.players)
        self.askers = Askers(self.directory, self.players, self.pairings, self.chats, self.client_of)
        self.confirmations = Confirmations()
        self.host = Host()
        self.contexts = Contexts(self.host)
        self.streams = Streams(self.events)
        self.commands = Commands(self.events)
        self.voice = Voice(self.links, self.events, self.bindings, self.pairings.prefix_of)
        self.journal = Journal(database, self.events, self.bindings.bound, self.chats)
        self.history = History(
            self.journal, self.directory, self.bindings, self.chats, self.rights, self.players, now
        )
        self.news = News(
            database, self.journal, self.history, self.directory, self.bindings, self.rights, now
        )
        self.bindings.on_first.append(self.news.start_chat)
        self.bindings.on_last += [self.news.drop_chat, self.voice.drop_chat]
        self.bots = Bots(self.records, self.pairings.prefix_of)
        self.chat_settings = ChatSettings(self.records)
        self.outbox = Outbox(self.records, self.bots, now)
        self.askers.find_item = self.outbox.item
        shared = self.bots, self.chat_settings, self.pairings, self.journal, now, self.outbox, self.history
        self.alerts = Alerts(*shared, self.askers, self.bindings)
        greeted = self.records.shelf("greeted", Greeted)
        self.lines = Lines(*shared, self.askers, self.chats, self.players, self.voice, greeted)
        self.intake = Intake(self.records, self.bots, self.journal, self.alerts, self.lines)
        self.old_worlds = OldWorlds(self.records, self.bindings, self.pairings, self.directory, self.events)
        self.pairing_effects = PairingEffects(
            *(self.pairings, self.bindings, self.directory, self.chats, self.journal),
            *(self.bots, self.chat_settings, self.outbox, self.old_worlds),
        )
        self.pairing_desk = PairingDesk(self.events, self.pairings, self.pairing_effects, self.client_of)
        self.orders = Book(self.records, self.links, now)
        self.triggers = Triggers(self.orders, self.records, self.links, self.journal, self.events)
        self.runner = Runner(
            *(self.orders, self.records, self.links, self.journal, self.events),
            *(self.bots, self.outbox, self.chats),
        )
        self.events.listen(CatalogChanged, self._catalog_changed)
        self.configure(config)

    def configure(self, config: Config) -> None:
        self.config = config
        self.journal.configure(config.keep_days, config.journal_megabytes)
        self.players.configure(config)
        self.rights.configure(config.shared_categories)

    async def load(self) -> None:
        await self.bindings.load()
        await self.pairings.load()
        await self.journal.load()
        await self.news.load()
        await self.players.refresh()
        await self.records.load()
        self.intake.start()
        self.orders.index_the_stored()
        for bot, settings in self.bots.known.items():
            self.pairings.set_listed(bot, settings.players)

    async def run(self, send_order: Callable[[Order], Awaitable[CallResult]]) -> None:
        async with trio.open_nursery() as nursery:
            self.owners.fill_in()
            nursery.start_soon(self.journal.run)
            nursery.start_soon(supervised, "the clocks of orders", self.triggers.watch_clocks)
            nursery.start_soon(supervised, "the events of orders", self.triggers.follow_journal)
            nursery.start_soon(supervised, "the sending of orders", partial(self.runner.run, send_order))
            nursery.start_soon(supervised, "the answering of players who pair", self.pairing_desk.run)
            nursery.start_soon(supervised, "the saving of bookmarks", self.news.run)
            nursery.start_soon(supervised, "the declining of lines", self.voice.run)
            lines = self.history.tail(Asker(SOCKET), Wanted(kinds=frozenset({CHAT})), None)
            nursery.start_soon(supervised, "the watch on answers", partial(self.voice.watch_answers, lines))
            nursery.start_soon(supervised, "the saving of records", self.records.keep_saving)
            nursery.start_soon(supervised, "the filling of the outbox", self.intake.run)
            nursery.start_soon(supervised, "the watch on lines for bots", self.lines.run)
            nursery.start_soon(supervised, "the watch on usercaches", self.players.watch)

    async def save(self) -> None:
        """Write all that waits, or give up at the first failure. `run` must be running."""
        self.outbox.close()
        await self.journal.save_everything()
        if not self.journal.failing:
            await self.news.save()
            await self.records.try_to_save()

    def caller(self, client: HttpClient) -> Caller:
        servers = None if client.servers is None else frozenset(client.servers)
        control, prefix = client.access == "control", f"{client.name}/"
        caller = Caller(client.name, control, servers, None, prefix, client.commands_per_second, client.burst)
        if client.owners is None:
            return caller
        # A name that fits no one player shows nothing, never everything.
        return evolve(
            caller,
            owners=frozenset(filter(None, (self.players.find(caller, each) for each in client.owners))),
        )

    def client_of(self, chat: str) -> Caller | None:
        prefix = prefix_of(chat)
        return next((self.caller(each) for each in self.config.clients if f"{each.name}/" == prefix), None)

    def _catalog_changed(self, event: CatalogChanged) -> None:
        """Lay the catalog out now, so that a clash with a plugin is logged now."""
        self.contexts.layout(self.links[event.server].mirror.catalog)
