"""Checks a call's tool and arguments. Whatever can mean only one thing is accepted.

Every refusal is an `Invalid` whose data has `argument` (a name, or None) and `choices` (a list, which may
be empty). Where the value belongs to another tool, `tool` names that one.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from attrs import frozen

from bridge.base.cache import cached_per_object
from bridge.base.errors import Invalid
from bridge.base.text import inline, listed
from bridge.game.schemas.catalog import built_in_tools, on_demand
from bridge.game.schemas.checker import Checked, Checker, UnknownChoice, unknown_choice
from bridge.game.schemas.choices import CATEGORY_WORDS, NO_ALIASES, TOOL_WORDS, Aliases, loosen, meanings
from bridge.game.schemas.game_words import SCHEDULES, SWITCH_SCHEDULE, is_from_add_on
from bridge.game.schemas.portable import portable_name
from bridge.game.schemas.shape import UnusableSchema
from protocol.messages import QUERY_CONTEXT, SWITCH_TASK, Catalog, Tool

_HOST_PREFIX = re.compile(r"functions\.|default_api[.:]|mcp__.{1,64}?__")
_ENTITY_ID = {"type": "integer", "minimum": -(2**31), "maximum": 2**31 - 1}
_ANY_CATEGORY = Checker({"properties": {"category_id": {}}})
_BUILT_IN = {each.name: Tool(each.name, each.description, each.parameters) for each in built_in_tools([])}


def find_tool(given: str, catalog: Catalog) -> Tool:
    """The tool that is meant by the game's name or the portable one, whatever its case."""
    index = _index(catalog)
    if tool := index.tools.get(given):
        return tool
    name = given[prefix.end() :] if (prefix := _HOST_PREFIX.match(given)) else given
    fits = meanings(name, index.tools, words={})
    fits = fits or [each for each in index.tools if loosen(each.replace(":", "_")) == loosen(name)]
    names = list(dict.fromkeys(index.tools[each].name for each in fits))
    if len(names) == 1:
        return index.tools[names[0]]
    everything = [*_BUILT_IN, *(tool.name for tool in catalog.tools)]
    raise _with_directions(unknown_choice("tool", given, everything, names), None, catalog, NO_ALIASES)


def check_call(
    tool: Tool, args: Mapping[str, Any], catalog: Catalog | None = None, aliases: Aliases = NO_ALIASES
) -> Checked:
    """The arguments to send to a tool that `find_tool` gave, or, with no catalog, to a plugin's tool."""
    if catalog is None:
        return _checker(tool, _of_plugin).check(args, aliases, keep_blanks=True, keep_undeclared=False)
    if tool.name == SWITCH_TASK:
        index = _index(catalog)
        if not index.task_ids:
            raise unknown_choice("task_id", str(args.get("task_id", "")), [], [])
        checker = index.task_checker
    elif tool.name == QUERY_CONTEXT:
        ignored: tuple[str, ...] = ()
        if len(args) != 1 or "category_id" not in args:
            args, ignored = _ANY_CATEGORY.check(args, aliases, keep_blanks=False, keep_undeclared=False)
        return Checked({"category_id": find_category(args.get("category_id"), catalog, aliases)}, ignored)
    else:
        checker = _checker(tool, _of_game)
    add_on = is_from_add_on(tool.name)  # We know that the game's own take nothing but what they declare.
    try:
        return checker.check(args, aliases, keep_blanks=add_on, keep_undeclared=add_on)
    except Invalid as error:
        raise _with_directions(error, tool.name, catalog, aliases) from None


def check_arguments(schema: Mapping[str, Any], args: Mapping[str, Any]) -> Checked:
    """The same for a schema of our own. An optional argument that is blank is always dropped."""
    return Checker(schema).check(args, NO_ALIASES, keep_blanks=False, keep_undeclared=False)


def find_category(
    given: object, catalog: Catalog, aliases: Aliases = NO_ALIASES, *, any_category: bool = False
) -> str:
    """The id of the category that is meant, also by an everyday word, or by an item's key or label.

    `query_game_context` offers no prompt category and no empty one; `any_category` allows those too.
    """
    index = _index(catalog)
    ids = index.all_categories if any_category else index.offered_categories
    if isinstance(given, list) and len(given) == 1:
        given = given[0]
    argument = "category" if any_category else "category_id"
    if not isinstance(given, str):
        message = f"{argument} must be given, as a string. Valid choices: {listed(ids, 1024)}"
        raise Invalid(message, argument=argument, choices=list(ids))
    fits = meanings(given, ids, aliases, index.category_words)
    if len(fits) == 1:
        return fits[0]
    raise _with_directions(unknown_choice(argument, given, ids, fits), QUERY_CONTEXT, catalog, aliases)


@frozen
class _Index:
    """All that can be worked out once for a catalog."""

    tools: dict[str, Tool]  # By the game's names and the portable ones.
    task_ids: frozenset[str]
    task_checker: Checker
    all_categories: list[str]
    offered_categories: list[str]
    category_words: dict[str, str]


@cached_per_object
def _index(catalog: Catalog) -> _Index:
    tools = {portable_name(tool.name): tool for tool in reversed(catalog.tools)}
    tools |= {tool.name: tool for tool in catalog.tools} | _BUILT_IN
    task_ids = [task.id for task in catalog.tasks]
    task_id = {"type": "string", "enum": task_ids}
    holders: dict[str, set[str]] = {}
    for category in catalog.categories:
        for item in category.items:
            for word in (item.key, item.label):
                holders.setdefault(loosen(word), set()).add(category.id)
    return _Index(
        tools,
        frozenset(task_ids),
        Checker({"properties": {"task_id": task_id, "entity_id": _ENTITY_ID}, "required": ["task_id"]}),
        [category.id for category in catalog.categories],
        [category.id for category in on_demand(catalog.categories)],
        {word: min(ids) for word, ids in holders.items() if len(ids) == 1} | CATEGORY_WORDS,
    )


@cached_per_object
def _of_game(tool: Tool) -> Checker:
    return Checker(tool.parameters, of_game=True)


@cached_per_object
def _of_plugin(tool: Tool) -> Checker:
    return Checker(tool.parameters)


def _checker(tool: Tool, make: Callable[[Tool], Checker]) -> Checker:
    try:
        return make(tool)
    except UnusableSchema as problem:
        message = f"The schema for {inline(tool.name, 80)} cannot be used: {problem}"
        raise Invalid(message, argument=None, choices=[]) from None


def _with_directions(error: Invalid, tool: str | None, catalog: Catalog, aliases: Aliases) -> Invalid:
    """If the refused word is one that another tool takes, say so before the list of choices."""
    if isinstance(error, UnknownChoice) and (way := _directions(error.given, tool, catalog, aliases)):
        return UnknownChoice(error.argument, error.given, error.ids, way[1], tool=way[0])
    return error


def _directions(
    given: str, refused_by: str | None, catalog: Catalog, aliases: Aliases
) -> tuple[str | None, str] | None:
    """The tool that takes this word, and a sentence that says so."""
    index = _index(catalog)

    def call(kind: str, tool: str, argument: str, id: str) -> tuple[str, str]:
        return tool, f"That is {kind}: call {inline(tool, 80)} with {argument} '{inline(id, 80)}'."

    if refused_by != SWITCH_TASK and len(fits := meanings(given, index.task_ids, aliases)) == 1:
        return call("a task", SWITCH_TASK, "task_id", fits[0])
    if len(fits := meanings(given, index.all_categories, aliases, index.category_words)) == 1:
        if fits[0] in index.offered_categories:
            return call("a category", QUERY_CONTEXT, "category_id", fits[0])
        if any(each.prompt and each.id == fits[0] for each in catalog.categories):
            return None, "That is in her <context> block already."
    if refused_by != SWITCH_SCHEDULE and SWITCH_SCHEDULE in index.tools:
        for fit in meanings(given, SCHEDULES, aliases):
            return call("a schedule", SWITCH_SCHEDULE, "schedule", fit)
    for fit in meanings(given, index.tools, words=TOOL_WORDS):
        if (name := index.tools[fit].name) != refused_by:
            return name, f"For that, call the tool {inline(name, 80)}."
    return None
