"""How a method is declared, and how params from outside are checked against the declaration.

A method's params are worked out, and msgspec is imported, only when they are first needed, because the CLI
imports every declaration and must start fast.
"""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property
from typing import (
    Annotated,
    Any,
    ClassVar,
    Generic,
    NamedTuple,
    Protocol,
    Self,
    TypeVar,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

from bridge.base.errors import Invalid
from bridge.base.text import listed, one_line

MAX_NAME = 512

R = TypeVar("R")
E_co = TypeVar("E_co", covariant=True)


class About(NamedTuple):
    """What `Annotated` adds to a param's type. The bounds are on a number, or on a length."""

    text: str
    low: float = 1
    high: float = MAX_NAME


class Param:
    def __init__(self, type: Any, about: About, required: bool) -> None:
        self.type, self.about, self.required = type, about, required

    @cached_property
    def hint(self) -> object:
        """Its type and bounds, as msgspec takes them."""
        import msgspec

        text, low, high = self.about
        bounds: dict[str, Any] = {}
        if self.type in (int, float):
            bounds = {"ge": low, "le": high}
        elif self.type is str or get_origin(self.type) is list:
            bounds = {"min_length": low, "max_length": high}
        return Annotated[self.type, msgspec.Meta(description=text, **bounds)]

    @cached_property
    def schema(self) -> dict[str, Any]:
        import msgspec

        return {"type": "string"} | msgspec.json.schema(self.hint)  # It gives a `Literal` no type.

    @property
    def kind(self) -> str:
        return str(self.schema["type"])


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
    command. It waits too, a lost answer is not taken for a failure, and later requests on a socket pass it.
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
            cls.name, cls.routes, cls.waits, cls.commands = name, routes, waits or commands, commands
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
        import msgspec

        params = _params_of(cls)
        for name, value in given.items():
            if (param := params.get(name)) is None:
                raise Invalid(f"{cls.name} has no param {one_line(name, 80)!r}; it takes: {listed(params)}")
            try:
                if value is not None:
                    msgspec.convert(value, param.hint)
            except msgspec.ValidationError as error:
                choices = param.schema.get("enum")
                cause = f"It must be one of: {listed(choices)}" if choices else error
                raise Invalid(f"{cls.name} has a bad param {name}. {cause}") from None
        for name, param in params.items():
            if param.required and given.get(name) is None:
                raise Invalid(f"{cls.name} needs the param {name}: {param.about.text}")
        return cls(**{name: value for name, value in given.items() if value is not None})


class Feed(Protocol[E_co]):
    async def next(self) -> Sequence[E_co]:
        """Wait for some items, and give them in order."""


class Stream(Method[AbstractContextManager[Feed[R]]]):
    """A method that goes on giving items of the type `R` until its reader leaves."""

    notification: ClassVar[str] = "event"  # The JSON-RPC method that carries an item.


def _read_params(method: type) -> dict[str, Param]:
    """A method's own params come before those that it inherits, which are never required."""
    hints = get_type_hints(method, include_extras=True)
    params = {}
    for name in dict.fromkeys([*method.__annotations__, *hints]):
        if get_origin(hint := hints[name]) is not ClassVar:
            kind, about = get_args(hint if get_origin(hint) is Annotated else get_args(hint)[0])
            required = name in method.__annotations__ and name not in vars(method)
            params[name] = Param(kind, about, required)
    return params


_params_of: Callable[[type], dict[str, Param]] = cache(_read_params)
