"""The game's result lines for a task switch. Prompts depend on them, so they are kept to the letter."""

from protocol.codes import Code

_TASK_LINES: dict[str, str] = {
    Code.OK: "Switched to task {}",
    Code.NO_CHANGE: "Already on task {}",
    Code.MISSING_REQUIRED_ITEM: "Switched to task {}, but a required item is missing",
    Code.PARTIAL_OK: "Switched to task {}, but some requirements are missing",
}


def task_line(code: str, task_id: str) -> str:
    """Empty for a code that means that the game did not switch."""
    return _TASK_LINES.get(code, "").format(task_id)


def task_code(hook_result: Code, same_task: bool) -> Code:
    """A task's hook says NO_CHANGE for "the right tool is in hand". After a real change, that is OK."""
    return Code.OK if hook_result == Code.NO_CHANGE and not same_task else hook_result


def target_outcome(code: Code, result: str, name: str, entity_id: object, at_work: bool) -> tuple[Code, str]:
    """The code and the clause for a task switch that also named a target.

    `code` is from `task_code`, and `result` is `target_success`, `target_not_found` or `target_not_allowed`.
    """
    equipped = code in (Code.OK, Code.NO_CHANGE)
    if result == "target_success":
        clause = f"she is attacking {name}" if equipped and at_work else f"her target is {name}"
        return Code.OK if equipped else code, clause
    if result == "target_not_allowed":
        clause = f"she is not allowed to attack {name}"
    else:
        clause = f"the target, entity {entity_id}, was not found"
    return Code.PARTIAL_OK if equipped else code, clause
