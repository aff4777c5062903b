"""Makes arguments fit one JSON Schema, or says why they cannot."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from bridge.base.errors import Invalid
from bridge.base.text import inline, listed
from bridge.game.schemas.choices import Aliases, loosen, meanings
from bridge.game.schemas.conversion import convert, declared_keys, is_blank
from bridge.game.schemas.portable import portable_argument
from bridge.game.schemas.shape import ANYTHING, Shape, TooManyParts, shape_of
from bridge.game.schemas.validation import Validator, Violation
from protocol.limits import MAX_DEPTH, MAX_ENTRIES

# Keys that hosts add to every call, as `loosen` spells them.
_HOST_KEYS = frozenset({"toolcallid", "tooluseid", "callid", "sessionid", "chatinput", "meta"})
_WRAPPERS = frozenset({"arguments", "args", "kwargs", "parameters", "params", "properties", "input"})
_PATTERN_KEYWORDS = {"pattern", "patternProperties"}


class Checked(NamedTuple):
    args: dict[str, Any]
    ignored: tuple[str, ...] = ()  # Keys that were left out, as they were given.

    @property
    def note(self) -> str:
        """A sentence for the result's text, or "" if nothing was ignored."""
        return f"Ignored unknown arguments: {listed(self.ignored, 5)}." if self.ignored else ""


class Checker:
    """All that can be worked out once for a schema. Making one may raise `UnusableSchema`."""

    def __init__(self, schema: Mapping[str, Any], *, of_game: bool = False) -> None:
        # A game's patterns are Java's, so such a schema's finer rules are left to the game.
        shape_only = of_game and _has_key(schema, _PATTERN_KEYWORDS)
        try:
            self.shape = shape_of(schema)
        except TooManyParts:
            # No model is offered this tool, but a program may still call it, and then the game checks.
            self.shape, shape_only = Shape(other_keys=True), True
        self._portable_keys = _portable_keys(self.shape)
        self._violation = Validator(None if shape_only else schema, self.shape).violation

    def check(
        self, given: Mapping[str, Any], aliases: Aliases, *, keep_blanks: bool, keep_undeclared: bool
    ) -> Checked:
        """`keep_blanks` and `keep_undeclared` pass those on if the schema accepts them. Raises `Invalid`."""
        args = dict(given)
        _check_sendable(args)
        if not args.keys() <= self.shape.properties.keys():
            args = self._unwrapped(args if keep_blanks else self._without_blanks(args))
            if not (keep_undeclared and self._is_exact(args)):
                args = declared_keys(args, self.shape)
        if not keep_blanks:
            args = self._without_blanks(args)
        ignored = [key for key in args if self._is_ignored(key, keep_undeclared)]
        for key in ignored:
            del args[key]

        converted = convert(args, self.shape, aliases)
        # 2.0 equals 2, so a whole number is always sent as one.
        if converted != args and self._is_exact(args):
            return Checked(args, tuple(ignored))
        _check_sendable(converted)
        if self._violation(converted):
            # A rule that the shape lacks, such as a pattern, may be all that refuses a blank or a host's key.
            kept = self._without_blanks(converted)
            added = [key for key in kept if key not in self.shape.properties and loosen(key) in _HOST_KEYS]
            converted = {key: value for key, value in kept.items() if key not in added}
            ignored += added
            if violation := self._violation(converted):
                raise self._refusal(violation, converted, aliases)
        return Checked(converted, tuple(ignored))

    def _is_exact(self, args: dict[str, Any]) -> bool:
        return not (_has_key(args, self._portable_keys) or self._violation(args))

    def _without_blanks(self, args: dict[str, Any]) -> dict[str, Any]:
        optional = self.shape.properties.keys() - self.shape.required
        return {key: value for key, value in args.items() if not (key in optional and is_blank(value))}

    def _unwrapped(self, args: dict[str, Any]) -> dict[str, Any]:
        """Models sometimes put the arguments one level down, as in `{"arguments": {"sit": true}}`."""
        declared = self.shape.properties.keys()
        wrappers = [key for key in args if key in _WRAPPERS]
        if len(wrappers) != 1 or declared & args.keys() or self.shape.other_keys:
            return args
        inner = convert(args[wrappers[0]], Shape({"object": None}), {})
        if not isinstance(inner, dict) or not declared & inner.keys():
            return args
        return {key: value for key, value in args.items() if key != wrappers[0]} | inner

    def _is_ignored(self, key: str, keep_undeclared: bool) -> bool:
        if key in self.shape.properties or self.shape.other_keys:
            return False
        return self.shape.other_keys is False or not keep_undeclared or loosen(key) in _HOST_KEYS

    def _refusal(self, violation: Violation, args: Mapping[str, Any], aliases: Aliases) -> Invalid:
        path, message = violation
        shape = self.shape
        for part in path:
            shape = (shape.items if isinstance(part, int) else shape.properties.get(part)) or ANYTHING
        argument, choices = str(path[0]) if path else None, shape.choices if path else []
        if len(path) == 1 and choices and isinstance(value := args.get(argument or ""), str):
            ids = shape.types.get("string") or []
            if ids and value not in ids:
                return unknown_choice(str(argument), value, ids, meanings(value, ids, aliases))
        place = "".join(f"{part}: " for part in path)
        ending = f"Valid choices: {listed(map(str, choices), 1024)}" if choices else ""
        return Invalid(
            f"Bad arguments: {inline(place + message, 600)}. "
            + (ending or f"It takes: {listed(self.shape.properties)}"),
            argument=argument,
            choices=choices,
        )


class UnknownChoice(Invalid):
    """A word that fits none of the ids. `advice` stands before them, since their list may be long."""

    def __init__(self, argument: str, given: str, ids: list[str], advice: str = "", **data: object) -> None:
        parts = f"Unknown {inline(argument, 80)} '{inline(given, 80)}'.", advice
        message = " ".join(filter(None, [*parts, f"Valid choices: {listed(ids, 1024)}"]))
        super().__init__(message, argument=argument, choices=list(ids), given=given[:256], **data)
        self.argument, self.given, self.ids, self.advice = argument, given[:256], ids, advice


def unknown_choice(argument: str, given: str, ids: list[str], fits: list[str]) -> Invalid:
    """The refusal of a word that fits none of the ids, or several."""
    if not fits:
        return UnknownChoice(argument, given, ids)
    message = f"{inline(argument, 80)} '{inline(given, 80)}' could mean: {listed(fits)}"
    return Invalid(message, argument=argument, choices=list(fits), given=given[:256])


def _portable_keys(shape: Shape) -> set[str]:
    """The names that models were given in place of illegal ones. The tool itself knows none of them."""
    keys = {portable_argument(name) for name in shape.properties} - shape.properties.keys()
    return keys.union(*map(_portable_keys, filter(None, [*shape.properties.values(), shape.items])))


def _has_key(value: object, keys: set[str]) -> bool:
    if isinstance(value, dict):
        return not keys.isdisjoint(value) or any(_has_key(each, keys) for each in value.values())
    return isinstance(value, list) and any(_has_key(each, keys) for each in value)


def _check_sendable(value: object, depth: int = 2) -> None:
    """Refuse what a mod would answer by closing the link."""
    problem = None
    if isinstance(value, dict | list):
        if depth > MAX_DEPTH or len(value) > MAX_ENTRIES:
            problem = "they are nested too deep, or have too many entries"
        else:
            for entry in value.values() if isinstance(value, dict) else value:
                if type(entry) is not str:
                    _check_sendable(entry, depth + 1)
    elif type(value) is int and not -(2**63) <= value < 2**63:
        problem = "a number does not fit 64 bits"
    elif type(value) is float and not math.isfinite(value):
        problem = "a number is not finite"
    if problem:
        raise Invalid(f"Bad arguments: {problem}", argument=None, choices=[])
