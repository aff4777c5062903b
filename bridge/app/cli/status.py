"""How `maidlink status` shows the daemon at a glance."""

import time
from collections.abc import Iterable, Sequence
from functools import partial

from bridge.app.cli.output import age, table, tick_rate
from bridge.base.methods import DaemonStatus
from bridge.base.text import one_line
from bridge.base.troubles import STATES, translated
from bridge.base.words import Phrase, at_the_terminal

RECENT_SHOWN = 10

_SERVERS = ("服务器 状态 协议 女仆 数据延迟 刻/秒 序号", "SERVER STATE DIALECT MAIDS AGE TICKS/S SEQ")
_BOTS = ("机器人 已连接 待发消息", "BOT CONNECTED WAITING")
_VOICES = ("对话 有人接收 未回答 被拒绝", "VOICE FOLLOWED UNANSWERED DECLINED")
_COMMANDS = ("时间 来自 女仆 结果 用时 命令", "TIME WHO MAID OUTCOME TOOK COMMAND")
_YES, _NO, _NOBODY = ("是", "yes"), ("否", "NO"), ("没有", "NOBODY")
_ERROR, _EARLIER = ("{}：错误：{}", "{}: error: {}"), ("{}：之前：{}", "{}: earlier: {}")
_WORLDS = ("{}：它的存档，最近的在前：{}", "{}: its worlds, the latest first: {}")
_WORLD = ("{}（{} 位女仆）", "{} ({} maids)")
_NO_ADDRESS = ("正在等待它的地址", "waiting for its address")


def render(status: DaemonStatus) -> str:
    words = at_the_terminal()

    def add_table(header: Phrase, rows: Iterable[Sequence[object]]) -> None:
        if listed := list(rows):
            lines.extend(["", table(words.say(header).split(), listed)])

    say, servers = words.say, status["servers"].items()
    rows = (
        (
            name,
            say(STATES[each["state"]]),
            each["dialect"],
            each["maids"],
            age(each["age"]),
            tick_rate(each),
            each["seq"],
        )
        for name, each in servers
    )
    lines = [table(say(_SERVERS).split(), rows)]
    for name, server in servers:
        told = partial(translated, words, server=name, release=status["version"])
        if error := server["last_error"]:
            lines.append(say(_EARLIER if server["state"] == "live" else _ERROR, name, told(error)))
        problems = [*server["problems"], *filter(None, [server.get("upgrade")])]
        lines += (words.named(name, one_line(told(problem))) for problem in problems)
        if len(worlds := server.get("worlds", [])) > 1:
            named = (say(_WORLD, each["world"], each["maids"]) for each in reversed(worlds))
            lines.append(say(_WORLDS, name, words.joined(named)))
    if status["store_error"]:
        lines.append(status["store_error"])
    if "listen" in status:
        lines.append(f"listen: {status['listen']}")
    if "http" in status:
        lines.append(f"http: {status['http'] or say(_NO_ADDRESS)}")
    bots = status.get("bots", [])
    add_table(
        _BOTS, ((each["client"], say(_YES if each["followed"] else _NO), each["waiting"]) for each in bots)
    )
    voices = (
        (each["chat"], say(_YES if each["followed"] else _NOBODY), each["unanswered"], each["declined"])
        for each in status["voices"]
    )
    add_table(_VOICES, voices)
    commands = (
        (
            time.strftime("%H:%M:%S", time.localtime(each["at"])),
            " ".join(filter(None, [each["who"], each.get("chat"), each.get("player")])),
            each["name"],
            each["code"],
            f"{each['seconds'] * 1000:.0f} ms",
            f"{each['tool']} {each['args']}",
        )
        for each in status["commands"][-RECENT_SHOWN:]
    )
    add_table(_COMMANDS, commands)
    return "\n".join(lines)
