"""The categories, tools and events that the mod adds to the game's own."""

import re

from bridge.base.words import Words
from bridge.chat.outcome_words import outcomes
from bridge.sim.content import OUR_CATEGORIES, OUR_TOOLS
from bridge.sim.demo.modhost import mod_host
from bridge.sim.demo.processes import wait_for
from tests.mod.support import STEVE, TLM, TOKEN, Daemon, dump, logged, on_both_loaders
from tests.support.tool_size import characters_in_a_request

MOST_TOOL_CHARACTERS = 8099


def values(peer, id):
    """A command reads all of its maid."""
    peer.call(id, "check_work")
    return peer.maids[id]["values"]


def test_they_are_described_as_the_simulator_describes_them(linked):
    peer, _ = linked
    categories = {each["id"]: each for each in peer.catalog["categories"]}
    assert all(categories[each.id]["summary"] == each.summary for each in OUR_CATEGORIES)
    assert categories["maidlink_persona"]["interval_ms"] == 60_000
    assert peer.catalog["tools"][-len(OUR_TOOLS) :] == [
        {"name": each.name, "summary": each.summary, "parameters": each.parameters} for each in OUR_TOOLS
    ]


def test_the_tools_that_go_into_every_request_stay_short(folder):
    daemon = Daemon(folder)
    with daemon.running(), mod_host(folder / "game", daemon.url, TOKEN):
        daemon.live()
        tools = daemon.ask("model_tools")
    assert {"come_to_owner", "go_home", "check_work"} <= {tool["name"] for tool in tools}
    assert characters_in_a_request(tools) <= MOST_TOOL_CHARACTERS


@on_both_loaders
def test_her_details(linked):
    peer, host = linked
    host.tell("still")
    id = host.tell("name 灵梦 小红")
    hers = values(peer, id)
    assert {key.removeprefix("maidlink_"): hers[key] for key in hers if key.startswith("maidlink_")} == {
        "model": "博丽灵梦",
        "favorability": "70 (level 1)",
        "experience": "0",
        "home": hers["maidlink_home"].partition(" in ")[0] + " in minecraft:overworld",
        "owner_online": "yes",
        "free_slots": "8 of 12",
        "uses_left": "None",
        "persona": "None",
    }
    peer.call(id, "switch_follow_state", follow=True)
    assert values(peer, id)["maidlink_home"] == "None", "the game keeps her old point, which means nothing"
    for line in ("favor 小红 384", "ysm 小红 fox", "compass 小红 minecraft:the_nether 0", "leave Steve"):
        host.tell(line)
    hers = values(peer, id)
    assert hers["maidlink_home"] == hers["self_position"] + " in minecraft:the_nether"
    assert (hers["maidlink_favorability"], hers["maidlink_model"]) == ("384 (level 3)", "fox")
    assert hers["maidlink_owner_online"] == "no"


@on_both_loaders
def test_her_persona_is_her_owners_text_or_else_her_models_and_bare(linked):
    peer, host = linked
    id = peer.id_of("灵梦")
    host.tell("pack_persona 灵梦 A shrine maiden.")
    assert values(peer, id)["maidlink_persona"] == "A shrine maiden."
    host.tell("persona 灵梦 很懒，爱喝茶")
    assert values(peer, id)["maidlink_persona"] == "很懒，爱喝茶"


def test_she_comes_and_does_not_go_home_again(linked):
    peer, host = linked
    host.tell("still")
    id = peer.id_of("灵梦")
    assert peer.call(id, "come_to_owner") == ("OK", "She is with her owner now, and follows him")
    hers = peer.maids[id]["values"]
    assert (hers["self_position"], hers["follow_state"]) == ("2, 64, 2", "yes")
    assert dump(host)["maids"][id]["history"] == []


@on_both_loaders
def test_she_comes_only_when_following_him_would_bring_her(linked):
    peer, host = linked
    host.tell("still")
    id = peer.id_of("灵梦")

    def refused(why):
        before = values(peer, id)
        code, text = peer.call(id, "come_to_owner")
        return code == "REJECTED" and why in text and peer.maids[id]["values"] == before

    for line, why in [
        ("leave Steve", "not online"),
        ("player Steve dead", "dead"),
        ("player Steve spectator", "spectator"),
        ("player Steve nether", "another dimension, minecraft:the_nether"),
        ("player Steve flying", "no safe ground"),
    ]:
        host.tell(line)
        assert refused(why), line
        host.tell("join Steve")
    host.tell("leash 灵梦")
    assert refused("leashed")
    peer.call(id, "switch_schedule", schedule="NIGHT")
    assert refused("asleep")
    peer.call(id, "switch_sit", sit=True)
    assert refused("sitting")


@on_both_loaders
def test_check_work_names_all_that_keeps_her_from_her_task(linked):
    peer, _ = linked
    id = peer.id_of("灵梦")
    assert peer.call(id, "check_work") == ("OK", f"Task {TLM}idle: she has no work to do")
    peer.call(id, "switch_work_task", task_id=TLM + "ranged_attack")
    peer.call(id, "switch_sit", sit=True)
    peer.call(id, "switch_schedule", schedule="NIGHT")
    assert peer.call(id, "check_work")[1] == (
        f"Task {TLM}ranged_attack: unmet: has_bow, has_arrow; she is asleep; she is sitting; "
        "she is off duty, since her schedule is NIGHT"
    )


@on_both_loaders
def test_check_work_knows_needs_that_the_games_conditions_get_wrong(linked):
    peer, host = linked
    id = peer.id_of("灵梦")

    def why(task, code):
        assert peer.call(id, "switch_work_task", task_id=TLM + task)[0] == code
        return peer.call(id, "check_work")[1].removeprefix(f"Task {TLM}{task}: ")

    host.tell("carry 灵梦 Iron Sword")
    assert why("feed_animal", "OK").endswith("their food, the limit on their number")
    assert "Sword" not in peer.maids[id]["values"]["mainhand_item"], "she would kill his animals"
    assert why("attack", "OK") == "no fault found; not checked: enemies nearby"
    assert why("feed_animal", "OK").endswith("so she also kills animals when there are many")
    assert why("shears", "MISSING_REQUIRED_ITEM") == "unmet: has_shears"
    assert why("honey", "PARTIAL_OK").startswith("no fault found; not checked: full hives")
    host.tell("drop 灵梦 Glass Bottle")
    assert why("honey", "MISSING_REQUIRED_ITEM") == "unmet: has_bottle_or_shears"
    host.tell("carry 灵梦 Shears")
    assert why("honey", "OK").endswith("room in her bag")
    assert why("shears", "OK") == "no fault found; not checked: woolly sheep nearby"


def test_every_task_names_a_fault_or_what_was_not_checked_and_a_chat_can_say_it_in_chinese(linked):
    peer, host = linked
    id = peer.id_of("灵梦")
    for task in (each["id"] for each in peer.catalog["tasks"] if each["id"] != TLM + "idle"):
        for item in (
            "Bow",
            "Arrow",
            "Crossbow",
            "Trident",
            "Shears",
            "Bucket",
            "Torch",
            "Fishing Rod",
            "Extinguisher",
        ):
            host.tell(f"carry 灵梦 {item}")
        peer.call(id, "switch_work_task", task_id=task)
        code, text = peer.call(id, "check_work")
        assert "unmet: " in text or "no fault found; not checked: " in text
        assert ("what else" in text) != task.startswith(TLM)
        said = outcomes(Words("zh"), "check_work", [{"code": code, "text": text}])
        assert not re.search("[a-z]", said), said


def test_a_condition_that_throws_is_not_taken_for_met_and_spoils_no_switch(faulty):
    peer, host = faulty
    id, found = peer.id_of("灵梦"), "could not be tested: sees_recipe; unmet: has_pot"
    switched = peer.call(id, "switch_work_task", task_id="faulty:conditions")
    assert switched == ("OK", f"Switched to task faulty:conditions; {found}")
    assert peer.call(id, "check_work")[1] == f"Task faulty:conditions: {found}"
    assert len(logged(host, "The condition faulty:conditions sees_recipe")) == 1


@on_both_loaders
def test_a_login_is_told_once_of_his_nearest_loaded_maid(linked):
    peer, host = linked
    host.tell("still")
    host.tell("tick 0.005")

    def ticks_pass(count):
        until = int(host.tell("ticks")) + count
        wait_for("the ticks", lambda: int(host.tell("ticks")) > until)

    nearest = peer.id_of("咲夜")
    for name in ("灵梦", "咲夜", "琪露诺"):
        peer.call(peer.id_of(name), "come_to_owner")
    host.tell("portal 灵梦")
    host.tell("unload 琪露诺")
    host.tell("logout")
    ticks_pass(20)
    host.tell("join Alex")  # His only maid is not loaded.
    host.tell("join Steve")
    ticks_pass(250)
    peer.settle()
    [event] = peer.events(1)
    assert (event["kind"], event["maid"]) == ("owner_joined", nearest)
    assert event["data"] == {"player": STEVE, "player_name": "Steve"}


@on_both_loaders
def test_a_death_has_a_tombstone_only_if_the_game_made_one(linked):
    peer, host = linked
    for line in ("abyss 灵梦", "untamed", "kill 露米娅", "no_tombstones", "kill 咲夜"):
        host.tell(line)
    fallen, untamed, cancelled = (event["data"] for event in peer.events(3))
    x, y, z = fallen["position"]
    assert y == -130 and fallen["tombstone"] == [x, -59, z]
    assert "tombstone" not in untamed and "tombstone" not in cancelled


def test_a_death_just_before_the_server_stops_is_not_lost(linked):
    peer, host = linked
    print("pause\nkill 灵梦\nrestart 0", file=host.process.stdin, flush=True)
    assert "tombstone" in peer.events(1)[0]["data"]
