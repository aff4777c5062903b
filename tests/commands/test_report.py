"""`/maid report`, and the alerts about her work."""

import time

import pytest
import trio

from bridge.base.text import parse_span
from tests.commands.conftest import STEVES
from tests.support.rig import CIRNO, REIMU


async def test_report_in_chinese_for_all_for_one_and_for_a_player(group, autojump_clock):
    group.language = "zh"
    for line in "bind owner Steve", "bind owner Alex":
        await group.type(line)
    await group.happen(f"gather {REIMU} sugar_cane 70")
    await group.happen(f"gather {CIRNO} white_wool 3")
    everybody = await group.type("收获")
    assert "进入背包" in everybody and "合计：甘蔗 ×70、" in everybody
    assert f"{CIRNO}（Alex）：白色羊毛 ×3" in everybody
    for line in "report 灵梦 7天", "报告 Steve":
        reply = await group.type(line)
        assert f"{REIMU}（Steve）：甘蔗 ×70" in reply and CIRNO not in reply
    assert "最近 168 小时" in await group.type("收获 7天")
    assert "没有叫" in await group.type("收获 魔理沙")


@pytest.mark.parametrize("line", ["收获 今天", "report today 灵梦", "历史 灵梦 今日"])
async def test_today_is_the_time_since_midnight(group, autojump_clock, line):
    await group.happen(f"gather {REIMU} wheat 70")
    await group.happen(f"kill {REIMU}")
    assert REIMU in await group.type(line)
    now = time.localtime()
    assert parse_span("Today") == pytest.approx(
        now.tm_hour * 3600 + now.tm_min * 60, abs=3700
    )  # Summer time.


async def test_his_private_chat_is_told_of_her_work_and_the_group_is_not(group, autojump_clock):
    group.language = "zh"
    await group.rig.ask("introduce", group.caller, language="zh", players={STEVES: "Steve"})
    for line in "bind owner Steve", "alerts on", "task attack 灵梦":
        await group.type(line, STEVES if "task" in line else "qq:1")
    await group.type("status", STEVES, private=True)
    posts = []
    with await group.rig.ask("outbox", group.caller) as feed:
        await group.happen(f"wear {REIMU}")
        await group.happen(f"gather {REIMU} wheat 999")
        with trio.move_on_after(100):
            while True:
                for post in await feed.next():
                    posts.append(post)
                    await group.rig.ask("delivered", group.caller, id=post["id"], outcome="sent")
    assert {post["chat"] for post in posts} == {f"private-{STEVES}"}
    told = "\n".join(post["text"] for post in posts)
    assert told == f"{REIMU}（Steve）的铁剑用坏了\n{REIMU}（Steve）的背包满了"
    assert "背包已满" in await group.type("alerts on", STEVES, private=True)
    assert "背包满了" in await group.type("history")
