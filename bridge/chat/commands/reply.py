"""From a typed line to its reply: which command it is, and what to say when it cannot be done."""

import re
import unicodedata
from typing import Any

from attrs import evolve

from bridge.base.errors import MaidlinkError
from bridge.base.methods import ChatReply
from bridge.base.words import Phrase, plain
from bridge.chat.commands import accounts, line, orders
from bridge.chat.commands.exchange import ADMINS_ONLY, NOT_PAIRED, Exchange, Misuse, Refusal
from bridge.chat.commands.selection import NOBODY
from bridge.chat.commands.table import BY_NAME, CAN_WAIT, Command, nearest
from bridge.game.schemas.choices import meanings
from bridge.game.schemas.game_words import TASKS

_TOO_LONG = ("这条命令太长了。", "That command is too long.")
_LOST_MENTION = (
    "没有认出提到的是谁，请改写玩家名。",
    "It is not clear who is mentioned. Give the player's name.",
)
_NO_COMMAND = (
    "没有“{}”这条命令。/maid.help 会列出所有命令。",
    'There is no command "{}". /maid.help lists them.',
)
_DID_YOU_MEAN = ("没有“{}”这条命令。你是不是要用：\n{}", 'There is no command "{}". Did you mean:\n{}')
_FOR_PLAYERS = (  # Many bots call pairing 绑定.
    "\n绑定自己的女仆请发送 /maid.pair 你的游戏名，解除请发送 /maid.unpair。",
    "\nFor your own maids, send /maid.pair and your name in the game, or /maid.unpair.",
)
_CANNOT_WAIT = ("只有这些命令可以预约：{}", "Only these commands can be ordered: {}")
_NOT_UNDERSTOOD = ("没看懂“{}”，所以什么都没做。\n", '"{}" does not fit there, so nothing was done.\n')
_USAGE = ("用法：{}", "Usage: {}")
_UNKNOWN_PLAYER = (
    "不认识玩家“{}”。请等他的女仆上线，或者把他写进 maidlink 配置的 [players]。",
    'No player is called "{}". Wait until a maid of his is loaded, or add him to [players].',
)
_AMBIGUOUS_PLAYER = ("有多位玩家叫“{}”，请改用 UUID。", 'Several players are called "{}". Give the UUID.')
_FAILED = ("出错了，请管理员查看 maidlink 的日志。", "That failed. The admin can see why in maidlink's log.")
# By an error's reason, or else by its kind. Its own message is English, and is meant for a programmer.
_PROBLEMS: dict[str, Phrase] = {
    "not_bound": ("本聊天没有绑定这位女仆。", "This chat is not bound to that maid."),
    "not_owner": ("只有她的主人可以这样做。", "Only her owner may do that."),
    "nothing_waits": (
        "没有等你确认的命令；它们两分钟后作废。配对要在游戏里确认：/maidlink confirm",
        "No such request waits for you. One lapses after two minutes. A pairing is confirmed in the game.",
    ),
    "several_wait": (
        "有几条命令在等你确认，请写上编号：/maid.ok {}",
        "Several requests wait. Give the number: /maid.ok {}",
    ),
    **accounts.REFUSALS,
    **orders.REFUSALS,
    "not_found": NOBODY,
    "forbidden": (
        "maidlink 的配置不允许这个机器人这样做，请检查它的客户端权限。",
        "maidlink's config does not let this bot do that. Check its client's access.",
    ),
    "rate_limited": ("命令太多了，请稍后再试。", "Too many commands. Try again in a moment."),
    "invalid": (
        "maidlink 不接受这个请求：名字太长，或者数量超过了上限。",
        "maidlink refused that: a name is too long, or a limit has been reached.",
    ),
    "store": (
        "maidlink 现在无法读写存档，请管理员检查。",
        "maidlink cannot use its store now. Tell the admin.",
    ),
}


async def reply(exchange: Exchange) -> ChatReply:
    try:
        return {"text": await _run(exchange), "failed": False}
    except Refusal as refusal:
        return {"text": str(refusal), "failed": True}
    except MaidlinkError as error:
        return {"text": _explained(exchange, error.data), "failed": True}


async def _run(exchange: Exchange) -> str:
    request = exchange.request
    given = line.split(request.line)
    if len(request.line) > line.MAX_LINE or len(given) > line.MAX_WORDS:
        raise exchange.refusal(_TOO_LONG)
    mentioned = [each.get("account") for each in request.mentions or ()]
    if sum(word.startswith(line.MENTION) for word in given) != len(mentioned) or not all(mentioned):
        raise exchange.refusal(_LOST_MENTION)
    command, given = _command(exchange, given)
    if command.name == "at" and given:
        when, given = orders.when_and_command(exchange, given)
        command, given = _command(exchange := evolve(exchange, when=when), given)
        if command.name not in CAN_WAIT:
            raise exchange.refusal(_CANNOT_WAIT, exchange.words.joined(CAN_WAIT))
    if command.group == "admin" and not request.admin:
        advice = exchange.say(_FOR_PLAYERS) * (command.name != "list")
        raise Refusal(exchange.say(ADMINS_ONLY) + advice)
    try:
        if any(word != line.bare(word) and line.bare(word) in _placeholders(command) for word in given):
            raise Misuse
        return await command.run(exchange, given)
    except Misuse as misuse:
        stray = exchange.say(_NOT_UNDERSTOOD, exchange.shown(*misuse.given)) if misuse.given else ""
        raise Refusal(stray + exchange.say(_USAGE, command.usage(exchange.words))) from None


def _placeholders(command: Command) -> set[str]:
    """Copied from the help, `[女仆]` would otherwise be taken for a part of somebody's name."""
    return set(re.findall("MAID|PLAYER|女仆|玩家", " ".join(command.takes)))


def _command(exchange: Exchange, given: list[str]) -> tuple[Command, list[str]]:
    while given and not line.bare(given[0]):
        given = given[1:]
    head, rest = line.bare(*given[:1]) or "help", given[1:]
    if command := BY_NAME.get(head.lower()):
        return command, rest
    typed = unicodedata.normalize("NFKC", given[0])
    typed = typed[typed.index(head) :]
    for name in sorted(BY_NAME, key=len, reverse=True):
        if typed[: len(name)].lower() == name and _is_two_words(typed[: len(name)], typed[len(name) :]):
            return BY_NAME[name], [typed[len(name) :].lstrip("."), *rest]
    word = exchange.shown(given[0])
    start = exchange.words.prefix + (f"at {exchange.when} " if exchange.when else "")
    if (second := BY_NAME.get(line.keyword(*rest[:1]))) and "[MAID]" in second.takes[1]:
        raise exchange.refusal(_DID_YOU_MEAN, word, start + exchange.shown(rest[0], given[0], *rest[1:]))
    if meanings(head, TASKS) or meanings(line.bare(*rest), TASKS):
        raise exchange.refusal(_DID_YOU_MEAN, word, f"{start}task {exchange.shown(*given)}")
    if command := nearest(head.lower()):
        raise exchange.refusal(_DID_YOU_MEAN, word, command.usage(exchange.words))
    raise exchange.refusal(_NO_COMMAND, word)


def _is_two_words(name: str, rest: str) -> bool:
    """`pairSteve` and `状态灵梦` lack a space. `sits` and `okay` do not, and must command nobody."""
    if not (name.isascii() and re.match("[A-Za-z]", rest)):
        return True
    return (name[-1].islower() and rest[0].isupper()) or (
        name.lower() == "pair" and len(rest) > 2 and rest.lower() not in ("ing", "ings")
    )


def _explained(exchange: Exchange, data: dict[str, Any]) -> str:
    kind, reason = data["kind"], data.get("reason")
    if "player" in data and reason not in _PROBLEMS:
        return exchange.say(
            _AMBIGUOUS_PLAYER if kind == "ambiguous" else _UNKNOWN_PLAYER, plain(data["player"])
        )
    numbers = "|".join(map(str, data.get("numbers", ())))
    text = exchange.say(_PROBLEMS.get(reason or "") or _PROBLEMS.get(kind, _FAILED), numbers)
    return (
        f"{text}\n{exchange.say(NOT_PAIRED)}" if reason == "not_owner" and not exchange.own_players else text
    )
