"""What the mirror hands out."""

from typing import NamedTuple

from attrs import field, frozen

from protocol.messages import Catalog, Changes, Maid

UNLOADED = "unloaded"
# Our own reason: she was present when the daemon stopped, and the game has not been heard since.
UNSEEN = "unseen"


@frozen
class Departure:
    """A maid as she was last seen. Times are on the mirror's clock."""

    maid: Maid
    catalog: Catalog
    reason: str
    left_at: float
    true_at: float


@frozen
class Change:
    """What one snapshot or delta did."""

    arrived: dict[str, Maid] = field(factory=dict)
    changed: Changes = field(factory=dict)
    left: dict[str, Departure] = field(factory=dict)
    new_catalog: bool = False


class Freshness(NamedTuple):
    fresh: bool
    age: float  # Seconds since the values were last known to be the game's.
    why: str = ""  # Why they are not fresh, in words for the model.
