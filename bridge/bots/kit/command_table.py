"""Every command that people can type, and the one way to run it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from . import admin_commands as admin
from . import orders, reports
from .bot import Sender
from .daemon import Problem
from .kit import Kit
from .replies import Refusal, explain
from .text import inert, keyword


@dataclass(frozen=True)
class Command:
    description: str
    run: Callable[[Kit, Sender, list[str]], Awaitable[str]]
    for_admins: bool = False


@dataclass(frozen=True)
class Reply:
    text: str
    failed: bool = False


async def _help(kit: Kit, sender: Sender, given: list[str]) -> str:
    return kit.words.say("help")


async def _pair(kit: Kit, sender: Sender, given: list[str]) -> str:
    return await kit.pairing.pair(sender, " ".join(given))


async def _unpair(kit: Kit, sender: Sender, given: list[str]) -> str:
    return await kit.pairing.unpair(sender)


COMMANDS = {
    "help": Command("命令一览 / List the commands", _help),
    "status": Command("女仆的状态 / How this chat's maids are", reports.status),
    "where": Command("女仆在哪里 / Where the maids are", reports.where),
    "history": Command("发生了什么 / What happened", reports.history),
    "tasks": Command("有哪些工作 / List the tasks", reports.tasks),
    "bindings": Command("本聊天的绑定 / This chat's bindings", reports.bindings),
    "task": Command("切换工作 / Switch a maid's task", partial(orders.give, "task")),
    "sit": Command("坐下或起来 / Have a maid sit down or get up", partial(orders.give, "sit")),
    "follow": Command("跟随或留下 / Have a maid follow or stay", partial(orders.give, "follow")),
    "schedule": Command("切换作息 / Set when a maid works", partial(orders.give, "schedule")),
    "pair": Command("证明你是哪位玩家 / Prove which player you are", _pair),
    "unpair": Command("解除配对 / Undo your pairing", _unpair),
    "list": Command("列出女仆 / List the maids", admin.list_maids, for_admins=True),
    "bind": Command("绑定女仆 / Bind this chat", admin.bind, for_admins=True),
    "unbind": Command("解除绑定 / Unbind this chat", admin.unbind, for_admins=True),
    "alerts": Command("出事时提醒 / Be told when something happens", admin.set_alerts, for_admins=True),
    "voice": Command("游戏内对话 / Talk with the maids in the game", admin.set_voice, for_admins=True),
    "greet": Command("上线时问候 / Have maids greet their owners", admin.set_greet, for_admins=True),
}


async def run_command(kit: Kit, name: str, sender: Sender, line: str = "") -> Reply:
    """`line` is all that follows the name. A name that is no command gets the help."""
    if not (command := COMMANDS.get(keyword(name) or "help")):
        return Reply(kit.words.say("help"), failed=True)
    if command.for_admins and not sender.is_admin:
        return Reply(kit.words.say("admins_only"), failed=True)
    try:
        return Reply(inert(await command.run(kit, sender, line.split())))
    except Refusal as refusal:
        return Reply(inert(str(refusal)), failed=True)
    except Problem as problem:
        return Reply(inert(explain(kit.words, problem)), failed=True)
