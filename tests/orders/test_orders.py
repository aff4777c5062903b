"""Orders for later, in virtual time, with a bot that is told what came of them."""

import pytest
import trio

from bridge.base.errors import Forbidden, NotFound, StoreError
from bridge.orders.book import MAX_OF_A_MAID, MAX_OF_STRANGERS
from tests.orders.conftest import STEVE_IN_GROUP, order, outcomes, set_clock, tasks
from tests.support.rig import ALEX, STEVE, TLM, game_rig, until
from tests.support.stage import after, her


async def test_it_waits_until_she_is_loaded_across_a_restart_and_the_chat_is_told(start, autojump_clock):
    stage = await start()
    await stage.delta(remove={"a": "unloaded"})
    await trio.sleep(1)
    assert (await order(stage, None))["code"] == "OFFLINE"
    result = await order(stage, "loaded")
    assert (result["code"], result["order"]) == ("ORDERED", 1)
    assert "orders for later: 1" in (await stage.bot("turn", chat="group", message=""))["text"].lower()
    await stage.restart(clean=False)
    await stage.follow()
    await trio.sleep(600)
    assert not stage.commands and (await stage.bot("orders", chat="group"))["orders"][0]["due"]
    await stage.delta(add={"a": her()})
    await until(lambda: stage.got)
    [told] = stage.got
    assert (told["chat"], told["text"]) == (
        "group",
        "[Order 1: when she is loaded, switch to Farm] Ann: switched to Farm",
    )
    await stage.restart()
    await trio.sleep(600)
    assert tasks(stage) == ["farm"] and await outcomes(stage) == ["OK"]
    assert (await stage.ask("orders"))["text"] == "No order waits."


async def test_a_delay_is_never_early_and_a_repeat_makes_up_for_nothing(start, autojump_clock):
    stage = await start()
    assert "(10 min from now)" in (await order(stage, "every 10m"))["text"]
    await trio.sleep(598)
    assert not stage.commands
    await trio.sleep(5)
    assert tasks(stage) == ["farm"]
    await stage.stop()
    await trio.sleep(3600)
    await stage.start()
    await trio.sleep(60)
    assert tasks(stage) == ["farm"] * 2 and not stage.got


async def test_dawn_and_dusk_by_the_games_clock(start, autojump_clock):
    stage = await start()
    await set_clock(stage, "05:00")
    await order(stage, "every dawn")
    await order(stage, "every dusk", "idle")
    await set_clock(stage, "05:62")
    assert not stage.commands
    await set_clock(stage, "06:00", "05:58", "06:03", "17:59")  # Maids are read at different moments.
    assert tasks(stage) == ["farm"]
    await stage.restart(clean=False)
    await set_clock(stage, "19:00", "06:00")  # He has slept.
    assert tasks(stage) == ["farm", "idle", "farm"]


async def test_after_a_night_unloaded_the_latest_order_runs_last(start, autojump_clock):
    stage = await start()
    await set_clock(stage, "17:00")
    await order(stage, "every dawn")
    await order(stage, "every dusk", "idle")
    await trio.sleep(2)
    await stage.delta(remove={"a": "unloaded"})
    await trio.sleep(300)
    await order(stage, "dusk", "attack")  # Nobody knows whether that dusk had been already.
    await trio.sleep(300)
    morning = her()
    morning["values"]["game_time"] = "09:00"
    await stage.delta(add={"a": morning})
    await trio.sleep(10)
    assert tasks(stage) == ["idle", "farm"]


async def test_an_event_starts_it_once_a_minute_at_most_and_an_old_one_never(start, autojump_clock):
    stage = await start({"a": her(), "b": her("Bea")})
    await order(stage, "every hurt")
    await trio.sleep(100)
    await stage.event("hurt", ago=31)
    await stage.event("hurt", maid="b", name="Bea")
    await trio.sleep(5)
    assert not stage.commands
    for wait in (30, 35, 5):
        await stage.event("hurt")
        await trio.sleep(wait)
    await stage.restart(clean=False)  # That entry is read again.
    await trio.sleep(100)
    assert tasks(stage) == ["farm"] * 2


async def test_a_note_for_his_next_login_whichever_maid_the_event_names(start, autojump_clock):
    stage = await start({"a": her(), "b": her("Bea"), "c": her("Cleo", ALEX)})
    await stage.bot("say", maid="Ann", text="**feed** the cows", when="login", **STEVE_IN_GROUP)
    await stage.event("owner_joined", maid="c", name="Cleo", owner=ALEX)
    await trio.sleep(5)
    assert not stage.commands and "cows" not in str(await stage.bot("orders", **STEVE_IN_GROUP))
    await stage.event("owner_joined", maid="b", name="Bea")
    await until(lambda: stage.got)
    assert "cows" not in stage.texts()[0]
    assert stage.sent("say") == [{"text": "feed the cows"}]


async def test_it_follows_her_through_a_revival(start, autojump_clock):
    stage = await start()
    await order(stage, "revived")
    await stage.event("died")
    await stage.delta(remove={"a": "died"})
    await trio.sleep(100)
    await stage.delta(add={"a2": her(**after("a"))})
    await until(lambda: stage.commands)
    assert stage.commands[0]["maid"] == "a2"


async def test_it_ends_with_a_new_owner_or_after_a_week_and_says_so(start, autojump_clock):
    stage = await start({"a": her(), "b": her("Bea")})
    await order(stage, "every 2m")
    await order(stage, "hurt", maid="Bea")
    await stage.delta(add={"a": her(owner=ALEX)})
    await until(lambda: stage.got)
    assert "she has another owner\nThis order has ended." in stage.texts()[0]
    for _ in range(8):
        await stage.stop()
        await trio.sleep(22 * 3600)
        await stage.start()
        await trio.sleep(2)
    await stage.follow()
    await until(lambda: "expired" in stage.texts()[-1])
    assert not stage.commands and await outcomes(stage) == ["new_owner", "expired"]


async def test_the_rights_are_checked_again_when_it_runs(start, autojump_clock):
    stage = await start()
    with pytest.raises(Forbidden):
        await order(stage, "1m", asker={"chat": "group", "player": "Alex"})
    await stage.bot("bind", chat="group", owner="Steve", access="control", voice=True)
    await order(stage, "every 1m", asker={"chat": "group", "player": "Alex"})
    await stage.bot("say", text="hi", when="1m", chat="group")
    await stage.bot("bind", chat="group", owner="Steve", access="read")
    await trio.sleep(300)
    assert not stage.commands and await outcomes(stage) == ["FORBIDDEN"] * 2


async def test_a_kill_while_it_is_sent_never_sends_it_twice(start, autojump_clock):
    stage = await start()
    await order(stage, "loaded")
    while not stage.commands:
        await trio.sleep(0.001)
    await stage.restart(clean=False)
    await stage.follow()
    await until(lambda: stage.got)
    assert "the outcome is unknown" in stage.texts()[0]
    await trio.sleep(600)
    assert tasks(stage) == ["farm"] and await outcomes(stage) == ["UNKNOWN"]


async def test_on_a_full_disk_nothing_is_ordered_and_nothing_is_sent(start, autojump_clock):
    stage = await start()
    await order(stage, "1m")
    stage.database.broken = True
    with pytest.raises(StoreError):
        await order(stage, "loaded", "attack")
    await trio.sleep(300)
    assert not stage.commands
    stage.database.broken = False
    await trio.sleep(30)
    assert tasks(stage) == ["farm"]


async def test_a_repeating_order_replaces_his_earlier_one_and_tells_of_its_first_failure(
    start, autojump_clock
):
    stage = await start()
    await order(stage, "every 2m", "idle")
    assert (await order(stage, "每2分钟"))["replaced"] == 1
    stage.code = "REJECTED"
    await trio.sleep(400)
    assert tasks(stage) == ["farm"] * 3 and len(stage.got) == 1 and "refused" in stage.texts()[0]


async def test_only_its_giver_or_her_owner_cancels_it(start, autojump_clock):
    stage, alex = await start(), {"chat": "group", "player": "Alex"}
    await order(stage, "1m")
    for _ in range(2):
        await stage.bot("call", tool="check_work", when="backpack_full", **alex)
    with pytest.raises(Forbidden):
        await stage.bot("cancel", order=1, **alex)
    with pytest.raises(NotFound):
        await stage.bot("cancel", order=1, chat="elsewhere", player="Steve")
    for number, asker in ((1, STEVE_IN_GROUP), (2, alex), (3, STEVE_IN_GROUP)):
        assert (await stage.bot("cancel", order=number, **asker))["text"].startswith(
            f"Cancelled:\n- {number}. Ann"
        )
    await stage.restart(clean=False)
    await trio.sleep(300)
    assert not stage.commands


async def test_strangers_cannot_take_all_her_places_for_orders(start, autojump_clock):
    stage = await start()
    asked = [
        (await stage.bot("call", tool="check_work", when="1h", chat="group", account=f"qq:{n}"))["code"]
        for n in range(MAX_OF_A_MAID)
    ]
    his = [(await order(stage, "1h"))["code"] for _ in range(MAX_OF_A_MAID)]
    assert (asked.count("ORDERED"), his.count("ORDERED")) == (
        MAX_OF_STRANGERS,
        MAX_OF_A_MAID - MAX_OF_STRANGERS,
    )


async def test_in_a_group_a_models_single_order_gets_a_receipt_and_a_repeating_one_waits(
    start, autojump_clock
):
    stage = await start()
    for when in ("in 10 minutes", "every dawn"):
        call = {"tool": "switch_work_task", "args": {"task_id": "farm", "when": when}}
        answer = await stage.bot("model_call", **call, **STEVE_IN_GROUP)
        assert answer["text"].startswith(
            "UNCONFIRMED" if answer["failed"] else "ORDERED: Nothing is done yet"
        )
    await trio.sleep(5)
    receipt, notice = stage.texts()
    assert "ordered as number 1: after 10 min, switch to Farm" in receipt and "each time, at dawn" in notice
    assert len((await stage.ask("orders"))["orders"]) == 1
    assert (await stage.bot("confirm", **STEVE_IN_GROUP))["results"][0]["order"] == 2
    await stage.bot("model_call", tool="cancel_order", args={"order": "2"}, **STEVE_IN_GROUP)
    await until(lambda: "cancelled the order 2. Ann" in stage.texts()[-1])


async def test_forgetting_his_talk_drops_his_notes(start, autojump_clock):
    stage = await start()
    await stage.bot("say", text="my code is 4711", when="1h", **STEVE_IN_GROUP)
    asked = {"talk": True, "player": STEVE}
    await stage.ask("forget", confirm=(await stage.ask("forget", **asked))["confirm"], **asked)
    assert "4711" not in str(stage.database.sql("SELECT * FROM chat_records"))


async def test_on_maidbridge_the_clock_and_injuries_work_and_the_rest_says_what_is_missing(
    nursery, autojump_clock
):
    rig = await game_rig(nursery, "maidbridge")
    await trio.sleep(10)
    reimu = rig.maids[0]
    refused = await rig.switch("farm", when="backpack_full")
    assert refused["code"] == "INVALID" and "needs maidlink's newest mod" in refused["text"]
    await rig.ask("call", maid=reimu.id, tool="switch_sit", args={"sit": True}, when="hurt")
    await rig.switch("farm", when="dusk")
    rig.world.hurt(reimu.id, 2.0)
    await until(lambda: reimu.sitting)
    assert reimu.task == TLM + "idle"
    await until(lambda: reimu.task == TLM + "farm", within=1300)
    assert "18:00" <= (await rig.ask("maid", maid=reimu.id))["values"]["game_time"] < "18:30"
