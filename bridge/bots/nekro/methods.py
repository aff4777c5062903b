"""What the model can call. Nekro shows it each function's name and docstring, but not the signature."""

import json
import re
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

from nekro_agent.api.plugin import SandboxMethodType
from nekro_agent.api.schemas import AgentCtx

from ..kit import Problem, calls, inert, plain, reference
from ..kit.calls import QUERY_CONTEXT, SWITCH_TASK, Selection, as_list
from ..kit.names import NAMESPACE
from ..kit.text import hours_in, keyword
from ..kit.voice import PERSONA
from . import prompt, runs, voice
from .bot import kit
from .settings import plugin

# Nekro cuts an AGENT method's result to 1,000 characters. This type's is not cut, and may be text.
ANSWERS = SandboxMethodType.MULTIMODAL_AGENT
PAGE = 4000
MAX_READS = 100


async def _answer(chat: str, work: Awaitable[str], page: object = None) -> str:
    """Text also for a failure. With no `page` a long text is cut: asking for more would repeat a command."""
    try:
        text = await work
    except Problem as problem:
        text = _refusal(problem)
    except Exception as error:
        text = (
            f"The maidlink plugin failed ({type(error).__name__}). Check her state before you claim anything."
        )
    pages = [""]
    for line in inert(text).splitlines():
        for start in range(0, len(line), PAGE):
            piece = line[start : start + PAGE]
            if pages[-1] and len(pages[-1]) + len(piece) >= PAGE:
                pages.append("")
            pages[-1] += f"\n{piece}" if pages[-1] else piece
    number = min(max(int(str(page)), 1), len(pages)) if str(page).isdecimal() else 1
    lines = [pages[number - 1] or "(nothing)"]
    if len(pages) > 1:
        more = f"; ask again with page={number + 1} for more" if number < len(pages) else ""
        lines.append("[the rest is cut]" if page is None else f"[page {number} of {len(pages)}{more}]")
    if (run := runs.run_of(chat)).calls_left is not None:
        run.calls_left -= 1
        lines.append(
            f"[calls left: {run.calls_left}]" if run.calls_left > 0 else "[no calls left: reply now]"
        )
    return "\n".join(lines)


def _refusal(problem: Problem) -> str:
    text = f"Not done ({problem.kind}): {problem}"
    if problem.data.get("reason") == "not_owner":
        text += ". Her owner can type /maid.task, /maid.sit, /maid.follow or /maid.schedule himself."
        text += " To be known as her owner, he types /maidlink pair in the game, and /maid.pair CODE here."
    return text


async def _select(chat: str, maid: object, owner: object) -> Selection:
    run = runs.run_of(chat)
    maids = await calls.select(kit.daemon, chat, maid, run.speaker, owner)
    return Selection(name=run.spoken_to) if maids == Selection() else maids


async def _command(chat: str, maid: object, owner: object, tool: str, args: Any) -> str:
    try:
        args = json.loads(args if isinstance(args, str) else json.dumps(args)) if args else {}
    except (TypeError, ValueError):
        args = None
    if not isinstance(args, dict):
        raise Problem("invalid", "arguments must be a dict of plain values")
    if re.sub("[^a-z]", "", keyword(tool)) == QUERY_CONTEXT.replace("_", ""):
        return await _read(chat, args.get("category_id"), maid, owner)
    player = await runs.commander(chat, await kit.daemon.need_bindings(chat))
    result = await calls.call(kit.daemon, chat, await _select(chat, maid, owner), tool, args, player)
    if "results" in result:
        return str(result["text"])
    if "id" not in result:  # A plugin's tool that was given no maid, or an answer that was lost.
        return f"{result['code']}: {result['text']}"
    text = f"{result['code']}: {result['text']}\n- Maid: {plain(result['name'])}"
    if "problem" not in result and "fresh" not in result:
        with suppress(Problem):
            context = await kit.daemon.ask("GET", "maids", reference(result), "context")
            text += "\n".join([", whose state is now:", *context["text"].splitlines()[1:-1]])
    return text


async def _maids_to_read(chat: str, maids: Selection) -> list[Any]:
    speaker = runs.run_of(chat).speaker
    if names := maids.names or as_list(maids.name):
        player = maids.owner or speaker
        return [
            await kit.daemon.ask("GET", "maids", name, chat=chat, player=player) for name in names[:MAX_READS]
        ]
    if maids.several:
        return list((await kit.daemon.ask("GET", "roster", chat=chat, owner=maids.owner))["maids"])
    # Whatever a call's outcome, its result says whom the daemon takes when no maid is named.
    result = await kit.daemon.ask("POST", "chats", chat, "tools", QUERY_CONTEXT, body={}, player=speaker)
    return [result] if "id" in result else []


async def _read(chat: str, category: object, maid: object, owner: object) -> str:
    await kit.daemon.need_bindings(chat)
    categories = [each.strip() for given in as_list(category) for each in re.split("[,，、]", given)]
    categories = list(dict.fromkeys(filter(None, categories))) or ["status"]
    selection, lines = await _select(chat, maid, owner), []
    if others := [each for each in categories if keyword(each) != "roster"]:
        maids = await _maids_to_read(chat, selection)
        if len(maids) * len(others) > MAX_READS:
            raise Problem("invalid", f"maids times categories must be {MAX_READS} at most; ask for fewer")
        refused: dict[str, str] = {}
        for her in maids:
            owned = f" ({plain(her['owner_name'])})" if her.get("owner_name") else ""
            lines.append(f"{plain(her.get('handle') or her['name'], 160)}{owned}:")
            for each in others:
                try:
                    lines.append(await _category(chat, reference(her), each))
                except Problem as problem:
                    if "choices" not in problem.data:
                        raise
                    refused[each] = str(problem) + _method_for(problem.data.get("tool"))
        lines = [*refused.values(), *lines] or ["No maid fits."]
    if len(others) < len(categories):
        lines.append((await kit.daemon.ask("GET", "roster", chat=chat, owner=selection.owner))["text"])
    return "\n".join(lines)


async def _category(chat: str, maid: str, category: str) -> str:
    """Her persona is her owner's to ask for. It goes by many names, so it is known by its text."""
    text: str = (await kit.daemon.ask("GET", "maids", maid, "context", category))["text"]
    if text and inert(text) == await kit.voice.persona(maid):
        call = {"tool": QUERY_CONTEXT, "args": {"maid": maid, "category_id": PERSONA}, "chat": chat}
        speaker = runs.run_of(chat).speaker
        text = (await kit.daemon.ask("POST", "model", "calls", body=call | {"player": speaker}))["text"]
    return text


def _method_for(tool: str | None) -> str:
    """The daemon's refusals name the game's tools, which the model reaches through these methods."""
    if tool in (None, QUERY_CONTEXT):
        return ""
    return f" (Here that is {'maid_switch_task' if tool == SWITCH_TASK else 'maid_use_tool'}.)"


@plugin.mount_sandbox_method(ANSWERS, name="查询女仆", description="Read maids' state")
async def maid_query(
    _ctx: AgentCtx, category: Any = "", maid: Any = "", page: Any = 1, owner: Any = ""
) -> str:
    """Read maids' state in Minecraft, such as what they carry or where they are.

    Args:
        category (str | list): listed categories, or "status", or "roster" for everyone's health and task
        maid (str | list): names, or "all" for the speaker's maids, or "everyone"; optional if only one fits
        page (int): of a long result
        owner (str): instead of maid, all of this player's maids
    """
    return await _answer(_ctx.chat_key, _read(_ctx.chat_key, category, maid, owner), page or 1)


@plugin.mount_sandbox_method(ANSWERS, name="切换女仆工作", description="Switch maids' task")
async def maid_switch_task(
    _ctx: AgentCtx, task: Any, maid: Any = "", entity_id: Any = None, owner: Any = ""
) -> str:
    """Change the work task of one maid or several. Returns what really happened: report that.

    Args:
        task (str): a listed task
        maid (str | list): as in maid_query
        entity_id (int): for an attack task only, the target's id from nearby_entities
        owner (str): as in maid_query
    """
    args = {"task_id": task, "entity_id": entity_id}
    return await _answer(_ctx.chat_key, _command(_ctx.chat_key, maid, owner, SWITCH_TASK, args))


@plugin.mount_sandbox_method(ANSWERS, name="使用女仆工具", description="Use another tool")
async def maid_use_tool(
    _ctx: AgentCtx, tool: Any, arguments: Any = None, maid: Any = "", owner: Any = ""
) -> str:
    """Have maids sit, follow or change their schedule, or use any other listed tool.

    Args:
        tool (str): a listed tool, such as "switch_sit"
        arguments (dict): its arguments, such as {"sit": True}
        maid (str | list): as in maid_query
        owner (str): as in maid_query
    """
    return await _answer(_ctx.chat_key, _command(_ctx.chat_key, maid, owner, str(tool) or "-", arguments))


@plugin.mount_sandbox_method(ANSWERS, name="女仆的经历", description="Tell what happened")
async def maid_history(_ctx: AgentCtx, hours: Any = 24, maid: Any = "", owner: Any = "") -> str:
    """Tell what happened to this chat's maids: deaths, injuries, revivals, changes of task.

    Args:
        hours (float): how far back; 24 unless given
        maid (str): only this maid, or "all" for the speaker's maids
        owner (str): only this player's maids
    """

    async def tell(chat: str) -> str:
        if (span := hours_in(hours or 24)) is None:
            raise Problem("invalid", "hours must be a number, such as 8")
        await kit.daemon.need_bindings(chat)
        speaker = runs.run_of(chat).speaker
        maids = await calls.select(kit.daemon, chat, maid, speaker, owner)
        query: dict[str, Any] = {"chat": chat, "owner": maids.owner, "player": speaker}
        names: list[Any] = maids.names or [maids.name]
        results = [
            await kit.daemon.ask("GET", "history", maid=name, within=span * 3600, **query)
            for name in names[:10]
        ]
        return "\n".join(each["text"] for each in results)

    return await _answer(_ctx.chat_key, tell(_ctx.chat_key))


@plugin.mount_sandbox_method(ANSWERS, name="女仆帮助", description="Explain tasks and tools")
async def maid_help(_ctx: AgentCtx, page: Any = 1) -> str:
    """Explain what each maid category, task and tool is for, and what it needs."""

    async def explain(chat: str) -> str:
        await kit.daemon.need_bindings(chat)
        lines = []
        for tool in await kit.daemon.ask("GET", "tools", chat=chat, portable="true"):
            if tool["name"] in (QUERY_CONTEXT, SWITCH_TASK):
                method = "maid_query" if tool["name"] == QUERY_CONTEXT else "maid_switch_task"
                description = calls.choice_parameter(tool)["description"]
                lines.append(f"{method}: {description}".replace(f"- {NAMESPACE}", "- "))
            else:
                properties = tool["parameters"].get("properties") or {}
                schema = plain(json.dumps(properties, ensure_ascii=False), 600)
                lines.append(f"maid_use_tool {tool['name']}: {plain(tool['description'], 1024)} {schema}")
        return "\n".join(lines)

    return await _answer(_ctx.chat_key, explain(_ctx.chat_key), page or 1)


@plugin.mount_sandbox_method(ANSWERS, name="唤醒 maidlink 的插件", description="Wake a plugin of the daemon")
async def maid_wake_plugin(_ctx: AgentCtx, name: Any, turns: Any = 5) -> str:
    """Wake a maidlink plugin that is listed as asleep, and get its text at once.

    Args:
        name (str): as listed
        turns (int): for how many runs it stays awake; 5 unless given
    """

    async def wake(chat: str) -> str:
        await kit.daemon.need_bindings(chat)
        count = min(int(str(turns)), 20) if str(turns).isdecimal() else 5
        # One more, since fetching its text here takes a turn.
        await kit.daemon.ask(
            "POST", "chats", chat, "wake", body={"plugin": str(name), "turns": count and count + 1}
        )
        blocks = (await prompt.take_turn(chat, runs.run_of(chat)))["blocks"]
        texts = [
            f"{plain(each['name'], 100)}:\n{each['text']}" for each in blocks if each["kind"] == "plugin"
        ]
        return "\n".join([f"It is awake for {count} more runs.", *texts])

    return await _answer(_ctx.chat_key, wake(_ctx.chat_key))


@plugin.mount_sandbox_method(SandboxMethodType.TOOL, name="女仆说话", description="Make a maid speak")
async def maid_say(_ctx: AgentCtx, text: Any, maid: Any = "", reply_to: Any = None) -> str:
    """Make a maid speak in Minecraft, in her own voice. It does not end the script; it raises if it fails.

    Args:
        text (str): her words, 500 characters at most
        maid (str): her name; optional when answering, or if only one fits
        reply_to (int): the line that this answers; optional if only one is waiting
    """
    try:
        return await voice.say(_ctx.chat_key, str(text or ""), next(iter(as_list(maid)), None), reply_to)
    except Problem as problem:
        message = _refusal(problem)
    # The model never sees what this type of method returns, but an exception gets it another round.
    if (run := runs.run_of(_ctx.chat_key)).calls_left is not None:
        run.calls_left -= 1
    raise RuntimeError(inert(plain(message, 700)))
