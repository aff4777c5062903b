"""The table of routes, and how a request's parts become a method's params."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

import trio
from starlette.requests import Request

from bridge.errors import Invalid, TooLarge
from bridge.jsontext import loads
from bridge.methods import MAX_REQUEST_BYTES, METHODS, PARAMS, check_params
from bridge.text import listed, one_line

BODY_TIMEOUT = 10.0


class Route(NamedTuple):
    verb: str
    path: str
    method: str
    body: str = ""  # "params" if the body holds those not in the path; "args" if it is that one.

    @property
    def in_path(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @property
    def in_body(self) -> list[str]:
        return self._others() if self.body == "params" else []

    @property
    def in_query(self) -> list[str]:
        names = [name for name in self._others() if self.body != "params" and name != "args"]
        # `?server=` stands for the <server>/ in front of a maid.
        return names + ["server"] * ("maid" in self._params() and "server" not in names)

    def _params(self) -> tuple[str, ...]:
        return METHODS[self.method].required + METHODS[self.method].optional

    def _others(self) -> list[str]:
        return [name for name in self._params() if name not in self.in_path]


ROUTES = (
    Route("GET", "/v1/status", "status"),
    Route("GET", "/v1/maids", "maids"),
    Route("GET", "/v1/maids/{maid}", "maid"),
    Route("GET", "/v1/maids/{maid}/context", "context"),
    Route("GET", "/v1/maids/{maid}/context/{category}", "query"),
    Route("GET", "/v1/maids/{maid}/tools", "tools"),
    Route("POST", "/v1/maids/{maid}/tools/{tool}", "call", "args"),
    Route("POST", "/v1/chats/{chat}/turn", "turn", "params"),
    Route("POST", "/v1/chats/{chat}/wake", "wake", "params"),
    Route("GET", "/v1/chats/{chat}/maids", "bindings"),
    Route("PUT", "/v1/chats/{chat}/maids", "bind", "params"),
    Route("DELETE", "/v1/chats/{chat}/maids", "unbind"),
    Route("GET", "/v1/events", "watch"),
)


class TooSlow(Invalid):
    kind = "too_slow"


async def params_of(route: Route, request: Request) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for name in request.query_params:
        _expect(name, route.in_query, "query string")
        params[name] = _from_query(name, request.query_params.getlist(name))
    if route.body:
        data = await read_body(request)
        body = loads(data) if data.strip() else {}
        if not isinstance(body, dict):
            raise Invalid("the body must be a JSON object")
        if route.body == "args":
            body = {"args": body}
        else:
            for name in body:
                _expect(name, route.in_body, "body")
        params |= body
    params |= {name: unquote(value) for name, value in request.path_params.items()}

    if "server" in params and "server" not in METHODS[route.method].optional:
        server = check_params("resync", {"server": params.pop("server")})["server"]
        if isinstance(params.get("maid"), str) and params["maid"]:
            params["maid"] = f"{server}/{params['maid']}"
    return params


async def read_body(request: Request) -> bytes:
    declared, body = request.headers.get("content-length", ""), bytearray()
    too_large = TooLarge("the body is larger than 1 MiB")
    if declared.isdecimal() and int(declared[:20]) > MAX_REQUEST_BYTES:
        raise too_large
    try:
        with trio.fail_after(BODY_TIMEOUT):
            while True:
                message = await request.receive()
                if message["type"] != "http.request":
                    raise Invalid("the connection closed before the body was whole")
                body += message.get("body", b"")
                if len(body) > MAX_REQUEST_BYTES:
                    raise too_large
                if not message.get("more_body"):
                    return bytes(body)
    except trio.TooSlowError:
        raise TooSlow(f"the body did not arrive within {BODY_TIMEOUT:.0f} s") from None


def _expect(name: str, allowed: list[str], where: str) -> None:
    if name not in allowed:
        raise Invalid(f"the {where} has no param {one_line(name, 80)!r}; it takes: {listed(allowed)}")


def _from_query(name: str, values: list[str]) -> object:
    kind = PARAMS[name].kind
    if kind == "array":
        return [each for value in values for each in value.split(",")]
    if len(values) > 1:
        raise Invalid(f"{name} is given twice")
    try:
        return values[0] if kind == "string" else float(values[0])
    except ValueError:
        raise Invalid(f"{name} must be a number") from None
