"""How a method is declared, and how params from outside are checked against the declaration.

It uses only the standard library, and works out a method's params when they are first needed, because the
CLI imports every declaration and must start fast.
"""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from types import NoneType, UnionType
from typing import (
    Any,
    ClassVar,
    Generic,
    Literal,
    NamedTuple,
    Protocol,
    Self,
    TypeVar,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

from bridge.errors import Invalid
from bridge.text import listed, one_line

MAX_NAME = 512

R = TypeVar("R")
E_co = TypeVar("E_co", covariant=True)

_JSON_TYPES = {str: "string", float: "number", int: "integer", bool: "boolean", dict: "object", list: "array"}
_PYTHON_TYPES = {name: (kind, int) if kind is float else (kind,) for kind, name in _JSON_TYPES.items()}


class About(NamedTuple):
    """What `Annotated` adds to a param's type. The bounds are on a number, or on a length."""

    text: str
    low: float = 1
    high: float = MAX_NAME


class Param(NamedTuple):
    kind: str  # A JSON Schema type. An array holds strings.
    about: About
    required: bool
    choices: tuple[str, ...]

    def schema(self) -> dict[str, Any]:
        text, low, high = self.about
        schema: dict[str, Any] = {"type": self.kind, "description": text}
        if self.choices:
            schema["enum"] = list(self.choices)
        elif self.kind == "string":
            schema |= {"minLength": low, "maxLength": high}
        elif self.kind == "array":
            schema |= {"items": {"type": "string"}, "minItems": low, "maxItems": high}
        elif self.kind in ("number", "integer"):
            schema |= {"minimum": low, "maximum": high}
        return schema

    def check(self, name: str, value: Any) -> None:
        kind, (_, low, high) = self.kind, self.about
        if type(value) not in _PYTHON_TYPES[kind]:
            raise Invalid(f"{name} must be of type {kind}")
        if self.choices:
            if value not in self.choices:
                raise Invalid(f"{name} must be one of: {listed(self.choices)}")
        elif kind in ("string", "array"):
            if not low <= len(value) <= high:
                raise Invalid(f"the length of {name} must be from {low} to {high}")
            if kind == "array" and not all(type(each) is str for each in value):
                raise Invalid(f"{name} must be an array of strings")
        elif kind in ("number", "integer") and not low <= value <= high:
            raise Invalid(f"{name} must be from {low:g} to {high:g}")


class Route(NamedTuple):
    verb: str
    path: str
    operation: str = ""  # Its id in the OpenAPI document, where the method's name is taken by another route.

    @property
    def in_path(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)


METHODS: dict[str, type["Method[Any]"]] = {}


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Method(Generic[R]):
    """A subclass declares a method whose result is `R`, and an instance is one request for it.

    The docstring says what the method does, and the fields are its params. `waits` is for a method that
    may wait long, for the game, a plugin or the disk. `commands` is for one that sends the game a
    command, so that a lost answer is not taken for a failure, and later requests on a socket may pass it.
    """

    name: ClassVar[str]
    routes: ClassVar[Sequence[Route]]
    waits: ClassVar[bool]
    commands: ClassVar[bool]

    def __init_subclass__(
        cls, name: str = "", routes: Sequence[Route] = (), waits: bool = False, commands: bool = False
    ) -> None:
        super().__init_subclass__()
        if name:
            cls.name, cls.routes, cls.waits, cls.commands = name, routes, waits, commands
            METHODS[name] = cls

    def __init__(self, **params: Any) -> None:
        self.__dict__.update(params)

    @classmethod
    def handled_by(
        cls, function: Callable[[Any, Any, Self], R | Awaitable[R]]
    ) -> tuple[type, Callable[..., Any]]:
        """A row of the table of handlers. It lets mypy check the function's request and result."""
        return cls, function

    @classmethod
    def about(cls) -> str:
        return (cls.__doc__ or "").removesuffix(".")

    @classmethod
    def params(cls) -> Mapping[str, Param]:
        return _params_of(cls)

    @classmethod
    def result_type(cls) -> Any:
        """`R`, or for a stream the type of its items."""
        return get_args(cls.__dict__["__orig_bases__"][0])[0]

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """A request from params that nobody has checked yet. Null counts as left out."""
        params, request = _params_of(cls), object.__new__(cls)
        checked = request.__dict__
        for name, value in given.items():
            if (param := params.get(name)) is None:
                raise Invalid(f"{cls.name} has no param {one_line(name, 80)!r}; it takes: {listed(params)}")
            if value is not None:
                param.check(name, value)
                checked[name] = value
        for name in _required_of(cls):
            if name not in checked:
                raise Invalid(f"{cls.name} needs the param {name}: {params[name].about.text}")
        return request


class Feed(Protocol[E_co]):
    async def next(self) -> Sequence[E_co]:
        """Wait for some items, and give them in order."""


class Stream(Method[AbstractContextManager[Feed[R]]]):
    """A method that goes on giving items of the type `R` until its reader leaves."""

    notification: ClassVar[str] = "event"  # The JSON-RPC method that carries an item.


def _read_params(method: type) -> dict[str, Param]:
    params, hints = {}, get_type_hints(method, include_extras=True)
    for name, hint in hints.items():
        if get_origin(hint) is ClassVar:
            continue
        if get_origin(hint) in (Union, UnionType):
            [hint] = [each for each in get_args(hint) if each is not NoneType]
        kind, about = get_args(hint)
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        json_type = "string" if choices else _JSON_TYPES[get_origin(kind) or kind]
        params[name] = Param(json_type, about, not hasattr(method, name), choices)
    return params


_params_of: Callable[[type], dict[str, Param]] = cache(_read_params)
_required_of: Callable[[type], list[str]] = cache(
    lambda method: [name for name, param in _params_of(method).items() if param.required]
)
