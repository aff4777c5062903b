"""Tells a chat what happened, unasked. A bot limits nothing, so a burst becomes one message."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from . import names
from .bot import Bot
from .text import inert, plain
from .words import Words

KINDS = ("died", "revived", "hurt", "link", "left", "arrived", "task")  # What is cut last comes first.
DEFAULT_KINDS = KINDS[:4]
GATHER_FOR = 2.0
ONE_MESSAGE_IN = 30.0
GIVE_UP_AFTER = 24 * 3600.0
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

    def add(self, words: Words, entry: Any, happened: float) -> None:
        self.last_id = entry["id"]
        key = (entry["kind"], str(entry["server"]), str(entry["maid"]), str(entry["data"].get("down")))
        self.put(key, Alert(entry["id"], entry["kind"], describe(words, entry), happened))

    def put(self, key: tuple[str, ...], alert: Alert) -> None:
        times = alert.times + (self.alerts[key].times if key in self.alerts else 0)
        self.alerts[key] = replace(alert, times=times)
        if len(self.alerts) > MAX_KEPT:
            least = self.alerts.pop(max(self.alerts, key=lambda each: _rank(self.alerts[each])))
            self.dropped[least.kind] += least.times

    def text(self, words: Words, most: int) -> str:
        ranked = sorted(self.alerts.values(), key=_rank)
        lines, cut = [], self.dropped.copy()
        for alert in sorted(ranked[:most], key=lambda each: each.id):
            age = time.time() - alert.happened
            line = words.say("when", words.ago(age), alert.text) if age > _JUST_NOW else alert.text
            lines.append(words.say("times", line, alert.times) if alert.times > 1 else line)
        for alert in ranked[most:]:
            cut[alert.kind] += alert.times
        if cut:
            lines.append(
                words.say(
                    "also",
                    words.joined(f"{words.say(f'kind {kind}')} ×{count}" for kind, count in cut.items()),
                )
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

    def add(self, words: Words, entry: Any, happened: float) -> None:
        id, kind = entry["id"], entry["kind"]
        if id <= self.told or (kind != "missed" and kind not in self.kinds):
            return
        if len(self.bursts) < (2 if self.is_sending else 1):
            self.bursts.append(Burst(id, id))
        self.bursts[-1].add(words, entry, happened)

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


async def send(bot: Bot, words: Words, chat: str, subscription: Subscription) -> None:
    """Never raises. What could not be sent, as while the bot is offline, goes with the next message."""
    burst, is_done = subscription.bursts[0], True
    try:
        await bot.post(chat, burst.text(words, MAX_LINES), subscription.mode == "agent")
    except Exception as error:
        bot.warn(f"maidlink: cannot send an alert to {chat} ({type(error).__name__})")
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


def describe(words: Words, entry: Any) -> str:
    kind, data = entry["kind"], entry["data"]
    if kind == "missed":
        return words.say("missed")
    if kind == "link":
        return words.say("link_down" if data.get("down") else "link_back", plain(entry["server"]))
    her = words.maid_label(entry)
    if kind == "revived":
        return words.say("seems_revived" if data.get("guessed") else "revived", her)
    if kind == "left":
        return words.say("left", her, names.absence(words, data.get("reason"), bool(data.get("seen"))))
    if kind == "task":
        return words.say("changed_task", her, names.task(words, data.get("to", "?")))
    details = []
    if kind == "hurt" and "health" in data and "max_health" in data:
        details.append(words.say("health", round(data["health"], 1), round(data["max_health"], 1)))
    if data.get("cause"):
        details.append(words.say("cause", names.cause(words, data["cause"])))
    if data.get("by"):
        details.append(words.say("by", names.creature(words, data["by"])))
    return words.sentences([words.say(kind, her), *details, *place(words, data)])


def place(words: Words, data: Any) -> list[str]:
    """Where it happened and where her things are, as far as an entry's data says."""
    spot = [names.dimension(words, data["dimension"])] if data.get("dimension") else []
    if data.get("position"):
        spot.append(_blocks(data["position"]))
    sentences = [words.say("place", " ".join(spot))] if spot else []
    if isinstance(tombstone := data.get("tombstone"), list):
        sentences.append(words.say("tombstone", _blocks(tombstone)))
    return sentences


def _blocks(position: list[Any]) -> str:
    return ", ".join(str(math.floor(each)) for each in position[:3] if isinstance(each, int | float))
