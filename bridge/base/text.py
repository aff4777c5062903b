"""Makes text from a game, a player or a plugin safe for a prompt, a log or a terminal."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, time

MAX_INLINE = 2000

_TAG_START = re.compile(
    r"<(?=[\s/\u200b-\u200f\u2060\ufeff]*+(?:plugin_runtime_)?context(?![a-z0-9_]))", re.IGNORECASE
)
# The game hides the sign and whatever follows it. Mods add colours such as §#FF88AA.
_COLOUR_CODE = re.compile("§(?:#[0-9a-f]{6}|.)?", re.IGNORECASE)
_BREAK = re.compile("\r\n|[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
# Characters that Python calls printable, but that show nothing: fillers and selectors.
_BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\uffa0\U000e0000-\U000e0fff"
# Terminal controls, characters that reorder or hide text, and halves of surrogate pairs.
_CONTROLS = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb"
    "\ud800-\udfff\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
)
_CONTROL = re.compile(f"[{_CONTROLS}{_BLANKS}]")
# Emoji and some scripts need one or two of these after a character of theirs. More could carry hidden text.
_JOINERS = "\u200c\u200d\ufe00-\ufe0f"
_JOINER = re.compile(f"[{_JOINERS}]")
_STRAY_JOINERS = re.compile(f"(?<![^\x00-\x7f])[{_JOINERS}]++(?!\u20e3)|(?<=[{_JOINERS}]{{2}})[{_JOINERS}]+")
_MAY_HIDE = re.compile(f"[§{_BLANKS}{_JOINERS}]")
_DURATION_PART = re.compile(r"([0-9]{1,12}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})\s*([^0-9.\s]*)\s*")
_NUMERAL = re.compile(
    r"(?<![0-9.])(?:([二三四五六七八九]?十)?([一二两三四五六七八九]?)|半)(?=个?小时|[秒分点天周])"
)
_DIGITS = dict(zip("一二两三四五六七八九", (1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_MODEL_KEY = re.compile(
    r"(?<![a-z0-9_.])model\.[a-z0-9_-]{1,64}\.([a-z0-9][a-z0-9_./-]{0,200}?)\.name(?![a-z0-9_])"
)
_SECONDS_IN = {
    unit: seconds
    for seconds, units in {
        0.001: "ms,毫秒",
        1: ",s,sec,secs,second,seconds,秒",
        60: "m,min,mins,minute,minutes,分,分钟",
        3600: "h,hr,hrs,hour,hours,时,小时,个小时",
        86400: "d,day,days,天",
        604800: "w,week,weeks,周",
    }.items()
    for unit in units.split(",")
}


def defuse(text: str) -> str:
    """Keep text from opening or closing the two tags that the model trusts. Nothing else changes."""
    return _TAG_START.sub("&lt;", text) if "<" in text else text


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… [{len(text) - limit} more characters cut]"


def _is_all_visible(text: str) -> bool:
    return text.isprintable() and (text.isascii() or not _MAY_HIDE.search(text))


def one_line(text: str, limit: int = MAX_INLINE) -> str:
    """For logs and tables: no line breaks, nothing that a player cannot see, and a bounded length."""
    if not _is_all_visible(text):
        text = _STRAY_JOINERS.sub("", _COLOUR_CODE.sub("", _CONTROL.sub("", _BREAK.sub(" ", text))))
    return cut(text, limit)


def inline(text: str, limit: int = MAX_INLINE) -> str:
    """For a line of a prompt. Defusing comes last, since removing a character could form a tag."""
    return defuse(one_line(text, limit))


def joined(text: str) -> str:
    """A summary as one line, without the indentation of the lines that it had."""
    return inline(" ".join(text.split()))


def escape_controls(text: str) -> str:
    """For whole texts and JSON on a terminal: lines stay, and controls become JSON's escapes."""
    return _CONTROL.sub(_as_escape, text)


def _as_escape(character: re.Match[str]) -> str:
    units = character[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)


def without_bearer(token: str) -> str:
    """People copy a token along with the start of the header that it stood in."""
    return re.sub(r"(?i)^\s*(?:authorization:\s*)?(?:bearer\s+)+", "", token)


def hide_token(text: str, token: str | None) -> str:
    """A peer may echo the token. One of a few letters is no secret, and would garble everything."""
    return text.replace(token, "(token)") if token and len(token) > 3 else text


def keys_as_words(text: str) -> str:
    """For the game's own text: `model.touhou_little_maid.hakurei_reimu.name` becomes `Hakurei Reimu`."""
    if "model." not in text:
        return text
    return _MODEL_KEY.sub(lambda key: " ".join(map(str.capitalize, re.findall("[a-z0-9]+", key[1]))), text)


def name_key(name: str) -> str:
    """What is compared when a name is looked up: case, width, colour and spacing do not count."""
    if len(name) > 256 or not _is_all_visible(name):
        name = _JOINER.sub("", one_line(name, 256))
    if name.isascii():
        return name.lower().replace(" ", "")
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def is_part(part: str, whole: str) -> bool:
    """Both are name keys. A part never splits a number, so `2号` is no part of `女仆12号`."""
    if part not in whole:
        return False
    before = r"(?<!\d)" if part[:1].isdigit() else ""
    after = r"(?!\d)" if part[-1:].isdigit() else ""
    return bool(part) and (not (before or after) or bool(re.search(before + re.escape(part) + after, whole)))


def listed(names: Iterable[str], most: int = 64) -> str:
    """Choices, for an error message."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return (", ".join(inline(name, 200) for name in names[:most]) or "none") + more


def with_digits(text: str) -> str:
    """A time with digits for `十五分钟`, `半小时` or `八点`, and in one width and case."""

    def number(found: re.Match[str]) -> str:
        tens = _DIGITS.get(found[1][0], 1) if found[1] else 0
        return "0.5" if found[0] == "半" else found[0] and str(10 * tens + _DIGITS.get(found[2], 0))

    return _NUMERAL.sub(number, unicodedata.normalize("NFKC", text).casefold().strip())


def parse_duration(text: str) -> float:
    """Seconds, from what people type: `90`, `500ms`, `30m`, `1.5 hours`, `1h30m` or `8小时`."""
    parts = _DURATION_PART.findall(text := with_digits(text))
    units = [unit for _, unit in parts]
    # Only the last number may lack a unit: `1.5.2` and `1 000` are no sums.
    if not parts or _DURATION_PART.sub("", text) or "" in units[:-1] or set(units) - _SECONDS_IN.keys():
        raise ValueError("it must be a time such as 90s, 30m, 8h or 2d")
    return sum(float(number) * _SECONDS_IN[unit] for number, unit in parts)


def parse_span(text: str) -> float:
    """How many seconds back somebody wants to look: a duration, or `today`."""
    if with_digits(text) not in ("today", "今天", "今日"):
        return parse_duration(text)
    now = datetime.now()
    return now.timestamp() - datetime.combine(now, time.min).timestamp()


def version_numbers(version: str) -> tuple[int, ...]:
    """For comparing: the numbers that a version starts with, so (1, 5) for `1.5.0-forge+mc1.20.1`."""
    found = re.match(r"\s*v?([0-9]{1,9}(?:\.[0-9]{1,9}){0,9})", version)
    return tuple(map(int, re.sub(r"(\.0+)+$", "", found[1]).split("."))) if found else ()
