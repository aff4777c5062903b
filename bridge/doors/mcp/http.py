"""MCP at `/mcp`. It keeps no sessions, so every request stands on its own token."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import trio
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send

from bridge.base.methods.declare import Method
from bridge.doors.http.access import Access
from bridge.doors.mcp.server import Context, make_server
from bridge.doors.mcp.tools import R, Tools
from bridge.handlers.dispatch import perform
from bridge.maids.caller import Caller

SHARE_FOR = 0.5  # Seconds.


async def run(task_status: trio.TaskStatus[ASGIApp]) -> None:
    # Containers and proxies reach us under any Host. `check_origin` has looked at the Origin.
    any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server = make_server(partial(_tools_of, _RecentAnswers()))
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


class _RecentAnswers:
    """Every listener asks for the tools each second, so those with the same rights share one answer."""

    def __init__(self) -> None:
        self._answers: dict[tuple[Caller, str], tuple[float, Any]] = {}

    async def get(self, caller: Caller, request: Method[R], ask: Callable[[], Awaitable[R]]) -> R:
        key, now = (caller, repr((type(request), vars(request)))), trio.current_time()
        self._answers = {each: kept for each, kept in self._answers.items() if now - kept[0] < SHARE_FOR}
        if key not in self._answers:
            kept = now, await ask()
            self._answers[key] = kept
        answer: R = self._answers[key][1]
        return answer


def _tools_of(recent: _RecentAnswers, ctx: Context) -> Tools:
    assert ctx.request is not None
    access: Access = ctx.request.scope["access"]

    async def ask(request: Method[R]) -> R:
        access.check()
        run = partial(perform, access.service, access.caller, request.parse(vars(request)))
        is_listener = ctx.method == "subscriptions/listen"
        return await (recent.get(access.caller, request, run) if is_listener else run())

    return Tools(ask, read_only=not access.caller.control)
