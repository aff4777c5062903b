"""MCP at `/mcp`. It keeps no sessions, so every request stands on its own token."""

import trio
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send

from bridge.api.http.access import Access
from bridge.api.mcp.server import Context, make_server
from bridge.api.mcp.tools import R, Tools
from bridge.methods.declare import Method
from bridge.service.dispatch import perform


async def run(task_status: trio.TaskStatus[ASGIApp]) -> None:
    # Containers and proxies reach us under any Host. `check_origin` has looked at the Origin.
    any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server = make_server(_tools_of)
    as_events, as_json = (
        StreamableHTTPSessionManager(server, stateless=True, security_settings=any_host, json_response=plain)
        for plain in (False, True)
    )

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        """The SDK wants a client to accept both forms of reply. We give it the one that it accepts."""
        headers = MutableHeaders(scope=scope)
        accepted = ",".join(headers.getlist("accept")).lower()
        takes_events = any(each in accepted for each in ("text/event-stream", "text/*", "*/*"))
        headers["accept"] = "application/json" + (", text/event-stream" if takes_events else "")
        await (as_events if takes_events else as_json).handle_request(scope, receive, send)

    async with as_events.run(), as_json.run():
        task_status.started(respond)
        await trio.sleep_forever()


def _tools_of(ctx: Context) -> Tools:
    assert ctx.request is not None
    access: Access = ctx.request.scope["access"]

    async def ask(request: Method[R]) -> R:
        access.check()
        return await perform(access.service, access.caller, request.parse(vars(request)))

    return Tools(ask, read_only=not access.caller.control)
