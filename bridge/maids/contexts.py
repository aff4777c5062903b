"""A maid's context lines, from the mirror and the plugins. Nothing here waits, or asks a game."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType

from attrs import evolve, frozen

from bridge import plugins
from bridge.base.errors import Forbidden, Invalid
from bridge.base.methods import ContextText
from bridge.game.mirror.records import Freshness
from bridge.game.mirror.vitals import HEALTH_KEY, TASK_KEY
from bridge.game.schemas.arguments import find_tool
from bridge.maids.context_text import LineStarts, line_starts, lines
from bridge.maids.directory import MaidRecord
from bridge.maids.held_back import held_back_note
from bridge.plugins.host import Host
from protocol.messages import PERSONA, Catalog, Category, Tool

MAX_LAYOUTS = 64


@frozen
class Section:
    """Lines that are read together."""

    starts: LineStarts
    plugin_keys: tuple[str, ...]
    sources: tuple[Category, ...]  # The game's categories whose freshness is the section's.


@frozen
class Layout:
    """All that can be worked out once for a catalog."""

    game: Catalog  # Held, so that its id is not given to another.
    merged: Catalog  # With the plugins' categories.
    callable: Catalog  # With the plugins' tools too.
    prompt: Section
    categories: dict[str, Section]
    vitals: tuple[Category, ...]  # The game's categories that hold her health and her task.
    state: tuple[Category, ...]  # All the game's but her persona, which says nothing of now.


class Contexts:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._layouts: dict[int, Layout] = {}  # By the id of the game's catalog.

    def layout(self, catalog: Catalog) -> Layout:
        if layout := self._layouts.get(id(catalog)):
            return layout
        if len(self._layouts) >= MAX_LAYOUTS:
            del self._layouts[next(iter(self._layouts))]
        game, added = catalog.categories, self._host.categories_beside(catalog)

        def section(
            own: Sequence[Category], extra: Sequence[Category], sources: Sequence[Category]
        ) -> Section:
            keys = tuple(item.key for category in extra for item in category.items)
            return Section(line_starts([*own, *extra]), keys, tuple(sources))

        state = tuple(category for category in game if category.id != PERSONA)
        prompt = [category for category in game if category.prompt]
        merged, tools = evolve(catalog, categories=(*game, *added)), self._host.tools_beside(catalog)
        self._layouts[id(catalog)] = layout = Layout(
            catalog,
            merged,
            evolve(merged, tools=(*catalog.tools, *tools)) if tools else merged,
            section(prompt, [category for category in added if category.prompt], prompt),
            # A plugin's item may be made from any of her values.
            {each.id: section([each], [], [each]) for each in game}
            | {each.id: section([], [each], state) for each in added},
            tuple(each for each in game if any(item.key in (HEALTH_KEY, TASK_KEY) for item in each.items)),
            state,
        )
        return layout

    def tools_meant(self, name: str, catalogs: Iterable[Catalog]) -> Iterator[Tool | Invalid]:
        """For each of these games, the tool that a name means there, or why it means none."""
        for catalog in catalogs:
            try:
                yield find_tool(name, self.layout(catalog).callable)
            except Invalid as refusal:
                yield refusal

    def read(self, her: MaidRecord, category: str | None = None) -> ContextText:
        """The lines of one category of her layout, or else those of all the prompt categories."""
        layout = self.layout(her.catalog)
        section = layout.prompt if category is None else layout.categories[category]
        fresh = self.freshness(her, section.sources)
        values = her.maid.values
        if section.plugin_keys:
            values = values | self._host.values(section.plugin_keys, self.for_plugins(her, fresh))
        text = lines(section.starts, values, fresh)
        if her.withheld and (held := [her.withheld[key] for key, _ in section.starts if key in her.withheld]):
            text = f"{text}\n- {held_back_note(held)}".lstrip("\n")
        result: ContextText = {"text": text, "fresh": fresh.fresh, "age": round(fresh.age, 3)}
        if not fresh.fresh:
            result["why"] = fresh.why
        return result

    def query(self, her: MaidRecord, category: str) -> ContextText:
        """As `read`, but a category of which its reader may see nothing is refused."""
        starts = self.layout(her.catalog).categories[category].starts
        if starts and all(key in her.withheld for key, _ in starts):
            held = her.withheld[starts[0][0]]
            raise Forbidden(held_back_note([held]), reason=held)
        return self.read(her, category)

    def values(self, her: MaidRecord, category: str) -> Mapping[str, str]:
        """Among them are those of this category of her layout. It does not count as reading her."""
        keys = self.layout(her.catalog).categories[category].plugin_keys
        return self._host.values(keys, self.for_plugins(her)) if keys else her.maid.values

    def freshness(self, her: MaidRecord, categories: Sequence[Category]) -> Freshness:
        """It also notes that someone is reading her."""
        mirror = her.link.mirror
        mirror.note_read(her.id)
        return mirror.freshness(her.id, categories)

    def for_plugins(self, her: MaidRecord, fresh: Freshness | None = None) -> plugins.Maid:
        fresh = fresh or her.link.mirror.freshness(her.id, self.layout(her.catalog).prompt.sources)
        return plugins.Maid(
            **her.summary(),
            values=MappingProxyType(dict(her.maid.values)),
            fresh=fresh.fresh,
            left_reason=her.departure.reason if her.departure else None,
        )
