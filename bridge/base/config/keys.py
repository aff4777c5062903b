"""Reads, shows and reloads a class of settings by the `Key` that each of its fields is annotated with."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import attrs
from attrs import evolve, frozen

from bridge.base.config.address import Address
from bridge.base.config.table import Table

T = TypeVar("T")
# Gives the value of a key that the section has, or raises a `ConfigError`.
Reader = Callable[[Table, str], object]


@frozen
class Key:
    path: str  # From the class's own section. A dot leads into a section below it.
    read: Reader | type  # A class stands for a section that holds the keys of that class.
    restart: bool = False  # Whether a change has to wait for a restart.
    other_name: str = ""  # A second key of the same section that gives the same setting.
    example: str = ""  # A key with an example is required.
    show: Callable[[Any], object] | None = None  # How `config check --json` hides what is secret in it.


def one(parse: Callable[..., object], *args: object) -> Reader:
    return lambda table, key: table.convert(key, table.content[key], parse, *args)


def many(parse: Callable[[object], object]) -> Reader:
    return lambda table, key: table.many(key, parse)


def keys_of(settings: type) -> dict[str, Key]:
    """By the name of the field."""
    return {
        field.name: key for field in attrs.fields(settings) for key in getattr(field.type, "__metadata__", ())
    }


def paths_of(settings: type) -> Iterator[str]:
    """Every key that a file may have in the section of this class."""
    for key in keys_of(settings).values():
        if isinstance(key.read, type):
            yield from (f"{key.path}.{path}" for path in paths_of(key.read))
        else:
            yield from filter(None, (key.path, key.other_name))


def read_values(settings: type, table: Table) -> dict[str, Any]:
    """The arguments of the class that the section gives."""
    table.allow_only(list(paths_of(settings)))
    return _values(settings, table)


def _values(settings: type, table: Table) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for field, key in keys_of(settings).items():
        parent, _, name = key.path.rpartition(".")
        section = table.section(parent) if parent else table
        if name not in section.content and not (key.other_name and key.other_name in section.content):
            if key.example:
                raise section.error(name, f'is missing; add a line such as {name} = "{key.example}"')
        elif isinstance(key.read, type):
            values[field] = key.read(**_values(key.read, section.section(name)))
        else:
            values[field] = key.read(section, name)
    return values


def shown(value: Any) -> Any:
    """Settings as JSON, laid out as in the file, with no secrets."""
    if isinstance(value, Path | Address):
        return str(value)
    if isinstance(value, Mapping):
        return {name: shown(each) for name, each in value.items()}
    if isinstance(value, tuple):
        return [shown(each) for each in value]
    if not attrs.has(type(value)):
        return value
    layout: dict[str, Any] = {}
    for field, key in keys_of(type(value)).items():
        parent, _, name = key.path.rpartition(".")
        section, setting = layout.setdefault(parent, {}) if parent else layout, getattr(value, field)
        if section is not None:  # The keys of a section that is switched off are not shown.
            section[name] = key.show(setting) if key.show and setting is not None else shown(setting)
    return layout


def reloaded(old: T, new: T) -> tuple[T, list[str]]:
    """The settings in force after a reload, and the keys whose change has to wait for a restart."""
    kept, waiting = {}, []
    for field, key in keys_of(type(old)).items():
        before, after = getattr(old, field), getattr(new, field)
        if key.restart and before != after:
            kept[field] = before
            waiting.append(f"[{key.path}]" if isinstance(key.read, type) else key.path)
        elif isinstance(key.read, type) and before and after:
            kept[field], inner = reloaded(before, after)
            waiting += [f"{key.path}.{path}" for path in inner]
    return evolve(new, **kept), waiting  # type: ignore[misc]
