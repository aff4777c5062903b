"""Says how arguments break a JSON Schema. jsonschema is the only judge."""

import json
import logging
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError, protocols, validators
from referencing import Registry

from bridge.base.text import inline
from bridge.game.schemas.catalog import Schema
from bridge.game.schemas.shape import Shape

log = logging.getLogger(__name__)

_TYPE_IN_WORDS = {
    "string": "a string", "integer": "a whole number", "number": "a number", "boolean": "true or false",
    "object": "an object", "array": "a list", "null": "null",
}  # fmt: skip
_RULE_IN_WORDS = {
    "enum": "it is not one of the choices",
    "minimum": "it must be at least {}",
    "maximum": "it must be at most {}",
}


class Violation(NamedTuple):
    path: tuple[str | int, ...]
    message: str


class Validator:
    """Holds arguments to a schema. With none, or where it is broken, they are held to its shape."""

    def __init__(self, schema: Mapping[str, Any] | None, shape: Shape) -> None:
        self._schema = schema
        self._of_shape = _validator(_as_schema(shape))
        self._of_schema: protocols.Validator | None = None
        self._warned = False

    def violation(self, args: Mapping[str, Any]) -> Violation | None:
        if self._schema is None:
            return _first_violation(self._of_shape, args)
        try:
            self._of_schema = self._of_schema or _validator(self._schema)
            found = _first_violation(self._of_schema, args)
        except Exception as error:  # A broken schema can make jsonschema raise anything.
            if not self._warned:
                self._warned = True
                cause = inline(str(error).partition("\n")[0], 200)
                log.warning("a tool's schema is broken, so only types, choices and limits hold: %s", cause)
            return _first_violation(self._of_shape, args)
        # A shape has no combinators, so it can name the argument that is wrong.
        return found and (_first_violation(self._of_shape, args) or found)


def _validator(schema: Mapping[str, Any]) -> protocols.Validator:
    draft = _with_fast_unique_items(validators.validator_for(schema, Draft202012Validator))
    return draft(schema, registry=Registry())  # With this registry, a $ref to elsewhere is not downloaded.


@cache
def _with_fast_unique_items(draft: type[protocols.Validator]) -> type[protocols.Validator]:
    """jsonschema compares every pair of objects, which takes minutes for a long list."""

    def unique_items(validator: object, on: object, value: object, schema: object) -> Iterator[Exception]:
        if on and isinstance(value, list):
            texts = [json.dumps(each, sort_keys=True) for each in value]
            if len(set(texts)) < len(texts):
                yield ValidationError("it has an item twice")

    return validators.extend(draft, {"uniqueItems": unique_items})  # type: ignore[no-untyped-call, no-any-return]


def _as_schema(shape: Shape) -> Schema:
    schema: Schema = {"type": list(shape.types), **shape.limits, "required": list(shape.required)}
    if shape.choices:
        if open_types := [kind for kind, choices in shape.types.items() if choices is None]:
            schema |= {"if": {"type": open_types}, "else": {"enum": shape.choices}}
        else:
            schema = {"enum": shape.choices} | schema
    if shape.items:
        schema["items"] = _as_schema(shape.items)
    schema["properties"] = {name: _as_schema(each) for name, each in shape.properties.items()}
    return schema | {"additionalProperties": shape.other_keys is not False}


def _first_violation(validator: protocols.Validator, args: Mapping[str, Any]) -> Violation | None:
    """jsonschema's own words for the usual mistakes quote the whole value, and name Python's types."""
    error = next(iter(validator.iter_errors(args)), None)
    if error is None:
        return None
    path, keyword, rule = tuple(error.absolute_path), str(error.validator), error.validator_value
    if keyword == "required" and isinstance(rule, list) and isinstance(error.instance, dict):
        return Violation((*path, next(key for key in rule if key not in error.instance)), "it must be given")
    if keyword == "type" and isinstance(rule, list):
        wanted = " or ".join(_TYPE_IN_WORDS[kind] for kind in rule)
        return Violation(path, f"it must be {wanted or 'left out'}")
    return Violation(
        path, _RULE_IN_WORDS[keyword].format(rule) if keyword in _RULE_IN_WORDS else error.message
    )
