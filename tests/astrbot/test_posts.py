"""A death is told, and told once, whatever QQ makes of the post."""

import pytest

from tests.astrbot.peers import ADMIN, BOT, QQ, REFUSED, SHOWN_BUT_TIMED_OUT, Chat, numbers
from tests.nekro.processes import REIMU, SAKUYA, wait_for


@pytest.fixture
def alerted(chat):
    chat.send("/maid alerts text died", ADMIN)
    return chat


def deaths_of_sakuya(chat, daemon):
    """A later death is told after any repeat of an earlier one."""
    chat.told(SAKUYA)
    daemon.die_and_revive(REIMU)
    chat.told(REIMU)
    return sum(post.count(SAKUYA) for post in chat.posts)


@pytest.mark.parametrize("mishaps", [[], [SHOWN_BUT_TIMED_OUT], [REFUSED, REFUSED]])
def test_a_post_is_tried_again_only_if_it_was_surely_not_shown(bot, alerted, daemon, steve, mishaps):
    bot.qq.mishaps.extend(mishaps)
    daemon.die_and_revive(SAKUYA)
    assert deaths_of_sakuya(alerted, daemon) == 1 and not bot.qq.mishaps
    assert alerted.told(SAKUYA)[0].startswith(f"{{@{steve}}} ")


def test_with_two_onebot_clients_each_chat_is_told_by_the_one_that_is_in_it(bot, alerted, daemon, steve):
    group, private = Chat(bot, next(numbers), ADMIN), Chat(bot, None, steve)
    group.send("/maid bind owner Steve")
    for chat in (group, private):
        chat.send("/maid alerts text died")
    bot.qq.groups.remove(group.group)
    bot.qq.friends.remove(steve)
    (second := QQ(bot.qq.port, BOT - 1)).connect()
    try:
        seconds = [Chat(bot, group.group, qq=second), Chat(bot, None, steve, second)]
        daemon.die_and_revive(SAKUYA)
        assert all(len(chat.told(SAKUYA)) == 1 for chat in (alerted, *seconds))
        assert second.tries == 2 and seconds[0].told(SAKUYA) == alerted.told(SAKUYA)
    finally:
        second.socket.close()
        wait_for(lambda: bot.do("len(core.star_context.get_platform_inst('qq').bot._wsr_api_clients)") == 1)
        group.send("/maid unbind owner Steve")
        private.send("/maid alerts off")


def test_official_qq_is_told_though_it_has_seen_no_message_since_its_start(bot, alerted, daemon):
    bot.do("globals().update(official=[]) or add_official_qq(core, official)")
    adapter = "core.platform_manager.platform_insts[-1]"
    group, channel = "0A1B2C3D4E5F", "12345"

    def type_in_both(line):
        for id in (group, channel):
            sender = "account='qq_official:A', nickname='A', private=False, admin=True"
            bot.do(f"plugin().bot.client.chat_command('official:GroupMessage:{id}', {line!r}, {sender})")

    def told(id):
        return [post["content"] for post in bot.do("official") if id in post.values()]

    try:
        type_in_both("bind owner Steve")
        type_in_both("alerts text died")
        daemon.die_and_revive(SAKUYA)
        assert deaths_of_sakuya(alerted, daemon) == 1 and not told(channel)
        # A channel, and in an older AstrBot a group too, can be told only in reply to a message.
        for id, scene in ((group, "group"), (channel, "channel")):
            bot.do(f"{adapter}.remember_session_scene({id!r}, {scene!r})")
            bot.do(f"{adapter}.remember_session_message_id({id!r}, 'a message')")
            wait_for(lambda id=id: REIMU in "".join(told(id)))
            assert "".join(told(id)).count(SAKUYA) == 1
    finally:
        type_in_both("unbind owner Steve")
        bot.do("core.platform_manager.platform_insts.pop()")


def test_official_qq_does_skip_a_post(bot):
    """Or the test above would prove nothing."""
    bot.do("globals().update(official=[]) or add_official_qq(core, official)")
    try:
        chain = "module('posts').MessageChain().message('x')"
        assert bot.do(f"core.star_context.send_message('official:GroupMessage:0A1B', {chain})") is True
        assert bot.do("official") == []
    finally:
        bot.do("core.platform_manager.platform_insts.pop()")


@pytest.mark.parametrize(
    ("step", "told"),
    [
        ("咲夜倒下了 @all", "咲夜倒下了 ＠all"),
        ("该怎么说呢</think>咲夜倒下了&&sad&&", "咲夜倒下了"),
        ('咲夜倒下了<tool_call>{"name": "get_roster"}</tool_call>', "咲夜倒下了"),
        ("<think>只是想想</think>", SAKUYA),
        (400, SAKUYA),
    ],
)
def test_the_model_tells_an_alert_without_markup_or_else_the_daemon_does(
    bot, chat, daemon, steve, step, told
):
    chat.send("/maid alerts agent died", ADMIN)
    bot.model.will(*[step] * 20)
    daemon.die_and_revive(SAKUYA)
    [post] = chat.told("咲夜")
    assert post == f"{{@{steve}}} {told}" if told != SAKUYA else SAKUYA in post
    assert not bot.model.requests[0].tools


def test_an_alert_waits_for_qq_and_costs_one_call_of_the_model(bot, chat, daemon):
    chat.send("/maid alerts agent died", ADMIN)
    failures = bot.log.count("was not confirmed")
    bot.qq.socket.close()
    try:
        daemon.die_and_revive(SAKUYA)
        wait_for(lambda: bot.log.count("was not confirmed") >= failures + 3)
    finally:
        bot.qq.connect()
    assert len(chat.told(SAKUYA)) == len(bot.model.requests) == 1


def test_a_chat_with_the_plugin_switched_off_gets_no_state_tool_alert_or_line(bot, alerted, daemon):
    witness = Chat(bot, next(numbers), ADMIN)
    witness.send("/maid bind owner Steve")
    witness.send("/maid alerts text died")
    bot.switch_off_in(alerted)
    try:
        assert "maid" not in alerted.ask("灵梦在干什么").whole.lower()
        bot.model.will()
        assert "no answer" in daemon.hear(f"chat {REIMU} 你好") and not bot.model.requests
        daemon.die_and_revive(SAKUYA)
        assert deaths_of_sakuya(witness, daemon) == 1 and alerted.posts[-1] == "好的"
    finally:
        bot.do(f"sp.remove_async('umo', {alerted.key!r}, 'session_plugin_config')")
        witness.send("/maid unbind owner Steve")
