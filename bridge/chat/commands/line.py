"""Splits what somebody typed into words, and reads the small words that several commands take."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from bridge.base.text import one_line, parse_span

MENTION = "\ufffc"  # A plugin writes this where a member is mentioned.
MAX_WORDS = 20
MAX_LINE = 300

# What people put around a word: brackets that they copy from the help, quotes and punctuation.
_AROUND = " []<>(){}【】《》〈〉「」『』\"'`“”‘’,、;:=.。!?"
# A word keeps its punctuation, since that may belong to a maid's name.
_BETWEEN_WORDS = re.compile(r"\s+|(?<=[,，、;；：])|(?<=[\]>)】》］＞）])(?=[\[<(【《［＜（])")
_MENTION = re.compile(f"{MENTION}(?:\\s*(?:的女仆|的|['’]s(?: maids?)?)(?!\\S))?")
_ON = ("on", "true", "yes", "开", "开启", "打开", "是")
_OFF = ("off", "false", "no", "关", "关闭", "否")
_CONFIRM = ("confirm", "确认")


def split(line: str) -> list[str]:
    """A mention becomes a word of its own: the mark and its number."""
    numbers = iter(range(len(line)))
    line = _MENTION.sub(lambda _: f" {MENTION}{next(numbers)} ", one_line(line))
    return [word for word in _BETWEEN_WORDS.split(line) if word]


def bare(*given: str) -> str:
    """The words without what stands around each."""
    return " ".join(filter(None, (unicodedata.normalize("NFKC", word).strip(_AROUND) for word in given)))


def as_sentence(given: Sequence[str]) -> str:
    """The words again, with no space where `split` has only cut behind a mark, as in `好，走` or `1,000`."""
    return re.sub(r"(?<=[，、；：]) |(?<=[0-9],) (?=[0-9])", "", " ".join(given))


def keyword(*given: str) -> str:
    """What is compared with our own words."""
    return bare(*given).casefold()


def player_name(word: str) -> str:
    """A server that lets in players of the Bedrock edition puts a dot before their names."""
    return "." * word.startswith(".") + bare(word)


def switch(*given: str) -> bool | None:
    return True if keyword(*given) in _ON else False if keyword(*given) in _OFF else None


def number(*given: str) -> int | None:
    found = re.fullmatch("#?([0-9]{1,9})", keyword(*given))
    return int(found[1]) if found else None


def seconds(*given: str) -> float | None:
    """From `30m`, `2天` or `今天`. A number alone is hours."""
    text = keyword(*given)
    try:
        return parse_span(f"{text}h" if re.fullmatch("[0-9.]+", text) else text) or None
    except ValueError:
        return None


def without_last(given: Sequence[str], keywords: Collection[str] = _CONFIRM) -> tuple[list[str], str]:
    """The words before a last one that is among the keywords, and that keyword, or else all and ""."""
    last = keyword(*given[-1:])
    return (list(given[:-1]), last) if last in keywords else (list(given), "")
