"""Commands as a native mod carries them out."""

import math
from collections.abc import Mapping
from typing import Any

from bridge.sim.content import BREED, HONEY, IDLE, SCHEDULES, SERVE_TEA, TASKS
from bridge.sim.maid import SimMaid
from bridge.sim.world import World
from protocol.codes import Code
from protocol.messages import SWITCH_TASK
from protocol.results import target_outcome, task_code, task_line

HOME_RADIUS = 12
# Tool -> its argument, what that may be, and the attribute that it sets.
SWITCHES: dict[str, tuple[str, tuple[object, ...], str]] = {
    "switch_sit": ("sit", (True, False), "sitting"),
    "switch_follow_state": ("follow", (True, False), "following"),
    "switch_schedule": ("schedule", SCHEDULES, "schedule"),
}


def perform(
    world: World, id: str, tool: str, args: Mapping[str, Any], extras: bool = True
) -> tuple[Code, str | None]:
    """`extras` are the tools and words that our mod adds to the game's."""
    maid = world.maids.get(id)
    if maid is None:
        return Code.REJECTED, "That maid is not loaded"
    if tool == SWITCH_TASK:
        return _switch_task(world, maid, args, extras)
    if tool == "come_to_owner" and extras:
        return _come(world, maid)
    if tool == "go_home" and extras:
        return _go_home(world, maid)
    if tool == "check_work" and extras:
        return Code.OK, _check_work(world, maid)
    if tool in SWITCHES:
        argument, choices, attribute = SWITCHES[tool]
        if (value := args.get(argument)) not in choices:
            return Code.REJECTED, f"{argument} must be one of {choices}"
        same = getattr(maid, attribute) == value
        setattr(maid, attribute, choices[choices.index(value)])
        if attribute == "following" and not (same or value):
            maid.home = maid.x, maid.z
        return Code.NO_CHANGE if same else Code.OK, None
    if tool == SERVE_TEA and type(args.get("cups")) is int:
        served = maid.serve_tea(args["cups"])
        return (
            (Code.OK, f"Served {served} cups of tea") if served else (Code.REJECTED, "She has no tea ready")
        )
    return Code.REJECTED, "Unknown tool, or bad arguments"


def _come(world: World, maid: SimMaid) -> tuple[Code, str | None]:
    if maid.owner is None or maid.owner in world.offline:
        return Code.REJECTED, "Her owner is not online"
    if refusal := _immobile(world, maid):
        return Code.REJECTED, refusal
    maid.x, maid.z, maid.following = 1, 1, True
    return Code.OK, "She is with her owner now, and follows him"


def _go_home(world: World, maid: SimMaid) -> tuple[Code, str | None]:
    if maid.home is None:
        return Code.REJECTED, "She has no home yet"
    if not maid.following and math.dist((maid.x, maid.z), maid.home) <= HOME_RADIUS:
        return Code.NO_CHANGE, "She is at home already"
    if refusal := _immobile(world, maid):
        return Code.REJECTED, refusal
    (maid.x, maid.z), maid.following = maid.home, False
    return Code.OK, "She is at home now, and stays there"


def _immobile(world: World, maid: SimMaid) -> str | None:
    if maid.sitting or maid.activity(world.hour()) == "rest":
        return f"She cannot move, since she is {'sitting' if maid.sitting else 'asleep'}"
    return None


def _check_work(world: World, maid: SimMaid) -> str:
    activity, lacks = maid.activity(world.hour()), maid.lacks()
    found = {
        f"unmet: {lacks}": lacks is not None,
        "she is asleep": activity == "rest",
        "she is sitting": maid.sitting,
        f"she is off duty, since her schedule is {maid.schedule}": activity != "work",
    }
    unsure = "no fault found; not checked: what else the task needs"
    faults = [text for text, holds in found.items() if holds]
    faults = faults or ["she has no work to do" if maid.task == IDLE else unsure]
    return f"Task {maid.task}: {'; '.join([*faults, *_work_notes(maid)])}"


def _work_notes(maid: SimMaid) -> list[str]:
    if maid.task == BREED and maid.hand == TASKS[BREED][1]:
        return ["she holds a weapon, so she also kills animals when there are many"]
    has_only_bottles = maid.task == HONEY and maid.hand != TASKS[HONEY][1] and not maid.lacks()
    return ["she can fill bottles, and needs shears only for combs"] if has_only_bottles else []


def _switch_task(
    world: World, maid: SimMaid, args: Mapping[str, Any], extras: bool
) -> tuple[Code, str | None]:
    task = args.get("task_id")
    if not isinstance(task, str) or task not in TASKS:
        return Code.REJECTED, "Unknown task"
    same = maid.task == task
    if extras and task == BREED and "entity_id" not in args:  # The game's hook would arm her.
        maid.task, hook = task, Code.NO_CHANGE
    else:
        hook = maid.switch_task(task)
    code = task_code(hook, same)
    line, notes, on_duty = task_line(code, task), [], maid.activity(world.hour()) == "work"
    if target := maid.aim(args.get("entity_id")):
        at_work = on_duty and not maid.sitting
        code, clause = target_outcome(code, target[0], target[1] or "", args["entity_id"], at_work)
        notes.append(clause)
    if extras:
        notes += [f"unmet: {lacks}"] if (lacks := maid.lacks()) else _work_notes(maid)
    if not on_duty:
        notes.append(f"her schedule is {maid.schedule}, so she is off work now")
    return code, "; ".join([line, *notes]) if notes else None
