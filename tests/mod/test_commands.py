"""Task switches and tools, through the jar."""

from tests.mod.support import TLM, dump, on_both_loaders


def switcher(peer):
    id = peer.id_of("灵梦")
    return id, lambda task, **more: peer.call(
        id, "switch_work_task", task_id=task if ":" in task else TLM + task, **more
    )


def test_the_four_results_come_after_the_change(linked):
    peer, _ = linked
    id, switch = switcher(peer)
    for task, code, text in [
        ("attack", "OK", None),  # The game's condition of an extinguisher is only for a bonus.
        ("attack", "NO_CHANGE", None),
        ("fishing", "MISSING_REQUIRED_ITEM", "a required item is missing; unmet: has_fishing_rod"),
        (
            "honey",
            "PARTIAL_OK",
            "some requirements are missing; she can fill bottles, and needs shears only for combs",
        ),
    ]:
        assert switch(task) == (code, text and f"Switched to task {TLM}{task}, but {text}")
        values = peer.maids[id]["values"]
        assert (values["work_task"], values["mainhand_item"]) == (TLM + task, "[Iron Sword]x1")


@on_both_loaders
def test_a_switch_tells_of_the_target_and_of_her_hours(linked):
    peer, host = linked
    id, switch = switcher(peer)
    switch("attack")
    code, text = switch("attack", entity_id=41)
    assert code == "OK" and text.endswith("target is successfully set to Zombie")
    code, text = switch("attack", entity_id=999)
    assert code == "PARTIAL_OK" and text.endswith("no living entity with id 999 was found")
    assert switch("attack", entity_id=42)[0] == "PARTIAL_OK"
    assert switch("ranged_attack", entity_id=41)[0] == "MISSING_REQUIRED_ITEM"
    assert switch("farm", entity_id=41) == ("OK", None)
    assert switch("attack", entity_id=2**32 + 41)[0] == "REJECTED"

    peer.call(id, "switch_schedule", schedule="NIGHT")
    code, text = switch("melon")
    assert code == "OK" and text.startswith(f"Switched to task {TLM}melon; she is outside her working hours")
    code, text = switch("attack", entity_id=41)
    assert code == "PARTIAL_OK" and "NIGHT" in text and text.endswith("she has not taken the target")
    assert dump(host)["maids"][id]["history"] == []


@on_both_loaders
def test_a_switch_makes_the_checks_of_the_games_screen(faulty):
    peer, host = faulty
    id, switch = switcher(peer)
    switch("farm")
    for task in ("faulty:hidden", "faulty:disabled", "faulty:forbidden", "no:such_task"):
        assert switch(task)[0] == "REJECTED"
    assert dump(host)["maids"][id]["values"]["work_task"] == TLM + "farm"
    assert switch("idle")[0] == "OK"  # The add-on would forbid it, but the screen never asks.
    code, text = switch("faulty:throws")
    assert code == "UNKNOWN" and "the hook broke" in text
    assert peer.maids[id]["values"]["work_task"] == "faulty:throws"


@on_both_loaders
def test_a_target_is_never_a_player_a_maid_or_a_pet(linked):
    peer, host = linked
    id, switch = switcher(peer)
    host.tell("untamed")
    for name in ("Alex", "咲夜", "灵梦", "露米娅", "wolf"):
        number = int(host.tell(f"entity {name}"))
        for task in ("feed_animal", "attack"):
            code, text = switch(task, entity_id=number)
            assert code == "REJECTED" and "never" in text, name
    assert peer.maids[id]["values"]["work_task"] == TLM + "idle"
    assert switch("feed_animal", entity_id=41)[0] == "OK"


@on_both_loaders
def test_she_stays_only_where_the_games_screen_would_let_her(linked):
    peer, host = linked
    id = peer.id_of("灵梦")
    host.tell("still")
    for home, refusal in [
        ("minecraft:the_nether 5", "minecraft:the_nether"),
        ("minecraft:overworld 33", "33 blocks"),
        ("minecraft:overworld -100000", "100000 blocks"),
        ("minecraft:overworld 32", None),
    ]:
        host.tell(f"compass 灵梦 {home}")
        assert peer.call(id, "switch_follow_state", follow=True)[0] != "REJECTED"
        before = peer.maids[id]["values"]
        code, text = peer.call(id, "switch_follow_state", follow=False)
        if refusal:
            assert code == "REJECTED" and refusal in text
            assert peer.maids[id]["values"] == before
        else:
            assert code == "OK"
    host.tell("compass 灵梦 minecraft:the_nether 5")  # The screen checks only a change.
    assert peer.call(id, "switch_follow_state", follow=False)[0] == "NO_CHANGE"


@on_both_loaders
def test_tools_answer_in_the_games_words_and_leave_her_history_alone(faulty):
    peer, host = faulty
    id = peer.id_of("灵梦")
    assert peer.call(id, "switch_sit", sit=True) == ("OK", "Success sitting")
    assert peer.maids[id]["values"]["sitting"] == "yes"
    assert peer.call(id, "switch_sit", sit=True) == ("NO_CHANGE", "Already sitting")
    assert peer.call(id, "teahouse_serve", cups=2) == ("OK", "Served 0 cups of tea")
    for tool, args, code in [
        ("switch_sit", {"sit": "yes"}, "REJECTED"),
        ("switch_schedule", {"schedule": "NOON"}, "REJECTED"),
        ("use_skill", {"name": "x"}, "REJECTED"),
        ("no_such_tool", {}, "REJECTED"),
        ("faulty_slow", {"note": "", "within_ms": 2000}, "UNKNOWN"),
        ("faulty_model", {"note": ""}, "UNKNOWN"),
    ]:
        assert peer.call(id, tool, **args)[0] == code, tool
    maid = dump(host)["maids"][id]
    assert (maid["history"], maid["thinking"]) == ([], 0)

    untamed = host.tell("untamed")
    for tool, args in [("switch_work_task", {"task_id": TLM + "farm"}), ("switch_sit", {"sit": True})]:
        code, text = peer.call(untamed, tool, **args)
        assert code == "REJECTED" and "no owner" in text
    host.tell("hide 灵梦")
    assert peer.call(id, "switch_sit", sit=False) == ("REJECTED", "That maid is not loaded")
