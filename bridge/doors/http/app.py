"""The ASGI application: token first, then the route, then the service."""

import importlib
import math
import re
from collections.abc import Awaitable, Callable
from functools import partial
from urllib.parse import quote
from weakref import WeakValueDictionary

import trio
from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bridge.base.errors import MaidlinkError, NotFound, Unavailable
from bridge.base.jsontext import dump_bytes
from bridge.base.methods.declare import Stream
from bridge.base.system.threads import in_thread
from bridge.doors.http import metrics, openapi
from bridge.doors.http.access import Access, admits_origin, authenticate, check_origin
from bridge.doors.http.connection import Connection
from bridge.doors.http.events import EventStream
from bridge.doors.http.quota import Quota
from bridge.doors.http.routes import OPERATIONS, Operation, params_of, read_body
from bridge.doors.mcp import HOW_TO_INSTALL
from bridge.handlers.dispatch import dispatch
from bridge.handlers.service import Service

PUBLIC = ("/healthz", "/openapi.json")


class App:
    def __init__(self, service: Service, nursery: trio.Nursery) -> None:
        self._service, self._nursery = service, nursery
        self._metrics = metrics.Metrics(service)
        self._mcp: ASGIApp | None = None
        self._quotas: WeakValueDictionary[str, Quota] = WeakValueDictionary()  # While a request holds one.
        self._loading_mcp = trio.Lock()
        verbs: dict[str, dict[str, Operation]] = {}
        for operation in OPERATIONS:
            verbs.setdefault(operation.route.path, {})[operation.route.verb] = operation
        self.routes = [
            routing.Route(path, partial(_serve, each), methods=list(each)) for path, each in verbs.items()
        ]
        self.routes += [
            routing.Route("/metrics", self._serve_metrics),
            routing.Route("/mcp", self._serve_mcp, methods=["POST"]),
            routing.Route("/healthz", _always({"ok": True})),
            routing.Route("/openapi.json", _always(openapi.document())),
        ]
        self._starlette = Starlette(
            routes=self.routes, exception_handlers={MaidlinkError: _refuse, HTTPException: _refuse}
        )
        self._starlette.router.redirect_slashes = False

    async def handle(self, connection: Connection, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        app: ASGIApp = partial(self._handle, connection)
        request = Request(scope)
        if (origin := request.headers.get("origin")) and admits_origin(request, self._service.config.origins):
            # A browser asks first, with no token, whether the page may send one.
            app = CORSMiddleware(
                app,
                allow_origins=[origin],
                allow_methods=["*"],
                allow_headers=["*"],
                allow_private_network=True,
                expose_headers=["Retry-After", "WWW-Authenticate"],
            )
        return await app(scope, receive, send)

    async def _handle(self, connection: Connection, scope: Scope, receive: Receive, send: Send) -> None:
        # Routed while still quoted, so that a name or a chat's key can hold a slash.
        # A slash at the end is dropped, since many clients do not follow a redirect.
        scope["path"] = path = quote(scope["raw_path"], safe="/%").removesuffix("/")
        if path in PUBLIC:
            return await self._starlette(scope, receive, send)
        request = Request(scope)
        try:
            scope["access"] = access = authenticate(self._service, request)
            connection.slot.has_token = True
            name = access.client.name
            is_safe = (
                connection.is_tls or "x-forwarded-for" in request.headers
            )  # A proxy may have had the TLS.
            host = re.sub(r"[][]|:\d+$", "", request.headers.get("host", ""))
            self._service.dialled_in_clear[name] = "" if is_safe else host
            quota = self._quotas.setdefault(name, Quota(name))
            quota.check()
        except MaidlinkError as error:
            return await (await _refuse(request, error))(scope, receive, send)
        return await quota.run(self._starlette, connection, scope, receive, send)

    async def _serve_metrics(self, request: Request) -> Response:
        text = await self._metrics.render(request.scope["access"].caller)
        return Response(text, media_type=metrics.CONTENT_TYPE)

    async def _serve_mcp(self, request: Request) -> ASGIApp:
        check_origin(request, self._service.config.origins)
        unread: list[Message] = [{"type": "http.request", "body": await read_body(request)}]
        async with self._loading_mcp:
            if self._mcp is None:  # The SDK costs 50 MB and a second, so it is loaded on first use.
                try:
                    module = await in_thread(importlib.import_module, "bridge.doors.mcp.http")
                except ImportError:
                    raise Unavailable(HOW_TO_INSTALL) from None
                self._mcp = await self._nursery.start(module.run)

        async def respond(scope: Scope, receive: Receive, send: Send) -> None:
            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            assert self._mcp is not None
            await self._mcp(scope, replay, send)

        return respond


async def _serve(operations: dict[str, Operation], request: Request) -> Response:
    operation, access = operations.get(request.method) or operations["GET"], request.scope["access"]
    assert isinstance(access, Access)
    params = await params_of(operation, request)
    access.check()  # The body may have been long in coming.
    result = await dispatch(access.service, access.caller, operation.method.name, params)
    return EventStream(result, access) if issubclass(operation.method, Stream) else _json(result)


def _always(value: object) -> Callable[[Request], Awaitable[Response]]:
    async def serve(request: Request) -> Response:
        return _json(value)

    return serve


def _json(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(dump_bytes(value), status, headers, "application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    headers = {}
    if isinstance(error, HTTPException) and error.status_code == 405:
        headers = dict(error.headers or {})
        error = MaidlinkError(f"this route takes {headers['Allow']}", kind="wrong_verb")
    elif not isinstance(error, MaidlinkError):
        error = NotFound("there is no such route; /openapi.json lists them")
    status = openapi.STATUS_OF_KIND.get(str(error.data["kind"]), 500)
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(wait := error.data.get("retry_after"), float):
        headers["Retry-After"] = str(math.ceil(wait))
    return _json({"error": {"message": str(error), "data": error.data}}, status, headers)
