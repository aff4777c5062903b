"""Every method, declared once. Checks, dispatch, `help`, the routes and the OpenAPI document come from here.

To add one, declare it here, give it code in `bridge/service/handlers/`, and add its subcommand.
"""

from typing import Annotated, Any

from bridge.methods import results
from bridge.methods.declare import MAX_NAME, About, Method, Route, Stream
from bridge.methods.declare import METHODS as METHODS

MAX_REQUEST_BYTES = 1024 * 1024
MIN_TIMEOUT = 0.01
MAX_TIMEOUT = 60.0

MaidName = Annotated[str, About("A UUID, a unique prefix of one, or a name; <server>/ may go in front")]
ServerName = Annotated[str, About("A server's name in the config")]
ChatKey = Annotated[str, About("Any key that names a conversation")]
Owner = Annotated[str, About("A player, by name or UUID")]
Player = Annotated[str, About("The player who asks, by name or UUID")]
ToolName = Annotated[str, About("The name of a tool")]
Arguments = Annotated[dict[str, Any], About("The tool's arguments")]
Timeout = Annotated[float, About("Seconds to wait for the game", MIN_TIMEOUT, MAX_TIMEOUT)]
Keys = Annotated[list[str], About("Only these item keys", 0, MAX_NAME)]


class Help(Method[list[results.MethodInfo]], name="help"):
    """List the methods."""


class Status(Method[results.DaemonStatus], name="status", routes=[Route("GET", "/v1/status")]):
    """Show each link's state, and the recent commands."""


class Maids(Method[list[results.MaidRow]], name="maids", routes=[Route("GET", "/v1/maids")]):
    """List the maids, present and departed."""

    server: ServerName | None = None
    owner: Owner | None = None
    keys: Keys | None = None


class OneMaid(Method[results.MaidRow], name="maid", routes=[Route("GET", "/v1/maids/{maid}")]):
    """Show one maid's values as the game sent them."""

    maid: MaidName
    server: ServerName | None = None


class Context(Method[results.ContextText], name="context", routes=[Route("GET", "/v1/maids/{maid}/context")]):
    """Give a maid's <context> block."""

    maid: MaidName
    server: ServerName | None = None


class Query(
    Method[results.ContextText], name="query", routes=[Route("GET", "/v1/maids/{maid}/context/{category}")]
):
    """Give one context category of a maid."""

    maid: MaidName
    category: Annotated[str, About("The id of a context category")]
    server: ServerName | None = None


class Tools(Method[list[results.ToolSchema]], name="tools", routes=[Route("GET", "/v1/maids/{maid}/tools")]):
    """List a maid's tools for a model, or those of all maids."""

    maid: MaidName | None = None
    server: ServerName | None = None


class Call(
    Method[results.CallResult],
    name="call",
    routes=[Route("POST", "/v1/maids/{maid}/tools/{tool}")],
    waits=True,
    commands=True,
):
    """Run a tool and wait for its outcome."""

    maid: MaidName
    tool: ToolName
    args: Arguments | None = None
    timeout: Timeout | None = None
    chat: ChatKey | None = None
    player: Player | None = None
    server: ServerName | None = None


class Turn(
    Method[results.TurnResult], name="turn", routes=[Route("POST", "/v1/chats/{chat}/turn")], waits=True
):
    """Make a player's message ready for the model."""

    chat: ChatKey
    message: Annotated[str, About("What the player said", 0, MAX_REQUEST_BYTES)]
    maid: MaidName | None = None
    server: ServerName | None = None


class Bind(Method[list[results.BindingRow]], name="bind", routes=[Route("PUT", "/v1/chats/{chat}/maids")]):
    """Make a chat about a maid, or all of an owner's."""

    chat: ChatKey
    maid: MaidName | None = None
    owner: Owner | None = None
    access: Annotated[results.Access, About("What the chat may do; read unless given")] | None = None
    server: ServerName | None = None


class Unbind(
    Method[list[results.BindingRow]], name="unbind", routes=[Route("DELETE", "/v1/chats/{chat}/maids")]
):
    """Undo a bind."""

    chat: ChatKey
    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None


class Bindings(
    Method[list[results.BindingRow]], name="bindings", routes=[Route("GET", "/v1/chats/{chat}/maids")]
):
    """List which maids the chats are about."""

    chat: ChatKey | None = None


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
    keys: Keys | None = None
    server: ServerName | None = None


class Resync(Method[results.ResyncResult], name="resync"):
    """Ask a server for a new snapshot."""

    server: ServerName


class Trace(Stream[results.TraceEvent], name="trace"):
    """Stream a server's frames, decoded, in both directions."""

    server: ServerName
