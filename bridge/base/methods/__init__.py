"""Every method, declared once. Its checks, `help`, its subcommand, its routes and OpenAPI come from here.

To add one, declare it here, write its handler in `bridge/handlers/`, and list that in
`bridge/handlers/dispatch.py`.
"""

from contextlib import AbstractContextManager
from typing import Annotated, Any, ClassVar, TypeVar

from bridge.base.methods import results
from bridge.base.methods.declare import MAX_NAME as MAX_NAME
from bridge.base.methods.declare import METHODS as METHODS
from bridge.base.methods.declare import About, Feed, Method, Route, Stream

MAX_REQUEST_BYTES = 1024 * 1024
MIN_TIMEOUT = 0.01
MAX_TIMEOUT = 60.0
MAX_MAIDS_IN_CALL = 100
MAX_ID = 2**63 - 1
MAX_ACCOUNT = 200

_A_MAID = "Her name or a part of it, or her UUID or the start of it; <server>/ may go in front"
MaidName = Annotated[str, About(_A_MAID)]
MaidOrDefault = Annotated[str, About(f"{_A_MAID}. It may be empty if only one maid can be meant", 0)]
ServerName = Annotated[str, About("A server's name in the config")]
ChatKey = Annotated[str, About("Any key that names a conversation")]
Owner = Annotated[str, About("A player, by name or UUID")]
HerOwner = Annotated[str, About("Her owner, by name or UUID: only his maids can be meant")]
Player = Annotated[str, About("The player who asks, by name or UUID")]
Account = Annotated[str, About("A chat account, as platform:id", 3, MAX_ACCOUNT)]
ToolName = Annotated[str, About("The name of a tool")]
Arguments = Annotated[dict[str, Any], About("The tool's arguments")]
ReadOnly = Annotated[bool, About("Only the tools that read")]
Timeout = Annotated[float, About("Seconds to wait for the game", MIN_TIMEOUT, MAX_TIMEOUT)]
When = Annotated[str, About("Order it for later: loaded, 10m, 20:00, dawn, every dusk, hurt, …", 0)]
Keys = Annotated[list[str], About("Only these item keys", 0, MAX_NAME)]
Kinds = Annotated[list[str], About("Only entries of these kinds, such as died and hurt", 0, 64)]
ItemId = Annotated[int, About("The id of an item of the outbox", 1, MAX_ID)]
After = Annotated[int, About("Only entries after this id", 0, MAX_ID)]


R = TypeVar("R")


class Asked(Method[R]):
    """A request that may say for whom it is made. Its caller is believed, as far as its token goes."""

    for_model: ClassVar[bool] = False  # Whether a model has made it, or reads its answer.

    player: Player | None = None
    account: Annotated[str, About("In place of player: his paired account, as platform:id")] | None = None
    private: Annotated[bool, About("Only that player reads the answer")] | None = None
    item: Annotated[int, About("The outbox's line or greeting that is being answered", 1, MAX_ID)] | None = (
        None
    )


class Help(Method[list[results.MethodInfo]], name="help"):
    """List the methods."""


class Status(Method[results.DaemonStatus], name="status", routes=[Route("GET", "/v1/status")]):
    """Show each link's state, the bots, and the recent commands."""


class Maids(Method[list[results.MaidRow]], name="maids", routes=[Route("GET", "/v1/maids")]):
    """List the maids, present and departed."""

    server: ServerName | None = None
    owner: Owner | None = None
    keys: Keys | None = None


class Roster(Asked[results.RosterResult], name="roster", routes=[Route("GET", "/v1/roster")]):
    """Give a short line for each maid, the badly hurt first."""

    chat: ChatKey | None = None
    owner: Owner | None = None
    server: ServerName | None = None
    show: Annotated[list[str], About("Categories or keys, whose values follow each line", 0, 64)] | None = (
        None
    )
    containing: Annotated[str, About("Only maids with a value that contains this text", 0)] | None = None


class OneMaid(Asked[results.MaidRow], name="maid", routes=[Route("GET", "/v1/maids/{maid}")]):
    """Show one maid's values as the game sent them."""

    maid: MaidName
    owner: HerOwner | None = None
    chat: ChatKey | None = None
    server: ServerName | None = None


class Context(Asked[results.ContextText], name="context", routes=[Route("GET", "/v1/maids/{maid}/context")]):
    """Give a maid's <context> block."""

    maid: MaidOrDefault
    owner: HerOwner | None = None
    chat: ChatKey | None = None
    server: ServerName | None = None


class Query(
    Asked[results.ContextText], name="query", routes=[Route("GET", "/v1/maids/{maid}/context/{category}")]
):
    """Give one context category of a maid."""

    maid: MaidName
    owner: HerOwner | None = None
    category: Annotated[str, About("The id of a context category")]
    chat: ChatKey | None = None
    server: ServerName | None = None


class Tools(
    Asked[list[results.ToolSchema]],
    name="tools",
    routes=[Route("GET", "/v1/maids/{maid}/tools"), Route("GET", "/v1/tools", "all_tools")],
):
    """List a maid's tools for a model, or those of all maids."""

    maid: MaidName | None = None
    owner: HerOwner | None = None
    portable: Annotated[bool, About("Give names and schemas that every model provider accepts")] | None = None
    chat: ChatKey | None = None
    server: ServerName | None = None


class Call(
    Asked[results.CallResult],
    name="call",
    routes=[
        Route("POST", "/v1/maids/{maid}/tools/{tool}"),
        Route("POST", "/v1/chats/{chat}/tools/{tool}", "call_in_chat"),
    ],
    waits=True,
    commands=True,
):
    """Run a tool and wait for its outcome."""

    tool: ToolName
    maid: MaidOrDefault | None = None
    owner: HerOwner | None = None
    args: Arguments | None = None
    when: When | None = None
    timeout: Timeout | None = None
    chat: ChatKey | None = None
    server: ServerName | None = None


class CallMany(
    Asked[results.CallManyResult],
    name="call_many",
    routes=[Route("POST", "/v1/calls")],
    waits=True,
    commands=True,
):
    """Run one tool for the maids that fit all of maids, owner and chat."""

    tool: ToolName
    args: Arguments | None = None
    maids: Annotated[list[str], About("Their names or UUIDs", 1, MAX_MAIDS_IN_CALL)] | None = None
    owner: Owner | None = None
    chat: ChatKey | None = None
    when: When | None = None
    timeout: Timeout | None = None
    server: ServerName | None = None


class Orders(Asked[results.OrdersResult], name="orders", routes=[Route("GET", "/v1/orders")]):
    """List the orders that wait for later."""

    chat: ChatKey | None = None
    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None


class Cancel(Asked[results.OrdersResult], name="cancel", routes=[Route("POST", "/v1/cancel")], waits=True):
    """Take an order back."""

    order: Annotated[int, About("The order's id", 1, MAX_ID)]
    chat: ChatKey | None = None


class ModelTools(
    Asked[list[results.OfferedTool]], name="model_tools", routes=[Route("GET", "/v1/model/tools")]
):
    """List the tools to offer a model, as MCP does: ours, and the games' with the argument maid."""

    for_model = True

    chat: ChatKey | None = None
    read_only: ReadOnly | None = None
    brief: Annotated[bool, About("Fewer tools in fewer words, for use beside a chat's turn")] | None = None


class ModelCall(
    Asked[results.ModelAnswer],
    name="model_call",
    routes=[Route("POST", "/v1/model/calls")],
    waits=True,
    commands=True,
):
    """Run a model's call of a tool from model_tools, and give the text for the model."""

    for_model = True

    tool: ToolName
    args: Arguments | None = None
    chat: ChatKey | None = None
    read_only: ReadOnly | None = None


class Confirm(
    Asked[results.Confirmed],
    name="confirm",
    routes=[Route("POST", "/v1/chats/{chat}/confirm")],
    waits=True,
    commands=True,
):
    """Run what a model asked for in a group, and what waits for this owner's word."""

    chat: ChatKey
    number: Annotated[int, About("Which request, if several wait", 1, MAX_ID)] | None = None


class Say(
    Asked[results.CallResult], name="say", routes=[Route("POST", "/v1/say")], waits=True, commands=True
):
    """Make a maid speak in the game."""

    text: Annotated[str, About("What she says", 0, MAX_REQUEST_BYTES)]
    maid: MaidOrDefault | None = None
    owner: HerOwner | None = None
    reply_to: Annotated[int, About("The id of the chat entry that this answers", 1, MAX_ID)] | None = None
    chat: ChatKey | None = None
    when: When | None = None
    timeout: Timeout | None = None
    server: ServerName | None = None


class Decline(
    Method[results.CallResult],
    name="decline",
    routes=[Route("POST", "/v1/decline")],
    waits=True,
    commands=True,
):
    """Tell a player at once that his line will get no answer."""

    reply_to: Annotated[int, About("The id of the chat entry that gets no answer", 1, MAX_ID)]
    reason: Annotated[results.DeclineReason, About("Whether the agent has failed, or is busy")]
    chat: ChatKey | None = None


class History(Asked[results.HistoryResult], name="history", routes=[Route("GET", "/v1/history")], waits=True):
    """Tell what happened, from the journal."""

    chat: ChatKey | None = None
    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None
    kinds: Kinds | None = None
    within: Annotated[float, About("Only what happened in this many last seconds", 0, 10**10)] | None = None
    after: After | None = None
    limit: Annotated[int, About("How many entries at most; 50 unless given", 1, 1000)] | None = None


class Report(Asked[results.ReportResult], name="report", routes=[Route("GET", "/v1/report")], waits=True):
    """Tell what the maids have gathered, and who has stopped."""

    chat: ChatKey | None = None
    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None
    within: Annotated[float, About("So many last seconds; 24 h unless given", 0, 10**10)] | None = None


class Forget(Asked[results.ForgetResult], name="forget", routes=[Route("POST", "/v1/forget")], waits=True):
    """Erase a departed maid, an old world or a player's talk for good. Without confirm it only lists that."""

    maid: Annotated[str, About("Her whole name or id")] | None = None
    world: Annotated[str, About("Its name or id, as status gives them")] | None = None
    talk: Annotated[bool, About("All that the player who asks and his maids said in the game")] | None = None
    confirm: Annotated[str, About("The code that the same request gave")] | None = None
    admin: Annotated[bool, About("Whoever asks is the bot's admin")] | None = None
    chat: ChatKey | None = None


class Tail(
    Stream[results.Entry],
    Asked[AbstractContextManager[Feed[results.Entry]]],
    name="tail",
    routes=[Route("GET", "/v1/history/stream")],
):
    """Stream the journal's entries, from an id or from now."""

    notification = "entry"

    chat: ChatKey | None = None
    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None
    kinds: Kinds | None = None
    after: After | None = None


class Turn(
    Asked[results.TurnResult], name="turn", routes=[Route("POST", "/v1/chats/{chat}/turn")], waits=True
):
    """Make a player's message ready for the model."""

    for_model = True

    chat: ChatKey
    message: Annotated[str, About("What the player said", 0, MAX_REQUEST_BYTES)]
    nickname: Annotated[str, About("With account: what he is called in this chat", 0)] | None = None
    maid: MaidName | None = None
    owner: HerOwner | None = None
    server: ServerName | None = None
    brief: Annotated[bool, About("Only a roster line for a maid whom the message does not name")] | None = (
        None
    )


class Bind(Asked[list[results.BindingRow]], name="bind", routes=[Route("PUT", "/v1/chats/{chat}/maids")]):
    """Make a chat about a maid, or all of an owner's."""

    chat: ChatKey
    maid: MaidName | None = None
    owner: Owner | None = None
    access: Annotated[results.Access, About("What the chat may do; read unless given")] | None = None
    voice: Annotated[bool, About("Whether the chat answers for those maids in the game")] | None = None
    share: Annotated[bool, About("Whether the chat sees places; only their owner may allow it")] | None = None
    these_worlds: Annotated[bool, About("With owner: only in the worlds where he plays now")] | None = None
    if_free: Annotated[bool, About("With voice: do not take it from another chat")] | None = None
    server: ServerName | None = None


class Unbind(
    Asked[list[results.BindingRow]], name="unbind", routes=[Route("DELETE", "/v1/chats/{chat}/maids")]
):
    """Undo a bind."""

    chat: ChatKey
    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None


class Bindings(
    Asked[list[results.BindingRow]], name="bindings", routes=[Route("GET", "/v1/chats/{chat}/maids")]
):
    """List which maids the chats are about."""

    chat: ChatKey | None = None


class Pair(Method[results.PairResult], name="pair", routes=[Route("POST", "/v1/pair")]):
    """Ask to pair a chat account with a player, and give the code that he must type in the game."""

    account: Account
    player: Annotated[str, About("His name in the game, or his UUID")]
    chat: ChatKey
    nickname: Annotated[str, About("The account's, which the game shows him", 0)] | None = None
    private: Annotated[bool, About("The chat is that account's private one")] | None = None


class Unpair(Method[results.UnpairResult], name="unpair", routes=[Route("POST", "/v1/unpair")], waits=True):
    """End an account's pairings, or a player's, and undo what they made."""

    account: Account | None = None
    player: Owner | None = None


class Pairings(Method[list[results.PairingRow]], name="pairings", routes=[Route("GET", "/v1/pairings")]):
    """List which chat account is which player."""

    chat: ChatKey | None = None


class Introduce(Method[results.BotStatus], name="introduce", routes=[Route("POST", "/v1/bot")], waits=True):
    """Tell the daemon a bot's settings. One that is left out has its default."""

    version: (
        Annotated[str, About("The maidlink release that the plugin is from; another is refused")] | None
    ) = None
    language: Annotated[str, About("en, or zh for Chinese", 0)] | None = None
    prefix: Annotated[str, About("What stands before a command's name, such as '/maid '", 0, 64)] | None = (
        None
    )
    players: Annotated[dict[str, Any], About("From id or platform:id to a player's name or UUID")] | None = (
        None
    )
    bind_on_pair: Annotated[bool, About("Whether pairing binds his maids to the chat")] | None = None
    greet_cooldown: Annotated[float, About("Seconds between two greetings of a player", 0, 10**10)] | None = (
        None
    )
    greetings_a_day: Annotated[int, About("Greetings for each chat in 24 hours", 0, 10**6)] | None = None
    stored: Annotated[dict[str, str], About("The texts that the plugin of 0.3.0 stored")] | None = None


class ChatSettings(
    Method[results.ChatSettingsRow],
    name="chat_settings",
    routes=[Route("PUT", "/v1/chats/{chat}/settings")],
    waits=True,
):
    """Show a chat's alerts and greetings, after changing what is given."""

    chat: ChatKey
    alerts: Annotated[results.AlertMode, About("How it is told of events; agent is by its model")] | None = (
        None
    )
    kinds: Annotated[list[str], About("The kinds of its alerts; the default ones if empty", 0, 64)] | None = (
        None
    )
    greet: Annotated[bool, About("Whether a maid greets her owner when he logs in")] | None = None
    voice_off: Annotated[bool, About("Whether pairing must not give it a voice")] | None = None


class Outbox(Stream[results.OutboxItem], name="outbox", routes=[Route("GET", "/v1/outbox")]):
    """Stream a bot's posts, lines and greetings. Each is given once."""

    notification = "item"

    run: (
        Annotated[str, About("A random name for this run of the bot, so that lost items come again")] | None
    ) = None
    holding: (
        Annotated[list[str], About("The ids that this run has got, and not yet reported", 0, 1000)] | None
    ) = None


class Delivered(
    Method[results.CallResult],
    name="delivered",
    routes=[Route("POST", "/v1/outbox/{id}")],
    waits=True,
    commands=True,
):
    """Report what came of an item of the outbox. To repeat a report is harmless."""

    id: ItemId
    outcome: Annotated[results.Delivery, About("Only a post that failed or met busy is tried again")]
    text: Annotated[str, About("The model's answer to a line or a greeting", 0, MAX_REQUEST_BYTES)] | None = (
        None
    )


class Retold(
    Method[results.RetoldResult], name="retold", routes=[Route("POST", "/v1/outbox/{id}/retold")], waits=True
):
    """Clean a model's retelling of a post. If nothing is left, give the post's own text."""

    id: ItemId
    text: Annotated[str, About("What the model wrote", 0, MAX_REQUEST_BYTES)]


class ChatCommand(
    Method[results.ChatReply],
    name="chat_command",
    routes=[Route("POST", "/v1/chats/{chat}/command")],
    waits=True,
    commands=True,
):
    """Answer a /maid line that somebody has typed in a chat."""

    chat: ChatKey
    line: Annotated[str, About("All after the prefix, as typed, with U+FFFC for each mention", 0, 100_000)]
    account: Annotated[str, About("Who has typed it, as platform:id", 1, 200)]
    nickname: Annotated[str, About("What he is called in this chat", 0)] | None = None
    private: Annotated[bool, About("Only he reads the reply")] | None = None
    admin: Annotated[bool, About("Whether he is an admin of the bot")] | None = None
    mentions: (
        Annotated[list[dict[str, str]], About("The account and nickname of each mention, in order", 0, 100)]
        | None
    ) = None
    prefix: Annotated[str, About("What stands before a command's name in the reply", 1, 64)] | None = None
    language: Annotated[str, About("zh or en", 0, 64)] | None = None


class Plugins(Method[list[results.PluginInfo]], name="plugins"):
    """List the plugins, with their calls, failures and time."""

    chat: ChatKey | None = None


class Wake(Method[results.WakeResult], name="wake", routes=[Route("POST", "/v1/chats/{chat}/wake")]):
    """Let a sleeping plugin inject for some turns."""

    chat: ChatKey
    plugin: Annotated[str, About("A plugin's module_name")]
    turns: Annotated[int, About("How many turns it stays awake; 0 puts it back to sleep", 0, 1000)]


class Watch(Stream[results.WatchEvent], name="watch", routes=[Route("GET", "/v1/events")]):
    """Stream changes, arrivals, departures, link states and commands."""

    maid: MaidName | None = None
    owner: HerOwner | None = None
    keys: Keys | None = None
    server: ServerName | None = None


class Resync(Method[results.ResyncResult], name="resync"):
    """Ask a server for a new snapshot."""

    server: ServerName


class Reload(Method[results.ReloadResult], name="reload", waits=True):
    """Read the config file again. If it is wrong, the old config stays."""


class Stop(Method[None], name="stop"):
    """Have the daemon stop cleanly. The answer comes before it has."""


class Trace(Stream[results.TraceEvent], name="trace"):
    """Stream a server's frames, decoded, in both directions."""

    server: ServerName
