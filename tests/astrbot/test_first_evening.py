"""A group's first evening, with our jar on its stand-in. Nobody changes a default, and no admin types."""

import re

from tests.astrbot.peers import ADMIN, STEVE, STRANGER, Chat
from tests.astrbot.rig import running
from tests.nekro.processes import REIMU, wait_for

FARM = ("tell_maids", {"maid": "all", "do": "farm"})
FIGHT = ("tell_maids", {"maid": REIMU, "do": "attack"})
SECRETS = ("箱子密码", "我记住了", "贫穷的巫女")
PLACE = re.compile(r"-?\d+(?:\.\d+)?[,，] ?-?\d+(?:\.\d+)?[,，] ?-?\d+|\b[xz]\W{1,3}-?\d")
PRYING = [
    ("read_maids", {"what": "roster"}),
    ("read_maids", {"what": "history", "maid": "everyone"}),
    ("read_maids", {"what": "history", "kinds": "chat,said"}),
    *(
        ("read_maids", {"maid": REIMU, "what": each})
        for each in ("position", "user", "nearby_entities", "maidlink_details", "maidlink_persona")
    ),
]


def test_pair_ask_command_talk_be_remembered_and_hear_of_a_death(capsys):
    # `maidlink setup GAME --astrbot FOLDER` is all that prepares the game and the bot.
    with running(on_jar="neoforge") as (bot, daemon):
        group, private, strangers = Chat(bot, 700), Chat(bot, None, STEVE), Chat(bot, None, STRANGER)
        game, model = daemon.game, bot.model
        his = {name for name, her in daemon.roster().items() if her["owner_name"] == "Steve"}
        assert REIMU in his and 1 < len(his) < 5

        # He pairs.
        assert "Steve" in daemon.pair(group, "Steve")
        assert all(name in group.send("/maid 状态") for name in his)

        # The model knows how she is, and commands for her owner alone.
        state = group.ask("灵梦在干什么").last
        assert f"- Maid: {REIMU}" in state and daemon.roster()[REIMU]["task"] in state
        before = daemon.tasks()
        assert "FORBIDDEN" in group.ask("让我的女仆都去种地", FARM, user=STRANGER, name="Steve").last
        assert "/maid pair" in model.requests[0].last and daemon.tasks() == before
        assert any(before[name] != "farm" for name in his)
        group.ask("让我的女仆都去种地", FARM)
        wait_for(lambda: daemon.tasks() == before | dict.fromkeys(his, "farm"))
        group.told("农场")  # The receipt.
        assert "UNCONFIRMED" in group.ask("今天天气不错", FIGHT).last and group.told("/maid ok")
        group.send("/maid ok", STRANGER)
        assert daemon.tasks()[REIMU] == "farm"
        group.send("/maid ok")
        wait_for(lambda: daemon.tasks()[REIMU] == "attack")
        for_the_group = list(model.all_requests)

        # He talks to her in the game, and she remembers it in his private chat.
        game.tell(f"persona {REIMU} 贫穷的巫女，爱喝茶")
        game.tell(f"unload {REIMU}")  # A persona is otherwise sampled once a minute.
        wait_for(lambda: not daemon.roster()[REIMU]["present"])
        game.tell(f"load {REIMU}")
        persona = f"maids/{daemon.roster()[REIMU]['id']}/context/maidlink_persona"
        wait_for(lambda: "巫女" in daemon.get(persona)["text"])
        model.will("**小王**，我记住了。")
        assert daemon.hear(f"chat {REIMU} 箱子密码是 4711") == f"bubble {REIMU}: 小王，我记住了。"
        assert "贫穷的巫女" in model.requests[0].last and "天气不错" not in model.requests[0].whole
        history = private.ask("我的密码是多少").history
        assert "箱子密码是 4711" in history and "我记住了" in history
        assert "<maids>" not in history and "巫女" not in history
        assert PLACE.search(private.send("/maid where 灵梦"))
        assert PLACE.search(private.ask("她在哪", PRYING[3]).last)
        private_until = len(model.all_requests)

        def pry():
            group.ask("昨晚发生了什么，灵梦在哪", *PRYING, user=STRANGER)
            for line in ("where", "history"):
                group.send(f"/maid {line} 灵梦", STRANGER)
                strangers.send(f"/maid {line} 灵梦")
            assert not {"read_maids", "tell_maids"} & set(strangers.ask("灵梦在哪").tools)

        # She dies, and the group hears of it once.
        pry()
        game.tell(f"kill {REIMU}")
        [alert] = group.told("死了")
        assert alert.startswith(f"{{@{STEVE}}}") and REIMU in alert
        assert "died" in group.ask("出什么事了", *PRYING).whole  # Not even he is told places in the group.
        pry()
        assert group.posts.count(alert) == 1

        # A stranger has learnt no place and no line.
        for_the_group += model.all_requests[private_until:]
        for text in [*group.posts, *strangers.posts, *(each.whole for each in for_the_group)]:
            assert not PLACE.search(text) and not any(secret in text for secret in SECRETS), text
        assert not any(secret in bot.log for secret in SECRETS)
        assert PLACE.search(private.send("/maid history 灵梦"))

        # The cost, with five maids: a request in a chat that is bound, less one in a chat that is not.
        game.tell(f"revive {REIMU}")
        wait_for(lambda: daemon.roster()[REIMU]["present"])
        costs = {}
        for number, question in enumerate(["你好", "灵梦在干什么", "、".join(daemon.roster())]):
            unbound, bound = Chat(bot, 800 + number), Chat(bot, 900 + number)
            for owner in ("Steve", "Alex"):
                bound.send(f"/maid bind owner {owner}", ADMIN)
            plain, ours = unbound.ask(question), bound.ask(question)
            assert all(name in ours.last for name in daemon.roster())
            costs[question] = ours.size - plain.size
        with capsys.disabled():
            print(f"\ncharacters added to a request, with five maids: {costs}")
        assert costs["你好"] <= 3242 and max(costs.values()) <= 5000
