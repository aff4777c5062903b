"""A group's first evening, from `maidlink setup` to a greeting, with our jar on its stand-in."""

import re

from tests.astrbot.peers import ADMIN, STRANGER, Chat
from tests.astrbot.rig import running
from tests.nekro.processes import REIMU, wait_for

FARM = ("switch_work_task", {"maid": "all", "task_id": "farm"})


def test_one_maid_in_the_game_and_in_the_group(capsys):
    # 1. `maidlink setup GAME --astrbot FOLDER` is all that prepares the game and the bot.
    with running(on_jar=True) as (bot, daemon):
        group, game, model = Chat(bot, 700), daemon.game, bot.model
        his = {name for name, her in daemon.roster().items() if her["owner_name"] == "Steve"}
        assert REIMU in his and 1 < len(his) < 5

        # 2. He pairs.
        code = re.search(r"配对码是 (\w{8}) ", daemon.hear("run Steve /maidlink pair"))[1]
        assert "你是玩家 Steve" in group.send(f"/maid pair {code}")
        assert group.send("/maid bindings") == f"Steve 的所有女仆（{len(his)} 位、只读）"

        # 3. The model knows how she is, and commands for her owner alone.
        task = daemon.roster()[REIMU]["task"]
        state = group.ask("灵梦在干什么").last
        assert f"- Maid: {REIMU}" in state and f"- Work task: {task}" in state and "Speaker: Steve" in state
        before = daemon.tasks()
        refused = group.ask("让我的女仆都去种地", FARM, user=STRANGER, name="Steve")
        assert "only her owner" in refused.last and "/maid pair 配对码" in refused.last
        assert "/maidlink pair" in model.requests[0].last and daemon.tasks() == before
        assert any(before[name] != "farm" for name in his)
        group.ask("让我的女仆都去种地", FARM)
        wait_for(lambda: daemon.tasks() == before | dict.fromkeys(his, "farm"))

        # 4. He talks to her in the game, and the group's model remembers it.
        assert "已开启" in group.send("/maid voice on", ADMIN)
        game.tell(f"persona {REIMU} 贫穷的巫女，爱喝茶")
        game.tell(f"unload {REIMU}")  # A persona is otherwise sampled once a minute.
        wait_for(lambda: not daemon.roster()[REIMU]["present"])
        game.tell(f"load {REIMU}")
        wait_for(
            lambda: (
                "巫女" in daemon.get(f"maids/{daemon.roster()[REIMU]['id']}/context/maidlink_persona")["text"]
            )
        )
        model.will("**小王**，我记住了。")
        posts = group.posts
        assert daemon.hear(f"chat {REIMU} 我叫小王") == f"bubble {REIMU}: 小王，我记住了。"
        assert "贫穷的巫女，爱喝茶" in model.requests[0].last and group.posts == posts
        history = group.ask("我叫什么").history
        assert f'Steve said to {REIMU}: "我叫小王"' in history and "我记住了" in history
        assert "<maids>" not in history and "巫女" not in history

        # 5. She dies while AstrBot is off.
        assert "提醒已开启" in group.send("/maid alerts text", ADMIN)
        game.tell("leave Steve")
        bot.stop()
        game.tell(f"kill {REIMU}")
        wait_for(lambda: daemon.get("history", kinds="died")["entries"])
        told = len(group.posts)
        bot.start()
        [alert] = wait_for(lambda: group.posts[told:])
        assert re.fullmatch(rf"{REIMU}（Steve）死了。死因：.+。地点：主世界 -?\d+, -?\d+, -?\d+。.*", alert)
        wait_for(lambda: bot.do("await plugin().bot.unseen_alerts.read()"))
        assert alert in group.ask("出什么事了").last
        again = group.ask("然后呢")
        assert "已经告诉大家" in again.history and alert not in again.last

        # 6. A maid greets him, and knows of the death.
        assert group.send("/maid greet", ADMIN) == "问候已关闭。"
        assert "问候已开启" in group.send("/maid greet on", ADMIN)
        model.will("欢迎回来。灵梦她……")
        assert daemon.hear("join Steve").endswith(": 欢迎回来。灵梦她……")
        [greeting] = model.requests
        assert re.search(f"Since his last login:.*{REIMU}.* died", greeting.last, re.DOTALL)
        assert not greeting.tools and group.posts.count(alert) == 1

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
            assert "maid" not in str(plain.body).lower()
            costs[question] = ours.size - plain.size
        with capsys.disabled():
            print(f"\ncharacters added to a request, with five maids: {costs}")
        assert max(costs.values()) <= 5000
