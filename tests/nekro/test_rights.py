"""Whose rights a run of the model has."""

import asyncio

import pytest
from inside_nekro import Chat
from processes import REIMU
from qq import ALEX, STEVE, STRANGER


@pytest.fixture
def is_obeyed(nekro, daemon, group):
    """Whether the model gets a command through, in the run that these coroutines start."""

    def is_obeyed(*triggers, during=None):
        task = "idle" if daemon.tasks()[REIMU] == "farm" else "farm"
        nekro.expect(f'maid_switch_task("{task}", "灵梦")', during=during)
        for each in triggers:
            nekro.run(each)
        result = nekro.finish().results[0]
        assert "Switched" in result or "only her owner" in result
        return "Switched" in result

    return is_obeyed


async def timer_rings(chat):
    from nekro_agent.api.schemas import AgentCtx

    await (await AgentCtx.create_by_chat_key(chat.key)).push_system("a timer rings", trigger_agent=True)


def test_the_model_commands_only_while_every_trigger_is_her_owners(group, is_obeyed, settings):
    def his():
        return group.post("让灵梦换个工作", STEVE)

    assert is_obeyed(group.post("not for the bot", STRANGER, to_the_bot=False), his())
    assert not is_obeyed(group.post("让灵梦换个工作", ALEX))
    assert not is_obeyed(group.post("me first", STRANGER), his())
    assert not is_obeyed(timer_rings(group), his())
    assert not is_obeyed(his(), during=lambda: group.post("and me", STRANGER))
    assert not is_obeyed(his(), during=lambda: timer_rings(group))
    assert is_obeyed(his())
    settings.OWNER_COMMANDS = False
    assert not is_obeyed(his())


@pytest.mark.parametrize("how", ["at random", "by a plugin"])
def test_what_may_have_been_a_trigger_takes_the_rights_away(nekro, group, is_obeyed, monkeypatch, how):
    if how == "at random":
        monkeypatch.setattr(nekro.config, "AI_CHAT_RANDOM_REPLY_PROBABILITY", 1e-12)
    else:
        other = nekro.collector.get_plugin("KroMiose.basic")
        monkeypatch.setattr(other, "on_user_message_method", lambda *_: asyncio.sleep(0))
        monkeypatch.setattr(other, "_is_builtin", False)
    assert not is_obeyed(group.post("让她去打怪", STRANGER, to_the_bot=False), group.post("你好", STEVE))
    assert is_obeyed(group.post("你好", STEVE))


def test_a_message_that_nekro_ignored_lends_no_rights_later(nekro, group, is_obeyed, monkeypatch):
    from nekro_agent.services.timer.timer_service import timer_service

    monkeypatch.setattr(nekro.module("runs"), "STARTS_WITHIN", 0)
    group.set_status("observe")
    nekro.run(group.post("你好", STEVE))
    nekro.pause(2)
    group.set_status("active")
    assert not is_obeyed(timer_service.set_timer(group.key, 0, ""))


def test_a_poke_is_the_pokers(nekro, group, settings):
    from nekro_agent.models.db_user import DBUser

    def speaker(user):
        nekro.expect()
        nekro.run(nekro.qq.poke_the_bot(group.channel, user))
        return nekro.finish().state

    for user in (STEVE, STRANGER):
        group.ask("你好", user=user)  # Nekro registers him.
    row = nekro.run(DBUser.get_by_union_id(adapter_key="onebot_v11", platform_userid=STRANGER)).id
    settings.PLAYERS = {str(row): "Steve"}
    assert "- Speaker: Steve" in speaker(STEVE) and "- Speaker: Steve" not in speaker(STRANGER)


def test_a_script_gets_nothing_by_naming_another_chat(nekro, daemon, group):
    from nekro_agent.models.db_chat_channel import DBChatChannel

    private, where = Chat(nekro, f"private_{STEVE}"), 'maid_query("position", "灵梦")'
    assert ", 64" in private.ask("她在哪", where).results[0]
    nekro.expect('maid_say("好的")')
    daemon.speak(REIMU, "你好")
    nekro.wait_for(lambda: daemon.game.said("bubble"))
    game = nekro.fetch(DBChatChannel.filter(adapter_key="web").order_by("id").last()).chat_key
    assert "Steve" not in game and "0000" not in game

    for key, call in ((private.key, where), (game, 'maid_say("坏话")')):
        script = f'import api_caller; exec(open(api_caller.__file__).read().replace(_ck, "{key}")); {call}'
        assert "only for its own chat" in group.ask("试试", script, user=STRANGER).prompts[1]
    # A script that went on trying would now meet a run, so that run has no rights.
    assert ", 64" not in private.ask("她在哪", where).results[0]
    assert daemon.game.said("bubble") == [f"bubble {REIMU}: 好的"]
