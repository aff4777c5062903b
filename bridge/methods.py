"""The table of methods. The debug socket, the CLI, HTTP and its OpenAPI document all come from it."""

from typing import Any, NamedTuple

from bridge.errors import Invalid
from bridge.text import listed, one_line

MAX_REQUEST_BYTES = 1024 * 1024
MIN_TIMEOUT = 0.01
MAX_TIMEOUT = 60.0
MAX_NAME = 512
# The outcomes of `call` that mean that the game acted.
ACTED = ("OK", "NO_CHANGE", "MISSING_REQUIRED_ITEM", "PARTIAL_OK")


class Param(NamedTuple):
    kind: str  # A JSON Schema type. An array holds strings.
    about: str
    low: float = 0  # Bounds on a number, or on the length of a string or an array.
    high: float = MAX_NAME
    choices: tuple[str, ...] = ()

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": self.kind, "description": self.about}
        if self.choices:
            schema["enum"] = list(self.choices)
        elif self.kind == "string":
            schema |= {"minLength": self.low, "maxLength": self.high}
        elif self.kind == "array":
            schema |= {"items": {"type": "string"}, "maxItems": self.high}
        elif self.kind != "object":
            schema |= {"minimum": self.low, "maximum": self.high}
        return schema


class Method(NamedTuple):
    about: str
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


PARAMS = {
    "maid": Param("string", "A UUID, a unique prefix of one, or a name; <server>/ may go in front", 1),
    "server": Param("string", "A server's name in the config", 1),
    "category": Param("string", "The id of a context category", 1),
    "tool": Param("string", "The name of a tool", 1),
    "args": Param("object", "The tool's arguments"),
    "timeout": Param("number", "Seconds to wait for the game", MIN_TIMEOUT, MAX_TIMEOUT),
    "chat": Param("string", "Any key that names a conversation", 1),
    "player": Param("string", "The player who asks, by name or UUID", 1),
    "message": Param("string", "What the player said", 0, MAX_REQUEST_BYTES),
    "owner": Param("string", "A player, by name or UUID", 1),
    "access": Param("string", "What the chat may do; read unless given", choices=("read", "control")),
    "plugin": Param("string", "A plugin's module_name", 1),
    "turns": Param("integer", "How many turns it stays awake; 0 puts it back to sleep", 0, 1000),
    "keys": Param("array", "Report changes of these item keys only"),
}

METHODS = {
    "help": Method("List the methods"),
    "status": Method("Show each link's state, and the recent commands"),
    "maids": Method("List the maids, present and departed", (), ("server", "owner", "keys")),
    "maid": Method("Show one maid's values as the game sent them", ("maid",)),
    "context": Method("Give a maid's <context> block", ("maid",)),
    "query": Method("Give one context category of a maid", ("maid", "category")),
    "tools": Method("List a maid's tools for a model, or those of all maids", (), ("maid",)),
    "call": Method(
        "Run a tool and wait for its outcome", ("maid", "tool"), ("args", "timeout", "chat", "player")
    ),
    "turn": Method("Make a player's message ready for the model", ("chat", "message"), ("maid",)),
    "bind": Method("Make a chat about a maid, or all of an owner's", ("chat",), ("maid", "owner", "access")),
    "unbind": Method("Undo a bind", ("chat",), ("maid", "owner")),
    "bindings": Method("List which maids the chats are about", (), ("chat",)),
    "plugins": Method("List the plugins, with their calls, failures and time", (), ("chat",)),
    "wake": Method("Let a sleeping plugin inject for some turns", ("chat", "plugin", "turns")),
    "watch": Method(
        "Stream changes, arrivals, departures, link states and commands", (), ("maid", "keys", "server")
    ),
    "resync": Method("Ask a server for a new snapshot", ("server",)),
    "trace": Method("Stream a server's frames, decoded, in both directions", ("server",)),
}

_TYPES = {"string": (str,), "number": (int, float), "integer": (int,), "object": (dict,), "array": (list,)}


def check_params(name: str, params: dict[str, Any]) -> dict[str, Any]:
    """The params of a known method, checked. Null counts as left out."""
    method = METHODS[name]
    checked = {}
    for key, value in params.items():
        if key not in method.required and key not in method.optional:
            takes = listed(method.required + method.optional)
            raise Invalid(f"{name} has no param {one_line(key, 80)!r}; it takes: {takes}")
        if value is not None:
            _check(key, PARAMS[key], value)
            checked[key] = value
    for key in method.required:
        if key not in checked:
            raise Invalid(f"{name} needs the param {key}: {PARAMS[key].about}")
    return checked


def _check(key: str, param: Param, value: Any) -> None:
    if type(value) not in _TYPES[param.kind]:
        raise Invalid(f"{key} must be of type {param.kind}")
    if param.choices:
        if value not in param.choices:
            raise Invalid(f"{key} must be one of: {listed(param.choices)}")
    elif isinstance(value, str | list):
        if not param.low <= len(value) <= param.high:
            raise Invalid(f"the length of {key} must be from {param.low} to {param.high}")
        if type(value) is list and not all(type(each) is str for each in value):
            raise Invalid(f"{key} must be an array of strings")
    elif type(value) is not dict and not param.low <= value <= param.high:
        raise Invalid(f"{key} must be from {param.low:g} to {param.high:g}")
