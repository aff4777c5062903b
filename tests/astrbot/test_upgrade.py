"""What the plugin of 0.3.0 and its daemon had stored is all there after `setup` and a restart."""

import json
import shutil
import sqlite3
from contextlib import closing

from tests.astrbot.peers import ADMIN, SETTINGS, STEVE, STRANGER, Chat
from tests.astrbot.rig import running
from tests.nekro.processes import CIRNO, REIMU, ROOT, SAKUYA, wait_for

RECORDED = json.loads((ROOT / "tests/store/astrbot-0.3.0.json").read_text("utf-8"))
PREFERENCES = """CREATE TABLE preferences (created_at DATETIME NOT NULL, updated_at DATETIME NOT NULL,
    id INTEGER PRIMARY KEY, scope VARCHAR NOT NULL, scope_id VARCHAR NOT NULL, key VARCHAR NOT NULL,
    value JSON NOT NULL, UNIQUE (scope, scope_id, key))"""


def as_0_3_0_left_them(bot, daemon):
    shutil.copy(ROOT / "tests/store/astrbot-0.3.0.db", daemon.config.with_name("maidlink.db"))
    settings = RECORDED["settings"] | {"url": daemon.url, "token": daemon.token}
    (bot.root / SETTINGS).write_text(json.dumps(settings), "utf-8-sig")
    with closing(sqlite3.connect(bot.root / "data/data_v4.db")) as database, database:
        database.execute(PREFERENCES)
        database.executemany(
            "INSERT INTO preferences VALUES (datetime(), datetime(), NULL, 'plugin', ?, ?, ?)",
            [
                ("maidlink/astrbot_plugin_maidlink", key, json.dumps({"val": value}))
                for key, value in RECORDED["store"].items()
            ],
        )
    bot.qq.groups.update({700, 701, 702})


def test_pairings_alerts_greetings_settings_and_the_place_in_the_journal_are_handed_over():
    with running(on_jar=None, maids=[(REIMU, "Steve")], prepare=as_0_3_0_left_them) as (bot, daemon):
        group, second, private = Chat(bot, 700), Chat(bot, 701), Chat(bot, None, STEVE)

        def posts_to(id):
            return [str(post["message"]) for post in bot.qq.sent if post.get("group_id") == id]

        # Cirno died after AstrBot had stopped. Sakuya's death had been told.
        [alert] = wait_for(lambda: posts_to(700))
        assert CIRNO in alert and SAKUYA not in alert and not posts_to(701)

        pairings = {(row["account"].split(":")[-1], row["player_name"]) for row in daemon.get("pairings")}
        assert pairings == {
            (str(STEVE), "Steve"),
            (str(STRANGER), "Alex"),
            ("10004", "Alex"),
            ("10005", "Steve"),
        }
        assert json.loads((bot.root / SETTINGS).read_text("utf-8-sig"))["players"] == [
            f"{account}={player}" for account, player in RECORDED["settings"]["players"].items()
        ]
        assert all(word in group.send("/maid alerts", ADMIN) for word in ("文字", "死亡", "重伤", "掉线"))
        assert "模型" in (alerts := second.send("/maid alerts", ADMIN)) and "重伤" not in alerts
        assert "开启" in group.send("/maid greet", ADMIN) and "关闭" in second.send("/maid greet", ADMIN)
        assert REIMU in private.send("/maid status")
        assert daemon.hear(f"chat {REIMU} 还在吗").endswith("好的") and "还在吗" in private.ask("嗯").history

        # Unpairing undoes what the old pairing made, and a restart does not bring it back.
        assert "Steve" in private.send("/maid unpair")
        bot.do("core.plugin_manager.reload(NAME)")
        assert "Steve" not in group.send("/maid bindings") and "Steve" in second.send("/maid bindings", ADMIN)
        assert not any(row["account"].endswith(str(STEVE)) for row in daemon.get("pairings"))
        assert sum(CIRNO in post for post in posts_to(700)) == 1
