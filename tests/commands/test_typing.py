"""Lines as people type them, and the words of the replies."""

import ast
import re
from pathlib import Path
from random import Random
from string import Formatter

import pytest

import bridge.chat.commands
from bridge.chat.commands.table import BY_NAME, COMMANDS
from tests.commands.conftest import ADMIN, ALEXS, STEVES, STRANGERS
from tests.support.rig import CIRNO, REIMU, TLM


async def test_slips_give_the_reply_of_the_clean_line(group, autojump_clock):
    clean = await group.type("status 灵梦")
    for line in (
        "状态 灵梦",
        "状态灵梦",
        "status灵梦",
        "ＳＴＡＴＵＳ：灵梦。",
        ".status [灵梦]",
        " status　<灵梦> ",
        "状态，“灵梦”？",
    ):
        assert await group.type(line) == clean, line
    for line in (
        "task [farm] [灵梦]",
        "工作 种地，灵梦",
        "task【种地】【灵梦】",
        "taskFarm 灵梦",
        f"task {TLM}farm 灵梦",
    ):
        group.reimu.task = TLM + "idle"
        assert await group.type(line, STEVES) == f"{REIMU}: switched to Farm", line


async def test_a_near_miss_gets_the_nearest_command_and_runs_nothing(group, autojump_clock):
    for line, advice in [
        ("stauts", "/maid status [MAID]"),
        ("sits", "/maid sit [on|off]"),
        ("pairing", "/maid pair NAME"),
        ("状太", "/maid status"),
        ("种地 琪露诺", "/maid task 种地 琪露诺"),
        ("zzzz", "/maid help"),
        ("sit [on|off] [MAID]", "Usage: /maid sit"),
        ("sit [女仆]", "Usage: /maid sit"),
        ("sit on off", '"off" does not fit'),
        ("sit " + "x " * 30, "too long"),
    ]:
        reply = await group.send(line, ALEXS)
        assert reply["failed"] and advice in reply["text"] and reply["text"].count("\n") < 2, line
    assert not group.rig.status()["counters"].get("commands")


async def test_the_start_of_an_id_that_is_there_by_chance_names_nobody(group, autojump_clock):
    assert (await group.send(f"sit {group.cirno.id[:2]}", ALEXS))["failed"]
    assert await group.type(f"sit {group.cirno.id[:8]}", ALEXS) == f"{CIRNO}: sat down"


@pytest.mark.parametrize("language", ["zh", "en"])
async def test_the_help_is_short_and_has_every_command(group, autojump_clock, language):
    group.language = language
    help = await group.type("")
    assert help == await group.type("ＨＥＬＰ") == await group.type("帮助") and help.count("\n") < 7
    assert {each.name for each in COMMANDS} <= set(re.findall("[a-z]+", help))
    assert "unbind" not in await group.type("", STRANGERS)
    for command in COMMANDS:
        assert (await group.type(f"help {command.chinese}", prefix="#m.")).startswith(f"#m.{command.name}")
    assert re.search("家|home", await group.type("help follow"))


def test_no_name_stands_for_two_commands():
    assert len(BY_NAME) == sum(2 + len(each.aliases.split()) for each in COMMANDS)


def test_each_phrase_has_the_same_blanks_in_both_languages():
    folder = Path(bridge.chat.commands.__file__).parent
    trees = (
        ast.parse(file.read_text("utf-8"))
        for file in [*folder.glob("*.py"), folder.parent / "outcome_words.py"]
    )
    pairs = [
        [each.value for each in node.elts]
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Tuple) and [type(each) for each in node.elts] == [ast.Constant] * 2
    ]
    phrases = [(zh, en) for zh, en in pairs if isinstance(zh, str) and not zh.isascii()]
    assert len(phrases) > 100
    for chinese, english in phrases:
        assert english.isascii(), english
        blanks = [
            sorted(field for _, field, _, _ in Formatter().parse(each) if field is not None)
            for each in (chinese, english)
        ]
        assert blanks[0] == blanks[1], english


KEYWORDS = "on off 开 关 all 全部 everyone owner 主人 control confirm 确认 text agent died talk world"
VALUES = "farm 种地 night 灵梦 琪露诺 Steve Alex 小王 1 2 0 -1 8h 1e9 999999999999 ٣ ²"
NOISE = "s/ ~ / { } {0} [ ] ： ， § \x00 \u202e \ud800 ﷺ \n \ufffc"
PIECES = [*KEYWORDS.split(), *VALUES.split(), *NOISE.split(" "), "é" * 90]


def random_line(random):
    words = [random.choice(list(BY_NAME)), *random.choices(PIECES, k=random.choice([0, 1, 1, 2, 2, 3]))]
    return [word + random.choice([" "] * 8 + ["", "，"]) for word in words]


async def send_as_anybody(group, random, line):
    group.language = random.choice(["zh", "en"])
    everybody = [ADMIN, ADMIN, STEVES, ALEXS, ALEXS, STRANGERS]
    mentions = random.choices(everybody, k=line.count("\ufffc"))
    return await group.send(line, random.choice(everybody), private=random.random() < 0.2, mentions=mentions)


@pytest.mark.parametrize("seed", range(2))
async def test_no_line_is_an_internal_error(group, autojump_clock, caplog, seed):
    random = Random(seed)
    for _ in range(1000):
        reply = await send_as_anybody(group, random, line := "".join(random_line(random)))
        assert reply["text"].replace("\n", "").isprintable() and "\ufffc" not in reply["text"], line
        assert reply["text"].strip() and not re.search("maidlink's log|maidlink 的日志", reply["text"]), line
    assert not [each for each in caplog.records if each.exc_info]


@pytest.mark.parametrize("seed", range(2))
async def test_no_word_is_ignored(group, autojump_clock, seed):
    """A word that means nothing makes any line fail, with nothing changed. `pair` and `say` take any word."""
    random, service = Random(seed), group.rig.service

    def everything():
        return group.rig.now("bindings"), list(service.commands.recent)

    before = everything()
    for _ in range(1000):
        words = random_line(random)
        if re.search("say|说|說", "".join(words), re.IGNORECASE):
            continue
        words.insert(random.randint(1, len(words)), " xyzzy ")
        reply = await send_as_anybody(group, random, line := "".join(words))
        assert reply["failed"] or re.search("xyzzy.*\\n/maidlink pair", reply["text"]), line
        assert everything()[0] == before[0], line
    assert {each.code for each in everything()[1]} <= {"INVALID"}
