"""What a group does first, with no setting changed and no admin's command. And what an upgrade keeps."""

import json
import re
import shutil

import pytest
import yaml
from inside_nekro import Chat
from processes import CIRNO, REIMU, ROOT, SAKUYA, wait_for
from qq import ALEX, STEVE, STRANGER

SECRET = "我的箱子密码是 QX4711"
PLACE = re.compile(r"-?\d+(\.\d+)?, -?\d+(\.\d+)?, -?\d+")


@pytest.mark.parametrize("dialect", ["native", "mod"])
def test_the_first_evening(nekro, daemon, group, cost):
    cost("what is she doing", exchange := group.ask(f"{REIMU}在干什么"))
    assert f"- Maid: {REIMU}\n" in exchange.state and "- Speaker: Steve" in exchange.state

    exchange = group.ask("让我的女仆都去种地", 'maid_switch_task("种地", "all")')
    cost("send all my maids farming", exchange)
    wait_for(lambda: daemon.tasks()[REIMU] == daemon.tasks()[SAKUYA] == "farm")
    nekro.wait_for(lambda: exchange.replies.extend(group.received()) or len(exchange.replies) == 2)
    assert sum("农场" in each for each in exchange.replies) == 1, "the group gets a receipt"

    # What cannot be undone waits for him.
    exchange = group.ask("去打怪", f'maid_switch_task("attack", "{REIMU}")')
    nekro.wait_for(lambda: exchange.replies.extend(group.received()) or len(exchange.replies) == 2)
    assert any("/maid ok" in each for each in exchange.replies) and daemon.tasks()[REIMU] == "farm"
    assert "攻击" not in group.send("/maid ok", STRANGER) and "攻击" in group.send("/maid ok", STEVE)

    nekro.expect('maid_switch_task("idle")', 'maid_say("记住了，ZZ99。")')
    daemon.speak(REIMU, SECRET)
    bubbles, exchange = nekro.wait_for(lambda: daemon.game.said("bubble")), nekro.exchange
    cost("a line in the game, with a command", exchange)
    assert SECRET in exchange.state and f"you are the maid {REIMU}" in exchange.state
    assert bubbles == [f"bubble {REIMU}: 记住了，ZZ99。"]
    assert daemon.tasks()[REIMU] == "idle" and not nekro.qq.shown

    exchange = Chat(nekro, f"private_{STEVE}").ask(
        "我说过什么？她在哪？", f'maid_query("position", "{REIMU}")'
    )
    assert SECRET in exchange.state and "ZZ99" in exchange.state and PLACE.search(exchange.results[0])

    daemon.game.tell(f"kill {SAKUYA}")
    alert = group.hear()
    assert alert.startswith(f"{{@{STEVE}}}") and SAKUYA in alert and "死" in alert

    calls = (
        'maid_query(["position", "user", "maidlink_persona", "maidlink_details"], "everyone")',
        "maid_history()",
    )
    seen = [alert, group.send("/maid where", STRANGER), group.send("/maid history", STRANGER)]
    for chat, user in ((group, STRANGER), (group, STEVE), (Chat(nekro, f"private_{STRANGER}"), STRANGER)):
        seen += chat.ask("他们在哪，说了什么", *calls, user=user).prompts
    assert SAKUYA in seen[5] and "died" in seen[5], "the stranger does hear of the death"
    for text in (*seen, group.history()):
        assert "QX4711" not in text and "ZZ99" not in text and not PLACE.search(text)
    assert "QX4711" not in daemon.log.read_text()


def test_all_that_0_3_0_stored_is_handed_over(nekro, daemon, settings, monkeypatch):
    """Its two groups had alerts, and in the first Steve and Alex had paired, with the voice and greetings."""
    recorded = json.loads((ROOT / "tests/store/nekro-0.3.0.json").read_text())
    nekro.run(nekro.plugin.disable())
    daemon.stop()
    for file in daemon.folder.glob("maidlink.db*"):
        file.unlink()
    shutil.copy(ROOT / "tests/store/nekro-0.3.0.db", daemon.folder / "maidlink.db")
    daemon.start()
    for name, value in type(settings)(**yaml.safe_load(recorded["config.yaml"]) | daemon.settings):
        setattr(settings, name, value)
    for row in recorded["store"]:
        nekro.run(nekro.plugin.store.set(**row))
    monkeypatch.setattr(nekro.module("bot").client, "_has_handed_over", False)  # As after Nekro's restart.
    try:
        nekro.run(nekro.plugin.enable())
        first, second = Chat(nekro, "group_70001"), Chat(nekro, "group_70002")
        assert "Steve" in first.send("/maid.bindings") and settings.OWNER_COMMANDS is False
    finally:
        for row in recorded["store"]:
            nekro.run(nekro.plugin.store.delete(chat_key=row["chat_key"], store_key=row["store_key"]))

    paired = {each["account"]: each["player_name"] for each in daemon.get("pairings")}
    assert paired == {f"onebot_v11:{STEVE}": "Steve", f"onebot_v11:{ALEX}": "Alex", "10040": "Alex"}
    assert "（文字）：死亡、失踪、重伤、复活、掉线。" in first.send("/maid.alerts")
    assert "（由模型转述）：死亡、离开。" in second.send("/maid.alerts")
    assert "开启" in first.send("/maid.greet") and "关闭" in second.send("/maid.greet")
    assert "开启" in first.send("/maid.voice") and "关闭" in second.send("/maid.voice")

    # The old death is not told again, and a new one is.
    [her] = [each for each in daemon.get("maids") if each["name"] == CIRNO and each["present"]]
    daemon.game.tell(f"kill {her['id']}")
    alert = first.hear()
    assert CIRNO in alert and SAKUYA not in alert and REIMU not in alert and not second.received()

    first.send("/maid.unpair", ALEX)  # It undoes the binding that his pairing made under 0.3.0.
    assert [each["owner"][-1] for each in daemon.get(f"chats/{first.key}/maids")] == ["1"], (
        "only Steve's is left"
    )
