"""Every command. The help, the usage, the Chinese names and the advice after a slip all follow from here."""

from collections.abc import Awaitable, Callable
from difflib import get_close_matches
from functools import partial
from typing import Literal

from attrs import frozen

from bridge.base.words import Phrase, Words
from bridge.chat.commands import accounts, bindings, deeds, forget, line, orders, reads, settings
from bridge.chat.commands.exchange import Exchange, Misuse
from bridge.game.schemas.game_words import CHECK_WORK, COME, GO_HOME, SWITCH_FOLLOW, SWITCH_SIT

Group = Literal["read", "command", "player", "chat", "admin"]


@frozen
class Command:
    """`run` must use every word that it is given, or refuse."""

    name: str
    chinese: str
    group: Group
    run: Callable[[Exchange, list[str]], Awaitable[str]]
    takes: Phrase
    does: Phrase
    aliases: str = ""

    def usage(self, words: Words) -> str:
        typed = f"{words.prefix}{self.name} {words.say(self.takes)}".strip()
        return words.named(typed, words.say(self.does))


_GROUPS: dict[Group, Phrase] = {
    "read": ("查看", "Ask"),
    "command": ("指挥", "Command"),
    "player": ("玩家", "Players"),
    "chat": ("管理员，或私聊里的玩家", "Admins, or a player in private"),
    "admin": ("管理员", "Admins"),
}
_FIRST_STEP = ("先发送 /maid.pair 你的游戏名。", "Start with /maid.pair and your name in the game.")
_MORE = ("用法：/maid.help 命令，如 /maid.help task", "For one command: /maid.help task")
_ABOUT_MAID = (
    "“女仆”可以是名字的一部分、几个名字、“全部”或一位玩家；只有一位时可以不写。",
    'MAID may be a part of her name, several names, "all" or a player. If you have one, leave it out.',
)


async def _help(exchange: Exchange, given: list[str]) -> str:
    words = exchange.words
    if line.bare(*given):
        if not (command := BY_NAME.get(line.keyword(*given))):
            raise Misuse(*given)
        return "\n".join([command.usage(words), *[words.say(_ABOUT_MAID)] * ("[MAID]" in command.takes[1])])
    lines = []
    for group, heading in _GROUPS.items():
        if group != "admin" or exchange.request.admin:
            listed = (each for each in COMMANDS if each.group == group and each.run is not _help)
            spelled = (words.say(("{1} {0}", "{0}"), each.name, each.chinese) for each in listed)
            lines.append(words.named(words.say(heading), words.joined(spelled)))
    return "\n".join([*[words.say(_FIRST_STEP)] * (not exchange.own_players), *lines, words.say(_MORE)])


_MAID = ("[女仆]", "[MAID]")
_MAID_PAGE = ("[女仆] [页码]", "[MAID] [PAGE]")
_PAGE = ("[页码]", "[PAGE]")
_SWITCH = ("[开|关]", "[on|off]")
_SWITCH_MAID = ("[开|关] [女仆]", "[on|off] [MAID]")

COMMANDS = (
    Command("help", "帮助", "read", _help, ("[命令]", "[COMMAND]"),
            ("命令一览", "the commands"), "幫助 菜单 说明"),
    Command("status", "状态", "read", reads.status, _MAID_PAGE,
            ("生命和工作", "health and task"), "狀態"),
    Command("where", "位置", "read", reads.where, _MAID_PAGE,
            ("她在哪里", "where she is"), "在哪 在哪里 坐标"),
    Command("bag", "背包", "read", reads.bag, _MAID_PAGE,
            ("她带着什么，背包空位和耐久", "her things, room and wear"), "物品 inventory"),
    Command("why", "为什么", "read", partial(deeds.without_arguments, CHECK_WORK), _MAID,
            ("她为什么不干活", "what keeps her from her task"), "为啥 為什麼 为什么不干活"),
    Command("history", "历史", "read", reads.history, ("[女仆] [小时数]", "[MAID] [HOURS]"),
            ("发生了什么", "what happened"), "歷史 记录"),
    Command("report", "收获", "read", reads.report, ("[女仆] [小时数]", "[MAID] [HOURS]"),
            ("她收集了多少东西", "what she has gathered"), "收穫 报告 汇报 统计"),
    Command("tasks", "工作列表", "read", reads.tasks, _PAGE,
            ("有哪些工作", "the tasks"), "任务列表"),
    Command("bindings", "绑定列表", "read", bindings.show, _PAGE,
            ("本聊天的绑定", "this chat's bindings"), "配对列表"),
    Command("task", "工作", "command", deeds.task, ("工作名 [女仆]", "TASK [MAID]"),
            ("切换工作，如 /maid.task 种地", "switch her task, as in /maid.task farm"), "任务"),
    Command("sit", "坐下", "command", partial(deeds.switch, SWITCH_SIT, "sit"), _SWITCH_MAID,
            ("坐下或起来", "sit down or get up")),
    Command("stand", "起来", "command", partial(deeds.without_arguments, SWITCH_SIT, sit=False), _MAID,
            ("不再坐着", "get up"), "起來 站起来 起立 取消坐下"),
    Command("follow", "跟随", "command", partial(deeds.switch, SWITCH_FOLLOW, "follow"), _SWITCH_MAID,
            ("跟随主人；“关”会把她的家搬到她现在的位置",
             "follow her owner; off moves her home to where she stands"), "跟隨 跟着我 跟随我"),
    Command("come", "过来", "command", partial(deeds.without_arguments, COME), _MAID,
            ("传送到主人身边并跟随", "teleport to her owner, and follow him"), "過來 召回"),
    Command("home", "回家", "command", partial(deeds.without_arguments, GO_HOME), _MAID,
            ("回到她原来的家", "go back to the home that she had")),
    Command("schedule", "作息", "command", deeds.schedule, ("白班|夜班|全天 [女仆]", "day|night|all [MAID]"),
            ("她什么时候工作", "when she works"), "日程"),
    Command("say", "说", "command", deeds.say, ("[女仆：] 内容", "[MAID:] TEXT"),
            ("让她在游戏里对主人说一句话", "have her say something to her owner in the game"), "說 说话"),
    Command("at", "预约", "command", orders.at, ("时间 命令", "WHEN COMMAND"),
            ("以后再执行，如 /maid.at 每天天亮 工作 种地",
             "order it for later, as in /maid.at every dawn task farm"), "預約 定时"),
    Command("orders", "预约列表", "read", orders.show, _MAID,
            ("等待中的预约", "the orders that wait")),
    Command("cancel", "取消预约", "command", orders.cancel, ("编号", "NUMBER"),
            ("取消一条预约", "take an order back"), "取消"),
    Command("ok", "确认", "command", deeds.ok, ("[编号]", "[NUMBER]"),
            ("同意模型替你提出的命令", "allow what the model has asked for in your name"), "確認"),
    Command("pair", "配对", "player", accounts.pair, ("游戏名", "NAME"),
            ("证明你是哪位玩家，如 /maid.pair Steve",
             "prove which player you are, as in /maid.pair Steve"), "配對"),
    Command("unpair", "解除配对", "player", accounts.unpair, ("[玩家]", "[PLAYER]"),
            ("解除你的配对；管理员可以解除别人的",
             "undo your pairing; an admin may undo a member's"), "取消配对"),
    Command("share", "公开", "player", bindings.share, _SWITCH,
            ("让本聊天看到你的女仆的坐标", "let this chat see your maids' coordinates"), "公開 分享"),
    Command("forget", "忘记", "player", forget.forget, ("全名|对话|世界 世界名", "NAME|talk|world WORLD"),
            ("永久删除一位已离开的女仆、你的对话或一个旧世界",
             "erase a departed maid, your talk, or an old world"), "忘記"),
    Command("alerts", "提醒", "chat", settings.alerts, ("[关|文字|模型] [种类]", "[off|text|agent] [KINDS]"),
            ("出事时提醒", "be told when something happens")),
    Command("voice", "对话", "chat", settings.voice, _SWITCH,
            ("在游戏里和女仆对话", "talk with the maids in the game"), "對話"),
    Command("greet", "问候", "chat", settings.greet, _SWITCH,
            ("主人上线时女仆先打招呼", "a maid greets her owner when he logs in"), "問候"),
    Command("list", "列表", "admin", reads.list_maids, _PAGE,
            ("所有女仆", "all maids")),
    Command("bind", "绑定", "admin", bindings.bind, ("主人 玩家|女仆 [控制]", "owner PLAYER|MAID [control]"),
            ("绑定本聊天；加上“控制”，这里的所有人都能指挥",
             "bind this chat; with control, anybody here may command"), "綁定"),
    Command("unbind", "解绑", "admin", bindings.unbind, ("[主人 玩家|女仆]", "[owner PLAYER|MAID]"),
            ("解除绑定", "undo a binding, or all"), "解除绑定 取消绑定"),
)  # fmt: skip
CAN_WAIT = ("task", "sit", "stand", "follow", "come", "home", "schedule", "why", "say")
BY_NAME = {name: each for each in COMMANDS for name in (each.name, each.chinese, *each.aliases.split())}


def nearest(word: str) -> Command | None:
    close = get_close_matches(word, BY_NAME, 1, 0.6 if word.isascii() else 0.5)
    return BY_NAME[close[0]] if close else None
