"""One add-on's bad value must not darken a server: values are mended, and the key is noted."""

from itertools import chain
from typing import Any

from protocol.errors import ProtocolError
from protocol.limits import MAX_VALUE_LENGTH
from protocol.messages import Changes

MAX_FLAWS = 32

# Item key -> what was wrong with a value of it. The newest are kept.
Flaws = dict[str, str]


def are_plain(changes: Changes, keys: frozenset[str]) -> bool:
    """Whether every change sets a known key to a string.

    Both passes run in C. A Python loop over the changes would cost more than decoding them.
    """
    try:
        "".join(chain.from_iterable(map(dict.values, changes.values())))
    except TypeError:
        return False
    return keys.issuperset(chain.from_iterable(changes.values()))


def mend_changes(changes: dict[Any, Any], keys: frozenset[str], flaws: Flaws) -> dict[str, str | None]:
    mended: dict[str, str | None] = {}
    for key, value in changes.items():
        if key not in keys:
            if type(key) is not str:
                raise ProtocolError("a maid's values have a key that is not a string")
            _note(flaws, key, "is not in the catalog, so it is dropped")
            continue
        if type(value) is str:
            if len(value) > MAX_VALUE_LENGTH:
                value = value[:MAX_VALUE_LENGTH]
                _note(flaws, key, f"had a value over {MAX_VALUE_LENGTH} characters, which was cut")
            elif "\ufffd" in value:
                _note(flaws, key, "had a value that is not UTF-8")
        elif value is not None:
            value = None
            _note(flaws, key, "had a value that is not a string, which counts as nil")
        mended[key] = value
    return mended


def mend_values(values: dict[Any, Any], keys: frozenset[str], flaws: Flaws) -> dict[str, str]:
    return {key: value for key, value in mend_changes(values, keys, flaws).items() if value is not None}


def difference(old: dict[str, str], new: dict[str, str]) -> dict[str, str | None]:
    """The changes that turn `old` into `new`."""
    changes: dict[str, str | None] = {key: value for key, value in new.items() if old.get(key) != value}
    return changes | dict.fromkeys(old.keys() - new.keys())


def _note(flaws: Flaws, key: str, flaw: str) -> None:
    flaws[key[:80]] = flaw
    if len(flaws) > MAX_FLAWS:
        del flaws[next(iter(flaws))]
