"""Which maids a player's message names. It only orders a prompt, so a wrong guess costs little."""

import re
from collections import Counter
from collections.abc import Iterable

from bridge.base.text import is_part, name_key

MAX_MESSAGE = 2000
MAX_SHARED = 3  # A piece that more names than this have, names nobody.
_ANY_MAID = re.compile(r"女[仆僕]|メイド|\bmaids?\b")  # So that 我的女仆 does not name 大正女仆酒狐.


def named_in(message: str, names: Iterable[str]) -> dict[str, int]:
    """For each name that the message has: 0 if it has the whole name, and 1 if only a telling piece of it."""
    message = message[:MAX_MESSAGE]
    whole_message = "".join(name_key(message[start : start + 200]) for start in range(0, len(message), 200))
    in_message = _pieces(message)
    pieces = {name: _pieces(name[:100]) & in_message for name in set(names)}
    shared = Counter(piece for each in pieces.values() for piece in each)
    found = {}
    for name, own in pieces.items():
        if is_part(name_key(name), whole_message):
            found[name] = 0
        elif any(shared[piece] <= MAX_SHARED for piece in own):
            found[name] = 1
    return found


def _pieces(text: str) -> set[str]:
    """Its words of three or more Latin letters, and each pair of other letters, as Chinese has no spaces."""
    text = _ANY_MAID.sub(" ", text.casefold())
    return {*re.findall(r"[a-z]{3,}", text), *re.findall(r"(?=([^\W\x00-\x7f\d]{2}))", text)}
