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
