"""Players' lines from the game. Each starts a run in the chat that has her voice, and awaits an answer."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nekro_agent.api.schemas import AgentCtx
from nekro_agent.models.db_chat_channel import DBChatChannel

from . import daemon, runs
from .calls import ACTED
from .daemon import Problem
from .settings import plugin
from .text import inert, plain, without_mentions

REPLY_WITHIN = 60.0
MAX_WAITING = 200
MAX_IN_PROMPT = 10
# Nekro shows the model only its newest few notes, so the talk in the game is read from the journal.
REMEMBERED_LINES = 8
REMEMBERED_FOR = 3600
_MAY_BE_RETRIED = ("INVALID", "OFFLINE", "BUSY")


@dataclass(frozen=True)
class Line:
    chat: str
    maid: str
    time: float
    note: str


_waiting: dict[int, Line] = {}  # By the id of the entry, oldest first.


def _waiting_in(chat: str) -> dict[int, Line]:
    now = time.time()
    return {id: line for id, line in _waiting.items() if line.chat == chat and now - line.time < REPLY_WITHIN}


async def hear(entry: Any, spoken_at: float, group: asyncio.TaskGroup) -> None:
    """Take an entry of the kind `chat`. One that is too old to be answered starts nothing."""
    if time.time() - spoken_at >= REPLY_WITHIN:
        return
    data, maid = entry["data"], f"{entry['server']}/{entry['maid']}"
    who, her = plain(data.get("player_name") or "A player", 40), plain(entry["name"])
    text = plain(data.get("text", ""), runs.MAX_MESSAGE)
    # As a JSON string, so that no text can end the quotation and pass for another speaker.
    note = inert(f"{who} said to {her} (reply_to={entry['id']}): {json.dumps(text, ensure_ascii=False)}")
    for chat in entry["chats"]:
        if len(_waiting) >= MAX_WAITING:
            await _decline(chat, entry["id"], "busy")
            continue
        _waiting[entry["id"]] = line = Line(chat, maid, spoken_at, note)
        trigger = runs.Trigger(data.get("player") or None, f"{her} {text}", maid)
        group.create_task(_see_through(entry["id"], line, trigger))


async def _see_through(id: int, line: Line, trigger: runs.Trigger) -> None:
    """Start a run for the line, and decline it if Nekro falls idle without an answer. Never raises."""
    try:
        async with asyncio.timeout(line.time + REPLY_WITHIN - time.time()):
            channel = await DBChatChannel.get_channel(chat_key=line.chat)
            if channel.is_active and not channel.observe_mode:
                ctx = await AgentCtx.create_by_chat_key(line.chat)
                runs.add_trigger(line.chat, trigger)
                note = f"{runs.LINE_NOTE}{line.note} Answer with maid_say."
                await ctx.push_system(note, trigger_agent=True)
                await runs.until_idle(line.chat)
    except Exception as error:  # As for a chat that Nekro has never seen.
        plugin.logger.warning(f"maidlink: a line from the game got no answer ({type(error).__name__})")
    finally:
        is_unanswered = _waiting.pop(id, None)
    if is_unanswered:
        await _decline(line.chat, id, "failed")


async def _decline(chat: str, id: int, reason: str) -> None:
    with suppress(Problem):  # An older daemon lacks it. The game then tells the player when his time is up.
        await daemon.ask("POST", "decline", body={"reply_to": id, "reason": reason, "chat": chat})


async def for_prompt(chat: str) -> list[str]:
    history = await daemon.ask(
        "GET", "history", chat=chat, kinds="chat,said", limit=REMEMBERED_LINES, within=REMEMBERED_FOR
    )
    waiting, lines = _waiting_in(chat), []
    if earlier := [
        f"- {plain(each['text'], 200)}" for each in history["entries"] if each["id"] not in waiting
    ]:
        lines += ["Said in the game within the last hour:", *earlier]
    if waiting:
        lines.append(
            "A player is waiting in the game, and cannot see this chat. Answer there with maid_say, as that "
            "maid, briefly and in his language, within a minute. Do first what he asks. "
            "Send nothing to this chat."
        )
        lines += [f"- {line.note}" for line in list(waiting.values())[:MAX_IN_PROMPT]]
    return lines


async def say(chat: str, text: str, maid: str | None, reply_to: object) -> str:
    """Raises `Problem` unless she has said it, or may have."""
    player = await runs.commander(chat, await daemon.need_bindings(chat))
    line = int(str(reply_to)) if str(reply_to).isdecimal() and int(str(reply_to)) else None
    line = line or await _line_meant(chat, maid)
    if not (line or maid):
        maid = runs.run_of(chat).spoken_to
    result = await daemon.command_with(
        "say", text=without_mentions(text), maid=maid, reply_to=line, chat=chat, player=player
    )
    if line and result["code"] not in _MAY_BE_RETRIED and line in _waiting_in(chat):
        del _waiting[line]
    if result["code"] not in (*ACTED, "UNKNOWN"):
        raise Problem(result["code"], result["text"])
    return inert(f"{result['code']}: {result['text']}")


async def _line_meant(chat: str, maid: str | None) -> int | None:
    """The oldest line that waits for this maid's answer."""
    waiting = _waiting_in(chat)
    if waiting and maid:
        her = await daemon.ask("GET", "maids", maid, chat=chat, player=runs.run_of(chat).speaker)
        waiting = {id: line for id, line in waiting.items() if line.maid == daemon.reference(her)}
    if len({line.maid for line in waiting.values()}) > 1:
        notes = "; ".join(plain(line.note, 100) for line in waiting.values())
        raise Problem("ambiguous", f"Give reply_to, since several lines are waiting: {notes}")
    return next(iter(waiting), None)
