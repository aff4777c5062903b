"""Alerts, from a death in the game to a message in the chat."""

import pytest
from inside_nekro import Chat
from processes import CIRNO, REIMU, SAKUYA, wait_for


@pytest.fixture(autouse=True)
def alerts(nekro, monkeypatch):
    monkeypatch.setattr(module := nekro.module("kit.alerts"), "GATHER_FOR", 0.5)
    monkeypatch.setattr(module, "ONE_MESSAGE_IN", 0.5)
    return module


def restart_plugin(nekro, meanwhile=lambda: None):
    nekro.run(nekro.plugin.disable())
    meanwhile()
    nekro.run(nekro.plugin.enable())


def happen(daemon, *lines):
    """Returns when each has its entry in the journal."""
    for line in lines:
        newest = daemon.get("history")["newest"]
        daemon.game.tell(line)
        wait_for(
            lambda newest=newest: daemon.get("history", after=newest, kinds="died,hurt,revived")["entries"]
        )


@pytest.mark.parametrize("dialect", ["native", "mod"])
def test_a_death_while_the_daemon_is_stopped_is_told_once(chat, daemon, nekro):
    silent, other = Chat(nekro), Chat(nekro)
    for each, owner in ((chat, "Steve"), (silent, "Steve"), (other, "Alex")):
        each.send(f"/maid.bind owner {owner}")
    for each in (chat, other):
        each.send("/maid.alerts text")
    daemon.stop()
    daemon.game.tell(f"kill {REIMU}")
    daemon.start()
    [alert] = nekro.wait_for(chat.received)
    x, y, z = daemon.get("history", kinds="died")["entries"][0]["data"]["position"]
    told, _, tombstone = alert.partition("墓碑：")
    assert told == f"{REIMU}（Steve）死了。死因：被杀死。攻击者：僵尸。地点：主世界 {x}, {y}, {z}。"
    assert daemon.dialect == "mod" or tombstone == f"{x}, {y}, {z}。"

    # Whatever came again after these restarts would be in the next message.
    restart_plugin(nekro, daemon.stop)
    daemon.start()
    happen(daemon, f"revive {REIMU}")
    assert nekro.wait_for(chat.received) == [f"{REIMU}（Steve）复活了。"]
    assert silent.received() == other.received() == nekro.exchange.prompts == []


def test_a_restart_loses_and_repeats_nothing(chat, daemon, nekro, alerts, monkeypatch):
    monkeypatch.setattr(alerts, "ONE_MESSAGE_IN", 3600)
    other = Chat(nekro)
    chat.settings.LANGUAGE = "en"
    chat.send("/maid.bind owner Steve")
    other.send("/maid.bind 咲夜")
    happen(daemon, f"hurt {SAKUYA} 2")  # Before alerts were asked for.
    for each in (chat, other):
        each.send("/maid.alerts text")
    happen(daemon, f"hurt {REIMU} 2")
    assert nekro.wait_for(chat.received) == [f"{REIMU} (Steve) is badly hurt. Health: 2/20. By: Zombie."]
    happen(daemon, f"kill {SAKUYA}")
    assert nekro.wait_for(other.received)[0].startswith(f"{SAKUYA} (Steve) died. Cause: slain.")

    restart_plugin(nekro, lambda: happen(daemon, f"kill {REIMU}"))
    nekro.pause(1.5)
    assert chat.received() == [], "its last message is too recent, also across a restart"
    monkeypatch.setattr(alerts, "ONE_MESSAGE_IN", 0)
    [alert] = nekro.wait_for(chat.received)
    assert [line.partition(" died")[0] for line in alert.splitlines()] == [
        f"{SAKUYA} (Steve)",
        f"{REIMU} (Steve)",
    ]
    assert other.received() == []


@pytest.mark.parametrize("maids", [[(f"女仆{number}号", "Steve") for number in range(20)]], ids=[""])
def test_a_burst_is_one_message_with_the_deaths(chat, daemon, nekro, maids):
    chat.send("/maid.bind owner Steve")
    chat.send("/maid.alerts text")
    happen(daemon, *(f"hurt {name} 1" for name, _ in maids), "kill 女仆19号")
    [alert] = nekro.wait_for(chat.received)
    *lines, rest = alert.splitlines()
    assert len(lines) == 8 and lines[-1].startswith("女仆19号（Steve）死了") and rest == "还有：重伤 ×13"


def test_an_alert_waits_for_a_bot_that_is_offline(chat, daemon, nekro, monkeypatch):
    tries = []

    async def offline(request):
        tries.append(request)
        raise RuntimeError("no bot is connected")

    chat.send("/maid.bind owner Steve")
    chat.send("/maid.alerts text")
    with monkeypatch.context() as patch:
        patch.setattr(nekro.adapter, "forward_message", offline)
        happen(daemon, f"kill {REIMU}")
        nekro.wait_for(lambda: tries)
    [alert] = nekro.wait_for(chat.received)
    assert alert.startswith(f"{REIMU}（Steve）死了") and "\n" not in alert


def test_the_model_tells_of_it_and_has_nobodys_rights(chat, daemon):
    chat.settings.OWNER_COMMANDS = True
    chat.send("/maid.bind owner Alex")
    chat.send("/maid.alerts agent")
    chat.expect('maid_switch_task("farm")', 'send_msg_text(_ck, "琪露诺受伤了！")')
    happen(daemon, f"hurt {CIRNO} 2")
    exchange = chat.finish()
    assert f"{CIRNO}（Alex）受了重伤。生命：2/20。" in exchange.prompts[0]
    assert exchange.results[0].startswith("Not done (forbidden)") and exchange.replies == ["琪露诺受伤了！"]


def test_alerts_go_on_after_the_daemons_store_is_replaced(chat, daemon, nekro):
    chat.send("/maid.bind owner Steve")
    chat.send("/maid.alerts text")
    happen(daemon, f"hurt {REIMU} 2", f"hurt {SAKUYA} 2", f"hurt {CIRNO} 2")
    nekro.wait_for(chat.received)
    daemon.stop()
    for file in daemon.folder.glob("maidlink.db*"):
        file.unlink()
    daemon.start()
    chat.send("/maid.bind owner Steve")
    follower = nekro.module("bot").kit.follower
    nekro.wait_for(lambda: follower.subscriptions[chat.key].told < 2)
    happen(daemon, f"kill {REIMU}")
    assert f"{REIMU}（Steve）死了" in nekro.wait_for(chat.received)[0]


def test_a_text_alert_takes_none_of_the_quota_and_the_model_knows_of_it(chat, daemon, nekro, monkeypatch):
    from nekro_agent.adapters.interface.schemas.platform import PlatformSendResponse

    async def as_on_qq(request):
        """Only the web adapter records what it sends by itself."""
        sent.append(request.segments[0].content)
        return PlatformSendResponse(success=True, message_id="1")

    sent = []
    chat.type("/maid.bind owner Steve")
    chat.type("/maid.alerts text")
    monkeypatch.setattr(nekro.adapter, "forward_message", as_on_qq)
    monkeypatch.setattr(nekro.config, "AI_CHAT_DAILY_REPLY_LIMIT", 1)
    nekro.run(chat.post("早", "30", to_the_bot=False))  # So that Nekro knows the chat.
    happen(daemon, f"kill {REIMU}")
    nekro.wait_for(lambda: sent)
    nekro.pause(0.5)
    assert chat.received() == [], "these rows are what Nekro counts"
    assert f"已经告诉大家：\n{REIMU}（Steve）死了" in chat.ask("怎么了").prompts[0]


@pytest.mark.parametrize("why", ["observe", "silent", "no model"])
def test_what_the_model_does_not_tell_is_posted_as_text(chat, daemon, nekro, monkeypatch, why):
    chat.send("/maid.bind owner Steve")
    chat.send("/maid.alerts agent")
    if why == "observe":
        chat.set_status(why)
    elif why == "no model":
        monkeypatch.setattr(nekro.config, "USE_MODEL_GROUP", "missing")
    happen(daemon, f"kill {REIMU}")
    [alert] = nekro.wait_for(chat.received)
    assert alert.startswith(f"{REIMU}（Steve）死了") and bool(nekro.exchange.prompts) == (why == "silent")
