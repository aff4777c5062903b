"""What a plugin's author holds."""

import inspect
import json
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any, TypeVar

import trio
from attrs import field, frozen

from bridge.base.errors import Invalid
from bridge.base.jsontext import loads
from bridge.base.text import joined
from bridge.game.schemas.catalog import ListedTool, Maker
from bridge.game.schemas.portable import portable_tool
from bridge.game.schemas.shape import UnusableSchema, shape_of
from bridge.plugins.store import PluginStore
from bridge.plugins.views import AgentCtx, Entry, Maid, PluginError, Result
from protocol.codes import Code
from protocol.messages import DECLINE, SAY, Tool

MAX_TOOL_NAME = 128


Getter = Callable[[Maid], str | None]
Injector = Callable[[AgentCtx], Coroutine[Any, Any, str]]
ToolFunction = Callable[..., Coroutine[Any, Any, str]]
Hook = Callable[[Entry], Coroutine[Any, Any, object]]
G = TypeVar("G", bound=Getter)
J = TypeVar("J", bound=Injector)
T = TypeVar("T", bound=ToolFunction)
H = TypeVar("H", bound=Hook)


@frozen
class PluginTool:
    declared: Tool
    listed: ListedTool
    portable: ListedTool
    read_only: bool
    function: ToolFunction


@frozen
class Registered:
    """All that a plugin has registered, for the host."""

    categories: dict[str, tuple[str, bool]] = field(factory=dict)  # id -> summary, prompt
    items: dict[str, tuple[str, str, Getter]] = field(factory=dict)  # key -> category, label, getter
    injectors: dict[str, Injector] = field(factory=dict)
    tools: dict[str, PluginTool] = field(factory=dict)
    hooks: list[tuple[frozenset[str], str, Hook]] = field(factory=list)  # kinds, name, hook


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
        self.store = PluginStore(module_name)
        self._registered = Registered()
        # The daemon sets this. It takes a method's name and its params.
        self._request: Callable[[str, dict[str, Any]], Awaitable[Result]] | None = None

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

    def tool(
        self,
        name: str,
        description: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        read_only: bool = False,
    ) -> Callable[[T], T]:
        """Offer a function beside the game's tools. `parameters` is the JSON Schema of its arguments."""
        _check_text(name=name, description=description)
        if name in (SAY, DECLINE) or len(name) > MAX_TOOL_NAME or not name.isprintable():
            raise PluginError(f"{name!r} cannot be the name of a tool")
        try:
            schema = _as_json({"type": "object", "properties": {}} if parameters is None else parameters)
            listed = ListedTool(name, joined(description), schema, Maker.PLUGIN, bool(read_only))
            portable, shape = portable_tool(listed), shape_of(schema)
        except (Invalid, UnusableSchema) as error:
            raise PluginError(f"the parameters of the tool {name!r} cannot be used: {error}") from None
        if "maid" in shape.properties:
            raise PluginError(f"the tool {name!r} cannot have a parameter 'maid'; she is in ctx.maids")

        def register(function: T) -> T:
            if name in self._registered.tools:
                raise PluginError(f"the tool {name!r} is registered twice")
            fits = _takes_one(function, *shape.properties) and _takes_one(function, *shape.required)
            if not (inspect.iscoroutinefunction(function) and fits and _may_give_str(function)):
                raise PluginError(
                    f"the tool {name!r} must be an async def that takes ctx and each of its parameters, "
                    "with a default for those that are not required, and returns str"
                )
            declared = Tool(name, description, schema)
            self._registered.tools[name] = PluginTool(declared, listed, portable, listed.read_only, function)
            return function

        return register

    def on(self, kind: str, *more_kinds: str) -> Callable[[H], H]:
        """Have a function called with each new entry of these kinds in the journal."""
        for each in (kind, *more_kinds):
            _check_text(kind=each)

        def register(hook: H) -> H:
            if not (inspect.iscoroutinefunction(hook) and _takes_one(hook)):
                raise PluginError(f"the hook for {kind!r} must be an async def that takes the entry")
            name = getattr(hook, "__name__", kind)
            self._registered.hooks.append((frozenset({kind, *more_kinds}), name, hook))
            return hook

        return register

    async def call(self, maid: str | None, tool: str, args: Mapping[str, Any] | None = None) -> Result:
        """Run a tool, and wait for its outcome. A refusal is a result too."""
        return await self._ask("call", {"maid": maid, "tool": tool, "args": args})

    async def say(self, maid: str | None, text: str) -> Result:
        """Make a maid speak in the game."""
        return await self._ask("say", {"maid": maid, "text": text})

    async def _ask(self, method: str, params: dict[str, Any]) -> Result:
        if self._request is None:
            raise PluginError(f"{method} can be used only once the daemon has loaded the plugin")
        await trio.lowlevel.checkpoint()
        try:
            params = _as_json(params)
        except Invalid as error:
            return Result(Code.INVALID, f"Not sent: {error}.")
        return await self._request(method, params)


def _as_json(mapping: object) -> dict[str, Any]:
    """A copy that holds only JSON's types, so that the daemon never keeps an object of the plugin's."""

    def as_dict(value: object) -> dict[Any, Any]:
        if not isinstance(value, Mapping):
            raise TypeError(f"JSON has no {type(value).__name__}")
        return dict(value)

    try:
        copy: dict[str, Any] = loads(json.dumps(as_dict(mapping), allow_nan=False, default=as_dict))
    except (TypeError, ValueError, RecursionError) as error:
        raise Invalid(f"a JSON object is needed: {error}") from None
    return copy


def _check_text(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, str) or not value.strip():
            raise PluginError(f"{name} must be a str that is not empty, not {value!r}")


def _takes_one(function: Callable[..., object], *keywords: str) -> bool:
    try:
        inspect.signature(function).bind(None, **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def _may_give_str(function: Callable[..., object]) -> bool:
    return inspect.signature(function).return_annotation in (inspect.Signature.empty, str, "str", Any, "Any")
