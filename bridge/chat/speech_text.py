"""Turns what a model wrote into the plain words of a chat bubble.

A Markdown parser would not do: it takes `>_<` for a quote, `2*3*4` for emphasis, and the arm off `\\(^o^)/`.
So each mark is removed only where it can be nothing else.
"""

import re

from bridge.base.text import cut, defuse, one_line
from protocol.limits import MAX_SPEECH_LENGTH

MAX_POST = 2000
_LONGEST = 10 * MAX_SPEECH_LENGTH
_THINKING = r"(?:think|thinking|thought|reasoning)"
_END_OF_THINKING = re.compile(rf"</{_THINKING}>", re.IGNORECASE)
_CALL = re.compile(r"<(tool_call|function_calls)>.{0,4000}?</\1>", re.IGNORECASE | re.DOTALL)
# From one of these on, nothing is for the player: thinking that was cut off, or a call of a tool as text.
_NOT_SPEECH = re.compile(
    rf"<{_THINKING}>|<tool_call>|<function_calls>|<[|｜]{{1,2}} ?(?:DSML|tool[▁_ ]call)", re.IGNORECASE
)
# A bot's other plugins ask the model for a mood or a sticker, and take it out only of the bot's own replies.
_TAG_OF_PLUGIN = re.compile(
    r"&&[\w-]{1,40}&&"
    r"|\[(?:emo|emotion|mood|meme|sticker|favou?r|表情包?|情绪|好感度) ?[:：][^\[\]\n]{0,200}\]",
    re.IGNORECASE,
)
_NO_WORDS = re.compile(r"```[\w+-]*|-{3,}|\*{3,}|_{3,}|={3,}|\|(?: *:?-{2,}:? *\|)+")
_HEADING_OR_QUOTE = re.compile(r"#{1,6} +|> +(?=[\w*])")
_BULLET = re.compile(r"[-*+•] +(?=[^\W_]|\*\*|[`\[\"“「])")
_TABLE_ROW = re.compile(r"\| (.+ \| .+) \|")
_MARKED_WORDS = [
    re.compile(pattern)
    for pattern in (
        r"!?\[([^\[\]]{1,200})\]\(https?://[^ ()]{1,500}\)",
        r"`([\w/][\w :./=,-]{0,200})`",
        r"(?<![0-9A-Za-z*])\*{2,3}(?=[^\s*])([^*]{1,500})(?<=\S)\*{2,3}(?![0-9])",
        r"(?<![\w*(])\*([^\W_][^*]{0,500}[\w.!?。！？])\*(?![\w*])",
        r"(?<!\S)__?([^\W_][^_]{0,500}[^\W_])__?(?![^\s.,:;!?])",
    )
]


def spoken(text: str) -> str:
    """One line with no thinking, markup, colour codes or tags of ours. It is never cut."""
    text = _after_thinking(text)
    if len(text) <= _LONGEST:  # A longer one is refused whatever it holds.
        text = _without_markdown(_without_asides(text))
    return defuse(" ".join(one_line(text, len(text)).split()))


def for_bubble(text: str) -> str:
    """As `spoken`, and cut to fit, for an answer that no model will shorten."""
    text = spoken(_after_thinking(text)[:_LONGEST])
    return text if len(text) <= MAX_SPEECH_LENGTH else text[: MAX_SPEECH_LENGTH - 1] + "…"


def for_chat(text: str) -> str:
    """A model's words for a post. They keep their lines and their Markdown."""
    lines = _without_asides(_after_thinking(text)[:_LONGEST]).splitlines()
    return cut("\n".join(one_line(line, _LONGEST).rstrip() for line in lines).strip(), MAX_POST)


def _after_thinking(text: str) -> str:
    return _END_OF_THINKING.split(text)[-1]


def _without_asides(text: str) -> str:
    return _TAG_OF_PLUGIN.sub("", _NOT_SPEECH.split(_CALL.sub(" ", text), maxsplit=1)[0])


def _without_markdown(text: str) -> str:
    lines: list[str] = []
    after_an_item = False
    for line in filter(None, map(str.strip, text.splitlines())):
        if _NO_WORDS.fullmatch(line) and line != text.strip():
            continue
        row, bullet = _TABLE_ROW.fullmatch(line), _BULLET.match(line)
        if row:
            line = ", ".join(cell.strip() for cell in row[1].split("|"))
        elif mark := bullet or _HEADING_OR_QUOTE.match(line):
            line = line[mark.end() :]
        for marked in _MARKED_WORDS:
            line = marked.sub(r"\1", line)
        if after_an_item and lines[-1][-1:].isalnum():  # Or the items would run into each other.
            lines[-1] += ";"
        lines.append(line)
        after_an_item = bool(row or bullet)
    return " ".join(lines)
