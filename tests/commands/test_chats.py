"""The commands that pair, bind, set and erase."""

import re

import pytest
import trio

from bridge.chat.commands.table import COMMANDS
from tests.commands.conftest import ADMIN, ALEXS, STEVES, STRANGERS
from tests.support.rig import CIRNO, REIMU, SAKUYA, STEVE
from tests.test_docs import page


async def test_only_admins_run_theirs(group, autojump_clock):
    before = group.rig.now("bindings")
    for line in (
        "list",
        "bind owner Steve control",
        "unbind confirm",
        "alerts text",
        "voice on",
        "greet on",
        "unpair Alex",
    ):
        for account in (STEVES, STRANGERS):
            reply = await group.send(line, account)
            assert reply["failed"] and "only the bot's admins" in reply["text"].lower(), line
    assert group.rig.now("bindings") == before


async def test_an_admins_evening(unpaired, autojump_clock):
    unpaired.language = "zh"
    for line, reply in [
        ("status", "本聊天还没有绑定女仆。"),
        ("bind", "用法：/maid bind 主人 玩家"),
        ("bind control", "用法：/maid bind 主人 玩家"),
        ("alerts text", "本聊天还没有绑定女仆。"),
        ("bind owner Herobrine", "不认识玩家“Herobrine”。"),
        ("bind owner Steve Alex", "没看懂“Alex”"),
        ("bind 魔理沙", "没有叫“魔理沙”的女仆。/maid list"),
        ("bind 主人 00000000-0000-4000-8000-000000000002 控制", "已绑定 Alex 的所有女仆（1 位、可控制）。"),
        ("bind 灵梦", f"已绑定 {REIMU}（只读）。"),
        ("绑定 灵梦 只读", f"已绑定 {REIMU}（只读）。"),
        (f"status {SAKUYA}", "本聊天没有绑定这位女仆。"),
        (f"unbind {CIRNO}", "本聊天没有这条绑定。"),
        ("voice maybe", "没看懂“maybe”，所以什么都没做。\n用法：/maid voice"),
        ("voice", "游戏内对话已关闭。"),
        ("voice 开", "游戏内对话已开启"),
        ("bindings", f"Alex 的所有女仆（1 位、可控制、游戏内对话）\n{REIMU}（只读、游戏内对话）"),
        ("bind 咲夜", f"已绑定 {SAKUYA}（只读）。\n要在游戏里和她对话"),
        ("voice off", "游戏内对话已关闭。"),
        (
            "greet on",
            "问候已开启：主人上线时，女仆会先打招呼。每次问候调用一次模型；每位玩家至少间隔 30 分钟",
        ),
        ("alerts", "提醒已关闭。"),
        ("alerts loud", "没看懂“loud”"),
        ("alerts off died", "没看懂“died”"),
        ("alerts text chat", "没有“chat”这种提醒。可选：死亡、"),
        ("alerts 模型 死亡，left", "提醒已开启（由模型转述）：死亡、离开。"),
        ("alerts on", "提醒已开启（文字）：死亡、失踪、重伤、复活、掉线"),
        ("unbind owner Alex", "已解除绑定：Alex 的所有女仆。"),
        ("unbind", "这会解除本聊天的全部 2 条绑定"),
        ("unbind all", "这会解除本聊天的全部 2 条绑定"),
        ("unbind 确认", f"已解除绑定：{REIMU}、{SAKUYA}。"),
        ("alerts", "提醒已关闭。"),
        ("greet", "问候已关闭。"),
        ("bindings", "本聊天还没有绑定女仆。"),
    ]:
        assert (await unpaired.type(line)).startswith(reply), line


async def test_a_chat_is_told_of_a_voice_that_moved_and_a_binding_that_lapsed(unpaired, autojump_clock):
    for chat in ("other", "group"):
        await unpaired.type("bind owner Steve", chat=chat)
        reply = await unpaired.type("voice on", chat=chat)
        assert reply.endswith("Until now another chat did.") == (chat == "group")
    assert await unpaired.type("voice", chat="other") == "Voice is off."
    assert "another chat answers" in await unpaired.type("bindings", chat="other")
    await unpaired.type(f"bind {CIRNO} control")
    await unpaired.happen(f"give {CIRNO} Steve")
    assert "read only, her owner has changed" in await unpaired.type("bindings")


async def test_a_group_is_listed_only_the_worlds_that_it_is_bound_to(unpaired, autojump_clock):
    everybody = f"{REIMU} (Steve)\n{SAKUYA} (Steve)\n{CIRNO} (Alex)"
    assert await unpaired.type("list", private=True) == everybody
    assert (await unpaired.type("list")).startswith("Maids in worlds that this chat is not bound to: 3.")
    assert REIMU not in await unpaired.type("bind nobody")
    await unpaired.type("bind owner Alex")
    assert await unpaired.type("list") == everybody
    unpaired.rig.up = False
    await unpaired.happen("cut 60")
    await trio.sleep(30)
    assert (await unpaired.type("list")).startswith("The game s is not connected")


async def test_a_private_save_stays_out_of_the_group(group, autojump_clock):
    await group.type("bind 灵梦")
    await group.happen("open 2")
    await trio.sleep(30)
    for her in group.rig.game.world.maids.values():
        her.name = "Secret"
    await trio.sleep(5)
    assert "Secret" in await group.type("list", private=True)
    for line in ("list", "status", "status all", "where", "history", "bindings", "sit nobody", "bind nobody"):
        for account in (ADMIN, STRANGERS):
            assert "Secret" not in await group.type(line, account), line
    assert await group.type(f"unbind {REIMU}") == f"Unbound: {REIMU}."
    again = (await group.type("forget world s")).splitlines()[-1].removeprefix("/maid ")
    assert (await group.type(again)).startswith("Erased the world s, with its maids (3)")


@pytest.mark.parametrize(
    "line",
    [
        "pairSteve",
        "pairsteve",
        "配对Steve",
        "pair <Steve>",
        "pair：Steve。",
        "pair 游戏名 Steve",
        "ＰＡＩＲ　【Ｓｔｅｖｅ】",
        "pair [NAME] steve",
        "pair.Steve",
    ],
)
async def test_pair_in_all_its_slips(unpaired, autojump_clock, line):
    assert re.fullmatch(r".* as Steve:\n/maidlink pair \d{6}\n.*", await unpaired.type(line, STEVES))


async def test_pair_says_what_to_type(unpaired, autojump_clock):
    for line in ("pair", "pair CODE", "pair <NAME>", "配对 你的游戏名"):
        assert "/maid pair Steve" in await unpaired.type(line, STEVES), line
    code = re.search(r"\d{6}", await unpaired.type("pair Steve", STEVES))[0]
    assert (await unpaired.type(f"pair {code}", STEVES)).startswith("A code is typed in the game")
    assert "as .Bedrock:" in await unpaired.type("pair .Bedrock", STEVES)


async def test_unpair_takes_the_one_who_is_named_and_nobody_else(unpaired, autojump_clock):
    await unpaired.pair(ADMIN, "Alex")
    await unpaired.pair(STEVES, "Steve")
    assert "qq:2 (小王) is the player Steve" in await unpaired.type("bindings")
    assert "qq:2" not in await unpaired.type("bindings", STEVES)
    assert (await unpaired.type("unpair Lily")).startswith("There is no such pairing")
    assert (await unpaired.send("unpair @", STEVES, mentions=[ADMIN]))["failed"]
    for line, account, mentions in [
        ("unpair Steve", ADMIN, []),
        ("unpair@", ADMIN, [STEVES]),
        ("unpair qq:2", ADMIN, []),
        ("unpair steve", STEVES, []),
        ("解除配对", STEVES, []),
    ]:
        reply = await unpaired.type(line, account, mentions=mentions)
        assert reply == "小王 is no longer paired with the player Steve.", line
        assert [each["account"] for each in unpaired.rig.now("pairings")] == [ADMIN]
        await unpaired.pair(STEVES, "Steve")
    assert (await unpaired.type("bind owner @", mentions=[STEVES])).startswith("Bound to all maids of Steve")
    assert "An admin's binding still shows his maids to this chat" in await unpaired.type("unpair", STEVES)


async def test_a_player_sets_up_his_private_chat_alone_and_unpairing_undoes_it(unpaired, autojump_clock):
    await unpaired.pair(STEVES, "Steve")
    for line, reply in [
        ("alerts on", "Alerts are on"),
        ("voice on", "Voice is on"),
        ("greet on", "Greetings are on"),
    ]:
        assert (await unpaired.type(line, STEVES, private=True)).startswith(reply)
        assert (await unpaired.type(line, STRANGERS, private=True)).startswith("It is not known which player")
    [row] = unpaired.rig.now("bindings", unpaired.caller, chat=f"private-{STEVES}")
    assert (row["owner"], row["access"], row["voice_in_effect"]) == (STEVE, "read", True)
    await unpaired.type("unpair Steve")
    assert unpaired.rig.now("bindings") == []
    assert REIMU not in await unpaired.type("status", STEVES, private=True)


async def test_forget_asks_first_and_only_her_owner(group, autojump_clock):
    assert (await group.type(f"forget {CIRNO}", ALEXS)).startswith("She is still in the world")
    await group.happen(f"kill {CIRNO}")
    assert (await group.send(f"forget {CIRNO}", STEVES))["failed"]
    assert "whole" in await group.type("forget 琪露", ALEXS)
    again = (await group.type(f"forget [{CIRNO}]", ALEXS)).splitlines()[-1].removeprefix("/maid ")
    assert (await group.type(f"forget {CIRNO} confirm 1", ALEXS)).startswith("That is not the number")
    assert CIRNO in await group.type("status")
    assert "Backups and the bot's own history remain" in await group.type(again, ALEXS)
    assert CIRNO not in await group.type("status") + await group.type("history")
    assert "the talk of Alex" in await group.type("忘记对话", ALEXS)
    assert (await group.type("forget world s", ALEXS)).startswith("Only the bot's admins")


def test_the_manual_has_every_command():
    assert {each.name for each in COMMANDS} <= set(re.findall(r"`(?:/maid )?([a-z]+)", page("bots.md")))


async def test_the_chat_steps_of_the_chinese_guide(unpaired, autojump_clock):
    accounts, text = {"管理员": ADMIN, "Steve": STEVES, "Alex": ALEXS}, page("quickstart.zh.md")
    steps = re.findall(r"^(管理员|Steve|Alex)> /maid (.+)\n机器人> (.+(?:\n {8}.+)*)", text, re.MULTILINE)
    assert len(steps) == text.count("\n机器人> ") > 5
    unpaired.language = "zh"
    for who, line, reply in steps:
        got = await unpaired.type(line, accounts[who])
        assert re.sub(r"\d{6}", "482913", got).splitlines() == [each.strip() for each in reply.splitlines()]
        if line.startswith("pair"):
            await unpaired.enter_code(who, got)
