"""The OpenAPI document, made from the methods' declarations and the types of their results."""

from typing import Any, get_args

import msgspec.json

from bridge import __version__
from bridge.base.methods import ClosedEvent
from bridge.base.methods.declare import Stream
from bridge.doors.http.routes import OPERATIONS, Operation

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


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


_ERROR = _object(error=_object(message={"type": "string"}, data=_object(kind={"type": "string"})))
_ERRORS = {str(status): {"$ref": "#/components/responses/Error"} for status in STATUS_OF_KIND.values()}


def _content(schema: Schema, media: str = "application/json") -> Schema:
    return {"content": {media: {"schema": schema}}}


def _plain(id: str, about: str, media: str, kind: str) -> Schema:
    ok = {"description": about} | _content({"type": kind}, media)
    return {"operationId": id, "summary": about, "responses": {"200": ok} | _ERRORS}


def _result(operation: Operation, named: Schema) -> Schema:
    """The content of a 200. The schemas that it refers to are added to `named`."""
    kind = operation.method.result_type()
    streams = issubclass(operation.method, Stream)
    kinds = [*(get_args(kind) or [kind]), ClosedEvent] if streams else [kind]
    schemas, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    named |= components
    if not streams:
        return _content(schemas[0])
    data = {
        "type": "string",
        "contentMediaType": "application/json",
        "contentSchema": {"anyOf": list(schemas)},
    }
    return _content(_object(event={"type": "string"}, data=data), "text/event-stream")


def _operation(operation: Operation, named: Schema) -> Schema:
    route, method, params = operation.route, operation.method, operation.method.params()
    described = _plain(route.operation or method.name, method.about(), "application/json", "object")
    described["responses"]["200"] |= _result(operation, named)
    described["parameters"] = [
        {"name": name, "in": place, "required": place == "path", "schema": params[name].schema}
        for place, names in (("path", route.in_path), ("query", operation.in_query))
        for name in names
    ]
    if operation.body_is_args:
        described["requestBody"] = _content(params["args"].schema)
    elif operation.in_body:
        body: Schema = {"type": "object", "additionalProperties": False, "properties": {}, "required": []}
        for name in operation.in_body:
            schema = params[name].schema
            if params[name].required:
                body["required"].append(name)
            else:
                schema = {"anyOf": [schema, {"type": "null"}]}
            body["properties"][name] = schema
        described["requestBody"] = {"required": True} | _content(body)
    return described


def document() -> Schema:
    paths: dict[str, Schema] = {}
    named: Schema = {}
    for each in OPERATIONS:
        paths.setdefault(each.route.path, {})[each.route.verb.lower()] = _operation(each, named)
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
            "schemas": named,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"Error": {"description": "An error that names its cause"} | _content(_ERROR)},
        },
    }
