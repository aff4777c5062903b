"""`/maid at`, `orders`, `cancel` and `say`."""

import pytest
import trio

from tests.commands.conftest import ALEXS, STEVES, STRANGERS
from tests.support.rig import SAKUYA, TLM


async def test_a_command_for_an_unloaded_maid_says_how_to_order_it(group, autojump_clock):
    group.language = "zh"
    await group.happen(f"unload {SAKUYA}")
    *_, advice = (await group.type("工作 甘蔗 咲夜", STEVES)).split("/maid ")
    assert advice == "at 加载 工作 甘蔗 咲夜"
    assert await group.type(advice, STEVES) == f"{SAKUYA}：已预约（编号 1）：她被加载时，切换到“甘蔗”"
    assert (
        await group.type("预约列表", STRANGERS)
        == f"1. {SAKUYA}：她被加载时，切换到“甘蔗”（Steve、已到时间，等她加载）"
    )
    await group.happen(f"load {SAKUYA}")
    assert group.sakuya.task == TLM + "sugar_cane" and await group.type("orders") == "没有等待中的预约。"


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("at every 10 minutes sit off 灵梦", "every 10 min, get up"),
        ("at 20：00 follow all", "at 20:00, follow her owner"),
        ("预约 每天天亮 工作 种地 灵梦", "each time, at dawn, switch to Farm"),
        ("at login say 灵梦：喂牛，别忘了", "when her owner logs in, say something in the game"),
        ("at 10 task farm 灵梦", "That is no time"),
        ("at 8d task farm 灵梦", "under 7 days"),
        ("at dawn status", "Only these commands can be ordered"),
        ("at dawn at dusk sit 灵梦", "Only these commands can be ordered"),
        ("at", "Usage"),
    ],
)
async def test_what_at_takes(group, autojump_clock, line, says):
    reply = await group.send(line, STEVES)
    assert says in reply["text"] and reply["failed"] != bool(len(group.rig.service.orders))
    assert not group.rig.now("status")["commands"]


async def test_a_note_is_spoken_as_typed_and_only_he_can_read_or_cancel_it(group, autojump_clock):
    await group.type("at 1m say 灵梦：喂牛，别忘了 now", STEVES)
    await group.type("at 2m sit 灵梦", STEVES)
    assert "喂牛" not in await group.type("orders", STEVES)
    assert "喂牛" in await group.type("orders", STEVES, private=True)
    assert "Only its giver" in await group.type("cancel 2", ALEXS)
    assert (await group.type("cancel #2", STEVES)).startswith("Cancelled: 2. ")
    await trio.sleep(130)
    assert [each.text for each in group.rig.game.screen.bubbles] == [
        "喂牛，别忘了 now"
    ] and not group.reimu.sitting


async def test_a_stranger_cannot_make_her_speak_where_the_chat_has_her_voice(group, autojump_clock):
    await group.type("voice on")
    assert "Only her owner" in await group.type("say 灵梦: hello", STRANGERS)
    assert not group.rig.game.screen.bubbles


async def test_a_long_list_is_cut_and_a_named_maid_still_has_hers(group, autojump_clock, monkeypatch):
    monkeypatch.setattr("bridge.handlers.orders.MAX_LISTED", 2)
    for name in ("灵梦", "灵梦", "灵梦", "咲夜"):
        await group.type(f"at 1h sit {name}", STEVES)
    assert (await group.type("orders")).splitlines()[2].startswith("There are 2 more")
    assert (await group.type("orders 咲夜")).startswith(f"4. {SAKUYA}")
