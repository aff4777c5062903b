"""From a post in the outbox to a message on QQ."""

import asyncio

import pytest
from inside_nekro import FAIL, Chat
from processes import REIMU
from qq import REFUSED, SILENCE, STEVE, STRANGER, TIMED_OUT


@pytest.fixture
def deliver(nekro, group):
    """Hands the plugin a post for the group, and gives the outcome that it would report."""

    def deliver():
        item = nekro.module("client").Item(1, "post", group.key, "她死了", [f"onebot_v11:{STEVE}"])
        return nekro.run(nekro.module("bot").Nekro().deliver(item))

    return deliver


def test_the_outcomes_of_a_post(nekro, group, deliver, monkeypatch):
    import nonebot
    from nekro_agent.adapters import loaded_adapters

    shown = [f"{{@{STEVE}}} 她死了"]
    assert (deliver(), group.received()) == ("sent", shown)
    monkeypatch.setattr(nonebot.get_driver().config, "api_timeout", 2)
    nekro.qq.answers = [REFUSED, TIMED_OUT, SILENCE]
    assert (deliver(), group.received()) == ("failed", [])
    assert (deliver(), group.received()) == ("unknown", shown)
    assert (deliver(), group.received()) == ("unknown", shown)
    nekro.run(nekro.qq.disconnect())
    try:
        nekro.wait_for(lambda: not nonebot.get_bots())
        assert deliver() == "failed"
    finally:
        nekro.run(nekro.qq.connect())
    nekro.wait_for(nonebot.get_bots)
    monkeypatch.setattr(loaded_adapters["onebot_v11"].config, "SESSION_ENABLE_AT", False)
    assert (deliver(), group.received()) == ("sent", ["她死了"])
    group.set_status("disabled")
    assert (deliver(), group.received()) == ("off", [])


def test_a_refused_alert_comes_again_and_one_that_timed_out_does_not(nekro, daemon, group):
    other = Chat(nekro)
    other.send("/maid bind owner Steve")
    other.send("/maid alerts text")
    nekro.qq.answers = [TIMED_OUT, REFUSED]
    daemon.stop()
    daemon.game.tell(f"kill {REIMU}")
    daemon.start()
    shown = nekro.qq.shown
    nekro.wait_for(lambda: shown[group.channel] and shown[other.channel])
    nekro.pause(2)
    assert ["".join(each.received()).count("死了") for each in (group, other)] == [1, 1]


def test_an_alert_takes_none_of_the_quota_and_the_model_knows_of_it(nekro, daemon, group, monkeypatch):
    monkeypatch.setattr(nekro.config, "AI_CHAT_DAILY_REPLY_LIMIT", 1)
    daemon.game.tell(f"kill {REIMU}")
    alert = group.hear().removeprefix(f"{{@{STEVE}}} ")
    nekro.wait_for(lambda: alert in group.history())
    assert alert in group.ask("怎么了").prompts[0]


def test_the_model_retells_an_alert_without_its_markup_and_sees_nothing_else(nekro, daemon, group):
    group.ask("群里的悄悄话")
    group.send("/maid alerts agent")
    words = "<think>嗯</think>灵梦倒下了！[@id:10030@]&&sad&&<tool_call>{}</tool_call>"
    nekro.expect('maid_switch_task("farm", "咲夜")', f'send_msg_text(_ck, "{words}")')
    daemon.game.tell(f"kill {REIMU}")
    assert group.hear() == f"{{@{STEVE}}} 灵梦倒下了！"
    first, result = nekro.exchange.prompts
    assert REIMU in first and "悄悄话" not in first and result.startswith("Not done")


def test_a_reply_to_somebody_else_is_not_the_alert(nekro, daemon, group):
    async def a_member_is_answered():
        alerts = nekro.exchange
        nekro.expect('send_msg_text(_ck, "今天天气不错")')
        await group.post("天气怎么样", STRANGER)
        while not nekro.qq.shown[group.channel]:
            await asyncio.sleep(0.05)
        nekro.exchange = alerts

    group.send("/maid alerts agent")
    nekro.expect("pass", during=a_member_is_answered)
    daemon.game.tell(f"kill {REIMU}")
    nekro.wait_for(lambda: len(nekro.qq.shown[group.channel]) == 2)
    reply, alert = group.received()
    assert reply == "今天天气不错" and REIMU in alert


def test_what_the_model_cannot_tell_is_posted_as_text(nekro, daemon, group):
    observed = Chat(nekro)
    observed.send("/maid bind owner Steve")
    for each in (group, observed):
        each.send("/maid alerts agent")
    observed.set_status("observe")
    nekro.expect(FAIL)
    daemon.game.tell(f"kill {REIMU}")
    assert f"{REIMU}（Steve）死了" in group.hear() and f"{REIMU}（Steve）死了" in observed.hear()
    assert len(nekro.exchange.prompts) == nekro.config.AI_CHAT_LLM_API_MAX_RETRIES, "only the group's run"
