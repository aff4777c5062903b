"""Whom the chats are bound to. The service's table of bindings writes this, and every mirror reads it."""

from collections import Counter
from weakref import WeakValueDictionary

from bridge.game.mirror.lineage import Lineage

# A server's name and a maid's UUID, or "" and an owner's UUID.
Target = tuple[str, str]


class BoundTargets:
    def __init__(self) -> None:
        # Each counts bindings, and holds no target whose count is 0.
        self.targets: Counter[Target] = Counter()
        self.voices: Counter[Target] = Counter()
        self.lineages: WeakValueDictionary[str, Lineage] = WeakValueDictionary()  # By server.

    def count(self, target: Target, voice: bool, step: int) -> None:
        """`step` is 1 for a binding that is made, and -1 for one that is undone."""
        for counter in (self.targets, self.voices) if voice else (self.targets,):
            counter[target] += step
            if not counter[target]:
                del counter[target]
        if step > 0 and (lineage := self.lineages.get(target[0])) is not None:
            lineage.note_bound(target[1])
