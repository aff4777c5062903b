"""The OpenAPI document, made from the tables of routes and methods."""

from typing import Any

from bridge import __version__
from bridge.api.http.routes import ROUTES, Route
from bridge.methods import ACTED, METHODS, PARAMS
from bridge.mirror.mirror import STATES

Schema = dict[str, Any]

STATUS_OF_KIND = {
    "invalid": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "wrong_verb": 405,
    "too_slow": 408,
    "ambiguous": 409,
    "too_large": 413,
    "rate_limited": 429,
    "unavailable": 503,
    "store": 503,
}


def _object(**properties: Schema | str | list[str]) -> Schema:
    """All these fields are always there. Others may be too."""
    schemas = {name: each if isinstance(each, dict) else {"type": each} for name, each in properties.items()}
    return {"type": "object", "properties": schemas, "required": list(schemas)}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _map(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


_MAID: dict[str, Any] = {"id": "string", "name": "string", "server": "string", "owner": ["string", "null"]}
_MAID |= {"present": "boolean"}
_FRESH = {"fresh": "boolean", "age": "number"}
_TEXT = _object(text="string", **_FRESH)
_BINDINGS = _array(_object(chat="string", access=PARAMS["access"].schema(), maids=_array(_object(**_MAID))))
_STATE = {"enum": list(STATES)}
_RESULTS = {
    "status": _object(servers=_map(_object(state=_STATE, seq="integer", maids="integer")), commands="array"),
    "maids": _array(_object(**_MAID, **_FRESH)),
    "maid": _object(**_MAID, **_FRESH, values=_map({"type": "string"})),
    "context": _TEXT,
    "query": _TEXT,
    "tools": _array(_object(name="string", description="string", parameters="object")),
    "call": _object(
        code={"enum": [*ACTED, "INVALID", "OFFLINE", "BUSY", "EXPIRED", "REJECTED", "UNKNOWN"]}, text="string"
    ),
    "turn": _object(
        text="string",
        blocks=_array(_object(kind={"enum": ["plugin", "context"]}, name="string", text="string")),
        maids=_array(_object(**_MAID)),
        left_out="integer",
        sleeping=_array(_object(module_name="string", name="string", brief="string")),
    ),
    "wake": _object(plugin="string", turns="integer"),
    "bindings": _BINDINGS,
    "bind": _BINDINGS,
    "unbind": _BINDINGS,
}
_ERROR = _object(error=_object(message="string", data=_object(kind="string")))
_ERRORS = {str(status): {"$ref": "#/components/responses/Error"} for status in STATUS_OF_KIND.values()}


def _content(schema: Schema, media: str = "application/json") -> Schema:
    return {"content": {media: {"schema": schema}}}


def _plain(id: str, about: str, media: str, kind: str) -> Schema:
    ok = {"description": about} | _content({"type": kind}, media)
    return {"operationId": id, "summary": about, "responses": {"200": ok} | _ERRORS}


def _operation(route: Route) -> Schema:
    method = METHODS[route.method]
    operation = _plain(route.method, method.about, "text/event-stream", "string")
    if route.method in _RESULTS:
        operation["responses"]["200"] |= _content(_RESULTS[route.method])
    operation["parameters"] = [
        {"name": name, "in": place, "required": place == "path", "schema": PARAMS[name].schema()}
        for place, names in (("path", route.in_path), ("query", route.in_query))
        for name in names
    ]
    if route.body == "args":
        operation["requestBody"] = _content(PARAMS["args"].schema())
    elif route.body:
        body: Schema = {"type": "object", "additionalProperties": False, "properties": {}, "required": []}
        for name in route.in_body:
            schema = PARAMS[name].schema()
            if name in method.required:
                body["required"].append(name)
            else:
                schema = {"anyOf": [schema, {"type": "null"}]}
            body["properties"][name] = schema
        operation["requestBody"] = {"required": True} | _content(body)
    return operation


def document() -> Schema:
    paths: dict[str, Schema] = {}
    for route in ROUTES:
        paths.setdefault(route.path, {})[route.verb.lower()] = _operation(route)
    public: Schema = {"security": []}
    paths["/metrics"] = {"get": _plain("metrics", "Prometheus metrics", "text/plain", "string")}
    paths["/mcp"] = {"post": _plain("mcp", "MCP, as streamable HTTP", "text/event-stream", "string")}
    paths["/healthz"] = {"get": _plain("healthz", "The daemon is up", "application/json", "object") | public}
    paths["/openapi.json"] = {
        "get": _plain("openapi", "This document", "application/json", "object") | public
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "maidlink", "version": __version__},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"Error": {"description": "An error that names its cause"} | _content(_ERROR)},
        },
    }
