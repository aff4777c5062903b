"""What the commands share: their group, pages, and a problem in people's words."""

from collections import Counter
from collections.abc import Awaitable
from typing import Annotated, Any

from nekro_agent.api.plugin import Arg, CmdCtl

from .daemon import Problem
from .settings import plugin
from .text import inert, keyword, plain
from .words import WORDS, joined, owner_label, say

PAGE_LINES = 15
MAX_CANDIDATES = 10
_ON = ("on", "true", "yes", "开", "开启", "打开", "是")
_OFF = ("off", "false", "no", "关", "关闭", "否")

group = plugin.mount_command_group(name="maid", description="车万女仆 / Touhou Little Maid")
Line = Annotated[str, Arg("参数 / arguments", positional=True, greedy=True)]


class Refusal(Exception):
    """Its message is the reply, in the chat's language."""


async def reply(work: Awaitable[str]) -> Any:
    try:
        return CmdCtl.success(inert(await work))
    except Refusal as refusal:
        return CmdCtl.failed(inert(str(refusal)))
    except Problem as problem:
        return CmdCtl.failed(inert(explain(problem)))


def explain(problem: Problem) -> str:
    """From the kind and the data alone. The daemon's message is English, and its wording may change."""
    kind, data = problem.kind, problem.data
    if data.get("reason") in ("not_bound", "not_owner", "no_voice"):
        return say("no_binding" if kind == "not_found" else data["reason"])
    if "player" in data:
        return say("ambiguous_player" if kind == "ambiguous" else "unknown_player", plain(data["player"]))
    if kind in ("not_found", "ambiguous"):
        return say(kind, _candidates(data["candidates"])) if data.get("candidates") else say("nobody")
    return say(kind if kind in WORDS else "error")


def _candidates(maids: list[Any]) -> str:
    counts, labels = Counter(keyword(plain(her["name"])) for her in maids), []
    for her in maids[:MAX_CANDIDATES]:
        name, notes = plain(her["name"]), [owner_label(her["owner_name"], her["owner"])]
        if her["state"] != "present":
            notes.append(say("absent died" if her["state"] == "dead" else "absent otherwise"))
        # The daemon takes this form back, to tell namesakes apart.
        tag = f"~{plain(her['id'])[:4]}" if counts[keyword(name)] > 1 else ""
        labels.append(say("noted", name + tag, joined(notes)))
    return joined(labels) + ("…" if len(maids) > MAX_CANDIDATES else "")


def switch(word: str) -> bool | None:
    return True if keyword(word) in _ON else False if keyword(word) in _OFF else None


def page_count(lines: int) -> int:
    return max(1, -(-lines // PAGE_LINES))


def page_number(word: str) -> int | None:
    word = keyword(word)
    return int(word) if word.isdecimal() and len(word) < 5 else None


def paged(lines: list[str], page: int | None, command: str) -> str:
    last = page_count(len(lines))
    page = min(page or 1, last)
    shown = lines[(page - 1) * PAGE_LINES : page * PAGE_LINES]
    if last > 1:
        shown.append(
            say("page", page, last, f"{command} {page + 1}") if page < last else say("last_page", last)
        )
    return "\n".join(shown)
