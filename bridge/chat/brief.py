"""All of our tools and the game's own as two, for a bot that sends them with every request of a chat.

One reads and one commands. `unfold` turns a call of either into a call of a tool in `offered`, so they have
no code of their own. What an add-on or a plugin brings stays as it is, since a model cannot guess its use.
"""

from collections.abc import Mapping
from typing import Any

from bridge.base.errors import Invalid
from bridge.base.when import TRIGGERS
from bridge.chat import offered
from bridge.game.schemas.catalog import ListedTool, Schema, choice_lines, properties_of
from bridge.game.schemas.choices import loosen
from bridge.game.schemas.game_words import (
    CATEGORY_WORDS,
    CHECK_WORK,
    COME,
    GO_HOME,
    NAMESPACE,
    SWITCH_FOLLOW,
    SWITCH_SCHEDULE,
    SWITCH_SIT,
    TASKS,
)
from bridge.maids import several
from protocol.messages import QUERY_CONTEXT, SWITCH_TASK

READ, COMMAND = "read_maids", "tell_maids"

Call = tuple[str, dict[str, Any]]

# What each may be asked beside the categories and the tasks, and then what else models write for it
# -> the tool that does it, and its arguments.
_READS: dict[str, Call] = {
    "roster status state world list 状态 列表": ("get_roster", {}),
    "history 历史": ("get_history", {}),
    "report 收获": ("get_report", {}),
    "orders 预约": ("get_orders", {}),
    "why 为什么": (CHECK_WORK, {}),
}
_COMMANDS: dict[str, Call] = {
    "sit sit_down 坐下": (SWITCH_SIT, {"sit": True}),
    "stand stand_up get_up 起来 站起来": (SWITCH_SIT, {"sit": False}),
    "follow follow_me 跟随 跟着我": (SWITCH_FOLLOW, {"follow": True}),
    "stay 别跟着": (SWITCH_FOLLOW, {"follow": False}),
    "come come_here 过来": (COME, {}),
    "go_home home 回家": (GO_HOME, {}),
    "day_shift day 白班": (SWITCH_SCHEDULE, {"schedule": "DAY"}),
    "night_shift night 夜班": (SWITCH_SCHEDULE, {"schedule": "NIGHT"}),
    "all_day 全天": (SWITCH_SCHEDULE, {"schedule": "ALL"}),
    "why 为什么": (CHECK_WORK, {}),
    "say speak 说": ("say", {}),
    "cancel 取消": ("cancel_order", {}),
}
_BY_WORD = {
    tool: {loosen(word): call for words, call in calls.items() for word in words.split()}
    for tool, calls in ((READ, _READS), (COMMAND, _COMMANDS))
}
_BLANKS = ("", "null", "none", "n/a", "[]")
_ABOUT_READ = (
    "Read the Minecraft maids. report: what they gathered. why: why she is not working. "
    "maidlink_work: free slots, wear. roster takes containing, an item."
)
_ABOUT_COMMAND = (
    'Command the maids, now or later; use no scheduler for it. maid may be a list, or "all" of his. '
    "stay moves her home to where she stands. say speaks text; cancel takes an order's number as text."
)
_TEXT: Schema = {"type": "string"}
_WHEN: Schema = _TEXT | {"description": f"10m, 20:00, {', '.join(TRIGGERS)}; every in front repeats"}


def brief_tools(tools: list[ListedTool]) -> list[ListedTool]:
    by_name = {tool.name: tool for tool in tools}
    what, span = _choices(_READS, by_name, QUERY_CONTEXT), _TEXT | {"description": "8h, today"}
    asked = {"what": what, "maid": _TEXT, "owner": _TEXT, "within": span, "containing": _TEXT}
    folded = [offered.own_tool(READ, _ABOUT_READ, ["what"], reads=True).taking(asked)]
    if not all(tool.read_only for tool in tools):
        do = _choices(_COMMANDS, by_name, SWITCH_TASK)
        told = {"do": do, "maid": _TEXT, "when": _WHEN, "text": _TEXT, "entity_id": {"type": "integer"}}
        folded.append(offered.own_tool(COMMAND, _ABOUT_COMMAND, ["do"]).taking(told))
    added = [_shortened(tool) for tool in tools if tool.is_added]
    return [tool for tool in folded if tool.name not in by_name] + added


def _choices(calls: Mapping[str, Call], tools: Mapping[str, ListedTool], tool: str) -> Schema:
    """Only what this game has. A model knows what `farm` means, so only an add-on's choice keeps its line."""
    choices = tools[tool].choices if tool in tools else {}
    schema = _TEXT | {"enum": [*(key.split()[0] for key in calls if calls[key][0] in tools), *choices]}
    unknown = [id for id in choices if id not in CATEGORY_WORDS and f"{NAMESPACE}:{id}" not in TASKS]
    if unknown:
        schema["description"] = "\n".join(choice_lines({id: choices[id] for id in unknown}))
    return schema


def _shortened(tool: ListedTool) -> ListedTool:
    """A turn shows the maids under names that tell them apart, so `owner` is needless."""
    properties = properties_of(tool.parameters)
    return tool.taking({key: each for key, each in properties.items() if each is not offered.OWNER})


def unfold(tool: str, given: Mapping[str, Any]) -> Call:
    """Models fill every argument in, so the empty ones go, and so do those that are for another choice."""
    args = {key: value for key, value in given.items() if str(value).strip().lower() not in _BLANKS}
    key = "what" if tool == READ else "do"
    if not isinstance(choice := args.pop(key, None), str):
        raise Invalid(f"Give {key}, as one of its choices. For several, call {tool} once for each.")
    if "maids" in args and "maid" not in args:
        args["maid"] = args.pop("maids")
    otherwise = (
        (QUERY_CONTEXT, {"category_id": choice}) if tool == READ else (SWITCH_TASK, {"task_id": choice})
    )
    name, fixed = _BY_WORD[tool].get(loosen(choice), otherwise)
    optional = {key: args.pop(key) for key in ("within", "containing", "text", "entity_id") if key in args}
    if name == "cancel_order":
        return name, {"order": str(args.get("order", optional.get("text", ""))).lstrip("#")}
    if name == "get_roster":
        maid = args.pop("maid", "all")
        is_of_many = isinstance(maid, str) and (several.means_his_own(maid) or several.means_everyones(maid))
        if not (is_of_many or "containing" in optional):
            return "get_context", args | {"maid": maid}
    elif tool == READ and "owner" in args:
        args.setdefault("maid", "all")
    taken = {"get_roster": "containing", "get_history": "within", "get_report": "within", "say": "text"}
    key = taken.get(name, "entity_id" if name == SWITCH_TASK and optional.get("entity_id") else "")
    return name, fixed | args | ({key: optional[key]} if key in optional else {})
