"""The commands that read and command maids."""

import re

import pytest
import trio

from tests.commands.conftest import ADMIN, ALEXS, STEVES, STRANGERS, Group
from tests.support.rig import ALEX, CIRNO, REIMU, SAKUYA, STEVE, TLM, game_rig


async def test_an_owner_commands_in_a_chat_that_only_reads(group, autojump_clock):
    group.language, both = "zh", f"{REIMU}、{SAKUYA}"
    for account, line, reply in [
        (ALEXS, "task 种地 灵梦", "只有她的主人可以这样做。"),
        (STRANGERS, "sit 灵梦", "只有她的主人可以这样做。\n还不知道你是哪位玩家"),
        (STRANGERS, "task 种地 全部", "还不知道你是哪位玩家"),
        (STEVES, "task 种地", f"有多位女仆符合，请写明是哪位：{REIMU}（Steve）、{SAKUYA}（Steve）"),
        (STEVES, "task 种地 魔理沙", "没有叫“魔理沙”的女仆。现有："),
        (STEVES, "task 飞 灵梦", "没有“飞”这项工作。可选：空闲、攻击、弓兵、"),
        (STEVES, "task 灵梦 飞", "没有“飞”这项工作。"),
        (STEVES, "task 坐下 灵梦", "这不是一项工作，请用 /maid sit。"),
        (STEVES, "task", "用法：/maid task 工作名 [女仆]"),
        (STEVES, "task 种地 all", f"{both}：已切换到“农场”"),
        (STEVES, "task 打怪 灵梦", f"{REIMU}：已切换到“攻击”"),
        (STEVES, "task attack 灵梦", f"{REIMU}：已经在做“攻击”"),
        (STEVES, "task 灵梦 钓鱼", f"{REIMU}：已切换到“钓鱼”，但缺少必需的物品（缺少：钓鱼竿）"),
        (STRANGERS, "why 灵梦", f"{REIMU}：缺少：钓鱼竿"),
        (ALEXS, "task sugar cane", f"{CIRNO}：已切换到“甘蔗”"),
        (ALEXS, "sit", f"{CIRNO}：坐下了"),
        (ALEXS, "task 瓜类", f"{CIRNO}：已切换到“瓜类”\n她正坐着"),
        (ALEXS, "come", f"{CIRNO}：没有执行：游戏拒绝了（她正坐着）"),
        (ALEXS, "sit ＯＦＦ", f"{CIRNO}：起来了"),
        (ALEXS, "过来", f"{CIRNO}：已到主人身边"),
        (ALEXS, "回家", f"{CIRNO}：已回到家"),
        (STEVES, "task 回家 灵梦", "这不是一项工作，请用 /maid home。"),
        (STEVES, "follow 灵梦、咲夜", f"{both}：开始跟随主人"),
        (STEVES, "follow 咲夜 关", f"{SAKUYA}：留在原地，她的家已搬到她现在的位置"),
        (STEVES, "schedule 夜班　灵梦", f"{REIMU}：作息已改为夜班"),
        (STEVES, "task 可可 灵梦", f"{REIMU}：已切换到“可可”（现在不是她的工作时间）"),
        (STEVES, "schedule all day", "有多位女仆符合"),
        (ALEXS, "schedule all day", f"{CIRNO}：本来就是这样"),
        (ALEXS, "schedule 周末", "没有“周末”这种作息。可选：白班、夜班、全天"),
        (STRANGERS, "status 灵梦", f"{REIMU}（Steve）：生命 20/20，可可，在睡觉"),
        (ALEXS, "status 我的女仆", f"{CIRNO}（Alex）：生命 20/20，瓜类"),
        (STRANGERS, "tasks", "可选的工作：\n空闲、攻击、弓兵、"),
        (STRANGERS, "bindings", "Steve 的所有女仆（2 位、只读）\nAlex 的所有女仆（1 位、只读）"),
        (STEVES, "ok", "没有等你确认的命令"),
    ]:
        assert (await group.type(line, account)).startswith(reply), line
    tasks = [her.task.removeprefix(TLM) for her in (group.reimu, group.sakuya, group.cirno)]
    assert tasks == ["cocoa", "farm", "melon"]


async def test_her_status_is_her_line_of_the_roster(group, autojump_clock):
    await group.type("sit", ALEXS)
    group.rig.world.step = lambda ticks: None  # Or they would come back by themselves.
    await group.happen(f"hurt {CIRNO} 2")
    await group.happen(f"unload {CIRNO}")
    await group.happen(f"kill {REIMU}")
    await trio.sleep(300)
    lines = re.findall("^- (.*)", group.rig.now("roster")["text"], re.MULTILINE)
    assert (await group.type("status")).splitlines() == lines and len(lines) == 3
    reply = await group.send("sit", ALEXS)
    assert reply == {
        "text": f"{CIRNO}: not done: she is not in the world, or the game is down\n"
        "To order it for when she is back in the world, loaded or revived, send /maid at loaded sit",
        "failed": True,
    }
    group.language = "zh"
    assert re.fullmatch(
        r".*：生命 \S+ 重伤，空闲，坐着；未加载，5 分钟前的旧数据", await group.type("状态琪露诺")
    )
    assert await group.type("状态 灵梦") == f"{REIMU}（Steve）：已死亡 5 分钟"


async def test_a_group_gets_places_only_while_her_owner_shares_them(group, autojump_clock):
    group.rig.world.step = lambda ticks: None  # She stands still, so that there is one place to equal.
    group.reimu.x, group.reimu.z = 4711, -200
    await trio.sleep(5)
    place = f"{REIMU} (Steve): the Overworld 4711, 64, -200"
    shown, advice = (await group.type("where 灵梦", STEVES)).splitlines()
    assert (
        shown == f"{REIMU} (Steve): the Overworld" and "private chat" in advice and "/maid share on" in advice
    )
    assert await group.type("where 灵梦", STEVES, private=True) == place
    for account in (ADMIN, STRANGERS, ALEXS):
        await group.type("share on", account)
        assert "4711" not in await group.type("where", account)
    assert "your own position" in await group.type("share on", STEVES)
    assert await group.type("where 灵梦", STRANGERS) == place
    await group.happen(f"kill {REIMU}")
    assert re.search("dead for.*\n.*4711", await group.type("where 灵梦", STRANGERS))
    assert await group.type("公开关", STEVES) == "Your places are not shared with this chat."
    for line in ("where", "history", "bag", "status"):
        assert "4711" not in await group.type(line, STEVES)


async def test_what_she_carries(group, autojump_clock):
    group.rig.world.step = lambda ticks: None
    group.cirno.backpack, group.cirno.hand = {"Wheat": 12}, "Fishing Rod"
    await trio.sleep(10)
    assert await group.type("bag 琪露诺", STRANGERS) == (
        f"{CIRNO} (Alex): main hand [Fishing Rod]x1; off hand empty; "
        "armour [Leather Cap]x1; backpack [Wheat]x12; free slots 11/12; uses left in her main hand 64/64"
    )


async def test_a_player_is_named_by_a_mention_and_in_a_read_by_his_nickname(group, autojump_clock):
    await group.type("help", ALEXS)
    for line, mentions in [
        ("status @", [ALEXS]),
        ("状态@的女仆", [ALEXS]),
        ("status 小李的女仆", []),
        ("status alex", []),
    ]:
        assert await group.type(line, STRANGERS, mentions=mentions) == f"{CIRNO} (Alex): 20/20, idle", line
    assert (await group.type("sit 小李", ALEXS)).startswith('No maid is called "小李"')
    assert await group.type("status @", mentions=[STRANGERS]) == "路人 is not paired."


async def test_history_is_the_chats_own_and_in_its_language(group, autojump_clock):
    await group.type("unbind owner Alex")
    assert await group.type("history 2天") == "Nothing was recorded in the last 48 h."
    for line in (f"kill {CIRNO}", f"hurt {REIMU} 2", f"kill {REIMU}"):
        await group.happen(line)
    group.language = "zh"
    for line in ("history", "历史 灵梦 8h", "history 8 hours", "history 30m 灵梦", "history Steve"):
        hurt, died, advice = (await group.type(line, STRANGERS)).splitlines()
        assert advice.startswith("坐标不公开")
        assert hurt.startswith(f"{REIMU}（Steve）") and "重伤" in hurt and "死" in died, line
    assert await group.type("history 咲夜 1") == "最近 1 小时没有记录到什么事。"
    assert await group.type("history 琪露诺") == "本聊天没有绑定这位女仆。"


async def test_pages_and_namesakes(group, autojump_clock):
    for number in range(20):
        group.rig.world.add(f"女仆{number // 2}号", STEVE).name = f"女仆{number // 2}号"
    await trio.sleep(5)
    for command in ("list", "status"):
        *first, footer = (await group.type(command, prefix="/maid.")).splitlines()
        assert footer == f"Page 1 of 2. Next: /maid.{command} 2"
        *second, footer = (await group.type(f"{command} 2")).splitlines()
        assert footer == "Page 2 of 2." and len({*first, *second}) == 23
    assert await group.type("list 3") == "There is no such page. The last is 2."
    one, other = re.findall(r"女仆3号~\w+", await group.type("task 种地 女仆 3 号", STEVES))
    assert await group.type(f"task 种地 {one}", STEVES) == f"{one}: switched to Farm"
    assert (await group.type(f"status {other}")).endswith("idle")


async def test_two_choices_are_never_spelled_alike(group, autojump_clock):
    world = group.rig.world
    for id in ("abcd1234-1", "abcd1234-2"):
        her = world.add("Twin", ALEX)
        her.name = "Twin"
        world.maids[id], her.id = world.maids.pop(her.id), id
    await trio.sleep(5)
    for line in ("sit Twin", "bind Twin"):
        assert len(set(re.findall(r"Twin~[\w-]+", await group.type(line)))) == 2


@pytest.mark.parametrize("name", ["[A]", "A, B", "!!!", "ok: (go)"])
async def test_a_name_keeps_its_own_punctuation(group, autojump_clock, name):
    group.reimu.name, group.sakuya.name = name, "A"
    await trio.sleep(5)
    await group.type(f"sit {name}", STEVES)
    assert (group.reimu.sitting, group.sakuya.sitting) == (True, False)


async def test_with_maidbridge_what_needs_our_mod_says_so(nursery, autojump_clock):
    group = Group(await game_rig(nursery, "maidbridge"))
    group.list_players()
    await group.type("bind owner Alex")
    for line in ("come", "home", "why"):
        assert "It needs maidlink's own mod" in await group.type(line, ALEXS)
    assert await group.type("task farm", ALEXS) == f"{CIRNO}: switched to Farm"


async def test_ok_runs_what_the_model_asked_for(group, autojump_clock):
    async def model_asks(tool, **args):
        params = {"chat": "group", "account": ALEXS, "tool": tool, "args": {"maid": CIRNO, **args}}
        await group.rig.ask("model_call", group.caller, **params)

    await model_asks("switch_work_task", task_id="attack")
    await model_asks("switch_follow_state", follow=False)
    assert (await group.type("ok", STEVES)).startswith("No such request")
    first, _ = re.search(r"/maid ok (\d+)\|(\d+)", await group.type("ok", ALEXS)).groups()
    assert (await group.send("ok please", ALEXS))["failed"] and group.cirno.task == TLM + "idle"
    assert (await group.type(f"确认{first}", ALEXS)).startswith(f"{CIRNO}: switched to Attack")
    assert group.cirno.task == TLM + "attack"


@pytest.mark.parametrize(
    ("name", "stray", "meant"),
    [
        ("Hong Meiling", ["me", "on me", "ling"], ["meiling", "Hong", "hongmeiling"]),
        ("HomerSimpson", ["home", "so"], ["homer", "simpson"]),
        ("我妻由乃", ["我", "由"], ["由乃", "我妻"]),
        ("Unit 12", ["it", "2"], ["12", "unit12"]),
        ("梦", [], ["梦"]),
    ],
)
async def test_a_stray_word_in_a_name_selects_nobody(group, autojump_clock, name, stray, meant):
    group.reimu.name = group.reimu.tag = name
    await trio.sleep(5)
    for line in (f"{command} {word}" for command in ("follow", "sit", "status", "bind") for word in stray):
        reply = await group.send(line, ADMIN if line.startswith("bind") else STEVES)
        assert reply["failed"] and "No maid is called" in reply["text"], line
    assert not group.rig.now("status")["commands"]
    for word in meant:
        assert (await group.type(f"sit {word}", STEVES)).startswith(name), word


async def test_forget_takes_a_name_as_the_list_shows_it(group, autojump_clock):
    for maid in group.reimu, group.sakuya:
        maid.name = maid.tag = "Twin"
    await trio.sleep(5)
    for maid in group.reimu, group.sakuya:
        await group.happen(f"kill {maid.id}")
    first, second = (f"Twin~{maid.id[:4]}" for maid in (group.reimu, group.sakuya))
    assert first in (listed := await group.type("status")) and second in listed
    assert "Several" in await group.type("forget Twin", STEVES)
    assert (await group.send(f"forget {first}", ALEXS))["failed"]
    assert (await group.send(f"forget {first[:-1]}", STEVES))["failed"]
    question = await group.type(f"forget {first.upper().replace('~', '～')}", STEVES)
    assert "Erased" in await group.type(question.splitlines()[-1].removeprefix("/maid "), STEVES)
    assert [her["id"] for her in await group.rig.ask("maids") if her["name"] == "Twin"] == [group.sakuya.id]
