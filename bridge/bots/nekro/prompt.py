"""What the model is given at the start of every run."""

import asyncio
from contextlib import suppress
from typing import Any

from nekro_agent.api.core import config as nekro_config
from nekro_agent.api.schemas import AgentCtx
from nekro_agent.models.db_chat_channel import DBChatChannel

from ..kit import Problem, inert, plain
from ..kit.calls import QUERY_CONTEXT, SWITCH_TASK, choices_of
from ..kit.names import short_id
from . import runs, voice
from .bot import kit
from .settings import inject_timeout, plugin

MAX_TOOLS = 30


@plugin.mount_prompt_inject_method(name="maidlink_state")
async def inject(_ctx: AgentCtx) -> str:
    """Never raises: in Nekro that would leave the chat with no reply."""
    chat, why = _ctx.from_chat_key or "", "maidlink cannot be reached"
    try:
        async with asyncio.timeout(inject_timeout()):
            return await _state(chat) if chat else ""
    except Exception as error:
        if isinstance(error, Problem) and error.kind == "unauthorized":
            why = "maidlink refused the plugin's token"
    with suppress(Exception):
        async with asyncio.timeout(1):
            if await kit.daemon.was_bound(chat):
                return f"The maids' state is unavailable right now ({why}). Say so; do not guess it."
    return ""


async def _state(chat: str) -> str:
    run = await runs.begin(chat)
    if not (bindings := await kit.daemon.bindings(chat)):
        return ""
    tools = await kit.daemon.ask("GET", "tools", chat=chat, portable="true")
    speech = await voice.for_prompt(chat) if any(each["voice"] for each in bindings) else []
    run.calls_left = await _scripts_in_a_run(chat) - 1
    # The turn comes last. It uses up the chat's news, which a timeout after it would lose.
    turn = await take_turn(chat, run)
    notes = [] if turn["maids"] else ["This chat is bound, but none of its maids has been seen yet."]
    if run.speaker is None:
        notes.append("It is not known which player is speaking. If it matters whose maid is meant, ask.")
    for each in turn["sleeping"]:
        notes.append(f"Asleep, for maid_wake_plugin: {each['module_name']} ({plain(each['brief'], 200)})")
    budget = (
        f"Budget: {run.calls_left} maid_* calls at most, maid_say aside, and then reply; after more, no "
        "reply is sent. One call takes several maids or categories. If the above has the answer, make none."
    )
    return "\n".join(
        [*map(tagged, turn["blocks"]), inert("\n".join([*notes, *_choices(tools), *speech, budget]))]
    )


async def take_turn(chat: str, run: runs.Run) -> Any:
    body = {"message": run.message} | ({"player": run.speaker} if run.speaker else {})
    return await kit.daemon.ask("POST", "chats", chat, "turn", body=body)


def tagged(block: Any) -> str:
    """Not the daemon's own tag for a plugin's block, which would close the one that Nekro puts around all."""
    if block["kind"] == "context":
        return f"<context>\n{inert(block['text'])}\n</context>"
    name = inert(plain(block["name"], 100)).replace('"', "'").replace(">", "＞")
    return f'<block name="{name}">\n{inert(block["text"])}\n</block>'


def _choices(tools: list[Any]) -> list[str]:
    lines, others = [], []
    for tool in tools:
        if tool["name"] not in (QUERY_CONTEXT, SWITCH_TASK):
            arguments = ", ".join(tool["parameters"].get("properties") or ())
            others.append(
                plain(f"{tool['name']}({arguments})", 120) + (" [read only]" if tool.get("read_only") else "")
            )
        elif choices := ", ".join(map(short_id, choices_of(tool))):
            what = (
                "Categories for maid_query" if tool["name"] == QUERY_CONTEXT else "Tasks for maid_switch_task"
            )
            lines.append(f"{what}: {plain(choices, 1000)}")
    if others:
        more = "; maid_help has more" if len(others) > MAX_TOOLS else ""
        lines.append(f"Tools for maid_use_tool: {', '.join(others[:MAX_TOOLS])}{more}")
    return lines


async def _scripts_in_a_run(chat: str) -> int:
    channel = await DBChatChannel.get_or_none(chat_key=chat)
    config = await channel.get_effective_config() if channel else nekro_config
    return max(1, int(config.AI_SCRIPT_MAX_RETRY_TIMES))
