"""Tells a chat what happened, unasked. Nekro limits nothing, so a burst becomes one message."""

import asyncio
import math
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from nekro_agent.api.schemas import AgentCtx
from nekro_agent.models.db_chat_channel import DBChatChannel
from nekro_agent.models.db_chat_message import DBChatMessage

from . import names, runs
from .settings import plugin
from .text import inert, plain
from .words import ago, joined, maid_label, say

KINDS = ("died", "revived", "hurt", "link", "left", "arrived", "task")  # What is cut last comes first.
DEFAULT_KINDS = KINDS[:4]
GATHER_FOR = 2.0
ONE_MESSAGE_IN = 30.0
GIVE_UP_AFTER = 24 * 3600.0
MODEL_TELLS_WITHIN = 180.0
MAX_LINES = 8
MAX_KEPT = 100
_JUST_NOW = 120.0


@dataclass(frozen=True)
class Alert:
    id: int
    kind: str
    text: str
    happened: float
    times: int = 1


@dataclass
class Burst:
    """What a chat has not been told yet. Like entries about one maid or server are one alert."""

    first_id: int
    last_id: int
    began: float = field(default_factory=time.time)
    alerts: dict[tuple[str, ...], Alert] = field(default_factory=dict)
    dropped: Counter[str] = field(default_factory=Counter)

    def put(self, key: tuple[str, ...], alert: Alert) -> None:
        times = alert.times + (self.alerts[key].times if key in self.alerts else 0)
        self.alerts[key] = replace(alert, times=times)
        if len(self.alerts) > MAX_KEPT:
            least = self.alerts.pop(max(self.alerts, key=lambda each: _rank(self.alerts[each])))
            self.dropped[least.kind] += least.times

    def text(self) -> str:
        ranked = sorted(self.alerts.values(), key=_rank)
        lines, cut = [], self.dropped.copy()
        for alert in sorted(ranked[:MAX_LINES], key=lambda each: each.id):
            age = time.time() - alert.happened
            line = say("when", ago(age), alert.text) if age > _JUST_NOW else alert.text
            lines.append(say("times", line, alert.times) if alert.times > 1 else line)
        for alert in ranked[MAX_LINES:]:
            cut[alert.kind] += alert.times
        if cut:
            lines.append(
                say("also", joined(f"{say(f'kind {kind}')} ×{count}" for kind, count in cut.items()))
            )
        return inert("\n".join(lines))


def _rank(alert: Alert) -> tuple[int, int]:
    return ("missed", *KINDS).index(alert.kind), alert.id


@dataclass
class Subscription:
    mode: str
    kinds: list[str]
    told: int  # The id of the newest entry that this chat needs no alert for.
    sent_at: float = 0.0

    def __post_init__(self) -> None:
        self.bursts: list[Burst] = []  # The one that is being sent or tried again, and then the next.
        self.is_sending = False

    def add(self, entry: Any, happened: float) -> None:
        id, kind = entry["id"], entry["kind"]
        if id <= self.told or (kind != "missed" and kind not in self.kinds):
            return
        if len(self.bursts) < (2 if self.is_sending else 1):
            self.bursts.append(Burst(id, id))
        self.bursts[-1].last_id = id
        key = (kind, str(entry["server"]), str(entry["maid"]), str(entry["data"].get("down")))
        self.bursts[-1].put(key, Alert(id, kind, describe(entry), happened))

    def rewind(self, id: int) -> None:
        self.told = min(self.told, id)
        for burst in self.bursts:
            burst.first_id, burst.last_id = min(burst.first_id, id + 1), min(burst.last_id, id)

    def take_turn(self, now: float) -> bool:
        """Whether a message is due. If so, the caller must `send` it."""
        # The times are compared both ways, so that a clock that is set back holds nothing up.
        if self.is_sending or not self.bursts or abs(now - self.sent_at) < ONE_MESSAGE_IN:
            return False
        self.is_sending = abs(now - self.bursts[0].began) >= GATHER_FOR
        return self.is_sending


async def _post(chat: str, text: str, by_model: bool) -> None:
    channel = await DBChatChannel.get_channel(chat_key=chat)
    if not channel.is_active:
        return
    ctx = await AgentCtx.create_by_chat_key(chat)
    if by_model and not channel.observe_mode and await _model_tells(ctx, text):
        return
    # Nekro counts every recorded message of the bot against the chat's quota of replies, but no note.
    await ctx.send_text(text, record=False)
    with suppress(Exception):  # It has been told, and must not be told again.
        await ctx.push_system(say("was_told", text))


async def _model_tells(ctx: AgentCtx, text: str) -> bool:
    """Whether the bot posted anything after the note. A run may fail, or never start."""
    replies = DBChatMessage.filter(chat_key=ctx.chat_key, sender_id="-1").exclude(sender_name="SYSTEM")
    before = await replies.order_by("-id").first()
    await ctx.push_system(say("for_agent", text), trigger_agent=True)
    with suppress(TimeoutError):
        async with asyncio.timeout(MODEL_TELLS_WITHIN):
            await runs.until_idle(ctx.chat_key)
    return bool(await replies.filter(id__gt=before.id if before else 0).exists())


async def send(chat: str, subscription: Subscription) -> None:
    """Never raises. What could not be sent, as while the bot is offline, goes with the next message."""
    burst, is_done = subscription.bursts[0], True
    try:
        await _post(chat, burst.text(), subscription.mode == "agent")
    except Exception as error:
        plugin.logger.warning(f"maidlink: cannot send an alert to {chat} ({type(error).__name__})")
        is_done = time.time() - burst.began > GIVE_UP_AFTER
    later = subscription.bursts[1:]
    if is_done:
        subscription.told, subscription.bursts = burst.last_id, later
    else:
        for each in later:
            burst.last_id = each.last_id
            burst.dropped.update(each.dropped)
            for key, alert in each.alerts.items():
                burst.put(key, alert)
        subscription.bursts = [burst]
    subscription.sent_at, subscription.is_sending = time.time(), False


def describe(entry: Any) -> str:
    kind, data = entry["kind"], entry["data"]
    if kind == "missed":
        return say("missed")
    if kind == "link":
        return say("link_down" if data.get("down") else "link_back", plain(entry["server"]))
    her = maid_label(entry)
    if kind == "revived":
        return say("seems_revived" if data.get("guessed") else "revived", her)
    if kind == "left":
        return say("left", her, names.absence(data.get("reason"), bool(data.get("seen"))))
    if kind == "task":
        return say("changed_task", her, names.task(data.get("to", "?")))
    details = []
    if kind == "hurt" and "health" in data and "max_health" in data:
        details.append(say("health", round(data["health"], 1), round(data["max_health"], 1)))
    if data.get("cause"):
        details.append(say("cause", names.cause(data["cause"])))
    if data.get("by"):
        details.append(say("by", names.creature(data["by"])))
    place = [names.dimension(data["dimension"])] if data.get("dimension") else []
    if data.get("position"):
        place.append(", ".join(str(math.floor(each)) for each in data["position"]))
    if place:
        details.append(say("place", " ".join(place)))
    return " ".join([say(kind, her), *details]).replace("。 ", "。")
