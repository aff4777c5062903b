"""Tool schemas, made from catalogs alone. They hold no changing state, so prompt caches hit."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import Any

from attrs import Factory, evolve, frozen

from bridge.base.text import inline, joined
from bridge.game.schemas.game_words import CHECK_WORK, is_from_add_on, summary_of
from protocol.messages import QUERY_CONTEXT, SWITCH_TASK, Catalog, Category, Task, Tool

Schema = dict[str, Any]

TASK_MEANING = "The task to switch to"


class Maker(Enum):
    DAEMON = auto()
    GAME = auto()  # TLM, or our mod.
    ADD_ON = auto()
    PLUGIN = auto()


@frozen
class ListedTool:
    """A tool as every list has it. `choices` explains each id that its first argument takes."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    maker: Maker
    read_only: bool = False
    choices: Mapping[str, str] = Factory(dict)

    @property
    def is_added(self) -> bool:
        """Whether somebody else has written it, so that we do not know what it does."""
        return self.maker in (Maker.ADD_ON, Maker.PLUGIN)

    def taking(self, properties: Schema) -> "ListedTool":
        return evolve(self, parameters={**self.parameters, "properties": properties})


def choice_lines(choices: Mapping[str, str]) -> list[str]:
    return [f"- {inline(id)}: {joined(summary)}" for id, summary in choices.items()]


def task_path(task_id: str) -> str:
    return task_id.split(":", 1)[-1]


def properties_of(parameters: Mapping[str, Any]) -> Schema:
    """A game's schema may lack them, or have anything in their place."""
    properties = parameters.get("properties")
    return properties if isinstance(properties, dict) else {}


def on_demand(categories: Iterable[Category]) -> list[Category]:
    return [category for category in categories if category.items and not category.prompt]


def listed_tool(tool: Tool) -> ListedTool:
    """With the name and the schema that the game gave."""
    maker = Maker.ADD_ON if is_from_add_on(tool.name) else Maker.GAME
    return ListedTool(tool.name, joined(summary_of(tool)), tool.parameters, maker, tool.name == CHECK_WORK)


def built_in_tools(catalogs: Sequence[Catalog], *, portable: bool = False) -> list[ListedTool]:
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
    ) -> ListedTool:
        listing = "".join(f"\n{line}" for line in choice_lines(choices))
        choice: Schema = {"type": "string", "description": meaning + listing if portable else meaning}
        if choices:
            choice["enum"] = list(choices)
        parameters = {"type": "object", "properties": {argument: choice}, "required": [argument]}
        description = about if portable else about + listing
        return ListedTool(name, description, parameters, Maker.GAME, name == QUERY_CONTEXT, choices)

    schemas = []
    if categories or not catalogs:
        about = "Read one category of the maid's game state that is not in the <context> block."
        choices = {id: category.summary for id, category in categories.items()}
        schemas.append(with_choices(QUERY_CONTEXT, about, "category_id", "The category to read", choices))
    if tasks or not catalogs:
        about = "Change the maid's work task. The result says what really happened: report that."
        choices = {id: (task.summary or "").strip() or task_path(id) for id, task in tasks.items()}
        schema = with_choices(SWITCH_TASK, about, "task_id", TASK_MEANING, choices)
        schema.parameters["properties"]["entity_id"] = {
            "type": "integer",
            "description": "For an attack task only: the id of the nearby entity to attack",
        }
        schemas.append(schema)
    return schemas
