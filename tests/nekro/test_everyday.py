"""A group's everyday questions, each as a whole conversation, on both dialects."""

import pytest
from inside_nekro import ALEX
from processes import CIRNO, REIMU, SAKUYA, wait_for

pytestmark = pytest.mark.parametrize("dialect", ["native", "maidbridge"])
MANY = [(f"女仆{number}号", "Alex" if number > 5 else "Steve") for number in range(1, 49)]


def bind_both(chat, access=""):
    for owner in ("Steve", "Alex"):
        assert chat.send(f"/maid.bind 主人 {owner} {access}").startswith(f"已绑定 {owner} 的所有女仆")


def test_she_is_named_and_found_by_her_nickname(chat, cost):
    chat.send("/maid.bind 灵梦")
    cost("灵梦在干什么, 1 maid", exchange := chat.ask("灵梦在干什么"))
    assert f"<context>\n- Maid: {REIMU}\n- Owner: Steve\n" in exchange.state
    assert "- Work task: touhou_little_maid:idle" in exchange.state
    [result] = chat.ask("灵梦在哪", 'maid_query("position", "灵梦")').results
    assert result.startswith(f"{REIMU} (Steve):\n- Self position")


def test_what_is_my_maid_carrying(chat, cost):
    bind_both(chat)
    cost(
        "what is my maid carrying, 3 maids",
        exchange := chat.ask("我的女仆带着什么", 'maid_query("背包")', user=ALEX),
    )
    assert f"- Speaker: Alex, who owns {CIRNO}" in exchange.state and "- Owner: Steve" in exchange.state
    assert exchange.results[0].startswith(f"{CIRNO}:\n") and "[Iron Sword]x1" in exchange.results[0]


@pytest.mark.parametrize("maids", [MANY], ids=[""])
def test_who_is_hurt_among_48(chat, daemon, cost):
    bind_both(chat)
    daemon.game.tell("hurt 女仆47号 1")
    daemon.game.tell("hurt 女仆23号 3")
    wait_for(lambda: sum(her["health"] < 20 for her in daemon.roster().values()) == 2)
    cost("who is hurt, 48 maids", exchange := chat.ask("谁受伤了"))
    state = exchange.state
    assert all(f"- Maid: {name}\n" in state or f"- {name} ({owner}): " in state for name, owner in MANY)
    assert "- Maid: 女仆47号\n" in state and "- Maid: 女仆23号\n" in state
    assert state.rindex("</context>") < 6000
    [roster] = chat.ask("再看一次", 'maid_query("roster")').results
    assert len(roster) < 2500 and roster.count("\n- 女仆") == 48
    assert [line[:8] for line in roster.splitlines()[1:3]] == ["- 女仆47号 ", "- 女仆23号 "]


@pytest.mark.parametrize("maids", [MANY[:7]], ids=[""])
def test_send_all_my_maids_farming(chat, daemon, cost):
    bind_both(chat, "控制")
    cost(
        "send all my maids farming, 5 of 7",
        exchange := chat.ask("让我的女仆都去种地", 'maid_switch_task("种地", "all")'),
    )
    assert "Budget: 2 maid_* calls" in exchange.state and exchange.results[0].endswith("[calls left: 1]")
    assert "5 of 5 maids" in exchange.results[0]
    assert all(name in exchange.results[0] for name, _ in MANY[:5])
    wait_for(
        lambda: daemon.tasks() == {name: "farm" if owner == "Steve" else "idle" for name, owner in MANY[:7]}
    )


def test_an_owner_of_one_maid_types_a_task_in_chinese(chat, daemon):
    bind_both(chat)
    assert chat.send("/maid.task 种地", ALEX) == f"{CIRNO}：已切换到“农场”"
    wait_for(lambda: daemon.tasks() == {REIMU: "idle", SAKUYA: "idle", CIRNO: "farm"})


def test_the_chat_follows_her_through_death_and_revival(chat, daemon, cost):
    chat.send("/maid.bind 灵梦 控制")
    for _ in range(2):
        before = daemon.roster()[REIMU]["id"]
        daemon.game.tell(f"kill {REIMU}")
        wait_for(lambda: not daemon.roster()[REIMU]["present"])
        daemon.game.tell(f"revive {REIMU}")
        wait_for(lambda before=before: daemon.roster()[REIMU]["id"] != before)
    daemon.wait_until_read()
    cost("a command after two revivals, 1 maid", exchange := chat.ask("去种地", 'maid_switch_task("farm")'))
    assert exchange.state.count("<context>") == 1 and "not live" not in exchange.state
    assert (
        exchange.results[0].startswith("OK: ")
        and "- Work task: touhou_little_maid:farm" in exchange.results[0]
    )
    assert chat.send("/maid.task 空闲 灵梦") == f"{REIMU}：已切换到“空闲”"
    assert chat.send("/maid.bindings") == f"{REIMU}（可控制）"
    assert chat.send("/maid.unbind 灵梦") == "已解除绑定。"
    assert chat.send("/maid.status").startswith("本聊天还没有绑定女仆。")


def test_where_is_she_after_she_died(chat, daemon, dialect, cost):
    chat.send("/maid.bind 灵梦")
    daemon.game.tell(f"kill {REIMU}")
    wait_for(lambda: not daemon.roster()[REIMU]["present"])
    cost("where is she, dead", exchange := chat.ask("灵梦在哪", 'maid_query("position")'))
    assert "no player is near" not in exchange.prompts[1] and "not live" in exchange.results[0]
    if dialect == "native":
        assert "dead for" in exchange.state and "已死亡（" in chat.send("/maid.status")
    else:
        assert all("unloaded, stored or dead" in text for text in (exchange.state, exchange.results[0]))
        assert "[可能未加载、被收起或已死亡] [旧数据，" in chat.send("/maid.status")


@pytest.mark.parametrize("maids", [MANY[:30]], ids=[""])
def test_what_happened_overnight_takes_one_call(chat, daemon, dialect, cost):
    bind_both(chat)
    for name, _ in MANY[:30]:
        daemon.game.tell(f"kill {name}")
    wait_for(lambda: len(daemon.get("history", kinds="died,left")["entries"]) == 30)
    cost("what happened overnight, 30 deaths", exchange := chat.ask("昨晚发生了什么", "maid_history(12)"))
    [result] = exchange.results
    if dialect == "native":  # On MaidBridge they have only left, which takes one line.
        assert len(result) > 1000, "Nekro would have cut an AGENT method's result here"
    assert all(name in result for name, _ in MANY[:30])
    assert ("killed by Zombie" in result) == (dialect == "native")
