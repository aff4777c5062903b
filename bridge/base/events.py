"""What happens inside the daemon, as frozen records, and the one object that publishes them.

A record is stamped when it happens. `time` is Unix time, `maid` her UUID, and `owner` the owner that she had
then, so who may see a record never depends on when it is read.
"""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeVar

from msgspec import Struct

from bridge.base.methods import LinkState
from protocol.codes import Code
from protocol.messages import Changes, Pair, PairingAnswer, Unpair

log = logging.getLogger(__name__)


# "stayed" means that she was in the world all along: renamed, given away, or there before a restart.
How = Literal["new", "returned", "stayed"]


class Event(Struct, frozen=True):
    server: str
    time: float


class MaidEvent(Event, frozen=True):
    maid: str
    owner: str | None


class NamedMaidEvent(MaidEvent, frozen=True):
    name: str


class Arrived(NamedMaidEvent, frozen=True):
    """She is in the mirror under a name or an owner that she did not have there a moment ago."""

    how: How


class Departed(NamedMaidEvent, frozen=True):
    reason: str
    seen: bool  # Whether the game gave that reason.


class Revived(NamedMaidEvent, frozen=True):
    was: str
    guessed: bool
    restored: bool = False  # A restored world has brought back this older UUID, so it is no revival.


class Forgotten(MaidEvent, frozen=True):
    """The mirror has dropped a departed maid's record."""


class ValuesChanged(Event, frozen=True):
    """All the values that one frame changed. They stay one plain dict, because this is the hot path."""

    changes: Changes
    owners: Sequence[str | None]  # Of the maids in `changes`, in that order.


class CatalogChanged(Event, frozen=True):
    pass


class StateChanged(Event, frozen=True):
    before: LinkState
    state: LinkState


class WorldOpened(Event, frozen=True):
    """The game has said hello, from the same world as before or from another."""

    is_other: bool
    is_new: bool


class MaidsMoved(Event, frozen=True):
    """The open world has reported maids whose records were in another. It comes before any news of them."""

    before: str
    world: str
    owners: frozenset[str]
    is_whole: bool  # That other world had no id, and has turned out to be this one. All its maids have moved.


class FrameSeen(Event, frozen=True):
    direction: str  # "in" or "out"
    data: bytes | str


class CommandEnded(NamedMaidEvent, frozen=True):
    who: str  # The caller's name.
    tool: str
    args: str  # As JSON, and cut short.
    code: Code
    seconds: float
    chat_prefix: str  # The caller's. Only that caller and the socket may see the next two.
    chat: str | None
    player: str | None


class OrderEnded(NamedMaidEvent, frozen=True):
    """One run of an order for later has had its outcome, or the order has ended without one."""

    data: Mapping[str, Any]
    chat_prefix: str


class Spoke(NamedMaidEvent, frozen=True):
    """She was made to speak."""

    who: str
    text: str
    reply_to: int | None
    code: Code  # UNKNOWN if nothing proves that the game showed it.
    voice: str | None  # The chat that had her voice when she was asked to speak.


class LineUnheard(MaidEvent, frozen=True):
    """A player spoke to her, and no agent will get the line in time."""

    run: str
    n: int
    reason: str


class GameEvent(NamedMaidEvent, frozen=True):
    """An event from the game, on either dialect. It may come again, until `EventsStored` has covered it."""

    run: str
    n: int  # It counts from 1 within `run`, with no gaps unless events were lost.
    kind: str | None  # None if the event was malformed. Then only `run` and `n` mean anything.
    data: Mapping[str, Any]


class EventsStored(Event, frozen=True):
    """Every `GameEvent` of this run, up to `n`, is on disk."""

    run: str
    n: int


class PairingTyped(Event, frozen=True):
    """A player has typed one of the mod's commands for pairing, and waits to be told the outcome."""

    world: str
    frame: Pair | Unpair
    answer: Callable[[PairingAnswer], None]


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
