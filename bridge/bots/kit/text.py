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
# The daemon's rule for what a player cannot see. A test holds this copy to `one_line` in bridge/base/text.py.
_BREAK = re.compile("\r\n|[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff9-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_COLOUR_CODE = re.compile("§(?:#[0-9a-f]{6}|.)?", re.IGNORECASE)
_JOINER = "[\u200c\u200d\ufe00-\ufe0f]"  # An emoji needs one or two. More could carry hidden text.
_STRAY_JOINERS = re.compile(f"(?<![^\x00-\x7f]){_JOINER}++(?!\u20e3)|(?<={_JOINER}{{2}}){_JOINER}+")
_FULL_WIDTH = {"@": "＠", "<": "＜", ":": "：", "[": "［"}
_HOURS_IN = {"": 1, "h": 1, "小时": 1, "m": 1 / 60, "min": 1 / 60, "分钟": 1 / 60, "d": 24, "天": 24}


def visible(text: str) -> str:
    """One line, with only what a player would see of it in the game."""
    return _STRAY_JOINERS.sub("", _COLOUR_CODE.sub("", _HIDDEN.sub("", _BREAK.sub(" ", text))))


def inert(text: str) -> str:
    """For a whole message, after it is put together: two harmless parts can add up to markup."""
    text = "\n".join(map(visible, text.split("\n")))
    return _MARKUP.sub(lambda match: _FULL_WIDTH.get(match[0][-1], "ｉ"), text)


def plain(text: object, limit: int = 60) -> str:
    """As a short part of one line."""
    line = " ".join(visible(str(text)).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def keyword(word: object) -> str:
    """What is compared with the plugin's own words: case and width do not count."""
    return unicodedata.normalize("NFKC", str(word)).casefold().strip()


def hours_in(given: object) -> float | None:
    """From `8`, `8 hours`, `30m` or `2天`."""
    span = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) *(\S*?)(?:ours?|ays?|s)?", keyword(given))
    return min(float(span[1]) * _HOURS_IN[span[2]], 250_000) if span and span[2] in _HOURS_IN else None
