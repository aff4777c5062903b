"""Reduces any JSON Schema, however broken, to a `Shape`: one plain tree without references or combinators.

A shape may allow more than its schema does. Portable schemas are written from it, and it says what a
wrong value could be converted to. The schema itself still decides what is valid.
"""

from collections.abc import Mapping
from functools import cached_property, reduce
from typing import Any
from urllib.parse import unquote

from attrs import define, evolve, field, frozen

MAX_STEPS = 1000  # Subschemas read for one tool. References can multiply them without end.
MAX_NESTING = 24  # Of subschemas and references. Anything is allowed further down.
MAX_NUMBER = 2**53 - 1  # JavaScript rounds whole numbers above this.
LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
TYPE_OF = {
    str: "string", int: "integer", float: "number", bool: "boolean",
    dict: "object", list: "array", type(None): "null",
}  # fmt: skip
_TYPE_NAMES = {name: name for name in TYPE_OF.values()} | {
    "str": "string", "int": "integer", "long": "integer", "float": "number", "double": "number",
    "bool": "boolean", "dict": "object", "map": "object", "list": "array",
}  # fmt: skip
_OTHER_SUBSCHEMAS = ("not", "if", "contains", "propertyNames", "additionalProperties")
_ANY_TYPE = ("string", "number", "boolean", "object", "array", "null")

Types = dict[str, list[Any] | None]  # Each allowed type -> its allowed values, or None for all of them.


class UnusableSchema(Exception):
    """Its text is the reason, as a clause about the tool."""


class TooManyParts(UnusableSchema):
    """The schema may be right, but it would take too long to read."""


@frozen
class Shape:
    types: Types = field(factory=lambda: dict.fromkeys(_ANY_TYPE))
    description: str = ""
    limits: dict[str, int | float] = field(factory=dict)
    hints: dict[str, Any] = field(factory=dict)  # pattern, format, default and multipleOf.
    properties: dict[str, "Shape"] = field(factory=dict)
    required: tuple[str, ...] = ()
    other_keys: bool | None = None  # Whether undeclared keys are allowed; None if the schema does not say.
    items: "Shape | None" = None

    def has_type_and_choice(self, value: object) -> bool:
        kind = TYPE_OF.get(type(value))
        if kind == "integer" and self.types.get("number", ()) is None:
            return True
        if kind not in self.types:
            return False
        # The choices among objects and arrays are left to the schema.
        return self.types[kind] is None or kind in ("object", "array") or (kind, value) in self._scalars

    @cached_property
    def _scalars(self) -> frozenset[tuple[str, object]]:
        kinds = self.types.keys() - {"object", "array"}
        return frozenset((kind, value) for kind in kinds for value in self.types[kind] or ())

    @property
    def choices(self) -> list[Any]:
        return [value for values in self.types.values() for value in values or ()]


ANYTHING = Shape()


def shape_of(parameters: Mapping[str, Any]) -> Shape:
    """The shape of a tool's arguments, or `UnusableSchema`."""
    reader = _Reader(parameters)
    shape = reader.read(parameters, ())
    if "object" not in shape.types:
        raise UnusableSchema("its parameters are not an object")
    if "$ref" in parameters and reader.target(parameters["$ref"]) is None and not shape.properties:
        raise UnusableSchema("its parameters are a $ref to something outside the schema")
    for name in shape.required:
        if not shape.properties[name].types:
            raise UnusableSchema(f"no value fits its required argument {name[:60]!r}")
    return shape


@define
class _Reader:
    root: Mapping[str, Any]
    steps: int = 0

    def read(self, schema: object, parents: tuple[int, ...]) -> Shape:
        self._count_steps(1)
        if schema is False:
            return Shape({})
        if isinstance(schema, str):  # A common slip: {"cups": "integer"}.
            schema = {"type": schema}
        if not isinstance(schema, Mapping) or id(schema) in parents or len(parents) > MAX_NESTING:
            return ANYTHING
        parents = (*parents, id(schema))
        parts = [self._own_keywords(schema, parents)]
        if "$ref" in schema:
            parts.append(self.read(self.target(schema["$ref"]), parents))
        parts += [self.read(each, parents) for each in _list(schema.get("allOf"))]
        for keyword in ("anyOf", "oneOf"):
            if options := [self.read(each, parents) for each in _list(schema.get(keyword))]:
                parts.append(reduce(_union, options))
        # A conditional part may declare more arguments, but it always leaves the choice of giving them.
        conditional = [schema[keyword] for keyword in ("then", "else") if keyword in schema]
        for each in [*conditional, *_dict(schema.get("dependentSchemas")).values()]:
            known = {name for part in parts for name in part.properties}
            more = self.read(each, parents).properties
            parts.append(Shape(properties={name: more[name] for name in more if name not in known}))
        for keyword in _OTHER_SUBSCHEMAS:  # They add nothing to a shape, but validating follows them.
            if isinstance(schema.get(keyword), Mapping):
                self.read(schema[keyword], parents)
        return reduce(_intersection, parts)

    def target(self, reference: object) -> object:
        """What a reference within the schema points to. Any other is never followed."""
        if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
            return None
        found: object = self.root
        for part in unquote(reference[:1000]).split("/")[1:]:
            if isinstance(found, list):
                self._count_steps(len(found) // 50)
                found = {str(index): each for index, each in enumerate(found)}
            found = _dict(found).get(part.replace("~1", "/").replace("~0", "~"))
        return found

    def _own_keywords(self, schema: Mapping[str, Any], parents: tuple[int, ...]) -> Shape:
        self._count_steps(sum(len(_list(schema.get(key))) for key in ("enum", "required", "type")) // 50)
        declared = _dict(schema.get("properties"))
        properties = {str(name): self.read(each, parents) for name, each in declared.items()}
        required = [name for name in _list(schema.get("required")) if isinstance(name, str)]
        required += [name for name, each in declared.items() if _dict(each).get("required") is True]
        for name in required:
            if name not in properties:
                properties[name] = self.read(True, parents)
        items = schema.get("items")
        positions = _list(schema.get("prefixItems")) + _list(items)
        if isinstance(items, Mapping | str):
            positions.append(items)
        others = schema.get("additionalProperties", schema.get("unevaluatedProperties"))
        if schema.get("patternProperties"):
            others = True
        text = schema.get("description") or schema.get("title")
        return Shape(
            _types(schema),
            text[:4096] if isinstance(text, str) else "",
            {key: schema[key] for key in LOWER_LIMITS + UPPER_LIMITS if _is_limit(key, schema.get(key))},
            {key: schema[key] for key in ("pattern", "format", "default", "multipleOf") if key in schema},
            properties,
            tuple(dict.fromkeys(required)),
            None if others is None else others is not False,
            reduce(_union, [self.read(each, parents) for each in positions]) if positions else None,
        )

    def _count_steps(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooManyParts(f"its schema has more than {MAX_STEPS} parts once references are followed")


def _list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else []


def _dict(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _is_limit(keyword: str, value: Any) -> bool:
    if keyword.endswith(("Length", "Items")):
        return type(value) is int and 0 <= value < 2**31
    return type(value) in (int, float) and abs(value) <= MAX_NUMBER


def _types(schema: Mapping[str, Any]) -> Types:
    given = _list(schema.get("type")) or [schema.get("type")]
    named = [_TYPE_NAMES.get(name.lower()) for name in given if isinstance(name, str)]
    types: Types = dict.fromkeys([name for name in named if name] or _ANY_TYPE)
    if not any(named) and ("properties" in schema or "items" in schema):
        types = {"object" if "properties" in schema else "array": None}
    listed: dict[str, list[Any]] = {}
    for value in [schema["const"]] if "const" in schema else _list(schema.get("enum")):
        listed.setdefault(TYPE_OF.get(type(value), "object"), []).append(value)
    return _common_types(types, dict(listed)) if listed else types


def _common_types(first: Types, second: Types) -> Types:
    def with_integers(types: Types) -> Types:
        return types | {"integer": None} if types.get("number", ()) is None else types

    first, second = with_integers(first), with_integers(second)
    common: Types = {}
    for kind in [kind for kind in first if kind in second]:
        ours, theirs = first[kind], second[kind]
        if ours is None or theirs is None:
            common[kind] = theirs if ours is None else ours
        elif kind in ("object", "array"):
            common[kind] = ours
        elif shared := set(ours).intersection(theirs):
            common[kind] = [value for value in ours if value in shared]
    if common.get("number", ()) is None:
        del common["integer"]
    return common


def _intersection(first: Shape, second: Shape) -> Shape:
    """What fits both shapes."""
    limits = first.limits | second.limits
    for key in first.limits.keys() & second.limits.keys():
        limits[key] = (max if key in LOWER_LIMITS else min)(first.limits[key], second.limits[key])
    properties = first.properties | second.properties
    for name in first.properties.keys() & second.properties.keys():
        properties[name] = _intersection(first.properties[name], second.properties[name])
    return Shape(
        _common_types(first.types, second.types),
        first.description or second.description,
        limits,
        second.hints | first.hints,
        properties,
        tuple(dict.fromkeys(first.required + second.required)),
        second.other_keys if first.other_keys is None else first.other_keys,
        _intersection(first.items, second.items)
        if first.items and second.items
        else first.items or second.items,
    )


def _union(first: Shape, second: Shape) -> Shape:
    """What fits one shape or the other."""
    types = first.types | second.types
    for kind in first.types.keys() & second.types.keys():
        ours, theirs = first.types[kind], second.types[kind]
        types[kind] = None if ours is None or theirs is None else ours + theirs
    if types.get("number", ()) is None:
        types.pop("integer", None)
    description = first.description or second.description
    if first.types.keys() <= {"null"} or second.types.keys() <= {"null"}:
        main = second if first.types.keys() <= {"null"} else first
        return evolve(main, types=types, description=description)
    properties = first.properties | second.properties
    for name in first.properties.keys() & second.properties.keys():
        properties[name] = _union(first.properties[name], second.properties[name])
    objects = [shape for shape in (first, second) if "object" in shape.types] or [ANYTHING]
    other_keys = {shape.other_keys for shape in objects}
    return Shape(
        types,
        description,
        {
            key: (min if key in LOWER_LIMITS else max)(limit, second.limits[key])
            for key, limit in first.limits.items()
            if key in second.limits
        },
        {},
        properties,
        tuple(name for name in objects[0].required if name in objects[-1].required),
        True if True in other_keys else None if None in other_keys else False,
        _union(first.items, second.items) if first.items and second.items else first.items or second.items,
    )
