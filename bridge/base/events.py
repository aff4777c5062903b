"""What happens inside the daemon, as frozen records, and the one object that publishes them.

A record is stamped when it happens. `time` is Unix time, `maid` her UUID, and `owner` the owner that she had
then, so who may see a record never depends on when it is read.
"""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from bridge.base.methods import LinkState
from protocol.codes import Code
from protocol.messages import Changes, Pair, PairingAnswer, Unpair

log = logging.getLogger(__name__)


# "stayed" means that she was in the world all along: renamed, given away, or there before a restart.
How = Literal["new", "returned", "stayed"]


class Arrived(NamedTuple):
    """She is in the mirror under a name or an owner that she did not have there a moment ago."""

    server: str
    time: float
    maid: str
    owner: str | None
    name: str
    how: How


class Departed(NamedTuple):
    server: str
    time: float
    maid: str
    owner: str | None
    name: str
    reason: str
    seen: bool  # Whether the game gave that reason.


class Revived(NamedTuple):
    server: str
    time: float
    maid: str
    owner: str | None
    name: str
    was: str
    guessed: bool
    restored: bool = False  # A restored world has brought back this older UUID, so it is no revival.


class Forgotten(NamedTuple):
    """The mirror has dropped a departed maid's record."""

    server: str
    time: float
    maid: str
    owner: str | None


class ValuesChanged(NamedTuple):
    """All the values that one frame changed. They stay one plain dict, because this is the hot path."""

    server: str
    time: float
    changes: Changes
    owners: Sequence[str | None]  # Of the maids in `changes`, in that order.


class CatalogChanged(NamedTuple):
    server: str
    time: float


class StateChanged(NamedTuple):
    server: str
    time: float
    before: LinkState
    state: LinkState


class WorldOpened(NamedTuple):
    """The game has said hello, from the same world as before or from another."""

    server: str
    time: float
    is_other: bool
    is_new: bool


class MaidsMoved(NamedTuple):
    """The open world has reported maids whose records were in another. It comes before any news of them."""

    server: str
    time: float
    before: str
    world: str
    owners: frozenset[str]
    is_whole: bool  # That other world had no id, and has turned out to be this one. All its maids have moved.


class FrameSeen(NamedTuple):
    server: str
    time: float
    direction: str  # "in" or "out"
    data: bytes | str


class CommandEnded(NamedTuple):
    server: str
    time: float
    maid: str
    owner: str | None
    name: str
    who: str  # The caller's name.
    tool: str
    args: str  # As JSON, and cut short.
    code: Code
    seconds: float
    chat_prefix: str  # The caller's. Only that caller and the socket may see the next two.
    chat: str | None
    player: str | None


class OrderEnded(NamedTuple):
    """One run of an order for later has had its outcome, or the order has ended without one."""

    server: str
    time: float
    maid: str
    owner: str | None
    name: str
    data: Mapping[str, Any]
    chat_prefix: str


class Spoke(NamedTuple):
    """She was made to speak."""

    server: str
    time: float
    maid: str
    owner: str | None
    name: str
    who: str
    text: str
    reply_to: int | None
    code: Code  # UNKNOWN if nothing proves that the game showed it.
    voice: str | None  # The chat that had her voice when she was asked to speak.


class LineUnheard(NamedTuple):
    """A player spoke to her, and no agent will get the line in time."""

    server: str
    time: float
    maid: str
    owner: str | None
    run: str
    n: int
    reason: str


class GameEvent(NamedTuple):
    """An event from the game, on either dialect. It may come again, until `EventsStored` has covered it."""

    server: str
    time: float
    maid: str
    owner: str | None
    name: str
    run: str
    n: int  # It counts from 1 within `run`, with no gaps unless events were lost.
    kind: str | None  # None if the event was malformed. Then only `run` and `n` mean anything.
    data: Mapping[str, Any]


class EventsStored(NamedTuple):
    """Every `GameEvent` of this run, up to `n`, is on disk."""

    server: str
    time: float
    run: str
    n: int


class PairingTyped(NamedTuple):
    """A player has typed one of the mod's commands for pairing, and waits to be told the outcome."""

    server: str
    world: str
    frame: Pair | Unpair
    answer: Callable[[PairingAnswer], None]


Event = (
    Arrived
    | Departed
    | Revived
    | Forgotten
    | ValuesChanged
    | CatalogChanged
    | StateChanged
    | WorldOpened
    | MaidsMoved
    | FrameSeen
    | CommandEnded
    | OrderEnded
    | Spoke
    | LineUnheard
    | GameEvent
    | EventsStored
    | PairingTyped
)
E = TypeVar("E", bound=Event)


class Events:
    """Listeners are called at once, in the publisher's task. So they must be quick, and cannot await."""

    def __init__(self, now: Callable[[], float] = time.time) -> None:
        self.now = now
        # Tuples, so that a listener may come or go while an event is being published.
        self._listeners: dict[type, tuple[Callable[[Any], None], ...]] = {}

    def listen(self, kind: type[E], listener: Callable[[E], None]) -> None:
        self._listeners[kind] = (*self._listeners.get(kind, ()), listener)

    def stop_listening(self, kind: type[E], listener: Callable[[E], None]) -> None:
        self._listeners[kind] = tuple(each for each in self._listeners.get(kind, ()) if each != listener)

    def publish(self, event: Event) -> None:
        for listener in self._listeners.get(type(event), ()):
            try:
                listener(event)
            except Exception:  # Neither the publisher nor the other listeners pay for one listener's fault.
                log.exception("internal error in a listener of %s", type(event).__name__)
