import socket

import pytest

from bridge.agent.arguments import pick, task_arguments, tool_arguments
from bridge.agent.tools import tool_schemas
from bridge.errors import Invalid
from bridge.sim.content import CATALOG, TASKS
from protocol.messages import Catalog, Category, Tool

TOOLS = {tool.name: tool for tool in CATALOG.tools}


def test_schemas_come_from_the_catalog():
    query, switch, *others = tool_schemas([CATALOG, Catalog((Category("empty", "", False, ()),))])
    offered = ["equipment", "user", "effects", "position", "nearby_entities", "teahouse"]
    assert query["parameters"]["properties"]["category_id"]["enum"] == offered
    assert "\n- effects: The potion effects on her\n" in query["description"]
    assert switch["parameters"]["properties"]["task_id"]["enum"] == list(TASKS)
    assert switch["description"].endswith(
        "\n- teahouse:brew_tea: Brew tea for later. Needs a teapot.\n- teahouse:sweep: sweep"
    )
    assert [tool["name"] for tool in others] == list(TOOLS)


def test_with_no_catalog_ids_are_free():
    assert [tool["name"] for tool in tool_schemas([])] == ["query_game_context", "switch_work_task"]
    assert "enum" not in str(tool_schemas([]))


@pytest.mark.parametrize("given", ["sugar_cane", "Sugar Cane", " touhou_little_maid:sugar_cane "])
def test_a_sloppy_task_is_found(given):
    found = task_arguments({"task_id": given, "entity_id": "41"}, TASKS)
    assert found == {"task_id": "touhou_little_maid:sugar_cane", "entity_id": 41}


def test_a_path_in_two_namespaces_is_not_guessed():
    with pytest.raises(Invalid, match="could mean: a:farm, b:farm"):
        pick("farm", ["a:farm", "b:farm"], "task_id")


@pytest.mark.parametrize(
    "extra", [{"entity_id": True}, {"entity_id": "zombie"}, {"entity_id": 2**31}, {"x": 1}]
)
def test_bad_task_arguments(extra):
    with pytest.raises(Invalid, match="entity_id"):
        task_arguments({"task_id": "farm"} | extra, TASKS)


@pytest.mark.parametrize(
    ("tool", "given", "sent"),
    [
        ("switch_sit", {"sit": "False"}, {"sit": False}),
        ("switch_schedule", {"schedule": "night"}, {"schedule": "NIGHT"}),
        ("teahouse_serve", {"cups": " 2"}, {"cups": 2}),
    ],
)
def test_other_tools_are_forgiven_too(tool, given, sent):
    assert tool_arguments(given, TOOLS[tool]) == sent


@pytest.mark.parametrize("args", [{}, {"cups": 9}, {"cups": 1, "x": 2**64}, {"cups": 1, "x": [0] * 20_001}])
def test_bad_tool_arguments(args):
    with pytest.raises(Invalid, match="Bad arguments"):
        tool_arguments(args, TOOLS["teahouse_serve"])


def test_a_remote_ref_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(Invalid, match="schema for t cannot be used"):
            tool_arguments({}, Tool("t", "", {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/"}))
        with pytest.raises(BlockingIOError):
            server.accept()
