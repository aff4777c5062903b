"""The methods that make a maid speak in the game, or tell a player that she will not."""

import logging

from bridge.access.rights import Action
from bridge.base import methods
from bridge.base.dialects import MAIDBRIDGE
from bridge.base.errors import Forbidden, Invalid
from bridge.base.events import Spoke
from bridge.base.methods import CallResult
from bridge.base.when import is_at_once
from bridge.base.when import parse as parse_when
from bridge.chat.confirmations import ModelRequest
from bridge.chat.speech_text import spoken
from bridge.game.link.session import Outcome, Session, never_sent
from bridge.handlers import orders
from bridge.handlers.service import Service
from bridge.journal.entries import Row
from bridge.maids.asker import Asker
from bridge.maids.chooser import Choice
from bridge.maids.directory import MaidRecord
from bridge.maids.tools.ignored_keys import check_ignored_keys
from bridge.maids.tools.outcomes import outcome_text, speech_text
from protocol.codes import ACTED, Code
from protocol.limits import MAX_SPEECH_LENGTH, REPLY_WITHIN
from protocol.messages import CHAT, DECLINE, SAY

log = logging.getLogger(__name__)


async def say(
    service: Service, asker: Asker, request: methods.Say, model: ModelRequest | None = None
) -> CallResult:
    caller, line = asker.caller, None
    caller.need_control()
    if request.reply_to is None:
        choice = service.chooser.pick(asker, request.maid, request.server, request.owner, command=True)
        service.rights.need(asker, Action.SPEAK, her := choice.her)
    elif not is_at_once(request.when):
        return {"code": Code.INVALID, "text": "Not sent: an answer to a line cannot wait. Leave when out."}
    else:
        if not (line := await _line_to_answer(service, asker, request.reply_to)):
            return _no_line(request.reply_to)
        if not (addressed := service.directory.find(caller, line.server, line.maid)):
            return {"code": Code.OFFLINE, "text": "Not sent: the maid who was spoken to has left the world."}
        her, choice = addressed, Choice(addressed)
        if _means_another(service, asker, request, her):
            return {"code": Code.INVALID, "text": "Not sent: that line was said to another maid."}
    check_ignored_keys(service.players, caller, choice, model.ignored if model else {}, command=True)
    text = spoken(request.text)
    if request.when and not is_at_once(request.when) and not _unspeakable(text):
        return await _order(service, asker, choice, text, request.when, model)
    service.commands.charge(caller)
    if refusal := _refusal(service, her, text, line):
        outcome = service.commands.refuse(asker, her, SAY, {}, refusal)
    else:
        outcome = await _send(service, asker, her, text, line, request.timeout or service.config.timeout)
    result = service.chooser.result_for(choice, outcome.code, speech_text(outcome.code, outcome.text))
    if model and not line and service.rights.can_be_steered(asker, her):
        model.note_done(SAY, result)
    return result


async def _order(
    service: Service, asker: Asker, choice: Choice, text: str, when: str, model: ModelRequest | None
) -> CallResult:
    try:
        return await orders.give(service, asker, choice, SAY, {"text": text}, parse_when(when), model)
    except Invalid as problem:
        return service.chooser.result_for(choice, Code.INVALID, str(problem)) | {"problem": problem.data}


async def decline(service: Service, asker: Asker, request: methods.Decline) -> CallResult:
    """It needs no maid, who may have left, and no allowance, whose lack may be the very reason."""
    asker.caller.need_control()
    if not (line := await _line_to_answer(service, asker, request.reply_to)):
        return _no_line(request.reply_to)
    link = service.links.get(line.server)
    outcome = _closed(service, line) or await _send_decline(service, line, request.reason)
    who = asker.describe()
    log.info("%s: %s declined the line %d as %s: %s", line.server, who, line.id, request.reason, outcome.code)
    if outcome.code == Code.OK:
        is_mute = link and link.config.dialect == MAIDBRIDGE.name
        text = "The line is closed. MaidBridge cannot tell the player." if is_mute else "The player was told."
    elif outcome.code == Code.UNKNOWN:
        text = "The game has not confirmed it. The line counts as closed."
    else:
        text = outcome_text(outcome.code, outcome.text, DECLINE, {})
    return {"code": outcome.code, "text": text, "id": line.maid, "name": line.name, "server": line.server}


async def _send_decline(service: Service, line: Row, reason: str) -> Outcome:
    link = service.links.get(line.server)
    if not (link and link.session and link.mirror.state() in ("live", "stale")):
        return never_sent(link_ended=True)
    if refusal := _refusal_of_link(link.session, line):
        return refusal
    service.voice.claim(line.id)
    args = {"reply_to": line.n, "reason": reason}
    outcome = await link.session.command(line.maid, DECLINE, args, service.config.timeout)
    if outcome.code in (*ACTED, Code.UNKNOWN):
        service.voice.note_declined(line.private)
    else:
        service.voice.release(line.id)
    return outcome


async def _line_to_answer(service: Service, asker: Asker, id: int) -> Row | None:
    line = await service.journal.get(id)
    if line is None or line.kind != CHAT or not asker.caller.sees(line.server, line.owner):
        return None
    _check_may_answer(service, asker, line)
    return line


def _no_line(id: int) -> CallResult:
    return {"code": Code.INVALID, "text": f"Not sent: the entry {id} is no line from a player."}


def _means_another(service: Service, asker: Asker, request: methods.Say, addressed: MaidRecord) -> bool:
    if not request.maid:
        return service.players.owner_filter(asker.caller, request.owner) not in (None, addressed.owner)
    named = service.chooser.pick(asker, request.maid, request.server, request.owner, command=True).her
    return named.key != addressed.key


def _check_may_answer(service: Service, asker: Asker, line: Row) -> None:
    """The socket may answer any line, unless it speaks for a chat."""
    caller, chat = asker.caller, asker.chat
    if not caller.chat_prefix and chat is None:
        return
    own = (
        line.private.startswith(caller.chat_prefix)
        if chat is None
        else line.private == caller.chat_prefix + chat
    )
    if not own or service.chats.voice_of(line.server, line.maid, line.owner) != line.private:
        raise Forbidden("only the chat that has her voice may answer that line", reason="no_voice")


def _unspeakable(text: str) -> Outcome | None:
    if not text:
        return Outcome(Code.INVALID, "Not sent: the text is empty, or holds only thinking and markup.")
    if len(text) > MAX_SPEECH_LENGTH:
        limit = f"she can say {MAX_SPEECH_LENGTH} characters at most, and the text has {len(text)}"
        return Outcome(Code.INVALID, f"Not sent: {limit}.")
    return None


def _refusal(service: Service, her: MaidRecord, text: str, line: Row | None) -> Outcome | None:
    if refusal := _unspeakable(text) or (line and _closed(service, line)):
        return refusal
    if (unreachable := service.commands.why_unreachable(her)) or not (session := her.link.session):
        return unreachable
    return _refusal_of_link(session, line)


def _closed(service: Service, line: Row) -> Outcome | None:
    if service.voice.is_answered(line.id):
        return Outcome(Code.REJECTED, "Not sent: that line has been answered already.")
    if service.events.now() - line.time > REPLY_WITHIN:
        return Outcome(Code.EXPIRED, f"Not sent: a line can be answered only within {REPLY_WITHIN:.0f} s.")
    return None


def _refusal_of_link(session: Session, line: Row | None) -> Outcome | None:
    if reason := session.cannot_speak():
        return Outcome(Code.INVALID, f"Not sent: {reason}.")
    if line and line.run != session.event_run():
        return Outcome(
            Code.EXPIRED, "Not sent: the game has forgotten that line, since it or its link restarted."
        )
    return None


async def _send(
    service: Service, asker: Asker, her: MaidRecord, text: str, line: Row | None, timeout: float
) -> Outcome:
    args: dict[str, object] = {"text": text}
    voice = line.private if line else service.chats.voice_of(her.server, her.id, her.owner)
    if line:
        args["reply_to"] = line.n
        service.voice.claim(line.id)
    outcome = Outcome(Code.UNKNOWN)  # If the caller goes away, the player may still get the answer.
    try:
        outcome = await service.commands.send(asker, her, SAY, args, timeout)
    finally:
        if outcome.code in (*ACTED, Code.UNKNOWN):
            about, reply_to = her.in_event(service.events.now()), line.id if line else None
            service.events.publish(Spoke(*about, asker.caller.name, text, reply_to, outcome.code, voice))
        elif line:
            service.voice.release(line.id)
    return outcome
