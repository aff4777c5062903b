"""What the methods give. The OpenAPI document's schemas are made from these, under these names."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict

from protocol.codes import Code

LinkState = Literal["connecting", "syncing", "live", "stale"]
Access = Literal["read", "control"]


class MethodInfo(TypedDict):
    method: str
    about: str
    required: list[str]
    optional: list[str]


class ServerStatus(TypedDict):
    """A client that is narrowed by owner gets only the required fields."""

    state: LinkState
    seq: int
    maids: int
    dialect: str
    age: float | None
    tick_rate: float | None
    paused: bool
    departed: NotRequired[int]
    url: NotRequired[str | None]
    mod: NotRequired[str | None]
    last_error: NotRequired[str | None]
    problems: NotRequired[list[str]]
    counters: NotRequired[dict[str, int]]


class CommandRecord(TypedDict):
    at: float
    who: str
    server: str
    maid: str
    name: str
    tool: str
    args: str
    code: Code
    seconds: float


class DaemonStatus(TypedDict):
    """A narrowed client gets only the required fields. An address is null while it cannot be bound."""

    version: str
    servers: dict[str, ServerStatus]
    commands: list[CommandRecord]
    store_error: NotRequired[str | None]
    listen: NotRequired[str | None]
    http: NotRequired[str | None]


class Age(TypedDict):
    fresh: bool
    age: float
    why: NotRequired[str]


class MaidSummary(TypedDict):
    id: str
    name: str
    server: str
    owner: str | None
    present: bool


class MaidRow(MaidSummary, Age):
    """Only a departed maid has the fields that start with `left`."""

    owner_name: str | None
    left_reason: NotRequired[str]
    left_at: NotRequired[float]
    values: NotRequired[dict[str, str]]


class ContextText(Age):
    text: str


class ToolSchema(TypedDict):
    name: str
    description: str
    parameters: Mapping[str, Any]


class CallResult(TypedDict):
    """Only a query has `fresh`, `age` and `why`."""

    code: Code
    text: str
    fresh: NotRequired[bool]
    age: NotRequired[float]
    why: NotRequired[str]


class TurnBlock(TypedDict):
    kind: Literal["plugin", "context"]
    name: str
    text: str


class SleepingPlugin(TypedDict):
    module_name: str
    name: str
    brief: str


class TurnResult(TypedDict):
    text: str
    blocks: list[TurnBlock]
    maids: list[MaidSummary]
    left_out: int
    sleeping: list[SleepingPlugin]


class BindingRow(TypedDict):
    """It has either `maid` and `server`, or `owner`. `name` is that maid's or that player's."""

    chat: str
    access: Access
    maid: NotRequired[str]
    server: NotRequired[str]
    owner: NotRequired[str]
    name: str | None
    maids: list[MaidSummary]


class PluginInfo(TypedDict):
    module_name: str | None
    name: str | None
    source: str
    loaded: bool
    allow_sleep: bool
    turns_left: int | None
    calls: int
    failures: int
    stuck: int
    seconds: float
    error: str | None


class WakeResult(TypedDict):
    plugin: str
    turns: int


class ResyncResult(TypedDict):
    server: str
    requested: bool


# The items of `watch` and `trace`.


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
