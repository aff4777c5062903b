import gc
import re
import weakref
from functools import partial

import jsonschema
import pytest
from hypothesis import given, settings
from mcp import types

from bridge.chat.offered import OWN, offered_tools
from bridge.game.schemas.arguments import check_call
from bridge.game.schemas.catalog import ListedTool, Maker, listed_tool
from bridge.game.schemas.portable import (
    portable_name,
    portable_tool,
    tools_of_games,
    unportable,
    within_limit,
)
from bridge.game.schemas.shape import UnusableSchema
from bridge.sim.content import CATALOG, TASKS
from protocol.messages import Catalog, Tool
from tests.schemas.schemas import MENDABLE, SCHEMAS, doubling, taking

KEYWORDS = {"type", "description", "enum", "properties", "required", "items", "anyOf"}
LIMITS = {"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"}

portable_schemas = partial(tools_of_games, portable=True)
tool_schemas = partial(tools_of_games, portable=False)


def mended(name, description, schema):
    return portable_tool(listed_tool(Tool(name, description, schema)))


def assert_portable(tool):
    def walk(schema):
        assert schema.keys() <= KEYWORDS | LIMITS
        assert isinstance(schema.get("type"), str) or schema.keys() == {"anyOf"}
        assert all(abs(schema[key]) < 2**53 for key in LIMITS & schema.keys())
        assert all(isinstance(each, str) and each for each in schema.get("enum", ()))
        assert ("items" in schema) == (schema.get("type") == "array")
        properties = schema.get("properties", {})
        assert set(schema.get("required", ())) <= properties.keys()
        assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name) for name in properties)
        for each in [*properties.values(), *schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
            walk(each)

    assert re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", tool.name)
    assert 0 < len(tool.description.encode("utf-16-le")) <= 2048
    parameters = tool.parameters
    assert parameters["type"] == "object" and parameters.keys() <= {"type", "properties", "required"}
    walk(parameters)
    jsonschema.Draft202012Validator.check_schema(parameters)
    types.Tool.model_validate({"name": tool.name, "inputSchema": parameters})


def test_the_games_own_tools_only_have_their_choices_moved():
    query, switch, *others = tools = portable_schemas([CATALOG])
    for tool in tools:
        assert_portable(tool)
    assert others == tool_schemas([CATALOG])[2:] and unportable(CATALOG) == {}
    task_id = switch.parameters["properties"]["task_id"]
    assert task_id["enum"] == list(TASKS) and task_id["description"].endswith("\n- teahouse:sweep: sweep")
    assert "\n- effects: " in query.parameters["properties"]["category_id"]["description"]
    assert portable_schemas([CATALOG, CATALOG]) == tools and portable_schemas([]) == tool_schemas([])


@pytest.mark.parametrize("case", MENDABLE)
def test_a_mended_schema_is_portable_and_takes_the_same_arguments(case):
    schema, args = MENDABLE[case]
    assert_portable(tool := mended("a:b", "🍵" * 600, schema))
    jsonschema.validate(args, tool.parameters)


def test_rules_that_cannot_be_keywords_become_words():
    schema = taking(n={"enum": [1, 2], "description": "Cups."}, 茶={"type": "string", "pattern": "^a"})
    cups, tea = mended("t", "", schema).parameters["properties"].values()
    assert cups == {"type": "integer", "description": "Cups. One of: 1, 2."}
    assert tea == {"type": "string", "description": '(茶) Must match "^a".'}


def test_an_argument_with_an_odd_name_and_several_types_is_offered_and_comes_back():
    schema = taking(**{"2nd-item.id": {"type": ["integer", "string"], "description": "Which."}})
    [(name, offered)] = mended("t", "", schema).parameters["properties"].items()
    assert name.startswith("x2nd_item_id_")
    assert offered == {
        "anyOf": [{"type": "integer", "description": "(2nd-item.id) Which."}, {"type": "string"}]
    }
    for key in (name, "2nd-item.id"):
        assert check_call(Tool("t", "", schema), {key: 3}, Catalog()).args == {"2nd-item.id": 3}


def test_the_last_of_the_add_ons_tools_make_room_for_the_games_own_and_the_plugins(caplog):
    catalog = Catalog(
        tools=tuple(Tool(name, "", {}) for name in [*(f"t{n}" for n in range(128)), "switch_sit"])
    )
    assert unportable(catalog) == {"t127": "providers take 128 tools at most"}
    tools = [*portable_schemas([catalog]), ListedTool("notes", "", {}, Maker.PLUGIN)]
    assert [tool.name for tool in within_limit(tools)][125:] == ["t125", "switch_sit", "notes"]
    assert "not offered: t127, t126" in caplog.text
    offered = [tool.name for tool in offered_tools(tools, read_only=False)]
    assert len(offered) == 128 and {*OWN, "switch_sit", "notes"} < set(offered)


def test_names_are_legal_and_distinct_and_depend_on_no_other_tool():
    names = ["a:b", "a.b", "a_b", "泡茶", "倒茶", "9", "", "x" * 80, "x" * 81, "a\n"]
    tools = portable_schemas([Catalog(tools=(Tool(name, "", {}),)) for name in names])
    for tool in tools:
        assert_portable(tool)
    assert [tool.name for tool in tools] == [portable_name(name) for name in names]
    assert portable_name("teahouse:serve") == "teahouse_serve_c490fe" and portable_name("a_b") == "a_b"


@pytest.mark.parametrize(
    ("schema", "why"),
    [
        ({"type": "string"}, "not an object"),
        ({"$ref": "other.json"}, "outside the schema"),
        (taking(x=False) | {"required": ["x"]}, "no value fits its required argument 'x'"),
        (doubling(20), "more than 1000 parts"),
        (taking(x={"enum": [f"{n:0100}" for n in range(1000)]}), "larger than 64 KiB"),
    ],
)
def test_only_what_cannot_be_mended_is_left_out(schema, why):
    catalog = Catalog(tools=(Tool("bad", "", schema), Tool("good", "", {})))
    assert [tool.name for tool in portable_schemas([catalog])] == ["good"]
    assert list(unportable(catalog)) == ["bad"] and why in unportable(catalog)["bad"]


def test_a_catalog_is_mended_once_and_not_kept_alive():
    catalog = Catalog(tools=(Tool("t", "", {}),))
    assert portable_schemas([catalog])[0] is portable_schemas([catalog])[0]
    alive = weakref.ref(catalog)
    del catalog
    gc.collect()
    assert alive() is None


@settings(deadline=None, max_examples=60)
@given(SCHEMAS)
def test_any_schema_is_mended_or_left_out(schema):
    try:
        tool = mended("t", "", schema)
    except UnusableSchema:
        return
    assert_portable(tool)
