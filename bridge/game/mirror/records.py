"""What the mirror hands out."""

from typing import NamedTuple

from attrs import frozen

from bridge.base.text import inline
from protocol.messages import Catalog, Maid

DIED = "died"
UNLOADED = "unloaded"
# Our own reason: she was present when the daemon stopped or another world was opened, and her world has not
# been heard since.
UNSEEN = "unseen"
VANISHED = "vanished"  # Ours too: she was `removed`, and has stayed away.

_WHY_ABSENT = {
    UNLOADED: "she is unloaded (no player is near her)",
    DIED: "she died",
    VANISHED: "she has vanished, though she was neither killed, stored nor unloaded",
    UNSEEN: "the link to the game has been down since the bridge restarted",
}


@frozen
class Departure:
    """A maid as she was last seen. Times are on the mirror's clock."""

    maid: Maid
    catalog: Catalog
    reason: str
    left_at: float
    true_at: float
    world: str
    seen: bool = True  # Whether the game said why she left. If not, `reason` is UNLOADED or UNSEEN.
    revival_told: bool = False  # Her mod tells of every revival, so nobody is guessed to be her.
    removed_at: tuple[str, int] | None = None  # The game's run and tick, if she left as `removed`.
    glimpsed: bool = False  # Only an event has named this UUID, so she has no values. It is not stored.

    def why(self) -> str:
        """Why she is absent, in words for the model."""
        if self.reason == UNLOADED and not self.seen:
            return "she is gone, and the game did not say why: she may be unloaded, stored or dead"
        return _WHY_ABSENT.get(self.reason) or f"she left the world ({inline(self.reason, 60)})"


class Freshness(NamedTuple):
    fresh: bool
    age: float  # Seconds since the values were last known to be the game's.
    why: str = ""  # Why they are not fresh, in words for the model.
