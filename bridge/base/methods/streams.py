"""The methods that stream what a game sends, and their items."""

from typing import Any, Literal, TypedDict

from bridge.base.methods.daemon import CommandRecord, LinkState
from bridge.base.methods.declare import Route, Stream
from bridge.base.methods.params import HerOwner, Keys, MaidName, ServerName


class _MaidEvent(TypedDict):
    server: str
    maid: str


class ChangeEvent(_MaidEvent):
    type: Literal["change"]
    data: dict[str, str | None]


class ArrivalData(TypedDict):
    name: str
    owner: str | None


class ArrivalEvent(_MaidEvent):
    type: Literal["arrival"]
    data: ArrivalData


class DepartureData(TypedDict):
    name: str
    reason: str
    seen: bool


class DepartureEvent(_MaidEvent):
    type: Literal["departure"]
    data: DepartureData


class CommandEvent(_MaidEvent):
    type: Literal["command"]
    data: CommandRecord


class LinkData(TypedDict):
    state: LinkState


class LinkEvent(TypedDict):
    type: Literal["link"]
    server: str
    data: LinkData


class CatalogEvent(TypedDict):
    type: Literal["catalog"]
    server: str
    data: dict[str, Any]


class FrameData(TypedDict):
    direction: str
    bytes: int
    frame: Any


class FrameEvent(TypedDict):
    type: Literal["frame"]
    server: str
    data: FrameData


class MissedData(TypedDict):
    count: int


class MissedEvent(TypedDict):
    type: Literal["missed"]
    server: None
    data: MissedData


class ClosedData(TypedDict):
    message: str
    kind: str


class ClosedEvent(TypedDict):
    """The last event of an HTTP stream that the daemon ends."""

    type: Literal["closed"]
    server: None
    data: ClosedData


WatchEvent = (
    ChangeEvent | ArrivalEvent | DepartureEvent | CommandEvent | LinkEvent | CatalogEvent | MissedEvent
)


TraceEvent = FrameEvent | MissedEvent


class Watch(Stream[WatchEvent], name="watch", routes=[Route("GET", "/v1/events")]):
    """Stream changes, arrivals, departures, link states and commands."""

    maid: MaidName | None = None
    owner: HerOwner | None = None
    keys: Keys | None = None
    server: ServerName | None = None


class Trace(Stream[TraceEvent], name="trace"):
    """Stream a server's frames, decoded, in both directions."""

    server: ServerName
