"""From the reply to a call to an outcome that is true, and says everything that went wrong."""

from collections.abc import Mapping
from typing import Any

from bridge.game.link.maidbridge.refusals import BadReply, Refusal
from bridge.game.link.maidbridge.replies import Payload
from bridge.game.link.session import Outcome
from protocol.codes import ACTED, Code
from protocol.messages import SWITCH_TASK
from protocol.results import target_outcome, task_code, task_line

# These take the action route, whose replies are data. The tool route's prose hides failures.
ACTIONS = (SWITCH_TASK, "switch_sit", "switch_follow_state", "switch_schedule")
_TARGET_RESULTS = ("target_success", "target_not_found", "target_not_allowed")
_UNREADABLE = Outcome(
    Code.UNKNOWN, "The game's answer could not be read, so the command may have taken effect"
)


def refused(refusal: Refusal) -> Outcome:
    if refusal.nothing_happened:
        return Outcome(Code.REJECTED, f"The game refused, and nothing changed: {refusal}")
    return Outcome(Code.UNKNOWN, f"The command failed, but may have taken effect first: {refusal}")


def outcome(
    reply: Payload | Refusal | BadReply, tool: str, args: Mapping[str, Any], status: Mapping[str, str]
) -> Outcome:
    """`status` is her values as read after the call, or empty if there was no time."""
    if isinstance(reply, Refusal):
        return refused(reply)
    if isinstance(reply, BadReply):
        return _UNREADABLE
    if tool not in ACTIONS:
        if not isinstance(text := reply.get("result"), str):
            return _UNREADABLE
        # That is how the game's tools refuse their arguments, although the reply is a success.
        return Outcome(Code.REJECTED if text.startswith("Invalid parameter:") else Code.OK, text)
    if not isinstance(action := reply.get("action"), dict):
        return _UNREADABLE
    if tool != SWITCH_TASK:
        return Outcome(Code.NO_CHANGE if action.get("changed") is False else Code.OK)
    if action.get("switch_result") not in ACTED:
        return _UNREADABLE

    code = task_code(Code(action["switch_result"]), action.get("same_task") is True)
    parts = [task_line(code, args["task_id"])]
    if (target := action.get("target_result")) in _TARGET_RESULTS:
        at_work = status.get("activity") == "work" and status.get("sitting") != "yes"
        name = str(action.get("target_name") or "that target")
        code, clause = target_outcome(code, str(target), name, args.get("entity_id"), at_work)
        parts.append(clause)
    if status.get("activity", "work") != "work":
        schedule = status.get("schedule", "unknown")
        parts.append(
            f"she is outside her working hours (schedule {schedule}), and will not work until they begin"
        )
    return Outcome(code, "; ".join(parts))
