"""Tool schemas that model providers and MCP clients accept. Most refuse a whole list for one bad tool.

| who | refuses |
| --- | --- |
| MCP's clients | a root whose type is not `object`; a property that is `true`; a `required` that is no list |
| OpenAI | more than 128 tools; a name beyond 64 of `A-Za-z0-9_-` |
| OpenAI | a combinator or `enum` at the root; an array without `items` |
| Azure OpenAI | a tool's description of more than 1,024 characters |
| Anthropic | a combinator at the root; a property's name beyond 64 of `A-Za-z0-9_.-` |
| Gemini | anything beside `anyOf`; a property's name beyond letters, digits and `_` |
| Gemini | a name that starts with a digit; an `enum` of anything but strings; `$ref`, `const` and most more |

So only the keywords that all of them know are written, and other rules become words in a description.
A call is still checked against the tool's own schema.
"""

import hashlib
import logging
import re
from collections.abc import Sequence
from functools import lru_cache

from attrs import evolve, frozen

from bridge.base.cache import cached_per_object
from bridge.base.jsontext import dump_bytes, dumps
from bridge.base.text import inline, joined, listed
from bridge.game.schemas.catalog import ListedTool, Maker, Schema, built_in_tools, listed_tool
from bridge.game.schemas.shape import ANYTHING, Shape, UnusableSchema, shape_of
from protocol.messages import Catalog

log = logging.getLogger(__name__)

MAX_TOOLS = 128
MAX_DESCRIPTION = 1024
MAX_TOOL_BYTES = 64 * 1024
MAX_LEVELS = 8  # Of objects and arrays that are described. Providers limit a schema's depth.

_TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_ARGUMENT_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_NUMBER_LIMITS = ("minimum", "maximum")
_LIMITS = {
    "integer": _NUMBER_LIMITS,
    "number": _NUMBER_LIMITS,
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
}
_IN_WORDS = {
    "exclusiveMinimum": "More than",
    "exclusiveMaximum": "Less than",
    "multipleOf": "A multiple of",
    "pattern": "Must match",
    "format": "Format:",
    "default": "Default:",
}


def tools_of_games(catalogs: Sequence[Catalog], *, portable: bool) -> list[ListedTool]:
    """The union of their tools. A portable list lacks those that cannot be mended. Change no schema in it."""
    tools: dict[str, ListedTool] = {}
    for catalog in catalogs:
        for tool in _mend_catalog(catalog).tools if portable else map(listed_tool, catalog.tools):
            tools.setdefault(tool.name, tool)
    if portable and len(catalogs) == 1:
        return [*_mend_catalog(catalogs[0]).built_in, *tools.values()]
    return [*built_in_tools(catalogs, portable=portable), *tools.values()]


def within_limit(tools: list[ListedTool]) -> list[ListedTool]:
    """A list as long as providers take. Add-ons' tools go first, from the end, and then the plugins'."""
    if (excess := len(tools) - MAX_TOOLS) <= 0:
        return tools
    spare = [tool for maker in (Maker.ADD_ON, Maker.PLUGIN) for tool in tools[::-1] if tool.maker is maker]
    left_out = [tool.name for tool in spare[:excess]]
    _warn_once(f"{len(tools)} tools are too many for a model, so these are not offered: {listed(left_out)}")
    return [tool for tool in tools if tool.name not in left_out]


@lru_cache(maxsize=32)
def _warn_once(message: str) -> None:
    log.warning("%s", message)


def unportable(catalog: Catalog) -> dict[str, str]:
    """The game's name of each tool that no model is offered -> why, as a clause that is safe to print."""
    return dict(_mend_catalog(catalog).left_out)


def portable_tool(tool: ListedTool) -> ListedTool:
    """Raises `UnusableSchema`."""
    mended = _write_type("object", shape_of(tool.parameters), _Size(), 0)
    mended.setdefault("properties", {})
    summary = _shortened(tool.description) or _shortened(tool.name) or "A tool"  # Some refuse an empty one.
    return evolve(tool, name=portable_name(tool.name), description=summary, parameters=mended)


def portable_name(name: str) -> str:
    return name if _TOOL_NAME.fullmatch(name) else _legal_name(name)


def portable_argument(name: str) -> str:
    return name if _ARGUMENT_NAME.fullmatch(name) else _legal_name(name)


def _legal_name(name: str) -> str:
    """The digest keeps `a:b` apart from `a.b` and `a_b`, whichever other tools come and go."""
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:6]
    stem = re.sub(r"[^A-Za-z0-9]+", "_", name[:200]).strip("_")
    if not stem[:1].isalpha():
        stem = f"x{stem}"
    return f"{stem[:57]}_{digest}"


@frozen
class _MendedCatalog:
    built_in: list[ListedTool]
    tools: list[ListedTool]
    left_out: dict[str, str]


@cached_per_object
def _mend_catalog(catalog: Catalog) -> _MendedCatalog:
    tools, left_out = [], {}
    taken = {tool.name for tool in catalog.tools}
    for tool in catalog.tools:
        try:
            schema = portable_tool(listed_tool(tool))
            if schema.name != tool.name and schema.name in taken:
                raise UnusableSchema(f"another tool has its portable name, {schema.name}")
        except UnusableSchema as error:
            left_out[tool.name] = inline(str(error))
        else:
            taken.add(schema.name)
            tools.append(schema)
    built_in = built_in_tools([catalog], portable=True)
    offered = {schema.name for schema in within_limit(built_in + tools)}
    for tool in catalog.tools:
        if portable_name(tool.name) not in offered:
            left_out.setdefault(tool.name, f"providers take {MAX_TOOLS} tools at most")
    return _MendedCatalog(built_in, tools, left_out)


class _Size:
    """Counts while a schema is written, since references can make a small one huge."""

    used = 0

    def add(self, part: object) -> None:
        self.used += len(dump_bytes(part))
        if self.used > MAX_TOOL_BYTES:
            raise UnusableSchema(f"its schema would be larger than {MAX_TOOL_BYTES // 1024} KiB")


def _write_value(shape: Shape, size: _Size, level: int, *, optional: bool, name: str = "") -> Schema:
    kinds = list(shape.types)
    if len(kinds) > 1 and "null" in kinds and (optional or shape.types == ANYTHING.types):
        kinds.remove("null")
    if shape.types == ANYTHING.types and not (name or shape.items):
        kinds.remove("array")  # These are the items of an array of anything, and the nesting must end.
    options = [_write_type(kind, shape, size, level) for kind in kinds]
    schema: Schema = options[0] if len(options) == 1 else {"anyOf": options}

    words = [shape.description]
    if name and portable_argument(name) != name:
        words.insert(0, f"({name[:100]})")
    if shape.choices and "enum" not in schema:
        complete = None not in shape.types.values()
        words.append(f"{'One of' if complete else 'Such as'}: {', '.join(map(_shown, shape.choices[:100]))}.")
    rules = shape.limits | shape.hints
    words += [f"{phrase} {_shown(rules[key])}." for key, phrase in _IN_WORDS.items() if key in rules]
    if description := _shortened(" ".join(words)):
        size.add(description)
        options[0]["description"] = description  # Nothing may stand beside `anyOf`.
    return schema


def _write_type(kind: str, shape: Shape, size: _Size, level: int) -> Schema:
    schema: Schema = {"type": kind}
    schema |= {key: shape.limits[key] for key in _LIMITS.get(kind, ()) if key in shape.limits}
    choices = shape.types[kind]
    if kind == "string" and choices and all(choice and choice.isprintable() for choice in choices):
        schema["enum"] = list(dict.fromkeys(choices))
    size.add(schema)
    if kind == "array":
        items = shape.items if level < MAX_LEVELS and shape.items and shape.items.types else ANYTHING
        schema["items"] = _write_value(items, size, level + 1, optional=False)
    elif kind == "object" and shape.properties and level < MAX_LEVELS:
        properties = {
            portable_argument(name): _write_value(
                each, size, level + 1, optional=name not in shape.required, name=name
            )
            for name, each in shape.properties.items()
            if each.types
        }
        size.add(list(properties))
        schema["properties"] = properties
        if required := [name for name in map(portable_argument, shape.required) if name in properties]:
            schema["required"] = required
    return schema


def _shown(value: object) -> str:
    if isinstance(value, str):
        return f'"{value[:200]}"'
    return "…" if value and isinstance(value, dict | list) else dumps(value)


def _shortened(text: str) -> str:
    """JavaScript and .NET count a character outside the Basic Multilingual Plane as two."""
    units = joined(text[: 8 * MAX_DESCRIPTION]).encode("utf-16-le")
    if len(units) <= 2 * MAX_DESCRIPTION:
        return units.decode("utf-16-le")
    return units[: 2 * MAX_DESCRIPTION - 2].decode("utf-16-le", errors="ignore") + "…"
