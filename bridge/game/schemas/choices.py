"""Finds which of a list of ids a word means."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache
from types import MappingProxyType

from bridge.base.text import one_line
from bridge.game.schemas import game_words as names
from bridge.game.schemas.catalog import task_path

Aliases = Mapping[str, str]  # A word -> the id that it stands for.
NO_ALIASES: Aliases = MappingProxyType({})
MAX_WORD = 256  # Characters that are compared.

_SEPARATORS = re.compile(r"[\s_-]+")
_AROUND = "\"'`“”‘’「」『』.。!"
# The game's namespace as models misspell it, and the words that people put around a task's name.
_PADDING = re.compile(
    r"(?:(?:touhoulittlemaid|minecraft|tlm|maid):|去|开始|go|start)?(.+?)(?:模式|任务|吧|去|mode|task)?"
)


def loosen(word: str) -> str:
    """What is compared: width, case, spacing, colour codes and quotes do not count."""
    return _loosen(word[:MAX_WORD])


@lru_cache(maxsize=2048)
def _loosen(word: str) -> str:
    word = unicodedata.normalize("NFKC", one_line(word))
    return _SEPARATORS.sub("", word.casefold()).strip(_AROUND)


def _by_word(words: Mapping[str, str]) -> dict[str, str]:
    return {loosen(word): id for id, text in words.items() for word in text.split()}


_COMMAND_WORDS = _by_word(
    {id: f"{zh} {loosen(en)} {more}" for id, (zh, en, more) in (names.TASKS | names.SCHEDULES).items()}
)
CATEGORY_WORDS = _by_word(names.CATEGORY_WORDS)
TOOL_WORDS = _by_word(names.TOOL_WORDS)


def meanings(
    given: str, ids: Collection[str], aliases: Aliases = NO_ALIASES, words: Mapping[str, str] = _COMMAND_WORDS
) -> list[str]:
    """The ids that fit best. An id beats an alias, that an id's path, and that one of `words`."""
    if given in ids:
        return [given]
    if not (word := loosen(given)):
        return []
    loose = {id: loosen(id) for id in ids}

    def fits(word: str, aliases: Aliases) -> list[str]:
        if found := [id for id in ids if loose[id] == word]:
            return found
        targets = [target for alias, target in aliases.items() if loosen(alias) == word]
        if found := [id for target in targets for id in meanings(target, ids, NO_ALIASES, words)]:
            return list(dict.fromkeys(found))
        if found := [id for id in ids if task_path(loose[id]) == word]:
            return found
        return [words[word]] if words.get(word) in loose else []

    if found := fits(word, aliases):
        return found
    # Only the game's own words are padded. In an add-on's list, "goat" must not be read as "go at".
    bare = _PADDING.fullmatch(word)
    return [id for id in fits(bare[1], aliases) if ":" in id or id in words.values()] if bare else []
