"""Text for people, in Chinese or in English. A phrase lives beside the code that says it."""

import locale
import os
from collections.abc import Iterable
from typing import NamedTuple

from bridge.base.text import one_line

Phrase = tuple[str, str]  # Chinese, English.

_DAYS: Phrase = ("{} 天", "{} days")
_HOURS: Phrase = ("{} 小时", "{} h")
_MINUTES: Phrase = ("{} 分钟", "{} min")
_SECONDS: Phrase = ("{} 秒", "{} s")


class Words(NamedTuple):  # Not attrs, which the command line should not wait for.
    """`prefix` is what stands before a command's name in this bot, such as `/maid ` or `/maid.`."""

    language: str = "en"
    prefix: str = "/maid "

    @property
    def is_english(self) -> bool:
        return self.language.strip().lower().startswith("en")

    def say(self, phrase: Phrase, /, *values: object, **named: object) -> str:
        """A phrase writes a command as `/maid.name`. The values are put in as they are."""
        prefix = self.prefix.replace("{", "{{").replace("}", "}}")
        return phrase[self.is_english].replace("/maid.", prefix).format(*values, **named)

    def joined(self, parts: Iterable[str]) -> str:
        return self.say(("、", ", ")).join(parts)

    def sentences(self, parts: Iterable[str]) -> str:
        return self.say(("", " ")).join(filter(None, parts))

    def named(self, name: str, text: str) -> str:
        return self.say(("{}：{}", "{}: {}"), name, text)

    def noted(self, text: str, *notes: str) -> str:
        """The notes follow in brackets. Empty ones are left out."""
        joined = self.joined(filter(None, notes))
        return self.say(("{}（{}）", "{} ({})"), text, joined) if joined else text

    def duration(self, seconds: float) -> str:
        """Coarse on purpose: the fewer ways a prompt can differ, the more often its cache hits."""
        for unit, size in ((_DAYS, 86400), (_HOURS, 3600), (_MINUTES, 60)):
            if seconds >= 2 * size:
                return self.say(unit, int(seconds // size))
        return self.say(_SECONDS, round(seconds))

    def ago(self, seconds: float) -> str:
        return self.say(("{}前", "{} ago"), self.duration(seconds))


ENGLISH = Words()


def at_the_terminal(language: str | None = None) -> Words:
    """`language` is a code of Minecraft's. Without it, the locale decides, which Windows names in words."""
    named = (os.environ.get(each) for each in ("LC_ALL", "LC_MESSAGES", "LANG"))
    language = language or next(filter(None, named), None) or locale.setlocale(locale.LC_CTYPE)
    return Words("zh" if language.lower().startswith(("zh", "lzh", "chinese")) else "en", "/maid.")


def plain(text: object, limit: int = 60) -> str:
    """Text from a game or a user, as a short part of one line."""
    line = " ".join(one_line(str(text)).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
