"""What a plugin's author holds."""

import inspect
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import trio
from attrs import field, frozen

from bridge.errors import Invalid

if TYPE_CHECKING:
    from bridge.store.values import Values

MAX_STORE_REQUESTS = 8  # Of one plugin at once. The store has one queue, which the daemon needs too.


class PluginError(Invalid):
    """A plugin has used the API wrongly."""


@frozen
class Maid:
    """A maid at one moment. `values` maps item keys to strings, as the game sent them."""

    id: str
    name: str
    server: str
    owner: str | None
    values: Mapping[str, str]
    present: bool
    fresh: bool
    left_reason: str | None


@frozen
class AgentCtx:
    """The turn that an injector is called for."""

    from_chat_key: str
    maids: tuple[Maid, ...] = ()
    # Private: the built-in plugin gets its text from the journal through this.
    _news: Callable[[], Awaitable[str]] | None = field(default=None, eq=False, repr=False)

    @property
    def chat_key(self) -> str:
        return self.from_chat_key


Getter = Callable[[Maid], str | None]
Injector = Callable[[AgentCtx], Coroutine[Any, Any, str]]
G = TypeVar("G", bound=Getter)
J = TypeVar("J", bound=Injector)


@frozen
class Registered:
    """All that a plugin has registered, for the host."""

    categories: dict[str, tuple[str, bool]] = field(factory=dict)  # id -> summary, prompt
    items: dict[str, tuple[str, str, Getter]] = field(factory=dict)  # key -> category, label, getter
    injectors: dict[str, Injector] = field(factory=dict)


class PluginStore:
    """Strings by chat, user and key, private to one plugin. A write is on disk when it returns."""

    def __init__(self) -> None:
        self._values: Values | None = None
        self._requests = trio.Semaphore(MAX_STORE_REQUESTS)

    async def get(self, chat_key: str = "", user_key: str = "", store_key: str = "") -> str | None:
        async with self._queued() as values:
            return await values.get((chat_key, user_key, store_key))

    async def set(self, chat_key: str = "", user_key: str = "", store_key: str = "", *, value: str) -> None:
        async with self._queued() as values:
            await values.set((chat_key, user_key, store_key), value)

    async def delete(self, chat_key: str = "", user_key: str = "", store_key: str = "") -> None:
        async with self._queued() as values:
            await values.delete((chat_key, user_key, store_key))

    @asynccontextmanager
    async def _queued(self) -> AsyncIterator["Values"]:
        if self._values is None:
            raise PluginError("the store can be used only once the daemon has loaded the plugin")
        try:
            self._requests.acquire_nowait()  # This saves a pass of the event loop on each turn.
        except trio.WouldBlock:
            await self._requests.acquire()
        try:
            yield self._values
        finally:
            self._requests.release()


class Plugin:
    """A module becomes a plugin by having one of these, named `plugin`."""

    def __init__(
        self, name: str, module_name: str, *, allow_sleep: bool = False, sleep_brief: str = ""
    ) -> None:
        _check_text(name=name, module_name=module_name)
        if not re.fullmatch(r"[A-Za-z_]\w{0,63}", module_name, re.ASCII):
            raise PluginError(f"module_name {module_name!r} must be an ASCII identifier")
        if not isinstance(sleep_brief, str):
            raise PluginError("sleep_brief must be a str")
        self.name = name
        self.module_name = module_name
        self.allow_sleep = bool(allow_sleep)
        self.sleep_brief = sleep_brief
        self.store = PluginStore()
        self._registered = Registered()

    def register_category(self, id: str, summary: str, prompt: bool = False) -> None:
        """A prompt category goes in front of every message. Any other is read on demand."""
        _check_text(id=id, summary=summary)
        if id in self._registered.categories:
            raise PluginError(f"the category {id!r} is registered twice")
        self._registered.categories[id] = (summary, bool(prompt))

    def context(self, category: str, key: str, label: str) -> Callable[[G], G]:
        """Make a function an item, shown as `- <label>: <what it returns>`. None leaves the line out."""
        _check_text(category=category, key=key, label=label)
        if category not in self._registered.categories:
            raise PluginError(f"the item {key!r} comes before its category {category!r}; register that first")

        def register(getter: G) -> G:
            if key in self._registered.items:
                raise PluginError(f"the key {key!r} is registered twice")
            if inspect.iscoroutinefunction(getter) or not _takes_one(getter):
                raise PluginError(f"the item {key!r} must be a plain def that takes the maid")
            self._registered.items[key] = (category, label, getter)
            return getter

        return register

    def mount_prompt_inject_method(self, name: str, description: str = "") -> Callable[[J], J]:
        """Have a function's text put in front of every message. `description` is for readers of the code."""
        _check_text(name=name)

        def register(injector: J) -> J:
            if name in self._registered.injectors:
                raise PluginError(f"the injector {name!r} is registered twice")
            if not (
                inspect.iscoroutinefunction(injector) and _takes_one(injector) and _may_give_str(injector)
            ):
                raise PluginError(
                    f"the injector {name!r} must be an async def that takes ctx and returns str"
                )
            self._registered.injectors[name] = injector
            return injector

        return register


def _check_text(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, str) or not value.strip():
            raise PluginError(f"{name} must be a str that is not empty, not {value!r}")


def _takes_one(function: Callable[..., object]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return False
    return True


def _may_give_str(function: Callable[..., object]) -> bool:
    return inspect.signature(function).return_annotation in (inspect.Signature.empty, str, "str", Any, "Any")
