from functools import partial

from bridge.game.schemas.portable import tools_of_games
from bridge.sim.content import CATALOG, TASKS
from protocol.messages import Catalog, Category

tool_schemas = partial(tools_of_games, portable=False)
TOOLS = {tool.name: tool for tool in CATALOG.tools}


def test_schemas_come_from_the_catalog():
    query, switch, *others = tool_schemas([CATALOG, Catalog((Category("empty", "", False, ()),))])
    offered = ["equipment", "user", "effects", "position", "nearby_entities", "teahouse"]
    offered += ["maidlink_details", "maidlink_work", "maidlink_persona"]
    assert query.parameters["properties"]["category_id"]["enum"] == offered
    assert "\n- effects: The potion effects on her\n" in query.description
    assert switch.parameters["properties"]["task_id"]["enum"] == list(TASKS)
    assert switch.description.endswith(
        "\n- teahouse:brew_tea: Brew tea for later. Needs a teapot.\n- teahouse:sweep: sweep"
    )
    assert [tool.name for tool in others] == list(TOOLS)


def test_no_model_is_left_to_think_that_staying_keeps_her_home():
    for portable in (False, True):
        tools = {each.name: each for each in tool_schemas([CATALOG], portable=portable)}
        assert "moves her home to where she stands" in tools["switch_follow_state"].description


def test_with_no_catalog_ids_are_free():
    assert [tool.name for tool in tool_schemas([])] == ["query_game_context", "switch_work_task"]
    assert "enum" not in str(tool_schemas([]))
