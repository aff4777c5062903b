"""`/maid` as people type it, on its way through AstrBot."""

import pytest

from tests.astrbot.peers import ADMIN, BOT, STRANGER, Chat, numbers
from tests.nekro.processes import CIRNO, REIMU, wait_for


@pytest.mark.parametrize(
    "typed",
    [
        "/maid状态",
        "/maidstatus",
        "／maid 状态",
        "／ｍａｉｄ　status",
        "/Maid  status",
        f"{{@{BOT}}} maid status",
        f"{{@{BOT}}} /maid状态",
        "/maid status \ufffc",
    ],
)
def test_a_slip_is_taken(bot, chat, typed):
    assert chat.send(typed).startswith((REIMU, "十六夜咲夜")) and not bot.model.requests


def test_a_question_that_only_begins_alike_goes_to_the_model(bot, chat, private):
    assert "maids在哪" in chat.ask("maids在哪").last and "maid是什么" in private.ask("maid是什么").last
    bot.model.will()
    chat.write("maid status")  # In a group it is not for the bot.
    assert "pair" in chat.send("/maid") and len(chat.posts) == 5 and not bot.model.requests


def test_only_astrbots_admins_are_admins(bot, chat):
    # In QQ he is the group's owner, and has the admin's id for a name.
    assert "管理员" in chat.send("/maid unbind owner Steve", STRANGER, name=str(ADMIN))
    assert "主人" in chat.send("/maid sit off 灵梦", STRANGER, name="Steve")
    bot.set(language="en")
    assert "Overworld" in chat.send("/maid where 灵梦")


def test_a_real_mention_means_his_player_and_a_typed_one_does_not(bot, daemon, private):
    alex, here, there = next(numbers), Chat(bot, next(numbers)), Chat(bot, next(numbers))
    bot.set(bind_on_pair=False)
    assert "Alex" in daemon.pair(here, "Alex", alex, "/maid pair{}")
    assert CIRNO not in here.send("/maid status")
    there.send(f"/maid bind owner @群友({alex})", ADMIN)
    assert CIRNO not in there.send("/maid status")
    assert "Alex" in there.send(f"/maid bind owner{{@{alex}}}", ADMIN) and CIRNO in there.send("/maid status")
    assert "Alex" in there.send(f"/maid unpair {{@{alex}}}", ADMIN)
    assert not [row for row in daemon.get("pairings") if not row["listed"]]


def test_advice_has_the_prefix_of_the_chats_profile(bot, chat):
    profile = "json.loads(json.dumps(core.astrbot_config)) | {'wake_prefix': ['#']}"
    id = bot.do(f"core.astrbot_config_mgr.create_conf(name='other', config={profile})")
    bot.do(f"core.reload_pipeline_scheduler({id!r})")
    bot.do(f"core.umop_config_router.update_route({chat.key!r}, {id!r})")
    try:
        texts = [chat.send("#maid help", STRANGER)]
        bot.model.will(("tell_maids", {"maid": "灵梦", "do": "attack"}))
        chat.write("#去打怪")
        chat.told("好的")
        texts += [*chat.told("maid ok"), bot.model.requests[1].last]
        bot.model.will()
        assert chat.send("#你好", STRANGER) == "好的"
        for text in [*texts, bot.model.requests[0].last]:
            assert "#maid " in text and "/maid " not in text
    finally:
        bot.do(f"core.umop_config_router.delete_route({chat.key!r})")


def test_the_operators_proxy_is_not_used_for_the_daemon(bot, chat):
    bot.do(f"os.environ.update(http_proxy='http://127.0.0.1:{bot.model.port}', no_proxy='')")
    try:
        assert REIMU in chat.send("/maid status")
    finally:
        bot.do("os.environ.pop('http_proxy')")


def test_a_plugin_of_another_release_says_so(bot, chat):
    bot.do("vars(module('client')).update(RELEASE='9.0.0', real=module('client').RELEASE)")
    try:
        bot.set(greetings_a_day=next(numbers) % 1000)  # With a new setting, it introduces itself again.
        assert "9.0.0" in chat.send("/maid status") and "tell_maids" not in chat.ask("你好").tools
    finally:
        bot.do("vars(module('client')).update(RELEASE=module('client').real)")
    wait_for(lambda: REIMU in chat.send("/maid status"))
