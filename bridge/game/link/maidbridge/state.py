"""What the replies have shown of the game, fed to the mirror as a native mod would send it."""

from collections.abc import Iterable, Mapping

from attrs import evolve

from bridge.game.link.maidbridge.queries import Reading
from bridge.game.link.maidbridge.replies import Summary
from bridge.game.mirror.mirror import Mirror
from bridge.game.mirror.records import DIED, UNLOADED
from protocol.limits import MAX_TOOLS
from protocol.messages import Catalog, Category, FromMod, Hello, Item, Maid, Tool
from protocol.publisher import Publisher


class PolledState:
    def __init__(self, mirror: Mirror) -> None:
        self.registry = Catalog()
        self.labels: dict[str, str] = {}
        self.tools: dict[str, Tool] = {}
        self.live = False
        self._mirror, self._receiver = mirror, mirror.receiver
        self._publisher = Publisher(self.registry)
        self._catalog_changed = False
        # When each maid's category was true, or None if it cannot be read. The mirror is yet to be told.
        self._confirmed: dict[tuple[str, str], float | None] = {}
        # Maid -> category -> the request number that a reply must pass to be newer than what we hold.
        self._newer_than: dict[str, dict[str, int]] = {}

    def carry_over(self) -> None:
        """Start from the last connection's maids: nobody departs before the game has said so."""
        for uuid, maid in self._mirror.maids.items():
            self._publisher.update(uuid, maid)

    @property
    def maids(self) -> Mapping[str, Maid]:
        return self._publisher.maids

    def all_read(self) -> bool:
        """Before going live: whether every category of every maid has been read."""
        return len(self._confirmed) >= len(self.maids) * sum(
            bool(each.items) for each in self.registry.categories
        )

    def learn_registry(self, registry: Catalog) -> None:
        self.registry = registry
        self._publisher.resync(self._catalog())

    def learn_tool(self, tool: Tool) -> None:
        self._catalog_changed |= self.tools.get(tool.name) != tool
        self.tools[tool.name] = tool

    def see(self, summary: Summary, values: dict[str, str] | None = None) -> None:
        old = self.maids.get(summary.uuid)
        if not summary.alive:
            self.lose(summary.uuid, DIED)
            return
        if values is None:
            # If she left and came back between two publishes, the mirror never hears of it, and goes on
            # vouching for the values that it has. So she must keep those.
            known = old or self._mirror.maids.get(summary.uuid)
            values = known.values if known else {}
        self._publisher.update(summary.uuid, Maid(summary.name, summary.owner, values))

    def see_only(self, summaries: list[Summary]) -> None:
        listed = {summary.uuid for summary in summaries}
        for uuid in [uuid for uuid in self.maids if uuid not in listed]:
            self.lose(uuid, UNLOADED)
        for summary in summaries:
            self.see(summary)

    def lose(self, uuid: str, reason: str) -> None:
        self._publisher.remove(uuid, reason)
        self._newer_than.pop(uuid, None)
        for category in self.registry.categories:
            self._confirmed.pop((uuid, category.id), None)

    def take(self, category: Category, reading: Reading) -> None:
        """Replace what we hold of a category, unless that is newer than the reading."""
        summary, values, labels, number, when = reading
        self._catalog_changed |= not labels.items() <= self.labels.items()
        self.labels |= labels
        uuid = summary.uuid
        if uuid not in self.maids or number <= self._newer_than.get(uuid, {}).get(category.id, 0):
            return
        self._newer_than.setdefault(uuid, {})[category.id] = number
        self._confirmed[uuid, category.id] = when
        self.see(summary, self._other_values(uuid, category) | values)

    def drop(self, uuid: str, category: Category) -> None:
        """None of this category can be read. Its old values go, so that they do not age the rest of her."""
        if maid := self.maids.get(uuid):
            self._publisher.update(uuid, maid.with_values(self._other_values(uuid, category)))
            self._confirmed[uuid, category.id] = None

    def _other_values(self, uuid: str, category: Category) -> dict[str, str]:
        keys = {item.key for item in category.items}
        return {key: value for key, value in self.maids[uuid].values.items() if key not in keys}

    def doubt(self, uuid: str, categories: Iterable[str], number: int) -> None:
        """A command was answered. Queries up to `number` may have overtaken it, and are not believed."""
        if uuid in self.maids:
            categories = list(categories)
            self._newer_than.setdefault(uuid, {}).update(dict.fromkeys(categories, number))
            self._mirror.doubt(uuid, categories)

    def publish(self) -> None:
        """Call after each reply from the game thread: that is the only sign that the game is alive."""
        if not self.live or not self._mirror.is_fed_by(self._receiver):
            return
        if self._catalog_changed:
            self._publisher.resync(self._catalog())
            self._catalog_changed = False
        messages: list[FromMod] = [Hello("MaidBridge")] if self._receiver.mod is None else []
        messages += self._publisher.flush(tick=0) or [self._publisher.heartbeat(tick=0)]
        for message in messages:
            self._mirror.feed(message, int(self._mirror.clock() * 1000))
        for (uuid, category), when in self._confirmed.items():
            self._mirror.confirm(uuid, category, when)
        self._confirmed.clear()

    def _catalog(self) -> Catalog:
        categories = tuple(
            evolve(
                each, items=tuple(Item(item.key, self.labels.get(item.key, item.key)) for item in each.items)
            )
            for each in self.registry.categories
        )
        tools = tuple(self.tools[name] for name in sorted(self.tools)[:MAX_TOOLS])
        return Catalog(categories, self.registry.tasks, tools)
