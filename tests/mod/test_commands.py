"""Task switches and tools, through the jar."""

from tests.mod.support import TLM, dump


def switcher(peer):
    id = peer.id_of("灵梦")
    return id, lambda task, **more: peer.call(
        id, "switch_work_task", task_id=task if ":" in task else TLM + task, **more
    )


def test_the_four_results_come_after_the_change(linked):
    peer, _ = linked
    id, switch = switcher(peer)
    for task, code in [
        ("attack", "OK"),
        ("attack", "NO_CHANGE"),
        ("feed_animal", "OK"),  # The hook says NO_CHANGE, since she holds the sword already.
        ("fishing", "MISSING_REQUIRED_ITEM"),
        ("honey", "PARTIAL_OK"),
    ]:
        assert switch(task) == (code, None)
        values = peer.maids[id]["values"]
        assert (values["work_task"], values["mainhand_item"]) == (TLM + task, "[Iron Sword]x1")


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
        ("faulty_slow", {"note": ""}, "UNKNOWN"),
        ("faulty_model", {"note": ""}, "UNKNOWN"),
    ]:
        assert peer.call(id, tool, **args)[0] == code, tool
    maid = dump(host)["maids"][id]
    assert (maid["history"], maid["thinking"]) == ([], 0)

    untamed = host.tell("untamed")
    assert peer.call(untamed, "switch_work_task", task_id=TLM + "farm")[0] == "OK"
    host.tell("hide 灵梦")
    assert peer.call(id, "switch_sit", sit=False) == ("REJECTED", "That maid is not loaded")
