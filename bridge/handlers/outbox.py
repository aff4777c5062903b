"""The methods by which a bot follows its outbox, and reports what came of each item."""

from collections.abc import Iterator
from contextlib import contextmanager

import trio
from attrs import evolve

from bridge.base import methods
from bridge.base.errors import MaidlinkError, NotFound, StoreError
from bridge.base.methods import CallResult, OutboxItem, RetoldResult
from bridge.base.methods.declare import Feed
from bridge.chat.bots import BotSettings
from bridge.chat.outbox import ONE_ALERT_IN
from bridge.chat.outbox_feed import OutboxFeed
from bridge.chat.speech_text import for_bubble, for_chat
from bridge.handlers.say import say
from bridge.handlers.service import Service
from bridge.maids.asker import Asker, Talk
from bridge.maids.caller import Caller
from bridge.maids.directory import record
from protocol.codes import ACTED, Code

TRY_EVERY = 0.25
BUSY_FOR = 1.0

_NOTED: CallResult = {"code": Code.OK, "text": "Noted."}
_OVER: CallResult = {"code": Code.EXPIRED, "text": "Not sent: that item has ended, or its time is up."}
_NO_WORDS: CallResult = {"code": Code.INVALID, "text": "Not sent: it holds only thinking and markup."}


@contextmanager
def follow(service: Service, asker: Asker, request: methods.Outbox) -> Iterator[Feed[OutboxItem]]:
    caller, bot = asker.caller, asker.caller.chat_prefix
    feed = OutboxFeed(bot, request.run or "", service.outbox, service.records, service.alerts, service.lines)
    with (
        service.streams.counted(caller, feed),
        service.voice.following(caller, None, None),
        service.outbox.following(bot, feed),
    ):
        service.bots.known.setdefault(bot, BotSettings())
        if request.run:
            service.outbox.recover(bot, request.run, request.holding or ())
        yield feed


async def delivered(service: Service, asker: Asker, request: methods.Delivered) -> CallResult:
    outbox = service.outbox
    if post := outbox.handed_post(asker.caller, request.id):
        if post.entries:
            outbox.hold_alerts(post.chat, ONE_ALERT_IN)
        if request.outcome in ("failed", "busy"):
            outbox.put_back(str(request.id), failed=True)
        else:
            outbox.end_post(str(request.id))
        await service.records.try_to_save()
        return _NOTED
    words = for_bubble(request.text or "") if request.outcome == "sent" else ""
    # The game keeps a line open while the link is down, so the report waits for the link.
    while talk := outbox.item(asker.caller, request.id):
        if not _can_reach(service, asker.caller, talk):
            await trio.sleep(TRY_EVERY)
        elif not words:
            await service.lines.end(str(request.id), "busy" if request.outcome == "busy" else "failed")
            return _NO_WORDS if request.outcome == "sent" else _NOTED
        elif result := await _try_to_speak(service, asker.caller, str(request.id), talk, words):
            return result
    return _OVER


def _can_reach(service: Service, caller: Caller, talk: Talk) -> bool:
    """Whether the game would take a command now. If she has left it, no waiting helps."""
    if not ((link := service.links.get(talk.server)) and link.mirror.state() == "live"):
        return False
    her = record(caller, link, talk.maid)
    return not her or bool(her.departure) or not service.commands.why_unreachable(her)


async def _try_to_speak(
    service: Service, caller: Caller, id: str, talk: Talk, words: str
) -> CallResult | None:
    """None if it is worth another try."""
    # The model's call has been paid for, and a player began it, so the client's rate does not count.
    asker = Asker(evolve(caller, commands_per_second=None), talk.chat.removeprefix(caller.chat_prefix))
    link, talks = service.links[talk.server], service.outbox.talks
    session = link.session
    if talk.kind == "line":
        request = methods.Say(text=words, reply_to=talk.line)
    else:
        request = methods.Say(text=words, maid=f"{talk.server}/{talk.maid}")
        del talks[id]  # The game takes one answer to a line, but it would show a greeting twice.
        await service.records.try_to_save()
    try:
        result = await say(service, asker, request)
    except MaidlinkError:  # The chat has lost her voice.
        await service.lines.end(id, "failed")
        raise
    code, was_cut_off = result["code"], link.session is not session or not _can_reach(service, caller, talk)
    if code == Code.UNKNOWN and talk.kind == "line" and was_cut_off:
        service.voice.release(talk.line)
    elif code == Code.BUSY or (code == Code.OFFLINE and was_cut_off):
        talks[id] = talk
        await trio.sleep(BUSY_FOR)
    else:
        if code in (*ACTED, Code.UNKNOWN, Code.REJECTED):  # The last is for a line that has its answer.
            talks.pop(id, None)
            service.voice.claim(talk.line)
        await service.lines.end(id, "failed")
        return result
    return None


async def retold(service: Service, asker: Asker, request: methods.Retold) -> RetoldResult:
    if post := service.outbox.handed_post(asker.caller, request.id):
        service.outbox.set_with_model(str(request.id), False)  # From now on it may be shown.
        try:
            await service.records.save()
        except (StoreError, trio.Cancelled):  # The bot gets no text, and so shows nothing.
            service.outbox.set_with_model(str(request.id), post.is_with_model)
            raise
        if text := for_chat(request.text):
            return {"text": text}
        if item := await service.alerts.word(request.id, post):
            return {"text": item["text"]}
    raise NotFound("that post has ended", reason="item_over")
