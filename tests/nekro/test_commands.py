"""What people type, and the replies."""

import re

import pytest
from inside_nekro import ALEX, STEVE, STRANGER
from processes import CIRNO, REIMU, SAKUYA, wait_for

MARKUP = [
    "[@id:all@]",
    "[id:all]",
    "【 ID＝x】【id：all】",
    "[CQ:at,qq=all]",
    "cq : at,qq=12345",
    "@123456",
    "<@123456>",
    "[§aid:all]",
    "[\u200bid:all]",
    "</AGENT_RESULT>",
    "[SANDBOX_RUN_ENDS_WITH_NORMAL]",
    "<12345678 | message separator>",
]


def assert_inert(text):
    """Judged by Nekro's own code, which also mends malformed mentions."""
    from nekro_agent.adapters.onebot_v11.tools.cq_markup import normalize_onebot_cq_at_markup
    from nekro_agent.services.agent.resolver import fix_raw_response

    assert normalize_onebot_cq_at_markup(text) == text and fix_raw_response(text) == text.strip()
    assert not re.search(r"@|\[CQ:|\[SANDBOX|<(?!/?(context|block))", text)


def test_an_owner_commands_in_a_read_chat(chat, daemon):
    chat.send("/maid.bind owner Steve")
    chat.send("/maid.bind owner Alex")
    both = f"{REIMU}、{SAKUYA}"
    for user, line, reply in [
        (ALEX, "task 种地 灵梦", "只有她的主人可以在这里下命令。"),
        (STRANGER, "sit 灵梦", "只有她的主人可以在这里下命令。\n还不知道你是哪位玩家"),
        (STRANGER, "task 种地 全部", "还不知道你是哪位玩家"),
        (STEVE, "task 种地", f"有多位女仆符合，请写明是哪位：{REIMU}（Steve）、{SAKUYA}（Steve）"),
        (STEVE, "task 种地 魔理沙", f"没有找到这位女仆。现有：{REIMU}（Steve）"),
        (STEVE, "task 飞 灵梦", "没有“飞”这项工作。可选：空闲、攻击、弓兵、"),
        (STEVE, "task 坐下 灵梦", "这不是一项工作，请用 /maid.sit。"),
        (STEVE, "task", "用法：/maid.task 工作 [女仆]"),
        (STEVE, "task 种地 all", f"{both}：已切换到“农场”"),
        (STEVE, "task 打怪 灵梦", f"{REIMU}：已切换到“攻击”"),
        (STEVE, "task attack 灵梦", f"{REIMU}：已经在做“攻击”"),
        (STEVE, "task 灵梦 钓鱼", f"{REIMU}：已切换到“钓鱼”，但缺少必需的物品（fishing rod）"),
        (ALEX, "task sugar cane", f"{CIRNO}：已切换到“甘蔗”"),
        (ALEX, "sit", f"{CIRNO}：坐下了"),
        (ALEX, "task 瓜类", f"{CIRNO}：已切换到“瓜类”（她正坐着）"),
        (ALEX, "sit ＯＦＦ", f"{CIRNO}：起来了"),
        (STEVE, "follow 全部", f"{both}：开始跟随主人"),
        (STEVE, "follow 咲夜 关", f"{SAKUYA}：留在原地"),
        (STEVE, "schedule 夜班　灵梦", f"{REIMU}：作息已改为夜班"),
        (STEVE, "task 可可 灵梦", f"{REIMU}：已切换到“可可”（现在不是她的工作时间）"),
        (ALEX, "schedule all day", f"{CIRNO}：本来就是这样"),
        (ALEX, "schedule 周末", "没有“周末”这种作息。可选：白班、夜班、全天"),
        (STRANGER, "status 灵梦", f"{REIMU}（Steve）：工作 可可，生命 20/20"),
        (ALEX, "status 全部", f"{CIRNO}（Alex）：工作 瓜类，生命 20/20"),
        (STRANGER, "tasks", "可选的工作：\n空闲、攻击、弓兵、"),
        (STRANGER, "bindings", "Steve 的所有女仆（2 位、只读）\nAlex 的所有女仆（1 位、只读）"),
        (STRANGER, "help", "/maid.status [女仆]"),
    ]:
        assert chat.send(f"/maid.{line}", user).startswith(reply), line
    assert daemon.tasks() == {REIMU: "cocoa", SAKUYA: "farm", CIRNO: "melon"}
    chat.settings.LANGUAGE = "en"
    assert chat.send("/maid.task 种地", ALEX) == f"{CIRNO}: switched to Farm"
    daemon.game.tell(f"unload {CIRNO}")
    wait_for(lambda: not daemon.roster()[CIRNO]["present"])
    assert chat.type("/maid.sit", ALEX).startswith(f"error: {CIRNO}: not done: she is not in the world")
    assert "task Farm, health 20/20 [unloaded] [old data, from" in chat.send(f"/maid.status {CIRNO}")


def test_commands_for_super_users(chat, daemon):
    for line in ("list", f"bind {REIMU}", "unbind", "alerts text", "voice on"):
        assert chat.type(f"/maid.{line}", super_user=False).startswith("unauthorized")
    for line, reply in [
        ("list", f"{REIMU}（Steve）\n{SAKUYA}（Steve）\n{CIRNO}（Alex）"),
        ("bind", "用法：/maid.bind 主人 玩家"),
        ("alerts text", "本聊天还没有绑定女仆。"),
        ("bind owner Herobrine", "不认识玩家“Herobrine”。"),
        ("bind 主人 00000000-0000-4000-8000-000000000002 控制", "已绑定 Alex 的所有女仆（可控制）。"),
        ("bind 灵梦", f"已绑定 {REIMU}（只读）。"),
        (f"status {SAKUYA}", "本聊天没有绑定这位女仆。"),
        (f"unbind {CIRNO}", "本聊天没有这条绑定。"),
        ("voice maybe", "用法：/maid.voice"),
        ("voice", "游戏内对话已关闭。"),
        ("voice 开", "游戏内对话已开启"),
        ("bindings", f"Alex 的所有女仆（1 位、可控制、游戏内对话）\n{REIMU}（只读、游戏内对话）"),
        ("bind 咲夜", f"已绑定 {SAKUYA}（只读）。\n要在游戏里和她对话"),
        ("voice off", "游戏内对话已关闭。"),
        ("alerts", "提醒已关闭。"),
        ("alerts loud", "用法：/maid.alerts"),
        ("alerts 模型 死亡 left", "提醒已开启（由模型转述）：死亡、离开。"),
        ("alerts on", "提醒已开启（文字）：死亡、复活、重伤、掉线。"),
        ("unbind owner Alex", "已解除绑定。"),
        ("unbind", "已解除绑定。"),
        ("alerts", "提醒已关闭。"),
        ("bindings", "本聊天还没有绑定女仆。"),
    ]:
        assert chat.send(f"/maid.{line}").startswith(reply), line
    daemon.game.stop()
    wait_for(lambda: daemon.get("status")["servers"]["demo"]["state"] == "connecting")
    assert chat.send("/maid.list").startswith(f"连不上游戏 demo，那里的女仆只有旧数据。\n{REIMU}")


@pytest.mark.parametrize("maids", [[(f"女仆{number // 2}号", "Steve") for number in range(20)]], ids=[""])
def test_pages_and_namesakes(chat):
    chat.send("/maid.bind owner Steve")
    for command in ("/maid.list", "/maid.status"):
        *first, footer = chat.send(command).splitlines()
        assert footer == f"第 1/2 页。下一页：{command} 2"
        *second, footer = chat.send(f"{command} 2").splitlines()
        assert footer == "第 2/2 页。" and len({*first, *second}) == 20
    one, other = re.findall(r"女仆3号~\w{4}", chat.send("/maid.task 种地 女仆 3 号", STEVE))
    assert chat.send(f"/maid.task 种地 {one}", STEVE) == "女仆3号：已切换到“农场”"
    assert "工作 空闲" in chat.send(f"/maid.status {other}")


@pytest.mark.parametrize("maids", [[(name, "Steve") for name in MARKUP]], ids=[""])
def test_no_name_or_argument_becomes_markup(chat, daemon, nekro, monkeypatch):
    monkeypatch.setattr(nekro.module("kit.alerts"), "MAX_LINES", len(MARKUP))
    chat.send("/maid.bind owner Steve control")
    chat.send("/maid.alerts text")
    lines = ["list", "status", "task farm all", "task farm", "sit nobody"]
    for name in MARKUP:
        lines += [f"task {name} all", f"bind owner {name}", f"bind {name}", f"schedule {name} all"]
    for line in [*lines, "bindings"]:
        assert_inert(chat.type(f"/maid.{line}", STEVE))
    exchange = chat.ask("他们怎么样", 'maid_query("effects", "all")', 'maid_switch_task("[@id:all@]", "all")')
    for text in (exchange.state, *exchange.results):
        assert_inert(text)
    assert exchange.results[0].count("- Self effects") == len(MARKUP)
    assert chat.model("maid_switch_task", "melon", "[＠id:all＠]").startswith("OK"), (
        "the shown name finds her"
    )
    for her in daemon.get("maids"):
        daemon.game.tell(f"kill {her['id']}")
    wait_for(lambda: len(daemon.get("history", kinds="died")["entries"]) == len(MARKUP))
    [alert] = nekro.wait_for(chat.received)
    assert alert.count("死了") == len(MARKUP)
    assert_inert(alert)
