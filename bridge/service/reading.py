"""Answers reads from the mirror and the plugins. Nothing here waits, or sends anything to a game."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

from attrs import evolve, frozen

from bridge import plugins
from bridge.agent.context import LineStarts, line_starts, lines
from bridge.mirror.records import Freshness
from bridge.plugins.host import Host
from bridge.service.directory import Known
from protocol.messages import Catalog, Category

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

    game: Catalog
    merged: Catalog  # With the plugins' categories.
    prompt: Section
    categories: dict[str, Section]


class Reader:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._layouts: dict[int, Layout] = {}  # By the id of the catalog, which the layout keeps alive.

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

        prompt = [category for category in game if category.prompt]
        self._layouts[id(catalog)] = layout = Layout(
            catalog,
            evolve(catalog, categories=(*game, *added)),
            section(prompt, [category for category in added if category.prompt], prompt),
            # A plugin's item may be made from any of her values.
            {each.id: section([each], [], [each]) for each in game}
            | {each.id: section([], [each], game) for each in added},
        )
        return layout

    def read(self, known: Known, section: Section) -> tuple[str, Freshness]:
        fresh = self.freshness(known, section.sources)
        values = known.maid.values
        if section.plugin_keys:
            values = values | self._host.values(section.plugin_keys, self.for_plugins(known, fresh))
        return lines(section.starts, values, fresh), fresh

    def freshness(self, known: Known, categories: Sequence[Category]) -> Freshness:
        """It also notes that someone is reading her."""
        mirror = known.link.mirror
        mirror.note_read(known.id)
        return mirror.freshness(known.id, categories)

    def for_plugins(self, known: Known, fresh: Freshness | None = None) -> plugins.Maid:
        fresh = fresh or known.link.mirror.freshness(known.id, self.layout(known.catalog).prompt.sources)
        return plugins.Maid(
            known.id,
            known.maid.name,
            known.server,
            known.maid.owner,
            MappingProxyType(dict(known.maid.values)),
            known.departure is None,
            fresh.fresh,
            known.departure.reason if known.departure else None,
        )


def with_age(result: dict[str, Any], fresh: Freshness) -> dict[str, Any]:
    result["fresh"], result["age"] = fresh.fresh, round(fresh.age, 3)
    if not fresh.fresh:
        result["why"] = fresh.why
    return result
