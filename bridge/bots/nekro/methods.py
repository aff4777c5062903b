"""What the model can call. Nekro shows it each function's name and docstring, but not the signature."""

import functools
import json
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any

from nekro_agent.api.plugin import SandboxMethodType
from nekro_agent.api.schemas import AgentCtx

from ..client import Problem, inert
from . import runs
from .bot import client
from .own_channels import without_mentions
from .prompt import COMMAND, READ, take_turn
from .settings import plugin, settings

PAGE = 4000
MAX_CATEGORIES = 10
Method = Callable[..., Awaitable[str]]


def _run_in(chat: str) -> runs.Run:
    """A script names its own channel, and may name another. So one that has no run gives nothing."""
    if not (run := runs.RUNS[chat]).task or run.task.done():
        run.forged_at = time.time()  # It may keep trying until there is one, which must then have no rights.
        raise Problem("forbidden", "a script may ask only for its own chat")
    return run


def _answering(name: str) -> Callable[[Method], Method]:
    """Mounts a method that ends the script, and whose text the model then reads, also of a failure."""

    def mount(method: Method) -> Method:
        # Nekro cuts an AGENT method's result to 1,000 characters. This type's is not cut, and may be text.
        @plugin.mount_sandbox_method(SandboxMethodType.MULTIMODAL_AGENT, name=name, description=name)
        @functools.wraps(method)
        async def answer(_ctx: AgentCtx, *args: Any, **kwargs: Any) -> str:
            run = _run_in(_ctx.chat_key)
            try:
                text = await method(_ctx.chat_key, *args, **kwargs)
            except Problem as problem:
                text = f"Not done: {problem}"
            run.calls_left -= 1
            left = f"calls left: {run.calls_left}" if run.calls_left > 0 else "no calls left: reply now"
            return inert(f"{text}\n[{left}]")

        return method

    return mount


def _page(text: str, page: object) -> str:
    pages: list[str] = re.findall(f"(?s).{{1,{PAGE}}}(?:\n|$)|.{{{PAGE}}}", text) or ["(nothing)"]
    number = min(max(int(str(page)), 1), len(pages)) if str(page).isdecimal() else 1
    more = f"; ask again with page={number + 1} for more" if number < len(pages) else ""
    return pages[number - 1] + (f"[page {number} of {len(pages)}{more}]" if len(pages) > 1 else "")


async def _commander(chat: str) -> dict[str, Any]:
    """As `runs.asker`, but without an account whose rights the run must not have."""
    asker, may_lend = await runs.asker(chat), settings().OWNER_COMMANDS is True
    if not asker.get("account") or asker["private"] or (may_lend and await runs.has_speakers_rights(chat)):
        return asker
    rows = await client.ask("GET", "chats", chat, "maids")  # Where anybody may command, it adds no right.
    return asker if rows and all(each["access"] == "control" for each in rows) else {}


async def _call(chat: str, tool: str, args: Any, maid: Any = "", owner: Any = "", reads: bool = False) -> Any:
    who = ({"maid": maid or "everyone"} if maid or owner else {}) | ({"owner": owner} if owner else {})
    try:
        args = json.loads(json.dumps((json.loads(args) if isinstance(args, str) else args) | who))
    except (TypeError, ValueError):
        raise Problem("invalid", "arguments must be a dict of plain values") from None
    asker = await (runs.asker(chat) if reads else _commander(chat))
    body = {"tool": tool, "args": args, "chat": chat, "read_only": reads} | asker
    return await client.command("model", "calls", body=body)


@_answering("查询女仆 / Read maids' state")
async def maid_query(chat: str, category: Any = "", maid: Any = "", page: Any = 1, owner: Any = "") -> str:
    """Read maids' state in Minecraft, such as what they carry or where they are.

    Args:
        category (str | list): listed choices, or "status". report: what they gathered. why: why she is idle
        maid (str | list): names, or "all" for the speaker's maids, or "everyone"; optional if only one fits
        page (int): of a long result
        owner (str): instead of maid, all of this player's maids
    """
    given = ",".join(map(str, category)) if isinstance(category, list | tuple | set) else str(category or "")
    ids = list(dict.fromkeys(filter(None, map(str.strip, re.split("[,，、]", given))))) or ["status"]
    if len(ids) > MAX_CATEGORIES:
        raise Problem("invalid", f"ask for {MAX_CATEGORIES} categories at most")
    calls = [("get_context", {}) if id.lower() == "status" else (READ, {"what": id}) for id in ids]
    return _page("\n".join([(await _call(chat, *each, maid, owner, True))["text"] for each in calls]), page)


@_answering("切换女仆工作 / Switch maids' task")
async def maid_switch_task(
    chat: str, task: Any, maid: Any = "", entity_id: Any = "", owner: Any = "", when: Any = "", text: Any = ""
) -> str:
    """Command one maid or several, now or later. Returns what really happened: report that.

    Args:
        task (str): a listed choice. "stay" moves her home to where she stands
        maid, owner: as in maid_query
        entity_id (int): for an attack task only, the target's id from nearby_entities
        when (str): only for later: loaded, 10m, 20:00, dawn, dusk, hurt, owner_joined, "every dawn" and so on
        text (str): for "say", her words; for "cancel", the order's number
    """
    args = {"do": task, "entity_id": entity_id, "when": when, "text": text}
    return await maid_use_tool(chat, COMMAND, args, maid, owner)


@_answering("使用女仆工具 / Use another tool")
async def maid_use_tool(chat: str, tool: Any, arguments: Any = None, maid: Any = "", owner: Any = "") -> str:
    """Use a listed tool of an add-on or a plugin.

    Args:
        tool (str): as listed
        arguments (dict): its arguments
        maid, owner: as in maid_query
    """
    text: str = (await _call(chat, str(tool), arguments or {}, maid, owner))["text"]
    return text if len(text) <= PAGE else f"{text[:PAGE]}\n[the rest is cut]"  # A next page would repeat it.


@_answering("女仆的经历 / Tell what happened")
async def maid_history(chat: str, hours: Any = 24, maid: Any = "", owner: Any = "") -> str:
    """Tell what happened to this chat's maids: deaths, injuries, revivals, changes of task.

    Args:
        hours (float): how far back; 24 unless given
        maid, owner: as in maid_query; all of them unless given
    """
    args = {"within": re.sub(r"^[\d.]+$", r"\g<0>h", str(hours or 24)), "owner": owner}
    return str((await _call(chat, "get_history", args, maid, reads=True))["text"])


@_answering("女仆帮助 / Explain tasks and tools")
async def maid_help(chat: str, page: Any = 1) -> str:
    """Explain what each maid category, task and tool is for, and what it needs."""
    lines = []
    for tool in await client.ask("GET", "tools", chat=chat, portable=True, **await runs.asker(chat)):
        lines.append(f"{tool['name']}: {tool['description']}")
        for name, schema in tool["parameters"].get("properties", {}).items():
            lines.append(f"{name} ({schema.get('type')}): {schema.get('description', '')}")
    return _page("\n".join(lines), page)


@_answering("唤醒 maidlink 的插件 / Wake a plugin of the daemon")
async def maid_wake_plugin(chat: str, name: Any, turns: Any = 5) -> str:
    """Wake a maidlink plugin that is listed as asleep, and get its text at once.

    Args:
        name (str): as listed
        turns (int): for how many runs it stays awake; 5 unless given
    """
    count = min(int(str(turns)), 20) if str(turns).isdecimal() else 5
    # One more, since fetching its text here takes a turn.
    await client.ask("POST", "chats", chat, "wake", body={"plugin": str(name), "turns": count and count + 1})
    blocks = (await take_turn(chat))["blocks"]
    texts = [f"{each['name']}:\n{each['text']}" for each in blocks if each["kind"] == "plugin"]
    return "\n".join([f"It is awake for {count} more runs.", *texts])


@plugin.mount_sandbox_method(SandboxMethodType.TOOL, name="女仆说话", description="Make a maid speak")
async def maid_say(_ctx: AgentCtx, text: Any, maid: Any = "") -> str:
    """Make a maid speak in Minecraft, in her own voice. It does not end the script; it raises if it fails.

    Args:
        text (str): her words, 500 characters at most
        maid (str): her name; optional when answering, or if only one fits
    """
    run, words = _run_in(_ctx.chat_key), without_mentions(str(text or "")).strip()
    if run.item and words:
        run.item.answer = f"{run.item.answer} {words}" if run.item.answer else words
        run.answered.set()
        return "OK"
    answer = await _call(_ctx.chat_key, "say", {"text": words}, maid)
    if answer.get("failed"):  # The model never sees what this type returns, but an exception gets it a round.
        run.calls_left -= 1
        raise RuntimeError(inert(answer["text"])[:700])
    return inert(answer["text"])
