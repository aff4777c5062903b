"""The mod beside add-ons that work as popular ones do: see StorageAddOn.java and WaypointAddOn.java."""

import json

import pytest

from bridge.sim.demo.modhost import mod_host
from bridge.sim.demo.processes import wait_for
from tests.mod.support import TOKEN, Daemon, dump, logged, on_both_loaders, peer_and_host

KEEP_STOCK = "storage:keep_stock"


@pytest.fixture
def addons(folder, loader):
    with peer_and_host(folder, loader=loader, addons=True) as (peer, host):
        yield peer, host
        assert not logged(host, "failed.")


def tools(peer):
    return {tool["name"]: tool for tool in peer.catalog["tools"]}


def test_no_owners_places_are_in_the_catalog_and_each_can_use_his_own(addons):
    peer, host = addons
    assert "vault" not in json.dumps(peer.all("catalog"))
    assert tools(peer)["go_to"]["parameters"]["properties"] == {"place": {"type": "string"}}
    assert peer.call(peer.id_of("琪露诺"), "go_to", place="Alex's vault") == ("OK", "On her way")
    assert len(peer.maids) == len(dump(host)["maids"]) == 5


def test_a_tool_that_is_not_for_her_now_is_refused_with_its_task(addons):
    peer, _ = addons
    id = peer.id_of("灵梦")
    code, text = peer.call(id, "fetch_stock", item="Bread")
    assert code == "REJECTED" and KEEP_STOCK in text and "teahouse" not in text
    assert "Bread" not in peer.maids[id]["values"]["inventory_items"]


def test_a_tool_that_finishes_later_is_waited_for(addons):
    peer, host = addons
    id = peer.id_of("灵梦")
    peer.call(id, "switch_work_task", task_id=KEEP_STOCK)
    assert peer.call(id, "fetch_stock", item="Bread") == ("OK", '[{"collected":1}]')
    assert "Bread" in peer.maids[id]["values"]["inventory_items"]
    code, text = peer.call(id, "fetch_stock", item="")
    assert code == "REJECTED" and "No item was named" in text
    code, text = peer.call(id, "fetch_stock", item="Cake")  # She had set out, so something may have changed.
    assert code == "UNKNOWN" and "She gave up on the way" in text
    code, text = peer.call(id, "count_stock", within_ms=1000, item="Bread")
    assert code == "UNKNOWN" and "not finished" in text
    assert dump(host)["maids"][id]["history"] == []


def test_skills_are_read_and_follow_a_reload(addons):
    peer, host = addons
    id = peer.id_of("灵梦")
    tool = tools(peer)["use_skill"]
    assert tool["parameters"]["properties"]["name"]["enum"] == ["stock_manual"]
    assert "stock_manual: How to count and fetch" in tool["summary"]
    code, text = peer.call(id, "use_skill", name="stock_manual")
    assert code == "OK" and text.startswith("# Stock\n\n1. Call")
    for name in ("mod_guide", "other", 5):  # The first needs the game's own model.
        code, text = peer.call(id, "use_skill", name=name)
        assert code == "REJECTED" and "stock_manual" in text
    host.tell("skill baking Knead it")
    wait_for("the new skill", lambda: "baking" in tools(peer)["use_skill"]["summary"])


@on_both_loaders
def test_only_what_her_owner_typed_is_his_line_and_the_rest_is_refused_quietly(addons):
    peer, host = addons
    host.tell("persona 灵梦 A shrine maiden")
    for line in ["addon 灵梦 Talk to yourself", "prompt 灵梦 Greet your owner", "autogen 灵梦"] * 2:
        host.tell(line)
    peer.settle()
    assert dump(host)["maids"][peer.id_of("灵梦")]["thinking"] == 0
    host.tell("chat 灵梦 去种地吧")
    peer.settle()
    assert [event["data"]["text"] for event in peer.all("event")] == ["去种地吧"]
    assert not logged(host, "notice") and not logged(host, "ERROR") and not logged(host, "WARN")


def test_a_costly_category_is_read_seldom_and_readers_are_told(addons):
    peer, _ = addons

    def interval(id):
        return next(each["interval_ms"] for each in peer.catalog["categories"] if each["id"] == id)

    wait_for("a longer interval", lambda: interval("survey") >= 5000)
    assert interval("effects") < 5000


def test_a_skipped_category_is_never_read_and_a_wrong_name_is_logged(folder):
    (folder / "config").mkdir()
    (folder / "config/maidlink.properties").write_text("skip_categories = survey, world, surwey\n")
    with peer_and_host(folder, addons=True) as (peer, host):
        id = peer.id_of("灵梦")
        assert peer.call(id, "switch_sit", sit=True)[0] == "OK"
        assert peer.maids[id]["values"]["sitting"] == "yes"
        assert not {"survey", "world"} & {each["id"] for each in peer.catalog["categories"]}
        calls = dump(host)["calls"]
        assert calls["survey"] == calls["weather"] == 0
        assert len(logged(host, "Skipping the category")) == len(logged(host, "category surwey")) == 1


def test_a_model_reads_the_skill_and_uses_the_slow_tool_with_no_timeout_set(folder):
    daemon = Daemon(folder)
    with daemon.running(), mod_host(folder, daemon.url, TOKEN, addons=True):
        daemon.live()

        def call(tool, **args):
            result = daemon.ask("call", maid="灵梦", tool=tool, args=args)
            return result["code"], result["text"]

        assert "Call `count_stock` with" in call("use_skill", name="stock_manual")[1]
        assert call("go_to", place="Steve's vault") == ("OK", "On her way")
        call("switch_work_task", task_id=KEEP_STOCK)
        assert call("count_stock", item="Bread") == ("OK", '[{"count":12}]')
        hurried = daemon.ask("call", maid="灵梦", tool="count_stock", args={"item": "Bread"}, timeout=1)
        assert hurried["code"] == "UNKNOWN"
