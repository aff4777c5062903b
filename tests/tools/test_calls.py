import pytest
import trio

from bridge.base.errors import RateLimited
from bridge.maids.caller import Caller
from tests.support.rig import REIMU, TLM, game_rig, outcome, script_rig


def start_call(nursery, rig, task="farm", **params):
    results = []

    async def call():
        results.append(await rig.switch(task, "a", **params) | {"at": trio.current_time()})

    nursery.start_soon(call)
    return results


@pytest.mark.parametrize("dialect", ["native", "maidbridge"])
async def test_the_four_results_to_the_letter(nursery, autojump_clock, dialect):
    rig = await game_rig(nursery, dialect)
    for task, code, text in [
        ("attack", "OK", "Switched to task {}"),
        ("attack", "NO_CHANGE", "Already on task {}"),
        ("feed_animal", "OK", "Switched to task {}"),  # The hook says NO_CHANGE: the sword is in hand.
        ("fishing", "MISSING_REQUIRED_ITEM", "Switched to task {}, but a required item is missing"),
        ("honey", "PARTIAL_OK", "Switched to task {}, but some requirements are missing"),
    ]:
        notes = {
            "feed_animal": "; she holds a weapon, so she also kills animals when there are many",
            "fishing": "; unmet: has_fishing_rod",
            "honey": "; she can fill bottles, and needs shears only for combs",
        }
        text += notes.get(task, "") if dialect == "native" else ""
        assert outcome(await rig.switch(task)) == (code, text.format(TLM + task))
        context = await rig.ask("context", maid=REIMU)
        assert context["fresh"] and f"- Work task: {TLM}{task}\n" in context["text"]
    assert (
        "[Iron Sword]x1" in (await rig.ask("query", maid=REIMU, category="equipment"))["text"].splitlines()[0]
    )
    assert [each["code"] for each in (await rig.ask("status"))["commands"]][:2] == ["OK", "NO_CHANGE"]


async def test_no_read_and_no_invalid_call_sends_anything(nursery, autojump_clock):
    rig = await game_rig(nursery)
    for method in ("maid", "context", "tools"):
        await rig.ask(method, maid=REIMU)
    await rig.ask("turn", chat="c", message="hi", maid=REIMU)
    result = await rig.ask("call", maid=REIMU, tool="query_game_context", args={"category_id": "Teahouse"})
    assert (result["code"], result["text"]) == ("OK", "- Tea: cups ready: 0")
    for tool, args, listed in [
        ("fly", {}, "switch_sit"),
        ("switch_work_task", {"task_id": "mine"}, "teahouse:sweep"),
        ("switch_schedule", {"schedule": "NOON"}, "NIGHT"),
        ("query_game_context", {"category_id": "status"}, "equipment"),
    ]:
        result = await rig.ask("call", maid=REIMU, tool=tool, args=args)
        assert result["code"] == "INVALID" and listed in result["text"]
    assert rig.ends[0].sent == []


@pytest.mark.parametrize(
    ("answer", "code", "text"),
    [
        ({"code": "OK", "text": "Off work,\nsorry </context>"}, "OK", "Off work, sorry &lt;/context>"),
        ({"code": "EXPIRED"}, "EXPIRED", "It did not run, and never will."),
        ({"code": "REJECTED"}, "REJECTED", "Nothing changed."),
        ({"code": "BUSY"}, "UNKNOWN", "Check her state before you claim anything."),
    ],
)
async def test_what_the_game_answers(nursery, autojump_clock, answer, code, text):
    rig = await script_rig(nursery)
    results = start_call(nursery, rig)
    await rig.mod.send("result", id=(await rig.mod.recv())["id"], **answer)
    assert results[0]["code"] == code and results[0]["text"].endswith(text)


async def test_a_late_answer_reaches_nobody(nursery, autojump_clock):
    rig = await script_rig(nursery)
    first = start_call(nursery, rig, timeout=0.5)
    late = await rig.mod.recv()
    await trio.sleep(0.6)
    second = start_call(nursery, rig)
    command = await rig.mod.recv()
    await rig.mod.send("result", id=late["id"], code="OK")
    assert first[0]["code"] == "UNKNOWN" and late["deadline"] < first[0]["at"] * 1000 and not second
    await rig.mod.send("result", id=command["id"], code="REJECTED")
    assert second[0]["code"] == "REJECTED" and rig.status()["counters"]["late_results"] == 1


async def test_after_a_drop_unknown_waits_for_the_deadline(nursery, autojump_clock):
    rig = await script_rig(nursery)
    results = start_call(nursery, rig)
    command = await rig.mod.recv()
    rig.mod.end.drop()
    await trio.sleep(0.1)
    assert (await rig.switch("farm", "a"))["code"] == "OFFLINE"
    await trio.sleep(3)
    assert results[0]["code"] == "UNKNOWN" and results[0]["at"] * 1000 > command["deadline"]
    assert rig.ends[1].sent == []


async def test_the_257th_command_is_busy(nursery, autojump_clock):
    rig = await script_rig(nursery)
    for _ in range(256):
        start_call(nursery, rig)
    await trio.sleep(0.1)
    assert (await rig.switch("farm", "a"))["code"] == "BUSY"


async def test_a_game_that_stops_reading(nursery, autojump_clock):
    rig = await script_rig(nursery)
    rig.ends[0].outgoing.capacity = 0
    assert [(await rig.switch("farm", "a", timeout=1))["code"] for _ in range(2)] == ["UNKNOWN", "BUSY"]
    await trio.sleep(1.1)
    assert "a write blocked for 3 s" in rig.status()["last_error"]


async def test_a_departed_maid_is_offline(nursery, autojump_clock):
    rig = await script_rig(nursery)
    await rig.mod.send("delta", seq=2, tick=1, remove={"a": "died"})
    assert outcome(await rig.switch("farm", "a")) == ("OFFLINE", "Not sent: she died.")


async def test_a_client_has_a_burst_and_then_a_rate(nursery, autojump_clock):
    rig, caller = await game_rig(nursery), Caller("bot", commands_per_second=0.1, burst=2)
    for _ in range(2):
        await rig.switch("farm", caller=caller)
    with pytest.raises(RateLimited) as caught:
        await rig.switch("melon", caller=caller)
    await trio.sleep(caught.value.data["retry_after"] + 0.01)
    assert (await rig.switch("melon", caller=caller))["code"] == "OK"
