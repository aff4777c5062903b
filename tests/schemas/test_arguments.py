import socket

import pytest
from attrs import evolve
from hypothesis import given, settings

from bridge.base.errors import Invalid
from bridge.game.schemas import game_words as names
from bridge.game.schemas.arguments import check_arguments, check_call, find_category, find_tool
from bridge.game.schemas.portable import portable_argument, portable_name
from bridge.sim.content import CATALOG
from protocol.messages import Catalog, Task, Tool
from tests.schemas.schemas import MENDABLE, OBJECTS, SCHEMAS, doubling, taking

TLM = "touhou_little_maid:"
TASK, QUERY = "switch_work_task", "query_game_context"


def call(tool, args, catalog=CATALOG, **aliases):
    return check_call(find_tool(tool, catalog), args, catalog, aliases)


def add_on(schema, args):
    return call("t", args, Catalog(tools=(Tool("t", "", schema),)))


def refusal(function, *args, **more):
    with pytest.raises(Invalid) as caught:
        function(*args, **more)
    assert {"argument", "choices"} <= caught.value.data.keys()
    return caught.value


@pytest.mark.parametrize(
    "name", ["tea:serve", "TEA:Serve", "tea_serve", portable_name("tea:serve"), "mcp__maids__tea:serve"]
)
def test_a_tool_is_found(name):
    assert find_tool(name, Catalog(tools=(Tool("tea:serve", "", {}),))).name == "tea:serve"


def test_an_exact_tool_wins_and_an_unknown_one_lists_them():
    catalog = Catalog(tools=(Tool("a:b", "", {}), Tool("a_b", "", {})))
    assert [find_tool(name, catalog).name for name in ("a_b", portable_name("a:b"))] == ["a_b", "a:b"]
    assert refusal(find_tool, "fly", catalog).data["choices"] == [QUERY, TASK, "a:b", "a_b"]


@pytest.mark.parametrize(
    ("word", "path"),
    [
        *[
            (word, "farm")
            for word in ("种地", "农 场", "Farming", "ＦＡＲＭ", "去种地", "farm mode", "tlm:farm")
        ],
        *[(word, "sugar_cane") for word in ("Sugar Cane", f" {TLM}sugar_cane ", "'sugarcane'", ["甘蔗"])],
        ("打怪", "attack"),
        ("go fishing", "fishing"),
    ],
)
def test_a_task_is_found(word, path):
    assert call(TASK, {"task_id": word}) == ({"task_id": TLM + path}, ())


def test_every_listed_word_means_its_own_id():
    catalog = evolve(CATALOG, tasks=tuple(map(Task, names.TASKS)))
    for tool, key, table in (
        (TASK, "task_id", names.TASKS),
        ("switch_schedule", "schedule", names.SCHEDULES),
    ):
        for id, (zh, en, words) in table.items():
            for word in (zh, en, *words.split()):
                assert call(tool, {key: word}, catalog).args == {key: id}


def test_aliases_add_words_and_settle_ties_but_never_hide_an_id():
    assert call(TASK, {"task_id": "泡 茶"}, 泡茶="brew_tea").args == {"task_id": "teahouse:brew_tea"}
    assert call(TASK, {"task_id": "种地"}, 种地="melon").args == {"task_id": TLM + "melon"}
    assert call(TASK, {"task_id": "种地"}, 种地="gone:task").args == {"task_id": TLM + "farm"}
    catalog = Catalog(tasks=(Task("a:farm"), Task("b:farm")))
    assert refusal(call, TASK, {"task_id": "farm"}, catalog).data["choices"] == ["a:farm", "b:farm"]
    assert call(TASK, {"task_id": "farm"}, catalog, farm="b:farm").args == {"task_id": "b:farm"}
    assert call(TASK, {"task_id": "a:farm"}, catalog, **{"a:farm": "b:farm"}).args == {"task_id": "a:farm"}


FARM = {"task_id": TLM + "farm"}


@pytest.mark.parametrize(
    ("tool", "args", "sent", "ignored"),
    [
        *[(TASK, FARM | {"entity_id": blank}, FARM, ()) for blank in (None, "", "null", " NULL", "None")],
        *[(TASK, FARM | {"entity_id": n}, FARM | {"entity_id": 41}, ()) for n in ("41", 41.0, "４１", [41])],
        (TASK, {"taskId": "farm", "toolCallId": "c1"}, FARM, ("toolCallId",)),
        (TASK, {"task": "farm", "why": "asked"}, FARM, ("why",)),
        (TASK, {"arguments": '{"task_id": "farm"}'}, FARM, ()),
        (QUERY, {"category": "背包", "toolCallId": "c1"}, {"category_id": "equipment"}, ("toolCallId",)),
        *[("switch_sit", {"sit": no}, {"sit": False}, ()) for no in ("False", 0, "no", "否")],
        ("switch_sit", {"sit": True, "name": "Reimu"}, {"sit": True}, ("name",)),
        ("teahouse_serve", {"cups": " 2", "toolCallId": "c1"}, {"cups": 2}, ("toolCallId",)),
    ],
)
def test_bent_arguments(tool, args, sent, ignored):
    assert repr(tuple(call(tool, args))) == repr((sent, ignored))


@pytest.mark.parametrize(
    ("tool", "args", "argument"),
    [
        *[(TASK, FARM | {"entity_id": bad}, "entity_id") for bad in (True, "zombie", 2**31, 1.5, [1, 2])],
        *[(TASK, {"task_id": bad}, "task_id") for bad in (None, "", "other:farm", 3, {}, "不种地")],
        (TASK, {"task": "farm", "taskId": "idle"}, "task_id"),
        (QUERY, {}, "category_id"),
        *[("switch_sit", {"sit": bad}, "sit") for bad in (2, "maybe", None, "null")],
        *[("teahouse_serve", bad, "cups") for bad in ({}, {"cups": 9}, {"cups": True})],
        *[("teahouse_serve", {"cups": 1, "x": bad}, None) for bad in (2**64, [0] * 20_001)],
    ],
)
def test_what_could_mean_something_else_is_refused(tool, args, argument):
    assert refusal(call, tool, args).data["argument"] == argument


@pytest.mark.parametrize(
    ("tool", "args", "says", "right_tool"),
    [
        (QUERY, {"category_id": "farm"}, f"call {TASK} with task_id '{TLM}farm'", TASK),
        (TASK, {"task_id": "equipment"}, f"call {QUERY} with category_id 'equipment'", QUERY),
        (TASK, {"task_id": "夜班"}, "call switch_schedule with schedule 'NIGHT'", "switch_schedule"),
        (TASK, {"task_id": "坐下"}, "call the tool switch_sit", "switch_sit"),
        (QUERY, {"category_id": "health"}, "in her <context> block", None),
        ("fishing", {}, f"call {TASK} with task_id", TASK),
    ],
)
def test_a_refusal_points_the_way(tool, args, says, right_tool):
    error = refusal(call, tool, args)
    assert says in str(error) and error.data["tool"] == right_tool and error.data["choices"]


def test_categories():
    for word in ("Equipment", "inventory", "inventory_items", "Backpack items"):
        assert find_category(word, CATALOG) == "equipment"
    assert find_category("天气", CATALOG, any_category=True) == "world"


@pytest.mark.parametrize(
    ("schema", "args"),
    [
        *MENDABLE.values(),
        (taking(a={"type": "string"}, b={"type": "string"}), {"a": "", "b": "null"}),
        (taking(a={"type": ["integer", "string", "null"]}, b={}), {"a": "1", "b": None}),
        (taking(a={"enum": ["x", "X", "null"]}), {"a": "null", "A": 1, "more": 2}),
        (taking() | {"additionalProperties": True}, {"toolCallId": "c1"}),
        ({"patternProperties": {"^x": {}}, "additionalProperties": False}, {"x1": 1}),
        (taking(s={"type": "string", "pattern": r"^\p{L}{2}$"}), {"s": "灵梦"}),
    ],
)
def test_what_an_add_ons_schema_accepts_reaches_it_unchanged(schema, args):
    assert repr(tuple(add_on(schema, args))) == repr((args, ()))


@pytest.mark.parametrize(
    ("schema", "value", "sent"),
    [
        ({"type": "string"}, 12, "12"),
        ({"type": "number"}, "1e2", 100.0),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": "array", "items": {"type": "integer"}}, '["1", 2]', [1, 2]),
        ({"type": "array", "items": {"type": "string"}}, "a", ["a"]),
        (taking(y={"type": "boolean"}, z={"type": "integer"}), '{"y": "true", "z": null}', {"y": True}),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "3", 3),
        (taking(杯={"type": "integer"}), {portable_argument("杯"): 1}, {"杯": 1}),
    ],
)
def test_an_add_ons_values_are_converted(schema, value, sent):
    assert repr(add_on(taking(x=schema), {"x": value}).args) == repr({"x": sent})


def test_an_add_ons_own_rules_hold():
    schema = taking(s={"type": "string", "pattern": "^a"}, n={"type": ["integer", "boolean"]})
    schema["additionalProperties"] = False
    assert add_on(schema, {"s": "a", "other": 1}) == ({"s": "a"}, ("other",))
    assert "multiple of 2" in str(refusal(add_on, taking(x={"multipleOf": 2}), {"x": 3}))
    assert refusal(add_on, schema, {"n": "1"}).data["argument"] == "n"
    assert "twice" in str(refusal(add_on, taking(x={"uniqueItems": True}), {"x": [{"a": 1}] * 9999}))


def test_plugins_and_our_own_tools_get_only_what_they_declare():
    schema, args = taking(maid={"type": "string"}), {"maid": "", "other": 1}
    assert check_call(Tool("t", "", schema), args) == ({"maid": ""}, ("other",))
    assert (checked := check_arguments(schema, args)) == ({}, ("other",))
    assert checked.note == "Ignored unknown arguments: other."


def test_a_plugins_pattern_is_enforced():
    tool = Tool("t", "", taking(s={"type": "string", "pattern": "^a"}))
    assert "s: 'b' does not match" in str(refusal(check_call, tool, {"s": "b"}))
    assert [check_call(tool, {"s": text}).args for text in ("ab", "")] == [{"s": "ab"}, {}]


def test_a_broken_schema_is_logged_and_its_types_still_hold(caplog):
    tool = Tool("t", "", taking(s={"pattern": "("}, cups="integer"))
    assert check_call(tool, {"s": "a", "cups": "2"}).args == {"s": "a", "cups": 2}
    assert "cups: it must be a whole number" in str(refusal(check_call, tool, {"cups": "many"}))
    assert caplog.text.count("schema is broken") == 1


SLOW = "^(a|a)+$"


@pytest.mark.parametrize(
    ("schema", "args"),
    [
        (doubling(60), {"x": 1}),
        (doubling(60) | taking(x={"not": {"$ref": "#/$defs/d0"}}), {"x": 1}),
        (taking(x={"pattern": "^a"}), {"x": "b"}),
        (taking(x={"pattern": SLOW}), {"x": "a" * 60 + "!"}),
        (taking(x={"oneOf": [{"pattern": "^a"}, {"pattern": "^b"}]}), {"x": "a"}),
        ({"additionalProperties": False, "patternProperties": {SLOW: {}}}, {"a" * 60 + "!": 1}),
    ],
)
def test_patterns_and_endless_schemas_are_left_to_the_game(schema, args):
    assert add_on(schema, args) == (args, ())


def test_a_long_list_of_many_choices_must_be_exact():
    schema = taking(x={"items": {"enum": [f"a{n}" for n in range(9000)]}})
    assert add_on(schema, {"x": ["A1"]}).args == {"x": ["a1"]}
    assert "x: 0: it is not one of the choices" in str(refusal(add_on, schema, {"x": ["A1"] * 9000}))


def test_a_remote_ref_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        remote = {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/"}
        assert "schema for t cannot be used" in str(refusal(add_on, remote, {}))
        assert add_on(taking(x=remote), {"x": 1}).args == {"x": 1}
        with pytest.raises(BlockingIOError):
            server.accept()


@settings(deadline=None, max_examples=60)
@given(SCHEMAS, OBJECTS)
def test_any_call_is_refused_or_gives_arguments_that_need_no_more_change(schema, args):
    try:
        checked = add_on(schema, args)
    except Invalid:
        return
    assert add_on(schema, checked.args) == (checked.args, ())
