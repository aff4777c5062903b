"""`maidlink mcp`: MCP on standard input and output, as a client of the debug socket."""

import trio
from mcp.server.lowlevel import NotificationOptions
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from bridge.base.client import Client
from bridge.base.methods.declare import Method
from bridge.doors.mcp.server import Context, make_server, watch_tools
from bridge.doors.mcp.tools import R, Tools


async def serve_stdio(socket: str | None, read_only: bool, player: str | None) -> None:
    def ask_now(request: Method[R]) -> R:
        # A connection for each request: it outlives a restart, and nothing is ever sent twice.
        with Client(socket) as client:
            return client.perform(request)

    async def ask(request: Method[R]) -> R:
        return await trio.to_thread.run_sync(ask_now, request, abandon_on_cancel=True)

    tools = Tools(ask, read_only, player)
    session: ServerSession | None = None

    def tools_of(ctx: Context) -> Tools:
        nonlocal session
        if ctx.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:  # Later versions subscribe instead.
            session = ctx.session
        return tools

    async def tell_changed() -> None:
        if session:
            await session.send_tool_list_changed()

    server = make_server(tools_of)
    async with stdio_server() as (reading, writing), trio.open_nursery() as nursery:
        await nursery.start(watch_tools, tools, tell_changed)
        await server.run(
            reading, writing, server.create_initialization_options(NotificationOptions(tools_changed=True))
        )
        nursery.cancel_scope.cancel()
