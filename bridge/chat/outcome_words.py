"""What came of a command, and what one would do, in people's words."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from bridge.base.methods import CallResult, OrderRow
from bridge.base.when import parse as parse_when
from bridge.base.when import span
from bridge.base.words import Phrase, Words, plain
from bridge.game import names
from bridge.game.schemas.game_words import (
    CHECK_WORK,
    COME,
    GO_HOME,
    SWITCH_FOLLOW,
    SWITCH_SCHEDULE,
    SWITCH_SIT,
)
from protocol.codes import ACTED, Code
from protocol.messages import SAY, SWITCH_TASK

MAX_CHOICES = 60

# A tool, and the value of its switch if it has one -> what is asked for, and what was done.
_DEEDS: dict[tuple[str, bool | None], tuple[Phrase, Phrase]] = {
    (SWITCH_TASK, None): (("切换到“{}”", "switch to {}"), ("已切换到“{}”", "switched to {}")),
    (SWITCH_SCHEDULE, None): (("作息改为{}", "change to {}"), ("作息已改为{}", "now on {}")),
    (SWITCH_SIT, True): (("坐下", "sit down"), ("坐下了", "sat down")),
    (SWITCH_SIT, False): (("起来", "get up"), ("起来了", "got up")),
    (SWITCH_FOLLOW, True): (("跟随主人", "follow her owner"), ("开始跟随主人", "follows her owner")),
    (SWITCH_FOLLOW, False): (
        ("留在原地，并把家搬到她现在的位置", "stay, which moves her home to where she stands"),
        ("留在原地，她的家已搬到她现在的位置", "stays, and her home is now where she stands"),
    ),
    (COME, None): (
        ("到主人身边", "come to her owner"),
        ("已到主人身边", "came to her owner"),
    ),
    (GO_HOME, None): (("回家", "go home"), ("已回到家", "went home")),
    (CHECK_WORK, None): (("检查工作", "check her work"), ("检查了工作", "checked her work")),
    (SAY, None): (
        ("在游戏里说一句话", "say something in the game"),
        ("在游戏里说了一句话", "spoke in the game"),
    ),
}
_OTHER_DEED = (("执行 {}", "run {}"), ("已执行 {}", "ran {}"))
_ON_TASK = ("已经在做“{}”", "already on {}")
_BY_CODE: dict[str, Phrase] = {
    Code.OK: ("{}", "{}"),
    Code.NO_CHANGE: ("本来就是这样", "nothing needed to change"),
    Code.MISSING_REQUIRED_ITEM: ("{}，但缺少必需的物品", "{}, but a required item is missing"),
    Code.PARTIAL_OK: ("{}，但部分条件不满足", "{}, but some requirements are missing"),
    Code.UNKNOWN: (
        "结果未知，命令可能已经执行，请用 /maid.status 确认",
        "the outcome is unknown, and it may have run; check with /maid.status",
    ),
    Code.OFFLINE: (
        "没有执行：她不在世界里，或者连不上游戏",
        "not done: she is not in the world, or the game is down",
    ),
    Code.BUSY: ("没有执行：等待的命令太多，请稍后再试", "not done: too much is waiting; try again"),
    Code.EXPIRED: ("没有执行：游戏太卡，命令已作废", "not done: the game was too slow, and dropped it"),
    Code.FORBIDDEN: ("没有执行：只有她的主人可以下命令", "not done: only her owner may command her"),
    Code.REJECTED: ("没有执行：游戏拒绝了", "not done: the game refused"),
    Code.UNCONFIRMED: (
        "还没有执行：等她的主人发送 /maid.ok",
        "not done yet: it waits for her owner's /maid.ok",
    ),
}
# The mod gives its reasons only as English clauses. We say these in our own words, and repeat no others,
# since an add-on's could hold a place.
_REASONS: dict[str, Phrase] = {
    "no work to do": ("她现在没有工作", "she has no work to do"),
    "no fault found|nothing is amiss": ("能检查的都没有问题", "no fault found in what can be checked"),
    "does not allow her": ("游戏现在不允许她做这项工作", "the game does not allow her this task now"),
    "also kills animals": (
        "她拿着武器，动物多了会宰杀",
        "she is armed, so she kills animals when there are many",
    ),
    "can fill bottles": (
        "她可以装蜂蜜瓶，只有采蜜脾才需要剪刀",
        "she can fill bottles; only combs need shears",
    ),
    "asleep": ("她在睡觉", "she is asleep"),
    "is sitting": ("她正坐着", "she is sitting"),
    "off (duty|work)": ("现在不是她的工作时间", "she is off work now"),
    "owner is not online": ("她的主人不在线", "her owner is not online"),
    "owner is in another dimension": ("她的主人在另一个维度", "her owner is in another dimension"),
    "owner is (dead|a spectator)": ("她的主人已死亡或在旁观", "her owner is dead or a spectator"),
    "riding or leashed": ("她正在骑乘或被拴住", "she is riding or leashed"),
    "no home yet": ("她还没有家", "she has no home yet"),
    "home is in another dimension": ("她的家在另一个维度", "her home is in another dimension"),
    "home is not loaded": (
        "她的家附近没有玩家，区块没有加载",
        "her home is not loaded; no player is near it",
    ),
    "no safe ground at": ("她的家里没有安全的落脚点", "there is no safe ground at her home"),
    "no safe ground near": ("主人身边没有安全的落脚点", "there is no safe ground near her owner"),
    "will go home again": ("她没有开始跟随，还会回家", "she does not follow him, and will go home again"),
    "could not (be tested|list)": ("有些条件无法检查", "some conditions could not be tested"),
}
_LISTS = {"unmet": ("缺少：{}", "she lacks: {}"), "not checked": ("无法检查：{}", "not checked: {}")}
_NEEDS = {
    "bow": "弓", "arrow": "箭", "crossbow": "弩", "trident": "三叉戟", "gohei": "御币", "shears": "剪刀",
    "bucket": "桶", "bottle": "玻璃瓶", "torch": "火把", "fishing rod": "钓鱼竿", "extinguisher": "灭火器",
    "assault weapon": "武器", "bottle or shears": "玻璃瓶或剪刀", "ammunition": "箭或烟花",
    "enemies nearby": "附近有没有敌人", "ripe crops nearby": "附近有没有成熟的作物", "seeds": "种子",
    "full hives nearby": "附近有没有满的蜂巢", "room in her bag": "背包空位", "grass nearby": "附近有没有草",
    "snow nearby": "附近有没有雪", "food": "食物", "a hungry owner nearby": "主人是否在附近且饿了",
    "woolly sheep nearby": "附近有没有长毛的羊", "grown cows nearby": "附近有没有成年的牛",
    "dark ground nearby": "附近有没有暗处", "grown animals nearby": "附近有没有成年动物",
    "their food": "饲料", "the limit on their number": "动物数量上限", "a seat by water": "水边的座位",
    "somebody on fire": "有没有人着火", "a game board nearby": "附近有没有棋盘",
    "what else the task needs": "这项工作的其他需要",
}  # fmt: skip
_NOT_ORDERED: dict[str, Phrase] = {
    "too_many_orders": (
        "没有预约：她的预约已经满了，请先用 /maid.cancel 取消一条。",
        "Not ordered: she has as many orders as she can have. /maid.cancel takes one back.",
    ),
    "needs_our_mod": (
        "没有预约：这个游戏不会报告这件事，需要装上最新的 maidlink 模组。",
        "Not ordered: this game does not tell of that. It needs maidlink's own mod, up to date.",
    ),
}
_NO_SUCH_TASK = ("没有“{}”这项工作。可选：{}", 'There is no task "{}". There are: {}')
_NO_SUCH_SCHEDULE = ("没有“{}”这种作息。可选：{}", 'There is no schedule "{}". There are: {}')
_NO_TASK = ("这不是一项工作，请用 /maid.{}。", "That is not a task. Use /maid.{}.")
_NEEDS_OUR_MOD = (
    "这个游戏不支持这条命令，需要装上最新的 maidlink 模组。",
    "This game does not take that command. It needs maidlink's own mod, up to date.",
)
_UNSUPPORTED = ("这个游戏不支持这条命令。", "This game does not take that command.")
_COMMAND_FOR = {
    SWITCH_SIT: "sit",
    SWITCH_FOLLOW: "follow",
    SWITCH_SCHEDULE: "schedule",
    COME: "come",
    GO_HOME: "home",
}


def outcomes(words: Words, tool: str, results: Sequence[CallResult]) -> str:
    """A line for each outcome, behind the names of the maids who had it. `tool` is the game's own name."""
    by_outcome: dict[str, list[str]] = {}
    for result in results:
        by_outcome.setdefault(_outcome(words, tool, result), []).append(plain(result.get("name", "")))
    return "\n".join(
        words.named(words.joined(who), outcome) if any(who) else outcome
        for outcome, who in by_outcome.items()
    )


def request(words: Words, tool: str, args: Mapping[str, Any], when: str | None = None) -> str:
    """What a command would do. An add-on's arguments are left out, since they could hold a place."""
    deed = words.say(_deed(tool, args)[0], _choice(words, tool, args))
    return words.say(("{}，{}", "{}, {}"), parse_when(when).in_words(words), deed) if when else deed


def ordered(words: Words, tool: str, result: CallResult) -> str:
    """An order that has just been given."""
    notes = [_due_in(words, result.get("due_in"))]
    if "replaced" in result:
        notes.append(words.say(("取代了预约 {}", "it replaces order {}"), result["replaced"]))
    deed = request(words, tool, result["args"], result["when"])
    return words.noted(
        words.say(("已预约（编号 {}）：{}", "ordered as number {}: {}"), result["order"], deed), *notes
    )


def order_line(words: Words, row: OrderRow) -> str:
    deed = request(words, row["tool"], row["args"], row["when"])
    if row["tool"] == SAY and "text" in row["args"]:
        deed = words.named(deed, f"“{plain(row['args']['text'], 200)}”")
    waits = words.say(("已到时间，等她加载", "due, and waits for her")) if row["due"] else ""
    notes = plain(row["who"]), waits or _due_in(words, row.get("due_in"))
    return f"{row['order']}. {words.named(plain(row['name']), words.noted(deed, *notes))}"


def _due_in(words: Words, seconds: int | None) -> str:
    """To the minute, so that a daemon in another time zone is noticed."""
    if seconds is None:
        return ""
    return words.say(
        ("还有 {}", "{} from now"), span(words, round(seconds / 60) * 60 if seconds > 90 else seconds)
    )


def refusal(words: Words, tool: str, problem: Mapping[str, Any]) -> str:
    """Why a call had the code INVALID."""
    typed, choices = plain(problem.get("given", "")), problem.get("choices", [])[:MAX_CHOICES]
    if phrase := _NOT_ORDERED.get(problem.get("reason", "")):
        return words.say(phrase)
    if problem.get("argument") == "schedule":
        return words.say(_NO_SUCH_SCHEDULE, typed, words.joined(names.schedule(words, id) for id in choices))
    if problem.get("argument") != "task_id":
        return words.say(_NEEDS_OUR_MOD if tool in (COME, GO_HOME, CHECK_WORK) else _UNSUPPORTED)
    if command := _COMMAND_FOR.get(problem.get("tool", "")):
        return words.say(_NO_TASK, command)
    return words.say(_NO_SUCH_TASK, typed, words.joined(names.task(words, id) for id in choices))


def _deed(tool: str, args: Mapping[str, Any]) -> tuple[Phrase, Phrase]:
    switch = args.get("sit") if tool == SWITCH_SIT else args.get("follow") if tool == SWITCH_FOLLOW else None
    return _DEEDS.get((tool, switch), _OTHER_DEED)


def _choice(words: Words, tool: str, args: Mapping[str, Any]) -> str:
    if tool == SWITCH_TASK:
        return names.task(words, args.get("task_id", "?"))
    return names.schedule(words, args.get("schedule", "?")) if tool == SWITCH_SCHEDULE else plain(tool)


def _outcome(words: Words, tool: str, result: CallResult) -> str:
    code, args = result["code"], result.get("args", {})
    if code == Code.INVALID:
        return refusal(words, tool, result.get("problem", {}))
    if code == Code.ORDERED:
        return ordered(words, tool, result)
    from_game = code in (*ACTED, Code.REJECTED) and tool in (SWITCH_TASK, COME, GO_HOME, CHECK_WORK)
    reasons = _reasons(words, result["text"]) if from_game else []
    if tool == CHECK_WORK and code == Code.OK and reasons:
        return words.joined(reasons)
    choice = _choice(words, tool, args)
    if tool == SWITCH_TASK and code == Code.NO_CHANGE:
        outcome = words.say(_ON_TASK, choice)
    else:
        outcome = words.say(_BY_CODE[code], words.say(_deed(tool, args)[1], choice))
    return outcome if str(args.get("task_id")).endswith(":idle") else words.noted(outcome, *reasons)


def _reasons(words: Words, said: str) -> list[str]:
    found = [words.say(phrase) for clause, phrase in _REASONS.items() if re.search(clause, said)]
    for label, phrase in _LISTS.items():
        if keys := re.search(rf"{label}: ([^;\n]+)", said):
            needs = [plain(key.removeprefix("has_").replace("_", " ")) for key in keys[1].split(", ")]
            shown = needs if words.is_english else [_NEEDS.get(need, need) for need in needs]
            found.insert(0 if label == "unmet" else len(found), words.say(phrase, words.joined(shown)))
    return found
