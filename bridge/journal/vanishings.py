"""Which maids have vanished: they were removed, and are still gone after a minute of play.

A false alarm is worse than none. So the minute is counted in the game's own ticks, within the run that
removed her, and judged only on a live link. A pause stops the count, and a restart of the game ends it, since
the world may have been restored. Her record holds all that this needs, so it outlasts the daemon.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import evolve

from bridge.base.text import cut
from bridge.game.mirror.mirror import Mirror
from bridge.game.mirror.records import VANISHED, Departure
from bridge.game.mirror.vitals import CARRIED, DIMENSION_KEY, EMPTY, POSITION_KEY
from protocol.limits import MAX_WORD_LENGTH
from protocol.messages import REMOVED, WORK

GONE_FOR = 60.0
# If the link is back only later than this, she may have returned and been unloaded unseen.
JUDGED_WITHIN = 180.0
TICKS_A_SECOND = 20
MAX_CARRIED = 2000  # Characters for each place where she carries things.
_POSITION = re.compile(r"(-?\d{1,9}), (-?\d{1,9}), (-?\d{1,9})")


class Vanishings:
    """Those on one server."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._removed: dict[str, None] = {}
        self._vanished: set[str] = set()
        for uuid in mirror.departed:
            self.note_departure(uuid)

    def note_departure(self, uuid: str) -> None:
        self.end(uuid)
        if (gone := self._mirror.departed.get(uuid)) is None or uuid in self._mirror.lineage.replaced:
            return
        if gone.reason == VANISHED:
            self._vanished.add(uuid)
        # A jar without this category also says `removed` of some maids who are only put away.
        elif gone.reason == REMOVED and any(each.id == WORK for each in gone.catalog.categories):
            self._removed[uuid] = None

    def end(self, uuid: str) -> bool:
        """She is back, dead or forgotten. Gives whether she had vanished."""
        had_vanished = uuid in self._vanished
        self._vanished.discard(uuid)
        self._removed.pop(uuid, None)
        return had_vanished

    def due(self) -> Iterator[tuple[str, Departure]]:
        """Those who have vanished by now. Their records say so from here on."""
        mirror = self._mirror
        for uuid in list(self._removed) if mirror.state() == "live" else ():
            gone = mirror.departed[uuid]
            run, tick = gone.removed_at or (None, 0)
            played = (mirror.receiver.tick - tick) / TICKS_A_SECOND
            waited = mirror.true_at - gone.left_at
            is_same_game = run is not None and (run, gone.world) == (mirror.receiver.run, mirror.world)
            if not is_same_game or min(played, waited) > JUDGED_WITHIN:
                del self._removed[uuid]
            elif min(played, waited) >= GONE_FOR:
                mirror.departures.add(uuid, evolve(gone, reason=VANISHED))
                self.note_departure(uuid)
                yield uuid, gone


def last_known(values: Mapping[str, str]) -> dict[str, Any]:
    """The data of her entry."""
    data: dict[str, Any] = {}
    if position := _POSITION.fullmatch(values.get(POSITION_KEY, "")):
        data["position"] = [int(each) for each in position.groups()]
    if dimension := values.get(DIMENSION_KEY):
        data["dimension"] = cut(dimension, MAX_WORD_LENGTH)
    things = (values.get(key, EMPTY) for key in CARRIED)
    return data | {"carried": [cut(each, MAX_CARRIED) for each in things if each != EMPTY]}
