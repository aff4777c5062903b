"""Our tools, on the official SDK's server."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import trio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.shared.exceptions import MCPError

from bridge import __version__
from bridge.base.errors import MaidlinkError
from bridge.chat.offered import INSTRUCTIONS
from bridge.doors.mcp.tools import Tools

Context = ServerRequestContext[Any, Any]

# Looking is cheap, and unlike a subscription it needs nothing special after the daemon restarts.
LOOK_EVERY = 1.0


def make_server(tools_of: Callable[[Context], Tools]) -> Server[Any]:
    async def list_tools(ctx: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool["name"],
                    description=tool["description"],
                    input_schema=dict(tool["parameters"]),
                    annotations=types.ToolAnnotations(
                        read_only_hint=tool["read_only"],
                        destructive_hint=tool["destructive"],
                        open_world_hint=tool["open_world"],
                    ),
                )
                for tool in await tools_of(ctx).schemas()
            ]
        )

    async def call_tool(ctx: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        answer = await tools_of(ctx).call(params.name, params.arguments or {})
        if answer.get("unknown_tool"):  # The specification makes this an error of the protocol.
            raise MCPError(types.INVALID_PARAMS, answer["text"])
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=answer["text"])], is_error=answer["failed"]
        )

    async def listen(ctx: Context, params: types.SubscriptionsListenRequestParams) -> Any:
        """Each listener has a bus of its own, since each may see other tools."""
        tools, bus = tools_of(ctx), InMemorySubscriptionBus()
        handler = ListenHandler(bus)

        async def watch(task_status: trio.TaskStatus[None]) -> None:
            await watch_tools(tools, partial(bus.publish, ToolsListChanged()), task_status)
            handler.close()

        async with trio.open_nursery() as nursery:
            await nursery.start(watch)
            result = await handler(ctx, params)
            nursery.cancel_scope.cancel()
        return result

    return Server(
        "maidlink",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_subscriptions_listen=listen,
    )


async def watch_tools(
    tools: Tools, changed: Callable[[], Awaitable[None]], task_status: trio.TaskStatus[None]
) -> None:
    """Returns only when the client has lost its access."""
    known = await tools.schemas()
    task_status.started()
    while True:
        await trio.sleep(LOOK_EVERY)
        try:
            now = await tools.schemas()
        except MaidlinkError:
            return
        if now != known:
            known = now
            await changed()
