"""What the plugins of 0.3.0 stored, as recorded in the real bots, beside their daemon's store."""

import json
import shutil
from pathlib import Path

import pytest
import trio

from bridge import __version__
from bridge.base.config.settings import HttpClient
from bridge.base.errors import Invalid
from tests.support.bot import bot_stage
from tests.support.http import http_section
from tests.support.live import NOBODY, live_daemon, server
from tests.support.rig import ALEX, STEVE

RECORDED = Path(__file__).parents[1] / "store"
KEYS = ("pairs", "journal", "greetings")
GROUP, SECOND = "qq:GroupMessage:700", "qq:GroupMessage:701"


def stored_by(bot):
    store = json.loads((RECORDED / f"{bot}-0.3.0.json").read_text(encoding="utf-8"))["store"]
    if bot == "astrbot":
        return {key: store[f"{key}:"] for key in KEYS}
    return {row["store_key"]: row["value"] for row in store if row["store_key"] in KEYS}


class Upgraded:
    def __init__(self, folder, bot):
        (folder / "state").mkdir()
        shutil.copy(RECORDED / f"{bot}-0.3.0.db", folder / "state" / "maidlink.db")
        client = http_section({bot: 'access = "control"'})
        self.folder, self.name = folder, bot
        self.config = f"[store]\nkeep_days = 36500\n{server(f'ws://{NOBODY}/maidlink', 'demo')}{client}"

    async def __aenter__(self):
        self.daemon = live_daemon(self.folder, self.config)
        self.live = await self.daemon.__aenter__()
        self.service = self.live.service
        self.caller = self.service.caller(HttpClient(self.name, "t", "control"))
        return self

    async def __aexit__(self, *error):
        await self.daemon.__aexit__(*error)

    async def ask(self, method, **params):
        return await self.live.ask(method, self.caller, **params)

    async def settings(self, chat, *keys):
        settings = await self.ask("chat_settings", chat=chat)
        return tuple(settings[key] for key in keys)

    def players(self, *accounts):
        return [
            each.player for who in accounts for each in self.service.pairings.players_of(f"{self.name}/", who)
        ]

    async def waiting(self):
        return (await self.ask("status"))["bots"][0]["waiting"]


async def test_astrbots_data_is_taken_whole_and_once(folder):
    upgraded, stored = Upgraded(folder, "astrbot"), stored_by("astrbot")
    async with upgraded as bot, trio.open_nursery() as nursery:
        for _ in range(2):
            nursery.start_soon(lambda: bot.ask("introduce", stored=stored))
    async with upgraded as bot:
        assert bot.players("aiocqhttp:10002", "aiocqhttp:10003") == [STEVE, ALEX]
        assert await bot.settings(GROUP, "alerts", "greet", "voice_off") == ("text", True, False)
        assert await bot.settings(SECOND, "alerts", "kinds", "greet") == ("agent", ["died", "revived"], False)
        assert await bot.settings("qq:GroupMessage:10001_702", "alerts", "voice_off") == ("off", True)
        assert bot.service.lines.greeted[f"astrbot/{GROUP}"] == ((1798888855.969416, STEVE),)
        untold = (await bot.live.ask("history", after=5, kinds=["died"]))["entries"][0]["name"]
        with await bot.ask("outbox") as feed, trio.fail_after(30):
            items = [(await feed.next())[0] for _ in range(await bot.waiting())]
        assert GROUP in [item["chat"] for item in items]
        assert all(untold in item["text"] and item["text"].count("died") == 1 for item in items)

        await bot.ask("unpair", account="aiocqhttp:10002")
        assert await bot.ask("bindings", chat="qq:FriendMessage:10002") == []
        await bot.ask("chat_settings", chat=GROUP, alerts="unset")
        await bot.ask("introduce", stored=stored)
        assert (bot.players("aiocqhttp:10002"), await bot.settings(GROUP, "alerts")) == ([], ("unset",))
        assert await bot.waiting() == 0


async def test_nekros_data_is_taken_whole(folder):
    async with Upgraded(folder, "nekro") as bot:
        await bot.ask("introduce", stored=stored_by("nekro"), players={"10040": "Alex"})
        assert bot.players("onebot_v11:10010", "onebot_v11:10020", "onebot_v11:10040") == [STEVE, ALEX, ALEX]
        assert await bot.settings("onebot_v11-group_70001", "alerts", "greet") == ("text", True)
        assert await bot.settings("onebot_v11-group_70002", "alerts", "kinds") == ("agent", ["died", "left"])


@pytest.mark.parametrize(
    ("key", "old", "new", "lost"),
    [
        ("pairs", "}}}", "", {"Steve", "Alex"}),
        ("pairs", f'"{STEVE}"', "7", {"Steve"}),
        ("pairs", f'"{STEVE}"', '"no UUID"', {"Steve"}),
        ("pairs", '"voice"', "[]", set()),
        ("journal", '{"place"', '\x00"place"', {"alerts", "second's alerts", "death"}),
        ("journal", '"place": 5', '"place": "5"', set()),
        ("journal", '"place": 5', '"place": 999', {"death"}),
        ("journal", '"mode": "agent"', '"mode": null', {"second's alerts"}),
        ("journal", '"told": 5', '"told": {}', set()),
        ("journal", '"chats": {', '"chats": 1, "x": {', {"alerts", "second's alerts", "death"}),
        ("greetings", "1798888855.969416", "null", set()),
        ("greetings", '"on": true', '"on": "yes"', {"greet"}),
    ],
)
async def test_a_damaged_value_costs_only_itself(folder, key, old, new, lost):
    stored = stored_by("astrbot")
    assert old in stored[key]
    async with Upgraded(folder, "astrbot") as bot:
        await bot.ask("introduce", stored=stored | {key: stored[key].replace(old, new)})
        kept = {
            "Steve": bot.players("aiocqhttp:10002") != [],
            "Alex": bot.players("aiocqhttp:10003") != [],
            "alerts": await bot.settings(GROUP, "alerts") == ("text",),
            "second's alerts": await bot.settings(SECOND, "alerts") == ("agent",),
            "greet": await bot.settings(GROUP, "greet") == (True,),
            "death": await bot.waiting() > 0,
        }
    assert {what for what, is_kept in kept.items() if not is_kept} == lost


@pytest.mark.parametrize(("version", "cure"), [("0.0.1", "maidlink setup"), ("99.0", "Upgrade maidlink")])
async def test_another_release_is_refused_with_its_cure(nursery, autojump_clock, version, cure):
    stage = await bot_stage(nursery)
    with pytest.raises(Invalid, match=cure) as refusal:
        await stage.bot("introduce", version=version, language="en")
    assert refusal.value.data["reason"] == "release"
    status = await stage.bot("introduce", version=__version__)
    assert status == {"client": "bot", "version": __version__, "followed": True, "waiting": 0}
    assert (await stage.ask("status", stage.service.caller(stage.clients[1])))["bots"] == []


async def test_a_damaged_record_in_the_store_costs_only_itself(nursery, autojump_clock):
    stage = await bot_stage(nursery)
    await stage.bot("chat_settings", chat="second", alerts="text")
    await stage.stop()
    stage.database.sql("UPDATE chat_records SET value = '{\"alerts\": 1' WHERE key = 'bot/second'")
    await stage.start()
    assert [(await stage.bot("chat_settings", chat=chat))["alerts"] for chat in ("group", "second")] == [
        "text",
        "unset",
    ]
