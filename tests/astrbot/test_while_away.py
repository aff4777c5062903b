"""A maid is looked after while her owner is out of the game: our jar, the daemon and AstrBot, by default."""

import re

import pytest

from tests.astrbot.peers import STEVE, Chat
from tests.astrbot.rig import running
from tests.nekro.processes import REIMU, wait_for


@pytest.mark.parametrize("loader", ["neoforge", "forge"])
def test_an_order_outlasts_a_restart_and_her_work_is_reported(loader):
    with running(on_jar=loader) as (bot, daemon):
        group, private, game = Chat(bot, 700), Chat(bot, None, STEVE), daemon.game
        daemon.pair(group, "Steve")
        private.send("/maid 提醒 on")
        group.send(f"/maid 工作 {REIMU} idle")

        # He logs out, and orders her to farm.
        game.tell("leave Steve")
        game.tell(f"unload {REIMU}")
        wait_for(lambda: not daemon.roster()[REIMU]["present"])
        farm = {"maid": "灵梦", "do": "farm"}
        assert 'when="loaded"' in group.ask("让灵梦去种地", ("tell_maids", farm)).last
        assert "ORDERED" in group.ask("那等她加载了再去", ("tell_maids", farm | {"when": "loaded"})).last
        assert group.told("已预约")

        daemon.stop()
        daemon.start()
        daemon.wait_for_its_bot()
        assert "农场" in group.send("/maid orders")

        # He logs in, she farms, and the group is told.
        before = len(group.posts)
        game.tell("join Steve")
        game.tell(f"load {REIMU}")
        wait_for(lambda: daemon.roster()[REIMU]["present"] and daemon.tasks()[REIMU] == "farm")
        wait_for(lambda: [post for post in group.posts[before:] if REIMU in post and "农场" in post])

        # She fills her backpack, and his private chat is told. What he hands her is not counted.
        game.tell(f"carry {REIMU} wheat 64")
        wait_for(lambda: "heat" in daemon.get(f"maids/{REIMU}/context/equipment")["text"])

        def free_slots():
            return int(
                re.search(r"(\d+) of \d+", daemon.get(f"maids/{REIMU}/context/maidlink_work")["text"])[1]
            )

        game.tell(f"gather {REIMU} wheat {(count := 64 * free_slots())}")
        assert REIMU in private.told("满")[0] and free_slots() == 0
        wait_for(lambda: f"小麦 {count}" in group.send("/maid report").replace("×", " ").replace("  ", " "))
        assert str(count) in group.ask("今天收了多少", ("read_maids", {"what": "report"})).last
