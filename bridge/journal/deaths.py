"""Matches the deaths that the state shows with the events that tell of them. Either may come first."""

from bridge.journal.entries import Row
from protocol.limits import MAX_MAIDS

WAIT_FOR_EVENT = 3.0  # Seconds of the game's frames. They come in order, so by then none is on its way.


class Deaths:
    """Those on one server whose mod sends events. Times are on the mirror's clock."""

    def __init__(self) -> None:
        self._told: dict[str, None] = {}  # The UUIDs whose `died` has an entry, the oldest first.
        self._untold: dict[str, tuple[Row, float]] = {}  # An entry in case no event comes, and since when.

    def is_told(self, uuid: str) -> bool:
        return uuid in self._told

    def note_told(self, uuid: str) -> None:
        self._untold.pop(uuid, None)
        self._told[uuid] = None
        if len(self._told) > MAX_MAIDS:
            del self._told[next(iter(self._told))]

    def expect_event(self, draft: Row, now: float) -> Row | None:
        """If too many wait, it gives up on the oldest and returns that."""
        if not self.is_told(draft.maid):
            self._untold[draft.maid] = draft, now
        return self.give_up_on(next(iter(self._untold))) if len(self._untold) > MAX_MAIDS else None

    def wait_anew(self, now: float) -> None:
        """A new connection brings the events that the last one lost."""
        self._untold = {uuid: (draft, now) for uuid, (draft, _) in self._untold.items()}

    def overdue(self, heard_until: float) -> list[str]:
        return [uuid for uuid, (_, since) in self._untold.items() if heard_until - since >= WAIT_FOR_EVENT]

    def give_up_on(self, uuid: str) -> Row | None:
        """The entry that stands in for her event, if one was waited for."""
        draft, _ = self._untold.pop(uuid, (None, 0.0))
        return draft
