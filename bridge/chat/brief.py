"""The same tools in under half the characters, for a bot that sends a chat's turn beside them.

The turn shows the maids under names that tell them apart, and the bot's own reply is her speech. A model
knows what `farm` or `equipment` means, so only what an add-on brings keeps its description.
"""

from bridge.base.methods.results import OfferedTool
from bridge.chat import offered
from bridge.game.schemas.catalog import Schema, properties_of, task_path
from bridge.game.schemas.game_words import (
    CATEGORY_WORDS,
    CHECK_WORK,
    COME,
    NAMESPACE,
    SWITCH_FOLLOW,
    SWITCH_SCHEDULE,
    SWITCH_SIT,
    TASKS,
)
from protocol.messages import QUERY_CONTEXT, SWITCH_TASK

_LEFT_OUT = (offered.LIST_MAIDS, offered.GET_CONTEXT, offered.COMMAND_MAIDS, offered.SAY)
_OWN_ARGUMENTS_LEFT_OUT = ("server", "after", "limit", "kinds")
_DESCRIPTIONS = {
    "get_roster": "List maids. show adds keys such as self_position; containing finds an item.",
    "get_history": "What happened to maids, within so many seconds.",
    QUERY_CONTEXT: "Read more of a maid's state. maidlink_details has favorability.",
    SWITCH_TASK: "Set a maid's task. entity_id is a target from nearby_entities.",
    SWITCH_SIT: "Make her sit or stand.",
    SWITCH_FOLLOW: "Make her follow, or stay home.",
    SWITCH_SCHEDULE: "Set when she works.",
    COME: "Teleport her to her owner.",
    CHECK_WORK: "Say why she is not working.",
}


def brief_tools(tools: list[OfferedTool]) -> list[OfferedTool]:
    return [_brief(tool) for tool in tools if not (_is_ours(tool) and offered.OWN[tool["name"]] in _LEFT_OUT)]


def _is_ours(tool: OfferedTool) -> bool:
    return tool["name"] in offered.OWN and tool["parameters"] is offered.OWN[tool["name"]]["parameters"]


def _brief(tool: OfferedTool) -> OfferedTool:
    brief, properties = tool.copy(), {}
    # A game's tool may have taken the name of one of ours.
    is_known = tool["name"] in _DESCRIPTIONS and (_is_ours(tool) or tool["name"] not in offered.OWN)
    brief["description"] = _DESCRIPTIONS[tool["name"]] if is_known else tool["description"]
    for name, schema in properties_of(tool["parameters"]).items():
        if schema is offered.OWNER or (_is_ours(tool) and name in _OWN_ARGUMENTS_LEFT_OUT):
            continue
        properties[name] = _without_the_known(schema) if is_known or schema is offered.MAID else schema
    brief["parameters"] = {**tool["parameters"], "properties": properties}
    return brief


def _without_the_known(schema: Schema) -> Schema:
    """A description lists choices as lines of `- <id>: <summary>`."""
    brief = {key: value for key, value in schema.items() if key != "description"}
    choices = [each for each in schema.get("enum", ()) if isinstance(each, str)]
    unknown = tuple(
        f"- {each.removeprefix(f'{NAMESPACE}:')}: " for each in choices if each not in TASKS | CATEGORY_WORDS
    )
    if lines := [line for line in schema.get("description", "").splitlines() if line.startswith(unknown)]:
        brief["description"] = "\n".join(lines)
    if any(each in TASKS for each in choices):
        paths = [task_path(each) for each in choices]
        brief["enum"] = [
            path if each in TASKS and paths.count(path) == 1 else each
            for each, path in zip(choices, paths, strict=True)
        ]
    return brief
