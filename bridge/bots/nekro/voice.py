"""The talk in the game as Nekro's model gets it, and its way to make a maid speak."""

import re

from ..kit import Problem, plain, reference
from . import runs
from .bot import kit, note_of

MAX_IN_PROMPT = 10
MAX_PERSONA = 1500
# Nekro shows the model only its newest few notes, so the talk in the game is read from the journal.
REMEMBERED_LINES = 8
REMEMBERED_FOR = 3600
_MENTION = re.compile(r"\[@id:[^;@\]]*(?:;nickname:([^@\]]*))?@\]|\[CQ:[^\]]*\]")


async def for_prompt(chat: str) -> list[str]:
    history = await kit.daemon.ask(
        "GET", "history", chat=chat, kinds="chat,said", limit=REMEMBERED_LINES, within=REMEMBERED_FOR
    )
    waiting, lines = {line.id: line for line in kit.voice.waiting_in(chat)}, []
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
        lines += [f"- {note_of(line)}" for line in list(waiting.values())[:MAX_IN_PROMPT]]
    if (maid := runs.run_of(chat).spoken_to) and (persona := await kit.voice.persona(maid)):
        lines.append(plain(persona, MAX_PERSONA))
    return lines


async def say(chat: str, text: str, maid: str | None, reply_to: object) -> str:
    """Raises `Problem` unless she has said it, or may have."""
    player = await runs.commander(chat, await kit.daemon.need_bindings(chat))
    line = int(str(reply_to)) if str(reply_to).isdecimal() and int(str(reply_to)) else None
    line = line or await _line_meant(chat, maid)
    if not (line or maid):
        maid = runs.run_of(chat).spoken_to
    text = _MENTION.sub(lambda match: match[1] or "", text)  # In the game, a mention would show as its code.
    return await kit.voice.say(chat, text, maid, line, player)


async def _line_meant(chat: str, maid: str | None) -> int | None:
    """The oldest line that waits for this maid's answer."""
    waiting = kit.voice.waiting_in(chat)
    if waiting and maid:
        her = await kit.daemon.ask("GET", "maids", maid, chat=chat, player=runs.run_of(chat).speaker)
        waiting = [line for line in waiting if line.maid == reference(her)]
    if len({line.maid for line in waiting}) > 1:
        notes = "; ".join(plain(note_of(line), 100) for line in waiting)
        raise Problem("ambiguous", f"Give reply_to, since several lines are waiting: {notes}")
    return waiting[0].id if waiting else None
