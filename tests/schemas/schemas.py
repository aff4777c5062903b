"""Add-ons' schemas that some client or provider refuses."""

from hypothesis import strategies as st


def taking(**properties):
    return {"type": "object", "properties": properties}


def doubling(levels):
    """Small, but with 2**levels paths through it."""
    parts = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return taking(x={"$ref": "#/$defs/d0"}) | {"$defs": parts | {f"d{levels}": {"type": "integer"}}}


def nested(levels):
    return taking(x=nested(levels - 1)) if levels else {"type": "string"}


# Each with arguments that must reach the tool.
MENDABLE = {
    "boolean schemas": (taking(text=True, never=False), {"text": "hi"}),
    "empty": ({}, {}),
    "no type": ({"properties": {"n": {"type": "integer"}}}, {"n": 1}),
    "huge": (taking(n={"type": "integer", "maximum": 10**20, "default": 10**20}), {"n": 1}),
    "ref": (taking(n={"$ref": "#/$defs/n"}) | {"$defs": {"n": {"type": "integer"}}}, {"n": 1}),
    "root ref": ({"$ref": "#/definitions/a", "definitions": {"a": taking(n={"type": "integer"})}}, {"n": 1}),
    "recursive": (taking(child={"$ref": "#"}), {"child": {"child": {}}}),
    "endless ref": (taking(x={"$ref": "#/properties/x"}), {"x": 1}),
    "lost ref": (taking(x={"$ref": "#/nowhere"}), {"x": 1}),
    "oneOf": ({"oneOf": [taking(a={"const": 1}) | {"required": ["a"]}, {"required": ["b"]}]}, {"b": 2}),
    "allOf": ({"allOf": [taking(a={"type": "string"}), taking(b={"type": "number"})]}, {"a": "", "b": 1}),
    "no items": (taking(list={"type": "array"}), {"list": [1, "a"]}),
    "tuple": (taking(at={"type": "array", "items": [{"type": "number"}] * 3}), {"at": [1, 2, 3]}),
    "nullable": (taking(n={"type": ["integer", "null"], "exclusiveMinimum": 0}), {"n": 1}),
    "numeric enum": (taking(n={"enum": [1, 2]}, s={"enum": ["", "a"]}), {"n": 2}),
    "draft 3": (taking(n={"type": "Integer", "required": True}) | {"required": "n"}, {"n": 1}),
    "bad pattern": (taking(s={"type": "string", "pattern": "("}), {"s": "a"}),
    "huge pattern": (taking(s={"type": "string", "pattern": "((a{999}){999}){999}"}), {"s": "a"}),
    "bad properties": ({"type": "object", "properties": [], "required": [1]}, {}),
    "deep": (nested(40), {"x": {"x": {}}}),
    "long text": (taking(s={"type": "string", "description": "🍵" * 3000}), {"s": "a"}),
}

_KEYWORDS = "type properties items required enum const anyOf allOf oneOf $ref minimum maxLength pattern then"
_WORDS = st.sampled_from([*_KEYWORDS.split(), "a", "杯", "", "#", "object", "array", "string", "integer"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=4),
    max_leaves=12,
)
OBJECTS = st.dictionaries(_WORDS, JSON, max_size=4)
SCHEMAS = OBJECTS | st.builds(lambda a, b: taking(a=a, 杯=b), OBJECTS, OBJECTS)
