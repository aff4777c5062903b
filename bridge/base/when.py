"""When an order for later is due: as people and models write it, as it is stored, and in words."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from bridge.base.errors import Invalid
from bridge.base.text import inline, parse_duration, with_digits
from bridge.base.words import Phrase, Words

LOADED, DAWN, DUSK = "loaded", "dawn", "dusk"
DELAY, TIME_OF_DAY = "delay", "time_of_day"
SINGLE_LASTS = 7 * 86400.0
SHORTEST_REPEAT = 60.0
MAX_LENGTH = 100

# A trigger -> how it is said, and what else people call it. Spaces and underscores do not count.
_NAMED: dict[str, tuple[Phrase, str]] = {
    LOADED: (("她被加载时", "when she is loaded"), "load online back 加载 加载后 被加载 回来 她回来"),
    DAWN: (("天亮时", "at dawn"), "sunrise morning daybreak 天亮 黎明 日出 清晨 早上 早晨"),
    DUSK: (("天黑时", "at dusk"), "sunset evening nightfall 天黑 黄昏 日落 傍晚 晚上"),
    "hurt": (("她受重伤时", "when she is badly hurt"), "injured badlyhurt 受伤 重伤 受重伤"),
    "revived": (("她复活时", "when she is revived"), "revival revive 复活"),
    "backpack_full": (("她的背包满时", "when her backpack is full"), "full bagfull 背包满 满"),
    "tool_broke": (("她的工具坏时", "when her tool breaks"), "broke toolbreaks 工具坏 工具损坏"),
    "owner_joined": (("主人上线时", "when her owner logs in"), "login join joined 上线 登录 我上线 主人上线"),
}
TRIGGERS = tuple(_NAMED)
EVENTS = tuple(each for each in _NAMED if each not in (LOADED, DAWN, DUSK))
CHOICES = f"{', '.join(_NAMED)}, a delay such as 10m, or a time such as 20:00; every in front repeats it"
_TRIGGER_OF = {
    word.replace("_", ""): trigger
    for trigger, (_, others) in _NAMED.items()
    for word in (trigger, *others.split())
}
_UNITS = {
    86400: ("{} 天", "{} d"),
    3600: ("{} 小时", "{} h"),
    60: ("{} 分钟", "{} min"),
    1: ("{} 秒", "{} s"),
}
_AT_ONCE = ("", "now", "null", "none", "immediately", "现在", "马上", "立刻", "立即")
_EVERY = re.compile(r"(?:every|each)[\s_]*(?:time\b|day\s+(?=at))?|daily\b|每(?:隔|当|次|天|日)?")
_FILLERS = re.compile(
    r"^(?:(?:at|in|on|when|after|next)\b|[\s在当]|下次)+|(?:later|的时候|[以之]?后|[\s了])+$"
)
_CLOCK = re.compile(r"([0-9]{1,2})(?:[:点]([0-9]{2})分?|点(半)?钟?|(?=\s*[ap]m))\s*(?:([ap])m)?")
# 晚上12点 is midnight and 下午12点 is noon, so twelve is left out.
_HALF_OF_DAY = re.compile(r"(?:(凌晨|早上?|早晨|上午)|下午|傍晚|今晚|晚上?)\s*((?:0?[1-9]|1[01])[:点].*)")


class When(NamedTuple):
    trigger: str
    repeats: bool = False
    seconds: int = 0  # Of a delay, or since midnight.

    def __str__(self) -> str:
        """`parse` reads this back."""
        return "every " * self.repeats + self._moment()

    def _moment(self) -> str:
        if self.trigger == TIME_OF_DAY:
            return f"{self.seconds // 3600:02}:{self.seconds // 60 % 60:02}"
        if self.trigger != DELAY:
            return self.trigger
        unit, size = next(
            each for each in zip("dhms", (86400, 3600, 60, 1), strict=True) if not self.seconds % each[1]
        )
        return f"{self.seconds // size}{unit}"

    def next_time(self, now: float) -> float | None:
        """The Unix time at which it is next due, if the daemon's clock decides that."""
        if self.trigger == DELAY:
            return now + self.seconds
        if self.trigger != TIME_OF_DAY:
            return None
        midnight = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)
        times = ((midnight + timedelta(days, self.seconds)).timestamp() for days in range(3))
        return next(each for each in times if each > now)

    def in_words(self, words: Words) -> str:
        if self.trigger == DELAY:
            phrase = ("每 {}", "every {}") if self.repeats else ("{}后", "after {}")
            return words.say(phrase, span(words, self.seconds))
        if self.trigger == TIME_OF_DAY:
            return words.say(
                ("每天 {}", "each day at {}") if self.repeats else ("{}", "at {}"), self._moment()
            )
        said = words.say(_NAMED[self.trigger][0])
        return words.say(("每次{}", "each time, {}"), said) if self.repeats else said


def span(words: Words, seconds: int) -> str:
    """Exactly, where `Words.duration` would call two and a half hours two."""
    parts = []
    for size, unit in _UNITS.items():
        count, seconds = divmod(seconds, size)
        parts += [words.say(unit, count)] if count else []
    return " ".join(parts) or words.duration(0)


def is_at_once(text: str | None) -> bool:
    """Models fill every argument in."""
    return text is None or text.strip().casefold() in _AT_ONCE


@lru_cache(1024)
def parse(text: str) -> When:
    typed = with_digits(text[:MAX_LENGTH])
    every = _EVERY.match(typed)
    moment = _FILLERS.sub("", typed[every.end() :] if every else typed)
    if len(text) > MAX_LENGTH or (when := _moment(moment, bool(every))) is None:
        raise _refusal(f"'{inline(text, 60)}' is no time for an order. It takes {CHOICES}", "bad_when")
    if when.repeats and when.trigger == LOADED:
        raise _refusal("an order for when she is loaded cannot repeat", "bad_when")
    if when.trigger == DELAY and not (SHORTEST_REPEAT if when.repeats else 1) <= when.seconds < SINGLE_LASTS:
        raise _refusal(
            "a delay must be under 7 days, and an order repeats once a minute at most", "bad_delay"
        )
    return when


def _moment(text: str, repeats: bool) -> When | None:
    if trigger := _TRIGGER_OF.get(re.sub(r"[\s_-]|了?时$", "", text)):
        return When(trigger, repeats)
    if half := _HALF_OF_DAY.fullmatch(text):
        text = half[2] + ("am" if half[1] else "pm")
    if clock := _CLOCK.fullmatch(text):
        hour, minute = int(clock[1]), int(clock[2] or (30 if clock[3] else 0))
        if minute > 59 or hour > (12 if clock[4] else 23):
            return None
        hour = hour % 12 + 12 * (clock[4] == "p") if clock[4] else hour
        return When(TIME_OF_DAY, repeats, hour * 3600 + minute * 60)
    if not re.search(r"[^0-9.\s]$", text):  # A bare number could be minutes, or an hour of the day.
        return None
    try:  # "every hour" has no number.
        return When(DELAY, repeats, round(parse_duration(text if re.match("[0-9.]", text) else f"1{text}")))
    except ValueError:
        return None


def _refusal(problem: str, reason: str) -> Invalid:
    return Invalid(f"Not ordered: {problem}.", argument="when", reason=reason)
