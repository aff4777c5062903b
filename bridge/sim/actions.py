"""Commands as a native mod carries them out."""

from collections.abc import Mapping
from typing import Any

from bridge.sim.content import SCHEDULES, SERVE_TEA, TASKS
from bridge.sim.maid import SimMaid
from bridge.sim.world import World
from protocol.codes import Code
from protocol.messages import SWITCH_TASK
from protocol.results import task_code, task_line

# Tool -> its argument, what that may be, and the attribute that it sets.
SWITCHES: dict[str, tuple[str, tuple[object, ...], str]] = {
    "switch_sit": ("sit", (True, False), "sitting"),
    "switch_follow_state": ("follow", (True, False), "following"),
    "switch_schedule": ("schedule", SCHEDULES, "schedule"),
}
_TARGET_LINES = {
    "target_success": "she is attacking {name}",
    "target_not_found": "there is no entity {id} to attack",
    "target_not_allowed": "she may not attack {name}",
}


def perform(world: World, id: str, tool: str, args: Mapping[str, Any]) -> tuple[Code, str | None]:
    maid = world.maids.get(id)
    if maid is None:
        return Code.REJECTED, "That maid is not loaded"
    if tool == SWITCH_TASK:
        return _switch_task(world, maid, args)
    if tool in SWITCHES:
        argument, choices, attribute = SWITCHES[tool]
        if (value := args.get(argument)) not in choices:
            return Code.REJECTED, f"{argument} must be one of {choices}"
        same = getattr(maid, attribute) == value
        setattr(maid, attribute, choices[choices.index(value)])
        return Code.NO_CHANGE if same else Code.OK, None
    if tool == SERVE_TEA and type(args.get("cups")) is int:
        served = maid.serve_tea(args["cups"])
        return (
            (Code.OK, f"Served {served} cups of tea") if served else (Code.REJECTED, "She has no tea ready")
        )
    return Code.REJECTED, "Unknown tool, or bad arguments"


def _switch_task(world: World, maid: SimMaid, args: Mapping[str, Any]) -> tuple[Code, str | None]:
    task = args.get("task_id")
    if not isinstance(task, str) or task not in TASKS:
        return Code.REJECTED, "Unknown task"
    same = maid.task == task
    code = task_code(maid.switch_task(task), same)
    notes = []
    if target := maid.aim(args.get("entity_id")):
        notes.append(_TARGET_LINES[target[0]].format(name=target[1], id=args["entity_id"]))
    if maid.activity(world.hour()) != "work":
        notes.append(f"her schedule is {maid.schedule}, so she is off work now")
    return code, "; ".join([task_line(code, task), *notes]) if notes else None
