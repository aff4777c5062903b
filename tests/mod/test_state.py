"""The catalog, the maids and their events, as the jar reads them from the stand-in game."""

from bridge.sim.content import CATALOG
from bridge.sim.demo.processes import wait_for
from tests.mod.support import STEVE, dump, logged, on_both_loaders, peer_and_host


@on_both_loaders
def test_the_catalog_comes_from_the_registers(linked):
    peer, host = linked
    listed = {each["id"]: (each["prompt"], each["items"]) for each in peer.catalog["categories"]}
    assert listed == {
        each.id: (each.prompt, [{"key": item.key, "label": item.label} for item in each.items])
        for each in CATALOG.categories
    }
    tools = {tool["name"]: tool["parameters"] for tool in peer.catalog["tools"]}
    assert list(tools) == [
        "switch_sit",
        "switch_follow_state",
        "switch_schedule",
        "teahouse_serve",
        "come_to_owner",
        "go_home",
        "check_work",
    ]
    assert repr(tools["teahouse_serve"]["properties"]["cups"]["maximum"]) == "8"

    host.tell("task script:dance Dance for her owner")
    added = {"id": "script:dance", "summary": "Dance for her owner"}
    wait_for("the new task", lambda: peer.catalog["tasks"][-1] == added)


def test_tools_are_listed_before_there_is_a_maid(folder):
    with peer_and_host(folder, maids=0) as (peer, host):
        assert len(peer.catalog["tools"]) == 7
        id = host.tell("untamed")
        wait_for("her", lambda: id in peer.maids)
        assert peer.maids[id].keys() == {"name", "aliases", "owner", "values"}
        assert peer.maids[id]["owner"] is None
        host.tell("tame")
        wait_for("her owner", lambda: peer.maids[id].get("owner_name") == "Steve")


@on_both_loaders
def test_each_way_of_leaving_has_its_word(linked):
    peer, host = linked
    ways = {
        "kill 灵梦": "died",
        "unload 咲夜": "unloaded",
        "slab 琪露诺": "stored",
        "hide 魔理沙": "unloaded",
    }
    expected = {host.tell(line): word for line, word in ways.items()}
    expected[host.tell("untamed")] = "removed"
    peer.id_of("露米娅")
    host.tell("vanish 露米娅")
    moved = host.tell("portal 妖梦")
    wait_for("the Nether", lambda: peer.maids[moved]["values"]["dimension"] == "Nether")
    wait_for("five to leave", lambda: peer.left == expected)
    back = host.tell("load 魔理沙")  # The game posts no event for this.
    wait_for("her return", lambda: back in peer.maids)


def test_a_maid_whose_health_is_not_a_number_leaves_for_no_known_reason(linked):
    peer, host = linked
    id = host.tell("nan 灵梦")
    assert wait_for("her departure", lambda: peer.left) == {id: "unknown"}
    assert not peer.all("event")


@on_both_loaders
def test_injuries_and_deaths_are_events(linked):
    peer, host = linked
    host.tell("still")
    host.tell("client")  # What the client's thread posts in single player is no death.
    id = host.tell("portal 灵梦")
    for health in (8, 7, 3, 10, 5, 11, 6.3):
        host.tell(f"hurt 灵梦 {health}")
    position = [int(each) for each in dump(host)["maids"][id]["values"]["self_position"].split(",")]
    host.tell("kill 灵梦")
    events = peer.events(3)
    assert {(each["maid"], each["name"], each["owner"]) for each in events} == {(id, "博丽灵梦", STEVE)}
    place = {"position": position, "tombstone": position, "dimension": "minecraft:the_nether"}
    assert [(each["n"], each["kind"], each["data"]) for each in events] == [
        (1, "hurt", {"health": 7.0, "max_health": 20.0, "by": "Zombie"}),
        (2, "hurt", {"health": 6.3, "max_health": 20.0, "by": "Zombie"}),
        (3, "died", {"cause": "was slain by Zombie", "by": "Zombie", **place}),
    ]


@on_both_loaders
def test_a_death_that_another_mod_cancels_is_none(faulty):
    peer, host = faulty
    host.tell("rename 灵梦 藤原妹红")
    saved, dead = host.tell("kill 妹红"), host.tell("kill 咲夜")
    wait_for("a departure", lambda: peer.left)
    assert [each["maid"] for each in peer.events(1)] == [dead] and saved in peer.maids


@on_both_loaders
def test_what_maids_have_in_common_is_read_once_and_what_is_hers_stays_hers(folder, loader):
    with peer_and_host(folder, loader=loader, maids=25) as (peer, host):
        for line in ("still", "portal 灵梦", "hurt 咲夜 12"):
            host.tell(line)

        def agrees():
            truth = dump(host)["maids"]
            return all(
                truth[id]["values"].items() <= maid["values"].items() for id, maid in peer.maids.items()
            )

        wait_for("the game's own values", agrees)
        calls = wait_for("many rounds", lambda: (now := dump(host)["calls"])["biome"] > 1000 and now)
        assert max(calls["game_time"], calls["healthy"]) < calls["biome"] / 2
        assert calls["user_healthy"] < calls["user_name"] / 2
        assert max(calls["inventory_items"], calls["nearby_entities"]) < 0.8 * calls["user_name"]
        assert not logged(host, "failed.")


def test_a_getter_that_throws_costs_only_its_value(faulty):
    peer, host = faulty
    untamed = host.tell("untamed")
    wait_for("several rounds", lambda: dump(host)["calls"]["faulty_null"] > 18)
    own, hers = peer.maids[peer.id_of("灵梦")]["values"], peer.maids[untamed]["values"]
    assert {key for key in own if key.startswith("faulty")} == {"faulty_owner", "faulty_long"}
    assert hers.keys() == own.keys() - {"faulty_owner"} and len(own["faulty_long"]) == 16_384
    assert dump(host)["calls"]["faulty_throws"] == 6
    assert len(logged(host, "The getter of faulty_throws")) == 1
    names = [tool["name"] for tool in peer.catalog["tools"]]
    assert "faulty_note" in names and "faulty_schema" not in names
    tasks = [task["id"] for task in peer.catalog["tasks"]]
    assert "faulty:throws" in tasks and tasks.count("faulty:forbidden") == 1
