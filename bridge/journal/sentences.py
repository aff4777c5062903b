"""The sentences for those kinds of entries whose words depend on their data. `kinds.py` names each."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from bridge.base.jsontext import dumps
from bridge.base.text import inline, keys_as_words
from bridge.base.words import Phrase, Words, plain
from bridge.game import names
from bridge.maids.roster import absence
from protocol.codes import Code

_DETAIL = 120
_SPEECH = 600
_CARRIED = 240
ORDER_ENDINGS: dict[str, Phrase] = {
    "expired": ("没有执行：等了 7 天，已作废", "not done: it has expired after 7 days"),
    "new_owner": ("没有执行：她换了主人", "not done: she has another owner"),
    "restored": (
        "已作废：它来自恢复的备份，可能早已执行或取消",
        "dropped: it is from a restored backup, and may have run or been cancelled since",
    ),
    "forgotten": ("没有执行：已经没有她的记录了", "not done: she is no longer known"),
}


class Facts(NamedTuple):
    """What a sentence is made of. `her` is ready to be shown, and `data` is not."""

    words: Words
    kind: str
    her: str
    server: str
    data: Mapping[str, Any]

    def say(self, chinese: str, english: str, *values: object) -> str:
        """Her name is the first value."""
        return self.words.say((chinese, english), self.her, *values)

    def clause(self, chinese: str, english: str, value: str) -> str:
        """Nothing, if the value is empty."""
        return value and self.words.say((chinese, english), value)

    def text(self, key: str) -> str:
        return plain(self.data.get(key) or "", _DETAIL)


def died(facts: Facts) -> str:
    words, by, message = facts.words, facts.text("by"), facts.text("cause")
    # The game's own message may be all that names her killer.
    cause = message if " by " in message and not by and words.is_english else names.cause(words, message)
    clauses = [
        facts.clause("，凶手是{}", ", killed by {}", "" if by in cause else names.creature(words, by)),
        facts.clause("（死因：{}）", " (cause: {})", cause),
        facts.clause("，坐标 {}", ", at {}", _block(facts.data.get("position"))),
        facts.clause("，在{}", " in {}", names.dimension(words, facts.text("dimension"))),
        facts.clause(
            "；她的东西在墓碑里，坐标 {}",
            "; her things are in a tombstone at {}",
            _block(facts.data.get("tombstone")),
        ),
    ]
    return facts.say("{}死了", "{} died") + "".join(clauses)


def _block(place: object) -> str:
    """Releases that knew no tombstone stored whatever a mod sent under that name."""
    if isinstance(place, list) and all(isinstance(each, int | float) for each in place):
        return ", ".join(str(math.floor(each)) for each in place[:3])
    return ""


def vanished(facts: Facts) -> str:
    words = facts.words
    things = facts.data.get("carried")  # Earlier releases stored an add-on's event of this name as it came.
    carried = plain(words.joined(map(str, things)), _CARRIED) if isinstance(things, list) else ""
    clauses = [
        facts.say("{}失踪了", "{} vanished"),
        facts.clause("，最后的坐标 {}", ", last seen at {}", _block(facts.data.get("position"))),
        facts.clause("，在{}", " in {}", names.dimension(words, facts.text("dimension"))),
        facts.clause("，带着 {}", ", carrying {}", carried),
        facts.say(
            "；可能是别的模组搬走或删除了她，管理员可以用 /tlm backup 查看她的备份",
            "; another mod may hold or have deleted her, and an operator can look in TLM's backups "
            "with /tlm backup",
        ),
    ]
    return "".join(clauses)


def reappeared(facts: Facts) -> str:
    return facts.say("失踪的{}回来了", "{} is back, after she had vanished")


def backpack_full(facts: Facts) -> str:
    return facts.say("{}的背包满了", "{} has filled her backpack")


def tool_broke(facts: Facts) -> str:
    tool = names.item(facts.words, facts.text("item"), keys_as_words(facts.text("item_name")))
    return facts.say("{}的{}用坏了", "{} has worn out her {}", tool or facts.words.say(("工具", "tool")))


def revived(facts: Facts) -> str:
    if facts.data.get("guessed"):
        return facts.say(
            "{}好像复活了（按名字和主人推测）",
            "{} seems to have been revived (a guess, from her name and owner)",
        )
    return facts.say("{}复活了", "{} was revived")


def hurt(facts: Facts) -> str:
    words, data = facts.words, facts.data
    text = facts.say("{}受了重伤", "{} was badly hurt")
    text += facts.clause("，攻击者是{}", " by {}", names.creature(words, facts.text("by")))
    if "health" in data and "max_health" in data:
        health = round(data["health"], 1), round(data["max_health"], 1)
        text += words.say(("，生命 {:g}/{:g}", ": health {:g}/{:g}"), *health)
    return text


def left(facts: Facts) -> str:
    words, unknown = facts.words, ("可能未加载、被收起或已死亡", "unloaded, stored or dead")
    reason = absence(words, facts.text("reason"), True) if facts.data.get("seen") else words.say(unknown)
    return words.noted(facts.say("{}离开了", "{} left"), reason)


def arrived(facts: Facts) -> str:
    if facts.data.get("reason") == "returned":
        return facts.say("{}回来了", "{} came back")
    return facts.say("{}出现了", "{} arrived")


def owner_joined(facts: Facts) -> str:
    player = facts.text("player_name") or facts.words.say(("她的主人", "Her owner"))
    return facts.say(
        "{1} 上线了，离他最近的女仆是{0}", "{1} logged in; the nearest of his maids is {0}", player
    )


def task(facts: Facts) -> str:
    """A digest leaves `from` out for a crowd, and adds `between`: the tasks that she had on the way."""
    words = facts.words
    before, after = (names.task(words, facts.text(key)) for key in ("from", "to"))
    others = words.joined(names.task(words, each) for each in facts.data.get("between", ()))
    if not before:
        return facts.say("{}改做“{}”了", "{} changed task to {}", after)
    if others:
        return facts.say(
            "{}的工作从“{}”经过{}换成了“{}”",
            "{} changed task from {}, by way of {}, to {}",
            before,
            others,
            after,
        )
    return facts.say("{}的工作从“{}”换成了“{}”", "{} changed task from {} to {}", before, after)


def command(facts: Facts) -> str:
    call = f"{facts.text('tool')} {facts.text('args')}".rstrip()
    who, code = facts.text("player") or facts.text("who"), facts.text("code")
    return facts.say("{0}收到 {2} 的命令 {1}：{3}", "{} got the command {} from {}: {}", call, who, code)


def order(facts: Facts) -> str:
    words, call = facts.words, f"{facts.text('tool')} {facts.text('args')}".removesuffix("{}").rstrip()
    ending = ORDER_ENDINGS.get(facts.text("reason"))
    outcome = words.say(ending) if ending else words.noted(facts.text("code"), facts.text("text"))
    values = facts.text("order"), facts.text("when"), facts.text("who"), call, outcome
    return facts.say(
        "{0}的预约 {1}（{2}，{3}）{4}：{5}", "{0} had the order {1} ({2}, from {3}) {4}: {5}", *values
    )


def link(facts: Facts) -> str:
    down = ("连不上游戏 {} 了", "The link to the server {} is down")
    back = ("游戏 {} 恢复了", "The link to the server {} is back")
    return facts.words.say(down if facts.data.get("down") else back, plain(facts.server))


def chat(facts: Facts) -> str:
    player = facts.text("player_name") or facts.words.say(("一位玩家", "A player"))
    return facts.say("{1} 在游戏里对{0}说：{2}", "{1} said to {0} in the game: {2}", player, _quoted(facts))


def said(facts: Facts) -> str:
    if facts.data.get("code") == Code.UNKNOWN:
        return facts.say("{}可能在游戏里说了：{}", "{} may have said in the game: {}", _quoted(facts))
    return facts.say("{}在游戏里说：{}", "{} said in the game: {}", _quoted(facts))


def _quoted(facts: Facts) -> str:
    """As a JSON string, so that no text can end the quotation and pass for another speaker."""
    return dumps(inline(str(facts.data.get("text", "")), _SPEECH))


def missed(facts: Facts) -> str:
    words = facts.words
    lost = facts.clause("有 {} 条记录", "Events ({})", facts.text("count"))
    return words.say(
        ("{1}{0}丢失了，可能还有别的事", "{}{} are lost, so there may be more to tell"),
        lost or words.say(("有些记录", "Some entries")),
        facts.clause("游戏 {} ", " of the server {}", plain(facts.server)),
    )


def of_add_on(facts: Facts) -> str:
    data = f" {inline(dumps(facts.data), 200)}" if facts.data else ""
    return facts.words.named(facts.her, plain(facts.kind) + data)
