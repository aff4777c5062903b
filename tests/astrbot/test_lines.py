"""What a player says in the game, on its way to the model and back."""

import time

import pytest

from tests.astrbot.peers import ADMIN, STRANGER, Chat, Held, numbers
from tests.astrbot.rig import CROWD
from tests.nekro.processes import PATIENCE, REIMU, SAKUYA, wait_for

ANSWERED = f"bubble {REIMU}: 好的"
DECLINED = "notice to her owner: no answer (failed)"
BUSY = "notice to her owner: no answer (busy)"

pytestmark = pytest.mark.usefixtures("chat")


def test_a_line_is_no_command_and_its_run_cannot_reach_a_chat(bot, chat, private, daemon, steve):
    posts, uuid = chat.posts, daemon.roster()[REIMU]["owner"]
    post = ("send_message_to_user", {"messages": [{"type": "plain", "text": "leaked"}]})
    with bot.configured("", admins_id=[uuid, "Steve", str(steve)]):
        for line in ("/maid unbind", "maid unbind", "/reset", "a secret"):
            bot.model.will(post)
            assert daemon.hear(f"chat {REIMU} {line}") == ANSWERED
            tools = bot.model.requests[0].tools
            assert "tell_maids" in tools and not {"send_message_to_user", "future_task"} & set(tools)
            assert tools["teahouse_serve"]["description"] != "Theirs"
    assert chat.posts == posts and not private.posts
    assert chat.send("a secret") == "leaked"  # The other plugin does work.


def test_she_does_what_he_says_and_only_the_last_text_is_her_words(bot, daemon):
    bot.model.will(("tell_maids", {"do": "grass"}, "I will call a tool."), "这就去。")
    assert daemon.hear(f"chat {SAKUYA} 去割草") == f"bubble {SAKUYA}: 这就去。"
    wait_for(lambda: daemon.tasks()[SAKUYA] == "grass")
    assert daemon.tasks()[REIMU] != "grass"


def test_an_unpaired_player_has_a_conversation_of_his_own(bot, chat, private, daemon):
    bot.set(players=[])
    chat.ask("群里的话")
    bot.model.will()
    assert daemon.hear(f"chat {REIMU} 第一句") == daemon.hear(f"chat {REIMU} 第二句") == ANSWERED
    assert "第一句" in bot.model.requests[1].history and "群里的话" not in bot.model.requests[1].whole
    assert "第一句" not in chat.ask("他说了什么").whole + private.ask("我说了什么").whole


def test_no_line_is_in_astrbots_log(bot, private, daemon):
    bot.model.will(("read_maids", {"what": "history"}), "密码是 8642")
    assert daemon.hear(f"chat {REIMU} 记住 97531 号").endswith("密码是 8642")
    assert "97531 号" in private.ask("我说过什么", ("read_maids", {"what": "history"})).last
    assert "97531 号" not in bot.log and "密码是" not in bot.log


def test_another_plugins_tag_is_not_her_words(bot, daemon):
    bot.model.will("想一想</think>好的&&happy&&")
    assert daemon.hear(f"chat {REIMU} 你好") == ANSWERED and "&&happy&&" in bot.model.requests[0].history


def test_a_group_that_is_past_the_rate_limit_holds_no_line_up(bot, daemon):
    busy = Chat(bot, next(numbers))
    busy.send("/maid bind owner PlayerA", ADMIN)
    busy.send("/maid voice on", ADMIN)
    stalls = bot.log.count("rate-limit") + bot.log.count("被限流")
    for number in range(31):
        busy.write(f"闲聊 {number}", STRANGER)
    wait_for(lambda: bot.log.count("rate-limit") + bot.log.count("被限流") > stalls)
    busy.write("/maid status")
    assert daemon.hear("chat 女仆A 你好") == "bubble 女仆A: 好的" and len(busy.posts) == 2


@pytest.mark.parametrize("where", ["chat", "private"])
def test_a_bare_slash_takes_no_line(bot, daemon, request, where):
    (place := request.getfixturevalue(where)).send("/")
    wait_for(
        lambda: bot.do(f"{place.key!r} in sys.modules['astrbot.core.utils.session_waiter'].USER_SESSIONS")
    )
    assert daemon.hear(f"chat {REIMU} 你好") == ANSWERED and place.posts[-1:] == ["好的"]
    if where == "chat":
        place.send("还在吗")  # AstrBot still waits for the group's next message.


def test_twelve_players_reach_the_model_together_and_the_group_goes_on(bot, daemon, capsys):
    group, held, seen = Chat(bot, next(numbers)), Held("好的"), len(daemon.shown())
    for _, owner in CROWD:
        group.send(f"/maid bind owner {owner}", ADMIN)
    group.send("/maid voice on", ADMIN)
    bot.model.will(*[held] * len(CROWD))
    began = time.monotonic()
    print(*(f"chat {maid} 你好" for maid, _ in CROWD), sep="\n", file=daemon.game.process.stdin, flush=True)
    try:
        wait_for(lambda: len(bot.model.requests) == len(CROWD))
        waits = [each.time - began for each in bot.model.requests]
        assert all(sum(maid in each.last for maid, _ in CROWD) == 1 for each in bot.model.requests)
        group.ask("大家好")
        assert daemon.hear("chat 女仆A 还在吗") == BUSY
    finally:
        held.release.set()
    wanted = {BUSY, *(f"bubble {maid}: 好的" for maid, _ in CROWD)}
    wait_for(lambda: set(daemon.shown()[seen:]) == wanted)
    bot.model.will()
    began = time.monotonic()
    daemon.hear("chat 女仆A 你好")
    with capsys.disabled():
        alone = bot.model.requests[0].time - began
        print(
            f"\nfrom the game to the model: {alone:.2f} s, and {min(waits):.2f} to {max(waits):.2f} s for 12"
        )


def test_an_answer_outlives_a_restart_of_the_daemon(bot, daemon):
    bot.model.will(held := Held("好的"))
    seen = len(daemon.shown())
    daemon.game.tell(f"chat {REIMU} 你好")
    assert held.asked.wait(PATIENCE)
    daemon.stop()
    try:
        held.release.set()
        wait_for(lambda: not bot.do("list(plugin().bot._talking)"))
    finally:
        daemon.start()
    assert wait_for(lambda: daemon.shown()[seen:]) == [ANSWERED] and len(bot.model.requests) == 1


@pytest.mark.parametrize("step", [400, ""])
def test_a_models_error_is_never_her_words(bot, private, daemon, step):
    bot.model.will(*[step] * 20)
    assert daemon.hear(f"chat {REIMU} 你好") == DECLINED and not private.posts


def test_an_error_of_astrbots_is_never_her_words(bot, daemon):
    runner = "sys.modules['astrbot.core.agent.runners.tool_loop_agent_runner'].ToolLoopAgentRunner"
    bot.do(f"globals().update(step={runner}.step) or setattr({runner}, 'step', None)")
    try:
        assert daemon.hear(f"chat {REIMU} 你好") == DECLINED
    finally:
        bot.do(f"setattr({runner}, 'step', step)")


def test_a_run_that_is_stopped_is_declined(bot, private, daemon):
    bot.model.will(held := Held("too late"))
    seen = len(daemon.shown())
    daemon.game.tell(f"chat {REIMU} 你好")
    assert held.asked.wait(PATIENCE)
    private.send("/stop")
    held.release.set()
    assert wait_for(lambda: daemon.shown()[seen:]) == [DECLINED]


@pytest.mark.parametrize(
    ("section", "values"),
    [
        ("provider_settings", {"enable": False}),
        ("platform_settings", {"enable_id_white_list": True, "id_whitelist": ["1"]}),
        ("", {"plugin_set": ["other"]}),
    ],
)
def test_a_line_that_astrbot_drops_is_declined_without_waiting_for_a_deadline(bot, daemon, section, values):
    timeouts = bot.log.count("TimeoutError")
    with bot.configured(section, **values):
        assert daemon.hear(f"chat {REIMU} 你好") == DECLINED
    assert not bot.model.requests and bot.log.count("TimeoutError") == timeouts


@pytest.mark.parametrize("values", [{"streaming_response": True}, {"wake_prefix": "/chat"}])
def test_she_answers_whatever_the_models_settings(bot, daemon, values):
    with bot.configured("provider_settings", **values):
        assert daemon.hear(f"chat {REIMU} 你好") == ANSWERED
    assert bot.model.requests[0].last.startswith("[Minecraft] ")


@pytest.mark.parametrize("row", ["group", "key"])
@pytest.mark.parametrize("unique_session", [False, True])
def test_a_line_passes_by_its_groups_row_in_the_allow_list_and_is_not_the_groups(
    bot, daemon, row, unique_session
):
    chat = Chat(bot, next(numbers), ADMIN)
    key = f"qq:GroupMessage:{ADMIN}_{chat.group}" if unique_session else chat.key
    rows = [str(chat.group) if row == "group" else key]
    with bot.configured("platform_settings", unique_session=unique_session, id_whitelist=rows):
        chat.send("/maid bind owner Steve")
        chat.send("/maid voice on")
        assert daemon.hear(f"chat {REIMU} 你好") == ANSWERED and "Group: []" in bot.model.requests[0].history
        chat.send("/maid unbind owner Steve")


def test_a_greeting_goes_as_a_line_does_but_has_no_tools(bot, chat, private, daemon):
    chat.send("/maid greet on", ADMIN)
    daemon.game.tell("leave Steve")
    bot.model.will("欢迎回来")
    assert daemon.hear("join Steve").endswith(": 欢迎回来") and not bot.model.requests[0].tools
    assert "欢迎回来" in private.ask("你说了什么").history


def test_switching_the_plugin_off_leaves_no_task_and_no_player_waiting(bot, chat, daemon):
    bot.model.will(held := Held(("tell_maids", {"do": "cocoa"})))
    seen = len(daemon.shown())
    daemon.game.tell(f"chat {REIMU} 你好")
    assert held.asked.wait(PATIENCE) and bot.do("our_tasks()")
    bot.do("core.plugin_manager.turn_off_plugin(NAME)")
    try:
        assert bot.do("our_tasks()") == [] and wait_for(lambda: daemon.shown()[seen:]) == [DECLINED]
        held.release.set()
        assert "tell_maids" not in chat.ask("你好").tools and daemon.tasks()[REIMU] != "cocoa"
    finally:
        bot.do("core.plugin_manager.turn_on_plugin(NAME)")
