"""Tool schemas, made from catalogs alone. They hold no changing state, so prompt caches hit."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bridge.base.methods.results import ToolSchema
from bridge.base.text import inline, joined
from protocol.messages import QUERY_CONTEXT, SWITCH_TASK, Catalog, Category, Task, Tool

Schema = dict[str, Any]


def task_path(task_id: str) -> str:
    return task_id.split(":", 1)[-1]


def properties_of(parameters: Mapping[str, Any]) -> Schema:
    """A game's schema may lack them, or have anything in their place."""
    properties = parameters.get("properties")
    return properties if isinstance(properties, dict) else {}


def on_demand(categories: Iterable[Category]) -> list[Category]:
    return [category for category in categories if category.items and not category.prompt]


def tool_schemas(catalogs: Sequence[Catalog]) -> list[ToolSchema]:
    """The union of the catalogs' tools, with the names and schemas that the games gave."""
    tools: dict[str, Tool] = {}
    for catalog in catalogs:
        for tool in catalog.tools:
            tools.setdefault(tool.name, tool)
    return built_in_schemas(catalogs) + [
        {"name": tool.name, "description": joined(tool.summary), "parameters": tool.parameters}
        for tool in tools.values()
    ]


def built_in_schemas(catalogs: Sequence[Catalog], *, portable: bool = False) -> list[ToolSchema]:
    """The two tools that are made from categories and tasks. With no catalog, they take any id.

    A portable schema lists the choices in the argument's description, which has no limit of length.
    """
    categories: dict[str, Category] = {}
    tasks: dict[str, Task] = {}
    for catalog in catalogs:
        for category in on_demand(catalog.categories):
            categories.setdefault(category.id, category)
        for task in catalog.tasks:
            tasks.setdefault(task.id, task)

    def with_choices(
        name: str, about: str, argument: str, meaning: str, choices: dict[str, str]
    ) -> ToolSchema:
        listing = "".join(f"\n- {inline(id)}: {joined(text)}" for id, text in choices.items())
        choice: Schema = {"type": "string", "description": meaning + listing if portable else meaning}
        if choices:
            choice["enum"] = list(choices)
        return {
            "name": name,
            "description": about if portable else about + listing,
            "parameters": {"type": "object", "properties": {argument: choice}, "required": [argument]},
        }

    schemas = []
    if categories or not catalogs:
        about = "Read one category of the maid's game state that is not in the <context> block."
        choices = {id: category.summary for id, category in categories.items()}
        schemas.append(with_choices(QUERY_CONTEXT, about, "category_id", "The category to read", choices))
    if tasks or not catalogs:
        about = "Change the maid's work task. The result says what really happened: report that."
        choices = {id: (task.summary or "").strip() or task_path(id) for id, task in tasks.items()}
        schema = with_choices(SWITCH_TASK, about, "task_id", "The task to switch to", choices)
        schema["parameters"]["properties"]["entity_id"] = {
            "type": "integer",
            "description": "For an attack task only: the id of the nearby entity to attack",
        }
        schemas.append(schema)
    return schemas
