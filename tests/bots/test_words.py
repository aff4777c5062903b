"""The kit's wording, and its copies of what the daemon knows."""

import re
import time

import pytest

from bridge.base.text import one_line
from bridge.bots.kit import COMMANDS, alerts, inert, names, plain
from bridge.bots.kit.text import visible
from bridge.bots.kit.words import WORDS, Words
from bridge.game.schemas import game_words
from tests.bots.conftest import NotingBot


def words_in(language):
    return Words(NotingBot({"url": "", "token": "", "language": language}))


def test_the_names_are_the_daemons():
    assert {names.NAMESPACE + path: row for path, row in names.TASKS.items()} == {
        id: row[:2] for id, row in game_words.TASKS.items()
    }
    assert {id: row[:2] for id, row in game_words.SCHEDULES.items()} == names.SCHEDULES


def test_what_a_player_cannot_see_is_left_out_as_the_daemon_does():
    codes = [*range(0x20000), *range(0xDFF00, 0xE1100)]
    every_character = "".join(f"a{chr(code)}梦{chr(code) * 3}" for code in codes)
    assert visible(every_character) == one_line(every_character, 10**8)
    assert plain("§#FF88AA咲\u3164§!夜\U000e0101") == inert("§#FF88AA咲\U000e0041夜") == "咲夜"


def test_each_reply_is_wholly_in_one_language():
    for word, (chinese, english) in WORDS.items():
        latin = re.sub(r"/maid\.\w+|/maidlink pair|maidlink|Minecraft|UUID|AI|\[players]|\{:g}", "", chinese)
        assert not re.search("[A-Za-z]", latin), word
        assert not re.search("[\u3000-\u9fff\uff00-\uffef]", english), word
        assert chinese.count("{") == english.count("{"), word


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_help_has_every_command_as_the_bot_takes_it(language):
    help = words_in(language).say("help")
    assert set(re.findall(r"^/maid ([a-z]+)", help, re.MULTILINE)) == COMMANDS.keys() - {"help"}
    assert "/maid." not in help


def test_the_words_for_each_kind():
    words, subscription = words_in("zh"), alerts.Subscription("text", list(alerts.KINDS), told=0)
    for id, (kind, data) in enumerate(
        [
            ("link", {"down": True}),
            ("link", {"down": False}),
            ("left", {"reason": "unloaded", "seen": False}),
            ("revived", {"guessed": True}),
            ("task", {"to": "touhou_little_maid:idle"}),
            ("task", {"to": "touhou_little_maid:farm"}),
            ("died", {"cause": "灵梦 tried to swim in lava", "dimension": "minecraft:the_nether"}),
            ("missed", {}),
        ],
        start=1,
    ):
        entry = {"id": id, "kind": kind, "data": data, "server": "demo", "maid": "1", "name": "灵梦"}
        subscription.add(words, entry, time.time() - (3 * 3600 + 5 if id == 1 else 0))
    assert subscription.bursts[0].text(words, alerts.MAX_LINES).splitlines() == [
        "3 小时前：连不上游戏 demo 了。",
        "游戏 demo 恢复了。",
        "灵梦离开了：可能未加载、被收起或已死亡。",
        "灵梦好像复活了（按名字和主人推测）。",
        "灵梦改做“农场”了。（共 2 次）",
        "灵梦死了。死因：熔岩。地点：下界。",
        "有些记录丢失了，可能漏掉了提醒。",
    ]
    assert alerts.place(words, {"tombstone": [1.5, 64, -2.5]}) == ["墓碑：1, 64, -3。"]
