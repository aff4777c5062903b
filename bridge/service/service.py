"""One method here for each in `bridge.methods`. Each takes the caller, and returns JSON's types."""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from itertools import chain
from typing import Any

from bridge import __version__
from bridge.agent.arguments import pick
from bridge.agent.context import context_block
from bridge.agent.tools import on_demand, tool_schemas
from bridge.agent.turn import Block, plugin_block, turn_text, within_budget
from bridge.config.settings import Config, HttpClient
from bridge.errors import Ambiguous, Invalid, NotFound, Unavailable
from bridge.events import CatalogChanged, Events
from bridge.link.link import Link
from bridge.link.session import INVALID
from bridge.methods import METHODS
from bridge.plugins import AgentCtx
from bridge.plugins.host import Host
from bridge.service.caller import Caller
from bridge.service.calls import Calls, tool_name
from bridge.service.chats import Chats
from bridge.service.directory import Directory, Known
from bridge.service.keeper import Keeper
from bridge.service.players import Players
from bridge.service.reading import Reader, with_age
from bridge.service.status import server_status
from bridge.service.streams import Streams, Subscription, Trace, Watch, describe_command
from bridge.store.database import Database
from bridge.text import inline
from protocol.messages import QUERY_CONTEXT, Code

Json = dict[str, Any]

MAX_PLUGIN_MAIDS = 100


class Service:
    def __init__(self, config: Config, database: Database) -> None:
        self.links: dict[str, Link] = {}
        self.addresses: dict[str, str | None] = {}  # Where the daemon listens; None while it cannot.
        self.database = database
        self.directory = Directory(self.links)
        self.players = Players()
        self.host = Host()
        self.reader = Reader(self.host)
        self.events = Events()
        self.events.listen(CatalogChanged, self._catalog_changed)
        self.streams = Streams(self.events)
        self.calls = Calls(self.events)
        self.keeper = Keeper(database, self.links, self.events)
        self.chats = Chats(database, self.directory, self.players, self.keeper)
        self.configure(config)

    def configure(self, config: Config) -> None:
        self.config = config
        self.keeper.keep_days = config.keep_days
        self.players.configure(config)

    def _catalog_changed(self, event: CatalogChanged) -> None:
        """Lay the catalog out now, so that a clash with a plugin is logged now."""
        self.reader.layout(self.links[event.server].mirror.catalog)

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

    # The methods.

    def help(self, caller: Caller) -> list[Json]:
        return [
            {"method": name, "about": method.about, "required": method.required, "optional": method.optional}
            for name, method in METHODS.items()
        ]

    def status(self, caller: Caller) -> Json:
        links = self.directory.links(caller)
        status = {
            "version": __version__,
            "servers": {link.config.name: server_status(caller, link, self.directory) for link in links},
            "commands": [
                describe_command(each) for each in self.calls.recent if caller.sees(each.server, each.owner)
            ],
        }
        return status if caller.narrowed else status | {"store_error": self.database.error} | self.addresses

    def maids(
        self,
        caller: Caller,
        server: str | None = None,
        owner: str | None = None,
        keys: list[str] | None = None,
    ) -> list[Json]:
        self.directory.links(caller, server)
        rows = []
        uuid = None if owner is None else self.players.uuid(owner)
        for known in self.directory.visible(caller, server, owner=uuid):
            row = with_age(
                self._describe(known), known.link.mirror.freshness(known.id, known.catalog.categories)
            )
            if keys is not None:
                row["values"] = {key: known.maid.values[key] for key in keys if key in known.maid.values}
            rows.append(row)
        return rows

    def maid(self, caller: Caller, maid: str) -> Json:
        known = self.directory.resolve(caller, maid)
        fresh = self.reader.freshness(known, known.catalog.categories)
        return with_age(self._describe(known), fresh) | {"values": dict(known.maid.values)}

    def _describe(self, known: Known) -> Json:
        described = known.summary() | {"owner_name": self.players.name(known.maid.owner)}
        if gone := known.departure:
            left_at = time.time() - (known.link.mirror.clock() - gone.left_at)
            described |= {"left_reason": gone.reason, "left_at": round(left_at, 3)}
        return described

    def context(self, caller: Caller, maid: str) -> Json:
        known = self.directory.resolve(caller, maid)
        text, fresh = self.reader.read(known, self.reader.layout(known.catalog).prompt)
        return with_age({"text": context_block(text)}, fresh)

    def query(self, caller: Caller, maid: str, category: str) -> Json:
        known = self.directory.resolve(caller, maid)
        try:
            return self._query(
                known, pick(category, self.reader.layout(known.catalog).categories, "category")
            )
        except Invalid as error:
            raise NotFound(str(error), choices=error.data["choices"]) from None

    def _query(self, known: Known, category: str) -> Json:
        text, fresh = self.reader.read(known, self.reader.layout(known.catalog).categories[category])
        return with_age({"text": text}, fresh)

    def tools(self, caller: Caller, maid: str | None = None) -> list[Json]:
        if maid is not None:
            catalogs = [self.directory.resolve(caller, maid).catalog]
        else:
            live = [link.mirror.catalog for link in self.directory.links(caller)]
            saved = (known.catalog for known in self.directory.visible(caller, departed_only=True))
            distinct = {
                id(each): each for each in chain(live, saved) if each.categories or each.tasks or each.tools
            }
            catalogs = list(distinct.values())
        return tool_schemas([self.reader.layout(catalog).merged for catalog in catalogs])

    async def call(
        self,
        caller: Caller,
        maid: str,
        tool: str,
        args: Mapping[str, Any] | None = None,
        timeout: float | None = None,
        chat: str | None = None,
        player: str | None = None,
    ) -> Json:
        """A command is queued before the first checkpoint, so commands keep the order of the calls."""
        known, args = self.directory.resolve(caller, maid), args or {}
        with suppress(Invalid):  # `run` makes that the outcome.
            tool = tool_name(tool, known.catalog)
        acts = tool != QUERY_CONTEXT
        if acts:
            caller.need_control()
        self.chats.authorize(caller, known, chat, player, acts)
        if acts:
            self.calls.charge(caller)
            return await self.calls.run(caller, known, tool, args, timeout or self.config.timeout)
        offered = [category.id for category in on_demand(self.reader.layout(known.catalog).merged.categories)]
        try:
            return {"code": str(Code.OK)} | self._query(
                known, pick(args.get("category_id"), offered, "category_id")
            )
        except Invalid as error:
            return {"code": INVALID, "text": str(error)}

    async def turn(self, caller: Caller, chat: str, message: str, maid: str | None = None) -> Json:
        def subjects() -> list[Known]:
            return self.chats.maids(caller, chat) if maid is None else [self.directory.resolve(caller, maid)]

        key = caller.chat_prefix + chat
        ctx = AgentCtx(key, tuple(self.reader.for_plugins(known) for known in subjects()[:MAX_PLUGIN_MAIDS]))
        sleepers = self.host.sleepers(key)
        injected = await self.host.inject(ctx, self.config.plugins.timeout)
        maids = subjects()  # Again, since time has passed.
        blocks, left_out = within_budget(
            [plugin_block(plugin.name, plugin.module_name, text) for plugin, text in injected],
            self._contexts(caller, maids),
            len(maids),
            self.config.budget,
        )
        return {
            "text": turn_text(blocks, message),
            "blocks": [{"kind": block.kind, "name": block.name, "text": block.text} for block in blocks],
            "maids": [known.summary() for known in maids[: len(maids) - left_out]],
            "left_out": left_out,
            "sleeping": [
                {"module_name": each.module_name, "name": each.name, "brief": inline(each.sleep_brief)}
                for each in sleepers
            ],
        }

    def _contexts(self, caller: Caller, maids: list[Known]) -> Iterator[Block]:
        for known in maids:
            text, _ = self.reader.read(known, self.reader.layout(known.catalog).prompt)
            handle = self.directory.handle(caller, known)
            if len(maids) > 1:
                name = inline(known.maid.name, 100).strip()
                head = [f"- Maid: {handle}"] + [f"- Name: {name}"] * (not handle.endswith(name))
                text = "\n".join([*head, text] if text else head)
            yield Block("context", handle, text)

    async def bind(
        self,
        caller: Caller,
        chat: str,
        maid: str | None = None,
        owner: str | None = None,
        access: str = "read",
    ) -> list[Json]:
        await self.chats.bind(caller, chat, maid, owner, access)
        return self.bindings(caller, chat)

    async def unbind(
        self, caller: Caller, chat: str, maid: str | None = None, owner: str | None = None
    ) -> list[Json]:
        await self.chats.unbind(caller, chat, maid, owner)
        return self.bindings(caller, chat)

    def bindings(self, caller: Caller, chat: str | None = None) -> list[Json]:
        return self.chats.describe(caller, chat)

    def plugins(self, caller: Caller, chat: str | None = None) -> list[Json]:
        caller.need_all()
        return self.host.describe(chat and caller.chat_prefix + chat)

    def wake(self, caller: Caller, chat: str, plugin: str, turns: int) -> Json:
        self.host.wake(caller.chat_prefix + chat, plugin, turns)
        return {"plugin": plugin, "turns": turns}

    def watch(
        self,
        caller: Caller,
        maid: str | None = None,
        keys: list[str] | None = None,
        server: str | None = None,
    ) -> AbstractContextManager[Subscription]:
        self.directory.links(caller, server)
        if maid is not None:
            known = self.directory.resolve(caller, maid if server is None else f"{server}/{maid}")
            server, maid = known.server, known.id
        return self.streams.subscribe(Watch(caller, server, maid, keys))

    def resync(self, caller: Caller, server: str) -> Json:
        caller.need_control()
        [link] = self.directory.links(caller, server)
        if link.session is None:
            raise Unavailable(f"{server} is not connected; a snapshot comes by itself when it is")
        link.session.resync()
        return {"server": server, "requested": True}

    def trace(self, caller: Caller, server: str) -> AbstractContextManager[Subscription]:
        caller.need_all()
        [link] = self.directory.links(caller, server)
        return self.streams.subscribe(Trace(server, link.config.token))
