"""The built-in plugin: what happened since this chat's last turn. It uses the public API alone."""

import json
import re
from collections.abc import Iterator

from bridge.plugins import AgentCtx, Maid, Plugin

plugin = Plugin(name="Recent events", module_name="recent")

BADLY_HURT = 0.35  # Of her full health.
MAX_LINES = 6
MAX_REMEMBERED = 200

# "task", "hurt" and "left", each as the chat last knew it. One that was never known is missing.
Seen = dict[str, str]


@plugin.mount_prompt_inject_method(name="since_last_turn")
async def since_last_turn(ctx: AgentCtx) -> str:
    if not ctx.maids:
        return ""
    saved = await plugin.store.get(chat_key=ctx.chat_key, store_key="seen")
    seen: dict[str, Seen] = json.loads(saved or "{}")
    lines: list[str] = []
    for maid in ctx.maids:
        before = seen.pop(key := f"{maid.server}/{maid.id}"[:110], {})
        seen[key] = now = before | _look(maid)
        lines += (f"- {_plain(maid.name)} {news}" for news in _news(before, now, maid))
    text = json.dumps(dict(list(seen.items())[-MAX_REMEMBERED:]), ensure_ascii=False)
    if text != saved:
        await plugin.store.set(chat_key=ctx.chat_key, store_key="seen", value=text)
    if len(lines) > MAX_LINES:
        lines[MAX_LINES:] = [f"- and {len(lines) - MAX_LINES} more"]
    return "\n".join(["Since this chat's last turn:", *lines]) if lines else ""


def _look(maid: Maid) -> Seen:
    """Only what is known for sure: values that are not fresh may be older than the last turn's."""
    if not maid.present:
        return {} if maid.left_reason == "unseen" else {"left": _plain(maid.left_reason or "") or "gone"}
    if not maid.fresh:
        return {}
    seen = {"left": ""}
    if task := maid.values.get("work_task"):
        seen["task"] = _plain(task)
    if health := re.match(r"(\d+\.?\d*) \(max (\d+\.?\d*)\)", maid.values.get("healthy", "")):
        seen["hurt"] = "yes" if float(health[1]) <= BADLY_HURT * float(health[2]) else "no"
    return seen


def _news(before: Seen, now: Seen, maid: Maid) -> Iterator[str]:
    changed = {key for key in before if now[key] != before[key]}
    if "left" in changed:
        yield {"": "came back", "died": "died"}.get(now["left"], f"left ({now['left']})")
    if "task" in changed:
        yield f"changed task from {before['task']} to {now['task']}"
    if "hurt" in changed and now["hurt"] == "yes":
        yield f"was badly hurt: health {_plain(maid.values['healthy'])}"


def _plain(text: str) -> str:
    """A player's text must not start a line of its own."""
    words = re.sub("§[0-9a-zA-Z]?", "", text).split()
    return "".join(filter(str.isprintable, " ".join(words)))[:64]
