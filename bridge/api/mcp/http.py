"""MCP at `/mcp`. It keeps no sessions, so every request stands on its own token."""

import trio
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from bridge.api.http.access import Access
from bridge.api.mcp.server import Context, make_server
from bridge.api.mcp.tools import R, Tools
from bridge.methods.declare import Method
from bridge.service.dispatch import perform


async def run(task_status: trio.TaskStatus[ASGIApp]) -> None:
    # The Host check is against DNS rebinding, which gets a web page nowhere without a token.
    any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    manager = StreamableHTTPSessionManager(make_server(_tools_of), stateless=True, security_settings=any_host)
    async with manager.run():
        task_status.started(manager.handle_request)
        await trio.sleep_forever()


def _tools_of(ctx: Context) -> Tools:
    assert ctx.request is not None
    access: Access = ctx.request.scope["access"]

    async def ask(request: Method[R]) -> R:
        access.check()
        return await perform(access.service, access.caller, request.parse(vars(request)))

    return Tools(ask, read_only=not access.caller.control)
