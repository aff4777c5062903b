"""What happens while an order is stored or sent, and what a chat is told once things have changed."""

import sqlite3
from contextlib import closing

import pytest
import trio

from bridge.base.errors import Forbidden, Invalid, StoreError
from bridge.base.store.backup import back_up
from bridge.base.store.schema import APPLICATION_ID
from tests.orders.conftest import STEVE_IN_GROUP, order, outcomes, tasks
from tests.support.bot import bot_stage
from tests.support.rig import ALEX, STEVE, InlineDatabase, until
from tests.support.stage import after, her


def slow_down(stage, seconds=1):
    write = stage.database.write

    async def slowly(work):
        await trio.sleep(seconds)
        return await write(work)

    stage.database.write = slowly


async def until_it_is_sent(stage, id=1):
    while not stage.service.orders.get(id).is_sent:
        await trio.sleep(0.01)


async def test_a_cancel_or_a_replacement_that_cannot_be_stored_changes_nothing(start, autojump_clock):
    stage = await start()
    await order(stage, "every 2m")
    stage.database.broken = True
    with pytest.raises(StoreError):
        await stage.bot("cancel", order=1, **STEVE_IN_GROUP)
    with pytest.raises(StoreError):
        await order(stage, "every 2m", "attack")
    stage.database.broken = False
    await trio.sleep(130)
    assert tasks(stage) == ["farm"]


async def test_a_repeating_order_is_not_called_cancelled_while_it_is_sent(start, autojump_clock):
    stage = await start()
    await order(stage, "every 1m")
    stage.mod.end.incoming.delay = 1.5
    await until_it_is_sent(stage)
    await trio.sleep(0.5)
    with pytest.raises(Invalid, match="being carried out"):
        await stage.bot("cancel", order=1, **STEVE_IN_GROUP)
    assert (await order(stage, "every 1m", "attack"))["code"] == "BUSY"
    await trio.sleep(10)
    await stage.bot("cancel", order=1, **STEVE_IN_GROUP)
    await trio.sleep(200)
    assert tasks(stage) == ["farm"] and await outcomes(stage) == ["OK"]


async def test_a_revival_while_it_is_sent_gives_one_outcome(start, autojump_clock):
    stage = await start()
    await order(stage, "5s")
    await order(stage, "5s", "attack")
    slow_down(stage)
    await until_it_is_sent(stage)
    await stage.delta(remove={"a": "died"}, add={"a2": her(**after("a"))})
    await trio.sleep(60)
    assert [each["maid"] for each in stage.commands] == ["a2"] * 2 and await outcomes(stage) == ["OK"] * 2


async def test_it_waits_for_her_world_if_another_is_opened_while_it_is_stored_as_sent(start, autojump_clock):
    stage = await start()
    await stage.open("A", {"a": her()})
    await order(stage, "5s")
    slow_down(stage, 10)
    await until_it_is_sent(stage)
    await stage.open("B", {"b": her("Bea")})
    await trio.sleep(100)
    assert not stage.commands
    await stage.open("A", {"a": her()})
    await trio.sleep(100)
    assert tasks(stage) == ["farm"] and await outcomes(stage) == ["OK"]


@pytest.mark.parametrize("how", ["stored", "dying"])
async def test_it_waits_for_a_maid_in_a_slab_and_for_one_whose_death_is_known(start, autojump_clock, how):
    stage = await start()
    await order(stage, "2s")
    if how == "dying":
        await stage.event("died")
        await trio.sleep(4)
    await stage.delta(remove={"a": "stored" if how == "stored" else "died"})
    await trio.sleep(100)
    assert not stage.commands
    await stage.delta(add={"a": her()} if how == "stored" else {"a2": her(**after("a"))})
    await until(lambda: stage.commands)


async def test_it_goes_back_to_her_if_a_revival_was_a_wrong_guess(start, autojump_clock):
    stage = await start()
    await order(stage, "2m")
    await stage.delta(remove={"a": "died"})
    await trio.sleep(5)
    await stage.delta(add={"twin": her()})
    await until(lambda: stage.service.orders.get(1).maid == "twin")
    await stage.delta(add={"a": her()})
    await trio.sleep(130)
    assert [each["maid"] for each in stage.commands] == ["a"]


async def test_a_single_order_from_a_backup_is_dropped_and_a_repeating_one_goes_on(
    start, autojump_clock, tmp_path
):
    stage = await start()
    await order(stage, "1m")
    await order(stage, "every 5m", "idle")
    with closing(sqlite3.connect(tmp_path / "store")) as store:
        stage.database._connection.backup(store)
        store.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    back_up(tmp_path / "store", tmp_path / "backup")
    await trio.sleep(100)
    await stage.stop()
    stage.database, stage.got = InlineDatabase(), []
    with closing(sqlite3.connect(tmp_path / "backup")) as backup:
        backup.backup(stage.database._connection)
    await stage.start()
    await stage.follow()
    await trio.sleep(250)
    assert tasks(stage) == ["farm", "idle"] and "restored backup" in stage.texts()[0]


async def test_a_forgotten_maid_leaves_no_order_and_no_entry(start, autojump_clock):
    stage = await start()
    await order(stage, "every dawn")
    await stage.delta(remove={"a": "unloaded"})
    await trio.sleep(5)
    await stage.ask("forget", maid="Ann", confirm=(await stage.ask("forget", maid="Ann"))["confirm"])
    await trio.sleep(10)
    assert "Ann" not in str(
        [stage.database.sql(f"SELECT * FROM {each}") for each in ("journal", "chat_records")]
    )


async def test_an_unpaired_givers_order_is_refused_in_words_that_name_nobody(start, autojump_clock):
    stage, asker = await start(), {"chat": "group", "account": "qq:1"}
    await stage.bot("introduce", players={"qq:1": "Steve"})
    await order(stage, "every 1m", "idle")
    assert (await order(stage, "every 1m", asker=asker))["replaced"] == 1
    await stage.bot("introduce", players={})
    with pytest.raises(Forbidden):
        await order(stage, "1m", asker=asker)
    await trio.sleep(200)
    [entry] = await stage.entries(kinds=["order"])
    assert entry["data"]["text"] == "Not sent: its giver may no longer order this." and not stage.commands


async def test_a_chat_is_told_nothing_of_a_maid_whom_it_does_not_see(nursery, start, autojump_clock):
    stage = await start({"a": her(), "b": her("Bea")})
    await order(stage, "hurt")
    await stage.bot("unbind", chat="group", owner="Steve")
    await stage.delta(add={"a": her(owner=ALEX)})
    await stage.bot("bind", chat="voice", maid="Bea", voice=True)
    await stage.delta(add={"c": her("Cleo")})
    await until(lambda: stage.got)
    await stage.event("chat", "b", name="Bea", player=STEVE, player_name="Steve", text="hi", language="en_us")
    await until(lambda: stage.got[-1]["kind"] == "line")
    line = stage.got[-1]
    await order(stage, "5s", maid="Cleo", asker={"chat": "talk", "item": line["id"]})
    await trio.sleep(60)
    assert tasks(stage) == ["farm"]
    for chat in ("group", "voice"):
        [told] = [each["text"] for each in stage.got if (each["chat"], each["kind"]) == (chat, "post")]
        assert "does not see that maid" in told and "Cleo" not in told and "another owner" not in told


async def test_many_orders_at_once_do_not_use_up_their_bots_rate(nursery, start, autojump_clock):
    maids = {f"m{n}": her(f"Maid {n}") for n in range(6)}
    stage = await bot_stage(nursery, maids, alerts="off", commands_per_second=0.1, burst=2)
    for id in maids:
        await order(stage, "owner_joined", maid=id)
        await trio.sleep(20)
    await stage.event("owner_joined", "m0")
    await trio.sleep(3)
    assert len(stage.commands) == 6 and (await order(stage, None, maid="m0"))["code"] == "OK"


async def test_a_revival_while_it_is_being_given_does_not_strand_it(nursery, start, autojump_clock):
    stage = await start()
    slow_down(stage, 5)
    nursery.start_soon(order, stage, "loaded")
    await until(lambda: len(stage.service.orders))
    await stage.delta(remove={"a": "died"}, add={"a2": her(**after("a"))})
    await trio.sleep(60)
    assert [each["maid"] for each in stage.commands] == ["a2"]
