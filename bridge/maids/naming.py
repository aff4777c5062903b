"""The name under which a maid is shown to a model: the friendliest one that is sure to find her again."""

from collections.abc import Iterator, Sequence

from bridge.base.text import inline, is_part, name_key
from bridge.maids import chooser
from bridge.maids.caller import Caller
from bridge.maids.chooser import MIN_TAG_LENGTH, TAG, Chooser
from bridge.maids.directory import MaidRecord

MAX_NAME = 100
MAX_NAMESAKES = 100  # Beyond this many, trying short handles would cost more than it saves.


class Handles:
    """For one reply. A handle finds her with or without the chat, whichever player is speaking."""

    def __init__(self, chooser: Chooser, caller: Caller, peers: Sequence[MaidRecord]) -> None:
        """`peers` are the maids who are shown beside her."""
        self._chooser, self._caller = chooser, caller
        self._owners_by_name: dict[str, set[str]] = {}
        self._made: dict[tuple[str, str], str] = {}
        if len({her.owner for her in peers}) > 1:
            for her in peers:
                for name in (her.maid.name, *her.aliases):
                    self._owners_by_name.setdefault(name_key(name), set()).add(her.owner)

    def of(self, her: MaidRecord) -> str:
        if her.key not in self._made:
            fitting = (each for each in self._tries(her) if self._finds(each, her))
            self._made[her.key] = next(fitting, f"{her.server}/{inline(her.id)}")
        return self._made[her.key]

    def _tries(self, her: MaidRecord) -> Iterator[str]:
        name, id = inline(her.maid.name, MAX_NAME).strip(), inline(her.id)
        key = name_key(name)
        links, _ = self._chooser.split(self._caller, "", None)
        if key and sum(len(link.mirror.index.by_name.get(key, ())) for link in links) <= MAX_NAMESAKES:
            if not self._is_shadowed(key, her.owner):
                yield from (name, f"{her.server}/{name}")
            yield from (f"{name}{TAG}{id[:length]}" for length in (MIN_TAG_LENGTH, 8))
        yield from (f"{name}{TAG}{id}", f"{her.server}/{name}{TAG}{id}")

    def _is_shadowed(self, key: str, owner: str) -> bool:
        """Whether another owner could mean a maid of his by this name, since his own are tried first."""
        return any(
            key in whole and owners != {owner} and is_part(key, whole)
            for whole, owners in self._owners_by_name.items()
        )

    def _finds(self, handle: str, her: MaidRecord) -> bool:
        caller = self._caller
        links, name = self._chooser.split(caller, handle, None)
        found = chooser.by_id(caller, links, name) or chooser.by_tag(caller, links, name)
        found = found or chooser.by_whole_name(name, chooser.namesakes(caller, links, name_key(name)))
        return [each.key for each in chooser.best_of(found)] == [her.key]
