"""What people type who have not read the help, and what the reply must not leave them believing."""

import pytest
import trio

from tests.commands.conftest import ALEXS, STEVES, STRANGERS
from tests.support.rig import CIRNO, REIMU, SAKUYA


def notes(group):
    return [
        (each["name"], each["args"]["text"])
        for each in group.rig.now("orders", player="Steve", private=True)["orders"]
    ]


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("灵梦:你好", "你好"),
        ("灵梦 ： 你好", "你好"),
        ("博丽 灵梦: 12:30 喂牛", "12:30 喂牛"),
        ("灵梦：注意：喂牛", "注意：喂牛"),
    ],
)
async def test_her_name_ends_at_either_colon(group, autojump_clock, typed, spoken):
    await group.type(f"at 1h say {typed}", STEVES)
    assert notes(group) == [(REIMU, spoken)]


async def test_his_only_maid_does_not_speak_what_was_not_meant_for_her(group, autojump_clock):
    for line in ("说 灵梦:你好", "说 零梦:你好"):
        assert (await group.send(line, ALEXS))["failed"]
    assert await group.type("说明", ALEXS) == await group.type("help", ALEXS)
    assert not group.rig.service.commands.recent
    for text in ("12:30 喂牛", "http://example.com", "do not forget: cows"):
        await group.type(f"at 1h say {text}", ALEXS)
        assert group.rig.now("orders", player="Alex", private=True)["orders"][-1]["args"] == {"text": text}


@pytest.mark.parametrize("line", ["起来", "站起来", "stand", "取消坐下"])
async def test_getting_up_has_a_word_of_its_own(group, autojump_clock, line):
    await group.type("坐下", ALEXS)
    assert await group.type(line, ALEXS) == f"{CIRNO}: got up" and not group.cirno.sitting


@pytest.mark.parametrize("names", ["灵梦和咲夜", "灵梦 和 咲夜", "灵梦 and 咲夜"])
async def test_names_joined_by_and(group, autojump_clock, names):
    assert await group.type(f"坐下 {names}", STEVES) == f"{REIMU}, {SAKUYA}: sat down"
    assert (await group.send("坐下 和", STEVES))["failed"]


@pytest.mark.parametrize(
    ("line", "then"),
    [
        ("灵梦 坐下", "sat down"),
        ("灵梦 工作 种地", "switched to Farm"),
        ("灵梦 种地", "switched to Farm"),
        ("预约 天亮 种地 灵梦", "at dawn, switch to Farm"),
        ("预约 每天天黑 灵梦 坐下", "each time, at dusk, sit down"),
    ],
)
async def test_the_advice_does_what_he_meant_and_keeps_its_time(group, autojump_clock, line, then):
    advice = await group.type(line, STEVES)
    assert not group.rig.service.commands.recent
    assert then in await group.type(advice.rpartition("/maid ")[2], STEVES)


async def test_who_names_only_a_maid_is_not_asked_which(group, autojump_clock):
    for line in ("工作 灵梦", "作息 全部"):
        assert (await group.type(line, STEVES)).startswith("Usage:")


async def test_a_player_who_takes_binding_for_pairing_is_told_of_pairing(group, autojump_clock):
    assert "/maid pair" in await group.type("绑定 Steve", STRANGERS)
    assert "/maid unpair" in await group.type("解绑", STEVES)


async def test_his_private_chat_tells_the_truth_of_what_the_group_has_set(unpaired, autojump_clock):
    await unpaired.pair(STEVES, "Steve")
    for line in ("voice", "voice off"):
        assert "still answer in the game" in await unpaired.type(line, STEVES, private=True)
    assert "voice on" not in await unpaired.type("greet on", STEVES, private=True)
    await unpaired.type("share on", STEVES)
    assert "send this command there" in await unpaired.type("share off", STEVES, private=True)
    await unpaired.type("voice off")
    assert await unpaired.type("voice", STEVES, private=True) == "Voice is off."
    assert "voice on" in await unpaired.type("greet", STEVES, private=True)


async def test_several_changes_do_not_read_as_one_that_was_repeated(group, autojump_clock):
    for task in ("farm", "fishing", "farm"):
        await group.type(f"task {task}", ALEXS)
    assert (await group.type("history 三天")).endswith("from Fishing to Farm (the latest of 3)")


async def test_a_model_reads_by_a_nickname_and_never_commands_by_one(group, autojump_clock):
    await group.type("status", ALEXS)

    async def use(tool, **args):
        return await group.rig.ask(
            "model_call", group.caller, chat="group", account=ALEXS, tool=tool, args=args
        )

    for what in ("roster", "history", "report", "orders", "why", "equipment"):
        answer = await use("read_maids", what=what, owner="小李")
        assert not answer["failed"] and REIMU not in answer["text"], (what, answer)
    assert (await use("tell_maids", do="sit", owner="小李"))["failed"]
    assert not (await use("tell_maids", do="say", maid="all", text="Hi"))["failed"]


async def test_a_voice_is_told_of_its_own_world_while_another_is_open(unpaired, autojump_clock):
    await unpaired.pair(STEVES, "Steve")
    before = await unpaired.type("bindings")
    await unpaired.happen("open 2")
    await trio.sleep(30)
    await unpaired.pair(STEVES, "Steve", private=True)
    assert await unpaired.type("bindings") == before
    assert (await unpaired.type("voice on")).startswith("Voice is on")
