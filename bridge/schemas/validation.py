"""Holds arguments to a JSON Schema that may be broken or hostile, in bounded time and with no download."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any, NamedTuple

from bridge.schemas.deadline import Deadline, TooSlow
from bridge.schemas.shape import UnusableSchema
from bridge.text import inline

MAX_MATCH_SECONDS = 0.1
MAX_PATTERN_LENGTH = 1000
MAX_REPEATS = 10_000  # Compiling `(a{1000}){1000}` writes the million letters out.


Keyword = Callable[[Any, Any, Any, Any], Any]


class Violation(NamedTuple):
    path: tuple[str | int, ...]
    message: str


_deadline: ContextVar[Deadline] = ContextVar("deadline")


class Validator:
    def __init__(self, schema: Mapping[str, Any]) -> None:
        self._schema = schema
        self._validator: Any = None

    def violation(self, args: Mapping[str, Any]) -> Violation | None:
        """What is most wrong with the arguments, if anything is. Raises `UnusableSchema`."""
        import jsonschema  # Costs 10 MB and a tenth of a second, and plain schemas do without.

        try:
            if self._validator is None:
                import referencing

                draft = jsonschema.validators.validator_for(self._schema, jsonschema.Draft202012Validator)
                # With a registry of our own, a $ref to elsewhere is an error and not a download.
                self._validator = _bounded(draft)(_one_draft(self._schema), registry=referencing.Registry())
            _deadline.set(Deadline())
            error = jsonschema.exceptions.best_match(self._validator.iter_errors(args))
        except (TooSlow, TimeoutError):
            raise TooSlow from None
        except Exception as broken:
            raise UnusableSchema(inline(str(broken).partition("\n")[0], 200)) from None
        return Violation(tuple(error.absolute_path), error.message) if error else None


def _one_draft(schema: Any) -> Any:
    """A copy without `$schema`, at which jsonschema would change to a class of its own, with no bounds."""
    if isinstance(schema, Mapping):
        return {key: _one_draft(each) for key, each in schema.items() if key != "$schema"}
    return [_one_draft(each) for each in schema] if isinstance(schema, list | tuple) else schema


@cache
def _bounded(draft: Any) -> Any:
    """The draft's class, with a look at the clock before each keyword, and none that can take long."""
    import jsonschema

    def timed(keyword: Keyword) -> Keyword:
        def run(validator: Any, rule: Any, value: Any, schema: Any) -> Any:
            _deadline.get().check()
            return keyword(validator, rule, value, schema)

        return run

    keywords = draft.VALIDATORS | {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        "uniqueItems": _unique_items,
        # jsonschema walks the schema for these two without calling a keyword, so they are left to the tool.
        "unevaluatedProperties": lambda *_: (),
        "unevaluatedItems": lambda *_: (),
    }
    extend: Any = jsonschema.validators.extend
    return extend(draft, {name: timed(keyword) for name, keyword in keywords.items()})


def _matches(pattern: str, text: str) -> bool:
    _deadline.get().check()
    return _compiled(pattern).search(text, timeout=MAX_MATCH_SECONDS) is not None


@lru_cache(maxsize=32)
def _compiled(pattern: str) -> Any:
    import regex  # Unlike `re`, it has a timeout, and knows Java's \p{…}.

    if len(pattern) > MAX_PATTERN_LENGTH or _repeats(pattern) > MAX_REPEATS:
        raise ValueError("a pattern is too large")
    return regex.compile(pattern, cache_pattern=False)


def _repeats(pattern: str) -> int:
    """At most how many times a part of the pattern is written out. Only a group's count can multiply."""
    if re.search(r"\(\?[\w-]*x", pattern):
        raise ValueError("a pattern is in verbose mode, where a count can hide")
    counts = [(before, int(count)) for before, count in re.findall(r"(?s)(?=(.)\{([0-9]+))", pattern)]
    of_groups = [count or 1 for before, count in counts if before in ")}"]
    # A repeat with no upper end writes its group out twice.
    doubled = len(re.findall(r"\)(?:\+|\{[0-9]+,)", pattern))
    single = max([1, *(count for before, count in counts if before not in ")}")])
    return single * math.prod(of_groups) << doubled


def _error(message: str) -> Exception:
    import jsonschema

    return jsonschema.ValidationError(message)


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Iterator[Exception]:
    if isinstance(value, str) and not _matches(pattern, value):
        yield _error(f"{value[:100]!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, rules: Any, value: Any, schema: Any) -> Iterator[Exception]:
    for pattern, rule in rules.items() if isinstance(value, dict) else ():
        for key in value:
            if _matches(pattern, key):
                yield from validator.descend(value[key], rule, path=key)


def _additional_properties(validator: Any, rule: Any, value: Any, schema: Any) -> Iterator[Exception]:
    patterns = schema.get("patternProperties", ())
    for key in value if isinstance(value, dict) else ():
        if key in schema.get("properties", ()) or any(_matches(pattern, key) for pattern in patterns):
            continue
        if rule is False:
            error: Any = _error("there is no such argument")
            error.path.append(key)
            yield error
        else:
            yield from validator.descend(value[key], rule, path=key)


def _unique_items(validator: Any, unique: Any, value: Any, schema: Any) -> Iterator[Exception]:
    """jsonschema compares every pair of objects, which takes minutes for a long list."""
    if not (unique and isinstance(value, list)):
        return
    if len({json.dumps(each, sort_keys=True) for each in value}) < len(value):
        yield _error("it has an item twice")
