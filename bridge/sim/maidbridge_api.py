"""What the simulated MaidBridge does on the game thread, with the real mod's quirks and error texts."""

import uuid
from collections.abc import Callable
from typing import Any

from bridge.sim.actions import SWITCHES, perform
from bridge.sim.content import CATEGORIES, SCHEDULES, TASKS, TOOLS
from bridge.sim.maid import SimMaid
from bridge.sim.world import World
from protocol.codes import Code
from protocol.messages import QUERY_CONTEXT, SWITCH_TASK, Tool

Payload = dict[str, Any]

_ANY = {"type": "object", "properties": {}, "required": []}
_OWN_TOOLS = (SWITCH_TASK, QUERY_CONTEXT, "use_skill", "query_minecraft_wiki")
ALL_TOOLS = (*(Tool(name, "One of the game's own tools", _ANY) for name in _OWN_TOOLS), *TOOLS)
_SCHEDULE_CLASS = "com.github.tartaricacid.touhoulittlemaid.entity.ai.brain.MaidSchedule"


class Failure(Exception):
    """Becomes a `bridge.error`."""


class Api:
    def __init__(self, world: World) -> None:
        self.world = world
        self.broken_keys: set[str] = set()  # As if an add-on's getter threw.
        self.broken_for: set[str] | None = None  # The maids for whom it does, or None for all.
        self.tools = list(ALL_TOOLS)
        self.silent_tools: set[str] = set()  # As if an add-on's tool never finished.
        self.routes: dict[str, Callable[[Payload], Payload]] = {
            "maid.api.query.maids": self._maids,
            "maid.api.query.maid": lambda ask: {"maid": _summary(find_maid(self.world, ask))},
            "maid.api.query.registry": lambda ask: _registry(ask, self.tools),
            "maid.api.query.maid_context": self._context,
            "maid.api.query.maid_tool_schema": self._schemas,
            "maid.api.call.maid_action": self._action,
            "maid.api.call.maid_tool": self._tool,
        }

    def _maids(self, ask: Payload) -> Payload:
        maids = [_summary(maid) for maid in self.world.maids.values()]
        return {"maids": maids, "count": len(maids)}

    def _context(self, ask: Payload) -> Payload:
        maid, id, key = find_maid(self.world, ask), _text(ask, "category"), ask.get("key") or ""
        category = next((each for each in CATEGORIES if each.id == id), None)
        if category is None:
            raise Failure(f"未知女仆上下文分类：{id}")
        items = [item for item in category.items if key in ("", item.key)]
        if not items:
            raise Failure(f"未知女仆上下文键 '{key}'，分类 '{id}'")
        affected = self.broken_for is None or maid.id in self.broken_for
        if affected and any(item.key in self.broken_keys for item in items):
            raise Failure("add-on getter failed")
        values = self.world.values(maid)
        found = [
            {"key": key, "label": item.label, "value": values[key]}
            if key
            else {"key": item.key, "text": f"- {item.label}: {values[item.key]}"}
            for item in items
        ]
        return {"category": id, "key": key, "values": found, "maid": _summary(maid)}

    def _schemas(self, ask: Payload) -> Payload:
        maid, wanted = find_maid(self.world, ask), ask.get("tool_id")
        schemas = [
            {
                "id": t.name,
                "summary": t.summary,
                "parameters": t.parameters,
                "result": _ANY,
                "class_name": "Sim",
            }
            for t in self.tools
            if wanted in (None, t.name)
        ]
        if not schemas:
            raise Failure(f"未找到女仆工具：{wanted}")
        return {"schemas": schemas, "count": len(schemas), "maid": _summary(maid)}

    def _action(self, ask: Payload) -> Payload:
        maid, kind = find_maid(self.world, ask), str(ask.get("type") or SWITCH_TASK)
        if kind == SWITCH_TASK:
            fields = _switch_task(maid, ask)
        elif kind in SWITCHES:
            fields = _switch(maid, kind, ask)
        else:
            raise Failure(f"不支持的女仆动作类型：{kind}")
        # The summary comes last, so a call on an untamed maid is applied and then fails.
        return {"action": {"index": 0, "type": kind} | fields, "maid": _summary(maid)}

    def _tool(self, ask: Payload) -> Payload:
        maid, name, args = find_maid(self.world, ask), _text(ask, "tool_id"), ask.get("arguments")
        if all(tool.name != name for tool in self.tools):
            raise Failure(f"未找到女仆工具：{name}")
        if not isinstance(args, dict):
            raise Failure(f"解析女仆工具参数失败 '{name}'：Not a map")
        code, text = perform(self.world, maid.id, name, args)
        result = f"Invalid parameter: {text}" if code == Code.REJECTED else text or "Success"
        call = {"tool_id": name, "tool_call_id": f"maidbridge:{name}", "message_count": 1}
        return call | {"result": result, "maid": _summary(maid)}


def uuid_in(ask: Payload) -> str:
    return str(ask["maid"].get("uuid") or "") if isinstance(ask.get("maid"), dict) else ""


def find_maid(world: World, ask: Payload) -> SimMaid:
    id = uuid_in(ask)
    try:
        maid = world.maids.get(str(uuid.UUID(id))) if id else None
    except ValueError:
        raise Failure(f"无效 maid_uuid：{id}") from None
    if maid is None:
        raise Failure("未找到女仆")
    return maid


def _text(ask: Payload, field: str) -> str:
    if not isinstance(value := ask.get(field), str) or not value.strip():
        raise Failure(f"{field} 必须是非空字符串")
    return value


def _summary(maid: SimMaid) -> Payload:
    if maid.owner is None:
        raise Failure("未知错误")
    return {
        "uuid": maid.id,
        "entity_id": int(maid.id[:4], 16),
        "name": maid.untranslated_name,
        "owner": {"uuid": maid.owner},
        "model_id": maid.model.id,
        "task_id": maid.task,
        "alive": maid.health > 0,
        "dimension": "minecraft:overworld",
    }


def _registry(ask: Payload, tools: list[Tool]) -> Payload:
    registries: dict[str, list[Payload]] = {
        "contexts": [
            {"id": each.id, "description": each.summary, "prompt_context": each.prompt}
            | {"context_keys": [item.key for item in each.items]}
            for each in CATEGORIES
        ],
        "tasks": [{"id": id, "description": summary or ""} for id, (summary, _) in TASKS.items()],
        "tools": [
            {"id": t.name, "description": "女仆本体 AI 工具", "requires_maid_context": True} for t in tools
        ],
        "skills": [],
    }
    kind = str(ask.get("kind") or "")
    if kind and kind not in registries:
        raise Failure(f"未知注册表类型：{kind}")
    # The real order is a hash map's, so this one is not the catalog's either.
    found = {
        name: [entry | {"name": entry["id"]} for entry in reversed(entries)]
        for name, entries in registries.items()
        if kind in ("", name)
    }
    return {"registries": found, "registry_kind": kind or "all"}


def _switch_task(maid: SimMaid, ask: Payload) -> Payload:
    task = _text(ask, "task_id")
    if task not in TASKS:
        raise Failure(f"未知 task_id：{task if ':' in task else 'minecraft:' + task}")
    fields = {"task_id": task, "same_task": maid.task == task, "switch_result": str(maid.switch_task(task))}
    if target := maid.aim(ask.get("entity_id")):
        fields |= {"target_result": target[0], "target_entity_id": ask["entity_id"]}
        fields |= {"target_name": target[1]} if target[1] else {}
    return fields


def _switch(maid: SimMaid, kind: str, ask: Payload) -> Payload:
    argument, _, attribute = SWITCHES[kind]
    value = _text(ask, argument).upper() if argument == "schedule" else ask.get(argument) is True
    if argument == "schedule" and value not in SCHEDULES:
        raise Failure(f"No enum constant {_SCHEDULE_CLASS}.{value}")
    before = getattr(maid, attribute)
    setattr(maid, attribute, value)
    previous = (
        {"previous_home_mode": not before} if argument == "follow" else {f"previous_{argument}": before}
    )
    return {f"requested_{argument}": value, "changed": before != value} | previous
