"""Keeps text from a game or a user from becoming markup, in a chat or in a prompt.

What could start markup is replaced with its full-width form. People read it the same, and the daemon
ignores width, so a name that was changed here still finds its maid.
"""

import re
import unicodedata

_MARKUP = re.compile(
    r"[@<]"  # Every platform's mentions; Nekro's tags and its separator of messages.
    r"|(?<=[\[【])\s*i(?=d\s*[=:：])"  # Nekro mends "[id:all]" into a mention.
    r"|(?<=CQ)\s*:"  # It does the same for a CQ code, even one without brackets.
    r"|\[(?=SANDBOX_RUN_ENDS)",  # In a script's output, this says how the script ended.
    re.IGNORECASE,
)
_COLOUR_CODE = re.compile("§[0-9a-z]?", re.IGNORECASE)
_MENTION = re.compile(r"\[@id:[^;@\]]*(?:;nickname:([^@\]]*))?@\]|\[CQ:[^\]]*\]")
_FULL_WIDTH = {"@": "＠", "<": "＜", ":": "：", "[": "［"}


def inert(text: str) -> str:
    """For a whole message, after it is put together: two harmless parts can add up to markup."""
    return _MARKUP.sub(lambda match: _FULL_WIDTH.get(match[0][-1], "ｉ"), text)


def plain(text: object, limit: int = 60) -> str:
    """As part of one line, with no colour codes or control characters."""
    line = " ".join(_COLOUR_CODE.sub("", str(text)).split())
    line = "".join(filter(str.isprintable, line))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def without_mentions(text: str) -> str:
    """For the game, where a mention would show as its code."""
    return _MENTION.sub(lambda match: match[1] or "", text)


def keyword(word: object) -> str:
    """What is compared with the plugin's own words: case and width do not count."""
    return unicodedata.normalize("NFKC", str(word)).casefold().strip()
