"""What the jar tells of a maid's work, and how it sends her home."""

from collections import Counter

import pytest

from bridge.sim.demo.processes import wait_for
from tests.mod.support import TLM, differing, dump, logged, on_both_loaders, peer_and_host

WHEAT = "minecraft:wheat"


def told(peer, kind):
    """Each event once, as the daemon stores them. It acknowledges them too."""
    found = {}
    for frame in list(peer.frames):
        if frame["type"] == "hello":
            run = frame["run"]
        elif frame["type"] in ("event", "earlier_event"):
            found.setdefault((frame.get("run", run), frame["n"]), frame)
    if newest := [n for each, n in found if each == run]:
        peer.send(type="ack", n=max(newest))
    return [event for event in found.values() if event["kind"] == kind]


def totals(peer):
    return sum((Counter(event["data"]["items"]) for event in told(peer, "gathered")), Counter())


def ticks(host, count):
    until = int(host.tell("ticks")) + count
    wait_for("the ticks", lambda: int(host.tell("ticks")) >= until)


def gathered_until_now(peer, host):
    """Another maid's last harvest shows that all before it has been told."""
    ticks(host, 100)
    before = totals(peer)["minecraft:clock"]
    host.tell("gather 妖梦 clock")
    wait_for("the clock", lambda: totals(peer)["minecraft:clock"] > before)
    return {item: count for item, count in totals(peer).items() if item != "minecraft:clock"}


def cut(peer):
    peer.refusing = True
    peer.connection.close()


def relink(peer):
    snapshots, peer.refusing = len(peer.all("snapshot")), False
    wait_for("a new link", lambda: len(peer.all("snapshot")) > snapshots)


@pytest.fixture
def quick(linked):
    peer, host = linked
    host.tell("still")
    host.tell("tick 0.01")
    return peer, host, peer.id_of("灵梦")


@on_both_loaders
def test_only_her_own_work_is_counted(quick):
    peer, host, reimu = quick
    for line in ["gather {} wheat 5", "carry {} wheat 20", "gather {} wheat 2", "carry {} Bread 9"]:
        host.tell(line.format(reimu))
    peer.call(reimu, "switch_work_task", task_id=TLM + "attack")
    peer.call(reimu, "switch_work_task", task_id=TLM + "torch")
    for line in ["eat {} Bread", "eat {} Cake", "to_chest {} wheat", "from_chest {} Coal 30"] * 2:
        host.tell(f"gather {reimu} wheat")
        host.tell(line.format(reimu))
        ticks(host, 45)
    assert gathered_until_now(peer, host) == {WHEAT: 15}


@on_both_loaders
def test_nothing_is_lost_or_counted_twice_when_she_leaves_and_comes_back(quick):
    peer, host, reimu = quick
    for way in ["unload", "hide", "slab", "photo", "vanish", "portal"]:
        host.tell(f"gather {reimu} wheat 3")
        host.tell(f"{way} {reimu}")
        if way != "portal":
            host.tell(f"load {reimu}")
    host.tell(f"gather {reimu} wheat 100")
    host.tell(f"kill {reimu}")
    assert gathered_until_now(peer, host) == {WHEAT: 118}


@on_both_loaders
@pytest.mark.parametrize("end", ["restart 0", "crash 0"])
def test_counts_are_added_up_while_the_link_is_down_and_outlive_the_server(quick, folder, end):
    peer, host, reimu = quick
    cut(peer)
    host.tell("kill 咲夜")
    sizes = set()
    for _ in range(3):
        host.tell(f"gather {reimu} wheat 10")
        ticks(host, 90)
        sizes |= {file.stat().st_size for file in folder.glob("world/maidlink/*.events")}
    assert len(sizes) == 1
    host.tell(f"gather {reimu} wheat 1")
    host.tell(end)
    host.hear("the server has started")
    relink(peer)
    assert gathered_until_now(peer, host) == {WHEAT: 31}
    assert [event["kind"] for event in peer.all("earlier_event")] == ["died", "gathered"]


@on_both_loaders
def test_she_is_full_once_and_only_by_her_own_work(quick):
    peer, host, reimu = quick
    assert peer.maids[reimu]["values"]["maidlink_free_slots"] == "8 of 12"
    host.tell("carry 咲夜 Dirt 512")
    host.tell(f"gather {reimu} wheat 500")
    for line in [
        "gather {} wheat",
        "unload {}",
        "load {}",
        "gather {} wheat",
        "empty {}",
        "gather {} wheat 999",
    ]:
        host.tell(line.format(reimu))
    gathered_until_now(peer, host)
    assert [event["maid"] for event in told(peer, "backpack_full")] == [reimu]
    assert peer.maids[reimu]["values"]["maidlink_free_slots"] == "0 of 12"


@on_both_loaders
def test_a_tool_that_breaks_is_told_and_one_that_is_only_moved_is_not(quick):
    peer, host, reimu = quick
    for name in ["灵梦", "咲夜", "琪露诺", "魔理沙"]:
        peer.call(peer.id_of(name), "switch_work_task", task_id=TLM + "attack")
        host.tell(f"wear {name} 248")
    wait_for("the wear", lambda: peer.maids[reimu]["values"]["maidlink_uses_left"] == "2 of 250")
    ticks(host, 50)
    host.tell("disarm 咲夜")
    host.tell("portal 琪露诺")
    peer.call(peer.id_of("魔理沙"), "switch_work_task", task_id=TLM + "torch")
    host.tell("wear 灵梦 2")
    host.tell("unload 灵梦")
    assert gathered_until_now(peer, host) == {}
    [event] = told(peer, "tool_broke")
    assert (event["maid"], event["data"]) == (
        reimu,
        {"item": "minecraft:iron_sword", "item_name": "Iron Sword"},
    )


@on_both_loaders
def test_go_home_takes_her_to_the_home_that_she_had(quick):
    peer, host, reimu = quick
    home = peer.maids[reimu]["values"]["maidlink_home"]
    place = home.removesuffix(" in minecraft:overworld")
    assert peer.call(reimu, "go_home") == ("NO_CHANGE", "She is at home already")
    for lines in [[], [f"slab {reimu}", f"load {reimu}"]]:
        assert peer.call(reimu, "come_to_owner")[0] == "OK"
        for line in lines:
            host.tell(line)
        assert peer.call(reimu, "go_home") == ("OK", "She is at home now, and stays there")
        values = peer.maids[reimu]["values"]
        assert (values["maidlink_home"], values["self_position"], values["follow_state"]) == (
            home,
            place,
            "no",
        )


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("homeless {}", "no home yet"),
        ("portal {}", "in another dimension"),
        ("compass {} minecraft:overworld 500", "not loaded"),
        ("compass {} minecraft:overworld 156", "not loaded"),  # The point itself is, but not all around it.
        ("leash {}", "riding or leashed"),
        ("move {} 2 90", "no safe ground"),
    ],
)
def test_go_home_changes_nothing_where_it_cannot_go(quick, line, why):
    peer, host, reimu = quick
    peer.call(reimu, "come_to_owner")
    host.tell(line.format(reimu))
    before = dump(host)["maids"][reimu]["values"]
    code, text = peer.call(reimu, "go_home")
    assert code == "REJECTED" and why in text and not any(map(str.isdigit, text))
    assert dump(host)["maids"][reimu]["values"] == before


@on_both_loaders
def test_only_an_unexplained_going_is_removed_and_her_last_values_are_fresh(linked):
    peer, host = linked
    host.tell("still")
    host.tell("backup")
    gone = host.tell("spawn cirno")
    wait_for("her", lambda: gone in peer.maids)
    for line in ["photo 咲夜", "portal 妖梦", "unload 魔理沙", "kill 灵梦", "revive 灵梦"]:
        host.tell(line)
    for line in [f"move {gone} 77", f"gather {gone} Diamond 3", f"vanish {gone}"]:
        host.tell(line)
    wait_for("her going", lambda: gone in peer.left)
    last = {}
    for delta in peer.all("delta"):
        last |= delta.get("set", {}).get(gone, {})
    assert last["self_position"].startswith("77, ") and "[Diamond]x3" in last["inventory_items"]
    for line in ["restart 0", "rollback 0"]:
        host.tell(line)
        relink(peer)
    assert [id for id, why in peer.left.items() if why == "removed"] == [gone]


@on_both_loaders
def test_a_player_who_logs_in_during_an_outage_is_told_once(quick):
    peer, host, _ = quick

    def log_in():
        for line, wait in [("leave", 25), ("join", 110)]:
            for player in ["Steve", "Alex"]:
                host.tell(f"{line} {player}")
            ticks(host, wait)
        return logged(host, "notice ")

    host.tell("site 琪露诺 deepseek")  # She is Alex's only maid.
    assert log_in() == []
    cut(peer)
    [notice] = log_in()
    assert notice.startswith("notice Steve: [maidlink] 服务器与 maidlink 的连接已断开")
    assert log_in() == [notice]
    relink(peer)
    ticks(host, 25)
    cut(peer)
    assert log_in() == [notice] * 2


@pytest.mark.parametrize(
    ("stub", "member", "kinds"),
    [("ItemStack", "getHoverName", {"gathered", "backpack_full"}), ("EntityMaid", "getHideInv", set())],
)
def test_a_missing_member_costs_only_its_events(folder, stub, member, kinds):
    with peer_and_host(folder, classes=[differing(folder, stub, f" {member}(", " renamed(")]) as (peer, host):
        [warning] = logged(host, "maidlink runs without")
        host.tell("tick 0.01")
        peer.call(reimu := peer.id_of("灵梦"), "switch_work_task", task_id=TLM + "attack")
        host.tell("wear 灵梦")
        host.tell("gather 灵梦 wheat 600")
        ticks(host, 150)
        assert peer.call(reimu, "go_home") and peer.maids[reimu]["values"]["maidlink_free_slots"] == "0 of 12"
        assert {event["kind"] for event in peer.all("event")} == kinds
        assert "tool_broke" in warning and not logged(host, "failed.")
