"""The kinds that a reader asks for. An add-on's kind may be any word, so none is refused."""

import re
from collections.abc import Iterable

from bridge.base.text import listed, name_key
from bridge.journal.entries import ARRIVED, COMMAND, LEFT, RANKS, REVIVED, SAID, TASK
from protocol.messages import CHAT, DIED, HURT

_OTHER_WORDS = {
    DIED: "death deaths dead die killed 死亡",
    REVIVED: "revival revivals revive 复活",
    HURT: "injury injuries injured damage 受伤",
    LEFT: "leave departure departures 离开",
    ARRIVED: "arrival arrivals arrive 到达",
    TASK: "tasks 任务",
    COMMAND: "commands 命令",
    CHAT: "chats 聊天",
    SAID: "say",
}
_MEANT = {word: kind for kind in RANKS for word in (kind, *_OTHER_WORDS.get(kind, "").split())}


def _meant_by(word: str) -> set[str]:
    return {_MEANT[part] for part in re.split("[,、]", name_key(word)) if part in _MEANT}


def kinds_meant(words: Iterable[str]) -> frozenset[str]:
    """Each word itself, and those of our kinds that it stands for: `Deaths` and `died,hurt` find `died`."""
    return frozenset(kind for word in words for kind in (word, *_meant_by(word)))


def note_on_unknown(words: Iterable[str]) -> str:
    """Empty, unless one of the words stands for none of our kinds."""
    if unknown := [word for word in words if not _meant_by(word)]:
        return f"Only an add-on could record {listed(unknown, 8)}. The usual kinds are: {listed(RANKS)}."
    return ""
