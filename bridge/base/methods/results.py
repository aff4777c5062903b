"""What the methods give. The OpenAPI document's schemas are made from these, under these names."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict

from protocol.codes import Code

LinkState = Literal["connecting", "syncing", "live", "stale"]
Access = Literal["read", "control"]
AlertMode = Literal["unset", "off", "text", "agent"]
Delivery = Literal["sent", "failed", "unknown", "busy", "off"]
DeclineReason = Literal["failed", "busy"]


class MethodInfo(TypedDict):
    method: str
    about: str
    required: list[str]
    optional: list[str]


class WorldRow(TypedDict):
    """`opened` is when it last said hello, and `id` is the game's."""

    world: str
    id: str | None
    opened: float | None
    maids: int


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
    upgrade: NotRequired[str]
    counters: NotRequired[dict[str, int]]
    worlds: NotRequired[list[WorldRow]]


class CommandRecord(TypedDict):
    """Only the client that sent the command, and the socket, get `chat` and `player`."""

    at: float
    who: str
    server: str
    maid: str
    name: str
    tool: str
    args: str
    code: Code
    seconds: float
    chat: NotRequired[str | None]
    player: NotRequired[str | None]


class VoiceStatus(TypedDict):
    """`followed` says whether a stream reads the chat's lines. The counts start with the daemon."""

    chat: str
    followed: bool
    unanswered: int
    declined: int


class BotStatus(TypedDict):
    """`client` is null for the socket. `followed` is whether its outbox is read; `waiting` counts posts."""

    client: str | None
    version: str | None
    followed: bool
    waiting: int


class DaemonStatus(TypedDict):
    """A narrowed client gets only the required fields. An address is null while it cannot be bound."""

    version: str
    servers: dict[str, ServerStatus]
    commands: list[CommandRecord]
    voices: list[VoiceStatus]
    bots: list[BotStatus]
    config: NotRequired[str | None]
    in_clear: NotRequired[list[str]]
    store: NotRequired[str]
    store_error: NotRequired[str | None]
    listen: NotRequired[str | None]
    http: NotRequired[str | None]


class Age(TypedDict):
    fresh: bool
    age: float
    why: NotRequired[str]


class MaidSummary(TypedDict):
    """`id` changes at each revival, and `first_id` does not."""

    id: str
    first_id: str
    name: str
    server: str
    owner: str | None
    present: bool


class MaidRow(MaidSummary, Age):
    """Only a departed maid has the fields that start with `left`, and only a roster's rows the last four."""

    owner_name: str | None
    aliases: list[str]
    world: str
    left_reason: NotRequired[str]
    left_seen: NotRequired[bool]
    left_at: NotRequired[float]
    replaced_by: NotRequired[str]
    replacement_guessed: NotRequired[bool]
    values: NotRequired[dict[str, str]]
    held_back: NotRequired[list[str]]
    handle: NotRequired[str]
    task: NotRequired[str]
    health: NotRequired[float]
    max_health: NotRequired[float]


class RosterResult(TypedDict):
    text: str
    maids: list[MaidRow]


class ContextText(Age):
    text: str


class ToolSchema(TypedDict):
    """Only a plugin's tool has `read_only`."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    read_only: NotRequired[bool]


class OfferedTool(TypedDict):
    """A `destructive` one may do what cannot be undone. An `open_world` one may reach beyond the game."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    read_only: bool
    destructive: bool
    open_world: bool


class PairResult(TypedDict):
    code: str
    player_name: str
    seconds: float  # For which the code is good.


class PairingRow(TypedDict):
    client: str | None  # None for the socket.
    account: str
    nickname: str
    player: str
    player_name: str
    world: str | None  # None is every world.
    listed: bool  # It is a row of the bot's setting `players`.


class UnpairResult(TypedDict):
    unpaired: list[PairingRow]
    still_bound: list[str]  # The chats that see his maids through a binding that pairing did not make.
    listed: bool  # The bot's setting `players` still names him.


class ModelAnswer(TypedDict):
    text: str
    failed: bool
    unknown_tool: NotRequired[bool]  # It failed because the name means no tool, or several.


class ChatReply(TypedDict):
    text: str
    failed: bool


class CallResult(TypedDict):
    """A command has the `args` that were meant, a query its freshness, and most refusals a `problem`.

    Where several maids fitted, `chosen` says in words which of them it went to. An order for later has
    its id as `order`, its `when`, the seconds to its time as `due_in`, and the id of one that it `replaced`.
    """

    code: Code
    text: str
    id: NotRequired[str]
    name: NotRequired[str]
    server: NotRequired[str]
    chosen: NotRequired[str]
    args: NotRequired[Mapping[str, Any]]
    order: NotRequired[int]
    when: NotRequired[str]
    due_in: NotRequired[int]
    replaced: NotRequired[int]
    problem: NotRequired[dict[str, Any]]
    fresh: NotRequired[bool]
    age: NotRequired[float]
    why: NotRequired[str]


class CallManyResult(TypedDict):
    text: str
    results: list[CallResult]


class OrderRow(TypedDict):
    """`id` is the maid's. One that is `due` waits only for her to be loaded."""

    order: int
    id: str
    name: str
    server: str
    tool: str
    args: Mapping[str, Any]
    when: str
    who: str
    due: bool
    due_in: NotRequired[int]
    held_back: NotRequired[list[str]]


class OrdersResult(TypedDict):
    text: str
    orders: list[OrderRow]


class Confirmed(CallManyResult):
    tool: str


class Entry(TypedDict):
    """One thing that happened. `link` and `missed` are about no maid."""

    id: int
    time: float
    server: str | None
    maid: str | None
    first_id: str | None
    name: str | None
    owner: str | None
    owner_name: str | None
    kind: str
    data: dict[str, Any]
    text: str
    chats: list[str]
    held_back: NotRequired[list[str]]


Forgettable = Literal["maid", "world", "talk"]


class ForgetResult(TypedDict):
    """How much went or, unless `done`, would go when the request is made again with `confirm`."""

    done: bool
    confirm: str
    what: Forgettable
    name: str
    maids: int
    entries: int
    bindings: int
    pairings: int
    text: str


class HistoryResult(TypedDict):
    """`newest` is the highest id in the whole journal, from which a reader can follow it."""

    text: str
    entries: list[Entry]
    more: bool
    newest: int


class Gatherer(TypedDict):
    """A maid under one owner. `counted` is false if her game's mod does not count."""

    id: str
    first_id: str
    name: str
    server: str
    owner: str | None
    owner_name: str | None
    items: dict[str, int]
    last_gathered: float | None
    stopped: bool
    counted: bool
    game_live: bool
    left_reason: NotRequired[str]
    left_seen: NotRequired[bool]


class ReportResult(TypedDict):
    """`since` is the start of the first hour. `complete` is false if events were lost or are unwritten."""

    text: str
    maids: list[Gatherer]
    since: float
    complete: bool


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
    notes: list[str]


class BindingRow(TypedDict):
    """It has either `maid` and `server`, or `owner`. `name` is that maid's or that player's.

    `voice` is what the chat asked for, and `voice_in_effect` whether it answers for any of these maids.
    In the two lists of chats, null stands for another client's. Only `bind` gives `voice_taken_from`.
    """

    chat: str
    access: Access
    voice: bool
    voice_in_effect: bool
    voice_lost_to: NotRequired[list[str | None]]
    voice_taken_from: NotRequired[list[str | None]]
    lapsed: bool
    share: bool
    maid: NotRequired[str]
    server: NotRequired[str]
    owner: NotRequired[str]
    name: str | None
    maids: list[MaidSummary]


class ChatSettingsRow(TypedDict):
    """`kinds` are those that the chat is told of now. The last two fields are its bot's settings."""

    alerts: AlertMode
    kinds: list[str]
    greet: bool | None
    voice_off: bool
    private_of: str | None
    greet_cooldown: float
    greetings_a_day: int


class PostItem(TypedDict):
    """`mentions` are accounts. With `for_model`, the chat's model is to tell it, from that prompt."""

    id: int
    kind: Literal["post"]
    chat: str
    text: str
    mentions: list[str]
    for_model: str | None


class TalkItem(TypedDict):
    """`chat` has her voice. `account` is the player's, if the talk may go on in his private chat."""

    id: int
    kind: Literal["line", "greeting"]
    chat: str
    account: str | None
    player: str
    player_name: str
    maid: str
    name: str
    text: str
    seconds: float


OutboxItem = PostItem | TalkItem


class RetoldResult(TypedDict):
    text: str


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


class ReloadResult(TypedDict):
    file: str
    warnings: list[str]
    needs_restart: list[str]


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
