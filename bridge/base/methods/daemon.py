"""The methods about the daemon itself, and their results."""

from typing import Annotated, Literal, NotRequired, TypedDict

from bridge.base.methods.declare import About, Method, Route
from bridge.base.methods.params import ChatKey, ServerName
from protocol.codes import Code

LinkState = Literal["connecting", "syncing", "live", "stale"]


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


class Help(Method[list[MethodInfo]], name="help"):
    """List the methods."""


class Status(Method[DaemonStatus], name="status", routes=[Route("GET", "/v1/status")]):
    """Show each link's state, the bots, and the recent commands."""


class Plugins(Method[list[PluginInfo]], name="plugins"):
    """List the plugins, with their calls, failures and time."""

    chat: ChatKey | None = None


class Wake(Method[WakeResult], name="wake", routes=[Route("POST", "/v1/chats/{chat}/wake")]):
    """Let a sleeping plugin inject for some turns."""

    chat: ChatKey
    plugin: Annotated[str, About("A plugin's module_name")]
    turns: Annotated[int, About("How many turns it stays awake; 0 puts it back to sleep", 0, 1000)]


class Resync(Method[ResyncResult], name="resync"):
    """Ask a server for a new snapshot."""

    server: ServerName


class Reload(Method[ReloadResult], name="reload", waits=True):
    """Read the config file again. If it is wrong, the old config stays."""


class Stop(Method[None], name="stop"):
    """Have the daemon stop cleanly. The answer comes before it has."""
