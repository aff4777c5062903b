"""What a model reads after a command."""

from collections.abc import Mapping
from typing import Any

from bridge.base.errors import Ambiguous, Forbidden, Invalid, MaidlinkError, NotFound, RateLimited
from bridge.base.methods import CallResult
from bridge.base.text import inline, keys_as_words
from protocol.codes import Code
from protocol.limits import MAX_VALUE_LENGTH
from protocol.messages import SAY, SWITCH_TASK
from protocol.results import task_line

_LINES: dict[Code, str] = {
    Code.OK: "Done",
    Code.NO_CHANGE: "Nothing needed to change",
    Code.MISSING_REQUIRED_ITEM: "Done, but a required item is missing",
    Code.PARTIAL_OK: "Done, but some requirements are missing",
    Code.EXPIRED: "The game was too slow to start the command in time. It did not run, and never will.",
    Code.REJECTED: "The game refused the command. Nothing changed.",
}
_CHECK = "Check her state before you claim anything."


def error_as_result(error: MaidlinkError) -> CallResult:
    """For a caller who gets an outcome whatever happens."""
    refusals = (
        (RateLimited, Code.BUSY),
        (Forbidden, Code.FORBIDDEN),
        ((Invalid, NotFound, Ambiguous), Code.INVALID),
    )
    for kinds, code in refusals:
        if isinstance(error, kinds):
            return {"code": code, "text": f"Not sent: {str(error).rstrip('.')}."}
    return {"code": Code.UNKNOWN, "text": f"It may or may not have taken effect: {error}."}


def speech_text(code: Code, text: str | None) -> str:
    if code == Code.UNKNOWN:
        why = inline(text or "Nothing proves that the game showed it").rstrip(". ")
        return f"{why}. She may have said it, so do not send it again."
    return "She said it." if code == Code.OK and not text else outcome_text(code, text, SAY, {})


def outcome_text(code: Code, text: str | None, tool: str, args: Mapping[str, Any]) -> str:
    """The game's own words win over ours. UNKNOWN always ends with the advice to check."""
    said = inline(keys_as_words(text or ""), MAX_VALUE_LENGTH)
    if code == Code.UNKNOWN:
        return f"{said.rstrip('. ') or 'The command may or may not have taken effect'}. {_CHECK}"
    if said.strip():
        return said
    return (tool == SWITCH_TASK and task_line(code, inline(args["task_id"]))) or _LINES[code]
