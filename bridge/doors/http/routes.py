"""Where each of a method's params stands in a request, and how a request's parts become those params."""

from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote

import trio
from attrs import frozen
from starlette.requests import Request

from bridge.base.errors import Invalid, TooLarge
from bridge.base.jsontext import loads
from bridge.base.methods import MAX_REQUEST_BYTES, METHODS, Tail
from bridge.base.methods.declare import Method, Param, Route
from bridge.base.text import listed, one_line

BODY_TIMEOUT = 10.0


@frozen(slots=False)
class Operation:
    """One route of one method."""

    route: Route
    method: type[Method[Any]]

    @cached_property
    def body_is_args(self) -> bool:
        """A tool's route takes the tool's arguments as its whole body."""
        return "tool" in self.route.in_path

    @cached_property
    def in_body(self) -> list[str]:
        return self._outside_path if self.route.verb in ("POST", "PUT") and not self.body_is_args else []

    @cached_property
    def in_query(self) -> list[str]:
        """`?server=` is accepted beside a body too."""
        if self.in_body:
            return [name for name in self.in_body if name == "server"]
        return [name for name in self._outside_path if name != "args"]

    @cached_property
    def _outside_path(self) -> list[str]:
        return [name for name in self.method.params() if name not in self.route.in_path]


OPERATIONS = [Operation(route, method) for method in METHODS.values() for route in method.routes]


class TooSlow(Invalid):
    kind = "too_slow"


async def params_of(operation: Operation, request: Request) -> dict[str, Any]:
    declared = operation.method.params()
    params = {
        name: _from_query(name, declared[name], each) for name, each in _query(operation, request).items()
    }
    if issubclass(operation.method, Tail) and (last := request.headers.get("last-event-id")):
        params["after"] = _from_query("Last-Event-ID", declared["after"], [last])
    if operation.in_body or operation.body_is_args:
        data = await read_body(request)
        body = loads(data) if data.strip() else {}
        if not isinstance(body, dict):
            raise Invalid("the body must be a JSON object")
        if operation.body_is_args:
            params["args"] = body
        else:
            for name, value in body.items():
                _expect(name, operation.in_body, "body")
                if value is not None and params.setdefault(name, value) != value:
                    raise Invalid(f"{name} is given twice")
    in_path = request.path_params.items()
    return params | {
        name: _from_query(name, declared[name], [_decoded(name, each)]) for name, each in in_path
    }


def _query(operation: Operation, request: Request) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    try:
        pairs = parse_qsl(request.scope["query_string"].decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise _not_utf8("the query string") from None
    for name, value in pairs:
        _expect(name, operation.in_query, "query string")
        values.setdefault(name, []).append(value)
    return values


def _decoded(name: str, value: str) -> str:
    try:
        return unquote(value, errors="strict")
    except UnicodeDecodeError:
        raise _not_utf8(f"{name} in the path") from None


def _not_utf8(what: str) -> Invalid:
    """Mending such text would turn different keys into one."""
    return Invalid(
        f"{what} is not UTF-8; encode text as UTF-8, not as GBK or the like, before percent-encoding"
    )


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


def _from_query(name: str, param: Param, values: list[str]) -> object:
    if param.kind == "array":
        return [each for value in values for each in value.split(",")]
    if len(values) > 1:
        raise Invalid(f"{name} is given twice")
    [text] = values
    try:
        if param.kind == "boolean":
            return {"true": True, "1": True, "false": False, "0": False}[text.lower()]
        return text if param.kind == "string" else int(text) if param.kind == "integer" else float(text)
    except (KeyError, ValueError):
        raise Invalid(f"{name} must be of type {param.kind}") from None
