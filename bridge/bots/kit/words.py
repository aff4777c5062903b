"""All that the plugin says to people, in Chinese and in English.

A command is written as `/maid.name` here, and shown in the way in which the bot takes it.
"""

from collections.abc import Iterable
from typing import Any

from .bot import Bot
from .text import plain

_HELP = (
    """/maid.status [女仆] [页码]：工作和生命
/maid.where [女仆] [页码]：在哪里
/maid.history [女仆] [小时数]：发生了什么
/maid.task 工作 [女仆]：切换工作，如 /maid.task 种地
/maid.tasks：有哪些工作
/maid.sit [开|关] [女仆]：坐下或起来
/maid.follow [开|关] [女仆]：跟随或留下
/maid.schedule 白班|夜班|全天 [女仆]：作息
/maid.bindings：本聊天的绑定
/maid.pair 配对码：证明你是哪位玩家；配对码用游戏里的 /maidlink pair 获得
/maid.unpair：解除配对
名字可以只写一部分；只有一位女仆时可以不写；写“全部”就是你所有的女仆。
机器人的管理员：
/maid.list：所有女仆
/maid.bind 主人 玩家 [控制]，或 /maid.bind 女仆 [控制]
/maid.unbind [主人 玩家 | 女仆]
/maid.alerts 关|文字|模型：出事时提醒
/maid.voice 开|关：在游戏里和女仆对话
/maid.greet 开|关：主人上线时女仆先打招呼""",
    """/maid.status [MAID] [PAGE]: task and health
/maid.where [MAID] [PAGE]: where she is
/maid.history [MAID] [HOURS]: what happened
/maid.task TASK [MAID]: switch her task, as in /maid.task farm
/maid.tasks: the tasks
/maid.sit [on|off] [MAID]: sit down or get up
/maid.follow [on|off] [MAID]: follow or stay
/maid.schedule day|night|all [MAID]: when she works
/maid.bindings: this chat's bindings
/maid.pair CODE: prove which player you are, with the code from /maidlink pair in the game
/maid.unpair: undo that
MAID may be a part of her name, "all" for all your maids, or left out if you have one.
The bot's admins:
/maid.list: all maids
/maid.bind owner PLAYER [control], or /maid.bind MAID [control]
/maid.unbind [owner PLAYER | MAID]
/maid.alerts off|text|agent: be told when something happens
/maid.voice on|off: talk with the maids in the game
/maid.greet on|off: a maid greets her owner when he logs in""",
)

WORDS = {
    "help": _HELP,
    "usage": ("用法：{}", "Usage: {}"),
    "comma": ("、", ", "),
    "named": ("{}：{}", "{}: {}"),
    "noted": ("{}（{}）", "{} ({})"),
    "page": ("第 {}/{} 页。下一页：{}", "Page {} of {}. Next: {}"),
    "last_page": ("第 {0}/{0} 页。", "Page {0} of {0}."),
    "days": ("{} 天前", "{} days ago"),
    "hours": ("{} 小时前", "{} h ago"),
    "minutes": ("{} 分钟前", "{} min ago"),
    "seconds": ("{} 秒前", "{} s ago"),
    # Problems, by their kind or reason.
    "down": ("连不上 maidlink，请稍后再试。", "maidlink cannot be reached. Try again later."),
    "unauthorized": (
        "maidlink 拒绝了令牌，请检查插件配置。",
        "maidlink refused the token. Check the plugin's config.",
    ),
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
    "error": (
        "出错了，请管理员查看 maidlink 的日志。",
        "That failed. The admin can see why in maidlink's log.",
    ),
    "admins_only": ("只有机器人的管理员可以用这条命令。", "Only the bot's admins may use that command."),
    "unbound": (
        "本聊天还没有绑定女仆。玩家可以用 /maid.pair，管理员可以用 /maid.bind。",
        "This chat is not bound to any maid. A player can use /maid.pair, and an admin /maid.bind.",
    ),
    "not_bound": ("本聊天没有绑定这位女仆。", "This chat is not bound to that maid."),
    "no_binding": (
        "本聊天没有这条绑定。/maid.bindings 会列出现有的；按主人绑定的要按主人解除。",
        "This chat has no such binding. /maid.bindings lists them; one to an owner is undone by owner.",
    ),
    "not_owner": ("只有她的主人可以在这里下命令。", "Only her owner may command her here."),
    "no_voice": ("本聊天不能替她说话。", "This chat does not have her voice."),
    "unknown_speaker": (
        "还不知道你是哪位玩家。请在游戏里输入 /maidlink pair，再在这里发送 /maid.pair 配对码。",
        "It is not known which player you are. Type /maidlink pair in the game, then /maid.pair CODE here.",
    ),
    "unknown_player": (
        "不认识玩家“{}”。请等他的女仆上线，或者把他写进 maidlink 配置的 [players]。",
        'No player is called "{}". Wait until a maid of his is loaded, or add him to [players].',
    ),
    "ambiguous_player": (
        "有多位玩家叫“{}”，请改用 UUID。",
        'Several players are called "{}". Give the UUID.',
    ),
    "not_found": ("没有找到这位女仆。现有：{}", "No maid is called that. There are: {}"),
    "nobody": ("没有符合的女仆。", "No maid fits."),
    "ambiguous": ("有多位女仆符合，请写明是哪位：{}", "Several maids fit. Say which: {}"),
    "unknown_task": ("没有“{}”这项工作。可选：{}", 'There is no task "{}". There are: {}'),
    "unknown_schedule": ("没有“{}”这种作息。可选：{}", 'There is no schedule "{}". There are: {}'),
    "other_command": ("这不是一项工作，请用 {}。", "That is not a task. Use {}."),
    "unsupported": ("这个游戏不支持这条命令。", "This game does not take that command."),
    # Maids and bindings.
    "no_maids": ("还没有见到任何女仆。", "No maids are known."),
    "game_down": (
        "连不上游戏 {}，那里的女仆只有旧数据。",
        "The game {} is not connected, so what is known of its maids is old.",
    ),
    "game_silent": (
        "游戏 {} 暂时没有回应，那里的女仆只有旧数据。",
        "The game {} is not answering, so what is known of its maids is old.",
    ),
    "unnamed_owner": ("玩家 {}", "player {}"),
    "state": ("{}：工作 {}，生命 {}", "{}: task {}, health {}"),
    "old": ("旧数据，{}", "old data, from {}"),
    "absent died": ("已死亡", "dead"),
    "absent unloaded": ("未加载", "unloaded"),
    "absent stored": ("已被收起", "stored"),
    "absent unseen": ("还没连上游戏", "the game has not been heard yet"),
    "absent otherwise": ("不在世界里", "not in the world"),
    "absent unknown": ("可能未加载、被收起或已死亡", "may be unloaded, stored or dead"),
    "tasks": ("可选的工作：{}", "Tasks: {}"),
    "read": ("只读", "read only"),
    "control": ("可控制", "control"),
    "voiced": ("游戏内对话", "voice"),
    "voice_lost": ("有女仆的对话由另一个聊天回答", "voice, but another chat answers for some or all"),
    "lapsed": (
        "她换了主人，要控制或对话请重新绑定",
        "her owner has changed; bind again for control or voice",
    ),
    "voice_taken": ("之前由另一个聊天回答。", "Until now another chat did."),
    "maids_of": ("{} 的所有女仆", "all maids of {}"),
    "count": ("{} 位", "{} now"),
    "forgotten": ("一位已过期的女仆 {}", "a maid who has expired, {}"),
    "bound": ("已绑定 {}（{}）。", "Bound to {} ({})."),
    "voice_again": (
        "要在游戏里和她对话，请再发送一次 /maid.voice 开。",
        "To answer for her in the game too, send /maid.voice on again.",
    ),
    "unbind": ("已解除绑定。", "Unbound."),
    "voice on": (
        "游戏内对话已开启：玩家在游戏里对这些女仆说的话，由本聊天的模型回答。",
        "Voice is on: this chat's model answers what players say to these maids in the game.",
    ),
    "voice off": ("游戏内对话已关闭。", "Voice is off."),
    "greet on": (
        "问候已开启：主人上线时，女仆会先打招呼。每次问候调用一次模型；"
        "每位玩家至少间隔 {:g} 分钟，每天最多 {} 次。",
        "Greetings are on: a maid speaks first when her owner logs in. Each costs a call of the model, "
        "so a player gets one in {:g} min at most, and this chat {} a day.",
    ),
    "greet off": ("问候已关闭。", "Greetings are off."),
    "greet_needs_voice": ("问候还需要 /maid.voice 开。", "They also need /maid.voice on."),
    "no_news": ("最近 {:g} 小时没有记录到什么事。", "Nothing was recorded in the last {:g} h."),
    "only_newest": ("记录太多，只统计了最近的。", "There is more; only the newest entries are counted."),
    # Pairing.
    "how_to_pair": (
        "请在游戏里输入 /maidlink pair，再在这里发送 /maid.pair 配对码。配对码有 8 个字符。",
        "Type /maidlink pair in the game, then /maid.pair CODE here. A code has 8 characters.",
    ),
    "wrong_code": (
        "配对码不对、已经用过，或者超过了 5 分钟。请在游戏里再输入一次 /maidlink pair。",
        "That code is wrong, used, or older than 5 minutes. Type /maidlink pair in the game again.",
    ),
    "too_many_tries": ("输错的次数太多，请 {} 分钟后再试。", "Too many wrong codes. Try again in {} min."),
    "paired": ("配对成功：你是玩家 {}。", "Paired: you are the player {}."),
    "pair_moved": ("之前配对这位玩家的账号已解除配对。", "The account that was this player is unpaired."),
    "pair_bound": (
        "你的女仆已绑定到本聊天：大家都能查看她们和她们的位置，只有你能下命令。",
        "Your maids are bound to this chat: all here can see how and where they are, and only you command.",
    ),
    "pair_unbound": ("但绑定没有完成：{}", "But binding your maids failed: {}"),
    "pair_ask_admin": (
        "要把你的女仆绑定到本聊天，请找管理员。",
        "An admin can bind your maids to this chat.",
    ),
    "pair_voice": (
        "要在游戏里和她对话，请在她的 AI 聊天设置里选择站点 maidlink。本聊天的模型会看到你对她说的话，"
        "也可能在这里提起。",
        "To talk with her in the game, choose the site maidlink in her AI chat settings. This chat's model "
        "sees what you say to her, and may repeat it here.",
    ),
    "pair_voice_elsewhere": (
        "你在游戏里对她们说的话，仍由另一个聊天回答。",
        "Another chat goes on answering what you say to them in the game.",
    ),
    "pair_listed": (
        "插件配置把你的账号设为玩家 {}，以配置为准。",
        "The plugin's config says that you are the player {}, and that goes first.",
    ),
    "unpaired": ("已解除和玩家 {} 的配对。", "You are no longer paired with the player {}."),
    "not_paired": ("你还没有配对。", "You are not paired."),
    # Outcomes of commands.
    "to_task": ("已切换到“{}”", "switched to {}"),
    "on_task": ("已经在做“{}”", "already on {}"),
    "to_schedule": ("作息已改为{}", "now on {}"),
    "sit True": ("坐下了", "sat down"),
    "sit False": ("起来了", "got up"),
    "follow True": ("开始跟随主人", "follows her owner"),
    "follow False": ("留在原地", "stays where she is"),
    "NO_CHANGE": ("本来就是这样", "nothing needed to change"),
    "MISSING_REQUIRED_ITEM": ("{}，但缺少必需的物品", "{}, but a required item is missing"),
    "PARTIAL_OK": ("{}，但部分条件不满足", "{}, but some requirements are missing"),
    "off_duty": ("现在不是她的工作时间", "she is off work now"),
    "is_sitting": ("她正坐着", "she is sitting"),
    "UNKNOWN": (
        "结果未知，命令可能已经执行，请用 /maid.status 确认",
        "the outcome is unknown, and it may have run; check with /maid.status",
    ),
    "OFFLINE": (
        "没有执行：她不在世界里，或者连不上游戏",
        "not done: she is not in the world, or the game is down",
    ),
    "BUSY": ("没有执行：等待的命令太多，请稍后再试", "not done: too much is waiting; try again"),
    "EXPIRED": ("没有执行：游戏太卡，命令已作废", "not done: the game was too slow, and dropped it"),
    "FORBIDDEN": ("没有执行：只有她的主人可以下命令", "not done: only her owner may command her"),
    "REJECTED": ("没有执行：游戏拒绝了", "not done: the game refused"),
    # Alerts.
    "alerts off": ("提醒已关闭。", "Alerts are off."),
    "alerts text": ("提醒已开启（文字）：{}。", "Alerts are on, as text: {}."),
    "alerts agent": ("提醒已开启（由模型转述）：{}。", "Alerts are on, told by the model: {}."),
    "alert_kinds": ("后面还可以写要提醒哪些事：{}", "After that you may say which: {}"),
    "kind died": ("死亡", "deaths"),
    "kind revived": ("复活", "revivals"),
    "kind hurt": ("重伤", "injuries"),
    "kind link": ("掉线", "outages"),
    "kind left": ("离开", "departures"),
    "kind arrived": ("出现", "arrivals"),
    "kind task": ("换工作", "tasks"),
    "kind missed": ("丢失", "losses"),
    "for_agent": (
        "Minecraft 里的消息，请简短地告诉大家：\n{}",
        "News from Minecraft. Tell the chat briefly:\n{}",
    ),
    "was_told": ("已经告诉大家：\n{}", "The chat has been told:\n{}"),
    "when": ("{}：{}", "{}: {}"),
    "times": ("{}（共 {} 次）", "{} ({} times)"),
    "also": ("还有：{}", "Also: {}"),
    "died": ("{}死了。", "{} died."),
    "hurt": ("{}受了重伤。", "{} is badly hurt."),
    "revived": ("{}复活了。", "{} was revived."),
    "seems_revived": (
        "{}好像复活了（按名字和主人推测）。",
        "{} seems to have been revived, by her name and owner.",
    ),
    "arrived": ("{}出现了。", "{} arrived."),
    "left": ("{}离开了：{}。", "{} left: {}."),
    "changed_task": ("{}改做“{}”了。", "{} switched to {}."),
    "link_down": ("连不上游戏 {} 了。", "The game {} is down."),
    "link_back": ("游戏 {} 恢复了。", "The game {} is back."),
    "missed": ("有些记录丢失了，可能漏掉了提醒。", "Some entries are lost, so alerts may be missing."),
    "health": ("生命：{:g}/{:g}。", "Health: {:g}/{:g}."),
    "cause": ("死因：{}。", "Cause: {}."),
    "by": ("攻击者：{}。", "By: {}."),
    "place": ("地点：{}。", "Place: {}."),
    "tombstone": ("墓碑：{}。", "Tombstone: {}."),
}


class Words:
    """In the language that the bot's settings have at the moment."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    @property
    def is_english(self) -> bool:
        return self._bot.settings().language.strip().lower().startswith("en")

    def say(self, word: str, *values: object) -> str:
        return WORDS[word][self.is_english].replace("/maid.", self.command("")).format(*values)

    def command(self, name: str) -> str:
        return self._bot.command_prefix + name

    def usage(self, name: str) -> str:
        lines = self.say("help").splitlines()
        return self.say("usage", next(line for line in lines if line.startswith(f"{self.command(name)} ")))

    def joined(self, parts: Iterable[str]) -> str:
        return self.say("comma").join(parts)

    def sentences(self, parts: Iterable[str]) -> str:
        return (" " if self.is_english else "").join(parts)

    def ago(self, seconds: float) -> str:
        for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
            if seconds >= 2 * size:
                return self.say(unit, int(seconds // size))
        return self.say("seconds", round(seconds))

    def owner_label(self, name: str | None, uuid: str | None) -> str:
        return plain(name, 40) if name else self.say("unnamed_owner", plain(uuid or "?")[:8])

    def maid_label(self, maid: Any) -> str:
        """Her name and her owner's, from a row or an entry."""
        name = plain(maid.get("handle") or maid["name"], 100)
        return self.say("noted", name, plain(maid["owner_name"], 40)) if maid.get("owner_name") else name
