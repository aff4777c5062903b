"""Checks a model's arguments. Models are sloppy, so whatever can mean only one thing is accepted."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from bridge.agent.tools import properties_of, task_path
from bridge.errors import Invalid
from bridge.text import inline, listed
from protocol.limits import MAX_DEPTH, MAX_ENTRIES
from protocol.messages import Tool

_INTEGER = re.compile(r"\s*[+-]?\d{1,18}\s*", re.ASCII)
_DECIMAL = re.compile(r"\s*[+-]?\d{1,18}\.\d{1,18}\s*", re.ASCII)
_INT32 = range(-(2**31), 2**31)
_INT64 = range(-(2**63), 2**63)


def pick(given: object, choices: Collection[str], what: str) -> str:
    """The one id that `given` can mean, whatever its case, spacing or missing namespace."""
    if isinstance(given, str):
        if given in choices:
            return given
        loose = _loosen(given)
        fits = [each for each in choices if _loosen(each) == loose]
        fits = fits or [each for each in choices if _loosen(task_path(each)) == loose]
        if len(fits) == 1:
            return fits[0]
        if fits:
            raise Invalid(f"{what} '{inline(given, 80)}' could mean: {listed(fits)}", choices=fits)
        problem = f"Unknown {what} '{inline(given, 80)}'"
    else:
        problem = f"{what} must be given, as a string"
    raise Invalid(f"{problem}. Valid choices: {listed(choices, 1024)}", choices=list(choices))


def _loosen(id: str) -> str:
    return re.sub(r"[\s-]+", "_", id.strip().casefold())


def task_arguments(args: Mapping[str, Any], task_ids: Collection[str]) -> dict[str, Any]:
    checked: dict[str, Any] = {"task_id": pick(args.get("task_id"), task_ids, "task_id")}
    if unknown := args.keys() - {"task_id", "entity_id"}:
        raise Invalid(f"Unknown argument {listed(sorted(unknown), 5)}. Valid choices: task_id, entity_id")
    if args.get("entity_id") not in (None, ""):
        checked["entity_id"] = target = _coerce(args["entity_id"], {"type": "integer"})
        if type(target) is not int or target not in _INT32:
            raise Invalid("entity_id must be a whole number: the id of a nearby entity")
    return checked


def tool_arguments(args: Mapping[str, Any], tool: Tool) -> dict[str, Any]:
    """Hold the arguments to the game's schema for that tool."""
    import jsonschema  # Costs 10 MB and a tenth of a second, and task switches do without.
    import referencing

    _check_sendable(dict(args))
    properties = properties_of(tool.parameters)
    checked = {name: _coerce(value, properties.get(name)) for name, value in args.items()}
    try:
        kind = jsonschema.validators.validator_for(tool.parameters, jsonschema.Draft202012Validator)
        # With a registry of our own, a $ref to elsewhere is an error and not a download.
        validator = kind(tool.parameters, registry=referencing.Registry())
        error = jsonschema.exceptions.best_match(validator.iter_errors(checked))
    except Exception as broken:
        problem = inline(str(broken).partition("\n")[0], 200)
        raise Invalid(f"The game's schema for {inline(tool.name)} cannot be used: {problem}") from None
    if error:
        place = "".join(f"{part}: " for part in error.absolute_path)
        raise Invalid(f"Bad arguments: {inline(place + error.message, 600)}. It takes: {listed(properties)}")
    return checked


def _coerce(value: Any, schema: object) -> Any:
    if not isinstance(schema, dict):
        return value
    kind, choices = schema.get("type"), schema.get("enum")
    if kind == "integer" and type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if not isinstance(value, str):
        return value
    if kind in ("integer", "number") and _INTEGER.fullmatch(value):
        return int(value)
    if kind == "number" and _DECIMAL.fullmatch(value):
        return float(value)
    if kind == "boolean":
        return {"true": True, "false": False}.get(value.strip().lower(), value)
    if isinstance(choices, list) and value not in choices:
        fits = [each for each in choices if isinstance(each, str) and _loosen(each) == _loosen(value)]
        return fits[0] if len(fits) == 1 else value
    return value


def _check_sendable(value: object, depth: int = 2) -> None:
    """What a mod would answer by closing the link."""
    if isinstance(value, dict | list):
        if depth > MAX_DEPTH or len(value) > MAX_ENTRIES:
            raise Invalid("Bad arguments: they are nested too deep, or have too many entries")
        for entry in value.values() if isinstance(value, dict) else value:
            _check_sendable(entry, depth + 1)
    elif type(value) is int and value not in _INT64:
        raise Invalid("Bad arguments: a number does not fit 64 bits")
