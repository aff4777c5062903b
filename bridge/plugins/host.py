"""The loaded plugins: their categories, injectors and tools, and who is awake in which chat."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import trio

from bridge.base.config.settings import PluginsConfig
from bridge.base.errors import Invalid, NotFound
from bridge.base.methods import PluginInfo
from bridge.base.store.database import Database
from bridge.base.text import inline, listed, one_line
from bridge.game.schemas.portable import portable_name
from bridge.plugins.loader import load_plugin
from bridge.plugins.plugin import Getter, Injector, Plugin, PluginTool
from bridge.plugins.runner import PluginFailed, Runner
from bridge.plugins.views import AgentCtx, Maid, PluginError
from protocol.messages import QUERY_CONTEXT, SWITCH_TASK, Catalog, Category, Item, Tool

log = logging.getLogger(__name__)

BUILT_IN = "bridge.plugins.recent"
MAX_AWAKE = 10_000  # Pairs of chat and plugin. The one woken longest ago falls asleep first.


class Host:
    def __init__(self) -> None:
        self.tools: dict[str, tuple[Runner, PluginTool]] = {}
        self._runners: dict[str, Runner] = {}
        self._failed: dict[str, str] = {}
        self._categories: dict[str, Category] = {}
        self._getters: dict[str, tuple[Runner, Getter]] = {}
        self._awake: dict[tuple[str, str], int] = {}

    def load(self, config: PluginsConfig, database: Database) -> None:
        for source in dict.fromkeys([*config.load, *[BUILT_IN] * config.recent]):
            try:
                self._add(Runner(source, load_plugin(source)), database)
            except PluginError as error:
                self._failed[source] = one_line(str(error), 500)
                log.error("the plugin %s failed to load, and is left out: %s", source, error)

    def _add(self, runner: Runner, database: Database) -> None:
        name, registered = runner.plugin.module_name, runner.plugin._registered
        for what, taken in (
            ("module_name", self._runners.keys() & {name}),
            ("category", self._categories.keys() & registered.categories),
            ("key", self._getters.keys() & registered.items),
            ("tool", self.tools.keys() & registered.tools),
        ):
            if taken:
                raise PluginError(f"the {what} {min(taken)!r} is registered twice: another plugin has it")
        self._runners[name] = runner
        runner.plugin.store._database = database
        for id, (summary, prompt) in registered.categories.items():
            items = (Item(key, label) for key, (owner, label, _) in registered.items.items() if owner == id)
            self._categories[id] = Category(id, summary, prompt, tuple(items))
        self._getters |= {key: (runner, getter) for key, (_, _, getter) in registered.items.items()}
        self.tools |= {name: (runner, tool) for name, tool in registered.tools.items()}

    @property
    def runners(self) -> list[Runner]:
        return list(self._runners.values())

    @property
    def built_in(self) -> Runner | None:
        """The one that counts the turns' news, unless that is switched off."""
        return next((runner for runner in self._runners.values() if runner.source == BUILT_IN), None)

    def tools_beside(self, catalog: Catalog) -> list[Tool]:
        """The plugins' tools, less those whose names the game has too."""
        if not self.tools:
            return []
        taken = {QUERY_CONTEXT, SWITCH_TASK, *(portable_name(tool.name) for tool in catalog.tools)}
        found = []
        for name, (_, tool) in self.tools.items():
            if tool.portable.name in taken:
                log.warning("the game has the tool %r, so a plugin's of that name is left out", name)
            else:
                found.append(tool.declared)
        return found

    def categories_beside(self, catalog: Catalog) -> list[Category]:
        """The plugins' categories, less whatever the game has too."""
        taken, found = {category.id for category in catalog.categories}, []
        for category in self._categories.values():
            if category.id in taken:
                log.warning("the game has the category %r, so a plugin's of that id is left out", category.id)
                continue
            for item in category.items:
                if item.key in catalog.keys:
                    log.warning(
                        "the game has the key %r, so a plugin's item of that key is left out", item.key
                    )
            items = tuple(item for item in category.items if item.key not in catalog.keys)
            found.append(Category(category.id, category.summary, category.prompt, items))
        return found

    def values(self, keys: Iterable[str], maid: Maid) -> dict[str, str]:
        found = {}
        for key in keys:
            runner, getter = self._getters[key]
            if (value := runner.read(key, getter, maid)) is not None:
                found[key] = value
        return found

    def sleepers(self, chat: str) -> list[Plugin]:
        return [runner.plugin for runner in self._runners.values() if self._asleep(chat, runner.plugin)]

    def _asleep(self, chat: str, plugin: Plugin) -> bool:
        return plugin.allow_sleep and (chat, plugin.module_name) not in self._awake

    def wake(self, chat: str, module_name: str, turns: int) -> None:
        if module_name not in self._runners:
            raise NotFound(f"no plugin is called '{inline(module_name)}'; there are: {listed(self._runners)}")
        if not self._runners[module_name].plugin.allow_sleep:
            raise Invalid(f"the plugin {module_name} never sleeps")
        self._awake.pop((chat, module_name), None)
        if turns:
            self._awake[chat, module_name] = turns
        if len(self._awake) > MAX_AWAKE:
            del self._awake[next(iter(self._awake))]

    async def inject(self, ctx: AgentCtx, timeout: float) -> list[tuple[Plugin, str]]:
        """Run the injectors of all who are awake, at once. This uses up one of their turns."""
        awake = [runner for runner in self._runners.values() if not self._asleep(ctx.chat_key, runner.plugin)]
        texts = {runner: dict.fromkeys(runner.plugin._registered.injectors, "") for runner in awake}

        async def run(runner: Runner, name: str, injector: Injector) -> None:
            with suppress(PluginFailed):
                text = await runner.run_for_text(f"injector {name}", partial(injector, ctx), timeout)
                texts[runner][name] = text.strip()

        async with trio.open_nursery() as nursery:
            for runner in awake:
                if turns := self._awake.get((ctx.chat_key, runner.plugin.module_name)):
                    self.wake(ctx.chat_key, runner.plugin.module_name, turns - 1)
                for name, injector in runner.plugin._registered.injectors.items():
                    nursery.start_soon(run, runner, name, injector)
        blocks = [(runner.plugin, "\n".join(filter(None, texts[runner].values()))) for runner in awake]
        return [(plugin, text) for plugin, text in blocks if text]

    def describe(self, chat: str | None) -> list[PluginInfo]:
        loaded: list[PluginInfo] = [
            {
                "module_name": name,
                "name": runner.plugin.name,
                "source": runner.source,
                "loaded": True,
                "allow_sleep": runner.plugin.allow_sleep,
                "turns_left": self._awake.get((chat, name), 0)
                if chat and runner.plugin.allow_sleep
                else None,
                "calls": runner.calls,
                "failures": runner.failures,
                "stuck": runner.stuck,
                "seconds": round(runner.seconds, 6),
                "error": runner.last_error,
            }
            for name, runner in self._runners.items()
        ]
        return loaded + [_not_loaded(source, error) for source, error in self._failed.items()]


def _not_loaded(source: str, error: str) -> PluginInfo:
    return {
        "module_name": None,
        "name": None,
        "source": source,
        "loaded": False,
        "allow_sleep": False,
        "turns_left": None,
        "calls": 0,
        "failures": 0,
        "stuck": 0,
        "seconds": 0.0,
        "error": error,
    }
