import json

import pytest
import trio

from tests.support.rig import REIMU, SAKUYA, TLM, game_rig


async def test_built_in_commands_take_the_action_route_and_add_ons_the_tool_route(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.maids[0].cups = 2
    results = [
        await rig.ask("call", maid=REIMU, tool=tool, args=args)
        for tool, args in [
            ("switch_work_task", {"task_id": "farm"}),
            ("switch_work_task", {"task_id": "farm"}),  # Not a no-op, so it is sent too.
            ("switch_sit", {"sit": True, "maid": {"uuid": rig.maids[1].id}, "type": "switch_schedule"}),
            ("teahouse_serve", {"cups": 2}),
            ("teahouse_serve", {"cups": 2}),
        ]
    ]
    assert [result["code"] for result in results] == ["OK", "OK", "OK", "OK", "REJECTED"]
    assert results[3]["text"] == "Served 2 cups of tea" and rig.maids[0].sitting and not rig.maids[1].sitting
    calls = [frame for frame in map(json.loads, rig.ends[0].sent) if ".call." in frame["type"]]
    assert [frame["type"].rpartition("_")[2] for frame in calls] == ["action"] * 3 + ["tool"] * 2
    assert calls[0]["payload"]["task_id"] == TLM + "farm"


@pytest.mark.parametrize(
    ("target", "said"), [(9, "entity 9, was not found"), (42, "not allowed to attack Villager")]
)
async def test_nothing_hides_a_missing_item(nursery, autojump_clock, target, said):
    rig = await game_rig(nursery, "maidbridge")
    rig.maids[0].schedule = "NIGHT"
    args = {"task_id": "ranged_attack", "entity_id": target}
    result = await rig.ask("call", maid=REIMU, tool="switch_work_task", args=args)
    assert result["code"] == "MISSING_REQUIRED_ITEM"
    assert all(part in result["text"] for part in ("item is missing", said, "outside her working hours"))


async def test_a_timeout_does_not_cancel_and_blocks_only_that_maid(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.game.stall(1.5)
    result = await rig.switch("farm", timeout=1)
    assert result["code"] == "UNKNOWN" and "may still run" in result["text"]
    assert (await rig.switch("melon"))["code"] == "BUSY"
    assert (await rig.switch("melon", SAKUYA))["code"] == "OK"
    await trio.sleep(0.1)
    assert (await rig.ask("maid", maid=REIMU))["values"]["work_task"] == TLM + "farm"
    assert (await rig.switch("melon"))["code"] == "OK"


async def test_with_no_time_to_read_back_the_state_is_not_fresh(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.ends[0].incoming.delay = 0.3
    assert (await rig.switch("farm", timeout=0.4))["code"] == "OK"
    assert "since the last command" in (await rig.ask("context", maid=REIMU))["text"]


async def test_an_error_is_rejected_only_if_it_proves_that_nothing_happened(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.mod.actions = False
    result = await rig.switch("farm")
    assert (
        result["code"] == "REJECTED"
        and "enableMaidApiActions" in result["text"]
        and "已禁用" in result["text"]
    )
    rig.mod.actions, rig.maids[0].owner = True, None
    result = await rig.switch("farm")
    assert result["code"] == "UNKNOWN" and "untamed" in result["text"] and rig.maids[0].task == TLM + "farm"


async def test_a_call_that_is_never_answered_is_shown_and_then_given_up(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.mod.api.silent_tools = {"teahouse_serve"}
    assert (await rig.ask("call", maid=REIMU, tool="teahouse_serve", args={"cups": 1}))["code"] == "UNKNOWN"
    assert (await rig.switch("farm"))["code"] == "BUSY"
    assert "has not answered teahouse_serve" in rig.status()["problems"][0]
    await trio.sleep(21)
    assert (await rig.switch("farm"))["code"] == "OK" and rig.status()["problems"] == []


@pytest.mark.parametrize("dialect", ["native", "maidbridge"])
@pytest.mark.parametrize(
    ("task", "target", "change", "code", "said"),
    [
        ("attack", 41, {}, "OK", "she is attacking Zombie"),
        ("attack", 9, {}, "PARTIAL_OK", "entity 9, was not found"),
        ("attack", 42, {}, "PARTIAL_OK", "not allowed to attack Villager"),
        ("attack", 41, {"schedule": "NIGHT"}, "OK", "her target is Zombie"),
        ("attack", 41, {"sitting": True}, "OK", "her target is Zombie"),
        ("ranged_attack", 41, {}, "MISSING_REQUIRED_ITEM", "her target is Zombie"),
    ],
)
async def test_a_target(nursery, autojump_clock, dialect, task, target, change, code, said):
    rig = await game_rig(nursery, dialect)
    for name, value in change.items():
        setattr(rig.maids[0], name, value)
    for _ in ("a new task", "the task that she has"):
        args = {"task_id": task, "entity_id": target}
        result = await rig.ask("call", maid=REIMU, tool="switch_work_task", args=args)
        assert result["code"] == code and said in result["text"]
