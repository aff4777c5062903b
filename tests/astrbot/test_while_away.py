"""A maid is looked after while her owner is out of the game: our jar, the daemon and AstrBot, by default.

The exchanges at the top of both READMEs are from this run.
"""

import re

import pytest

from tests.astrbot.peers import STEVE, STRANGER, Chat
from tests.astrbot.rig import running
from tests.nekro.processes import REIMU, ROOT, wait_for

FARM = {"maid": "灵梦", "do": "farm"}
COUNT = 11 * 64


def without_minutes(text):
    return re.sub(r" \d+ (分钟|min)", "", text)


@pytest.mark.parametrize(
    ("loader", "language", "readme", "farm", "full"),
    [("neoforge", "zh", "README.zh.md", "农场", "满"), ("forge", "en", "README.md", "Farm", "filled")],
)
def test_an_order_outlasts_a_restart_and_her_work_is_reported(loader, language, readme, farm, full):
    with running(on_jar=loader) as (bot, daemon):
        group, private, game = Chat(bot, 700), Chat(bot, None, STEVE), daemon.game
        bot.set(language=language)
        game.tell("still")
        daemon.pair(group, "Steve")
        private.send("/maid status")  # Nothing is posted there before he has written.
        group.send(f"/maid task idle {REIMU}")

        # He logs out, and orders her to farm.
        game.tell("leave Steve")
        game.tell(f"unload {REIMU}")
        wait_for(lambda: not daemon.roster()[REIMU]["present"])
        assert 'when="loaded"' in group.ask("让灵梦去种地", ("tell_maids", FARM)).last
        assert (
            "ORDERED" in group.ask("等灵梦加载了，让她去种地", ("tell_maids", FARM | {"when": "loaded"})).last
        )
        assert group.told(farm)

        daemon.stop()
        daemon.start()
        daemon.wait_for_its_bot()
        assert farm in group.send("/maid orders")

        # He logs in, she farms, and the group is told.
        before = len(group.posts)
        game.tell("join Steve")
        game.tell(f"load {REIMU}")
        wait_for(lambda: daemon.roster()[REIMU]["present"] and daemon.tasks()[REIMU] == "farm")
        wait_for(lambda: [post for post in group.posts[before:] if REIMU in post and farm in post])

        # She fills her backpack, and his private chat is told. What he hands her is not counted.
        game.tell(f"empty {REIMU}")
        game.tell(f"carry {REIMU} wheat 64")
        game.tell(f"gather {REIMU} wheat {COUNT}")
        assert REIMU in private.told(full)[0] and len(private.posts) == 2
        wait_for(lambda: str(COUNT) in daemon.get("report")["text"])
        assert str(COUNT) in group.send("/maid report 灵梦")
        assert str(COUNT) in group.ask("今天收了多少", ("read_maids", {"what": "report"})).last
        group.send("/maid where 灵梦", STRANGER)

        shown = re.findall(
            r"^(?:bot|机器人)> (.+(?:\n +\S.*)*)", (ROOT / readme).read_text("utf-8"), re.MULTILINE
        )
        posts = list(map(without_minutes, group.posts))
        assert len(shown) == 4 and all(without_minutes(re.sub("\n +", "\n", each)) in posts for each in shown)
