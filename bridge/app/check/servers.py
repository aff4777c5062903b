"""Checks the servers of a config, beside a daemon that may be using them."""

from functools import partial

import trio

from bridge.app.check import endpoint
from bridge.app.check.daemon import check_daemon
from bridge.app.check.report import Report
from bridge.base.client import Client
from bridge.base.config.settings import Config, ServerConfig, public_url
from bridge.base.dialects import DIALECTS
from bridge.base.errors import MaidlinkError
from bridge.base.methods import BindingRow, Bindings, DaemonStatus, ServerStatus, Status
from bridge.base.troubles import STATES, TWO_GAMES, translated
from bridge.base.words import ENGLISH

_NO_SERVER = ("配置里没有服务器", "the config has no server")
_ADD_GAME = ("请运行 maidlink setup 游戏文件夹", "run: maidlink setup GAME_FOLDER")
_DIALS_IN = ("由模组连入", "its mod dials in")
_NOT_LOADED = (
    "没有检查：运行中的 maidlink 还没有这个服务器",
    "not checked: the running daemon does not have this server yet",
)
_NOT_CHECKED = (
    "没有检查：maidlink 没有运行",
    "not checked: start the daemon, or take its place with maidlink check --listen",
)
_NOT_RUNNING = ("它没有运行，机器人什么都收不到", "it is not running, so no agent gets anything")
_START = ("请运行 {command}", "start the daemon with: {command}")
_LIVE = ("连接正常，有 {maids} 位女仆", "the running daemon's link is live, with {maids} maids")
_NO_GAME = ("游戏还没有连入", "no game has dialled in yet")
_START_GAME = (
    "请启动游戏；如果已经开着，在游戏里输入 /maidlink 查看原因",
    "start the game; if it runs, /maidlink in it says why it has no link",
)
_NOT_LIVE = ("连接的状态是“{state}”{cause}", "the running daemon's link is {state}{cause}")
_SPARED = (
    "完整的测试可能会断开现有的连接；仍要测试请运行 maidlink check {url}",
    "the full test could cost the daemon its link; to run it anyway: maidlink check {url}",
)


def check_config(config: Config, report: Report, start_command: str = "maidlink start") -> None:
    if not config.servers:
        report.say("FAIL", _NO_SERVER, _ADD_GAME)
    # The system's daemon has its socket where systemd says, and so not where this user's would be.
    status, bindings = _ask_daemon(str(config.socket)) or _ask_daemon(None) or (None, [])
    links = status["servers"] if status else {}
    for server in config.servers.values():
        url = server.url and public_url(server.url)
        report.begin(server.name, url or report.words.say(_DIALS_IN))
        link = links.get(server.name)
        if link and link.get("url") != url:
            link = None
        if server.url and not (link and _would_disturb(link)):
            trio.run(endpoint.check, server, report)
        elif status and link:
            _report_link(server.name, link, status["version"], report)
        else:
            report.say("warn", _NOT_LOADED if status else _NOT_CHECKED)
    report.begin(None, str(config.socket))
    if status:
        check_daemon(config, status, bindings, report)
    else:
        report.say("warn", _NOT_RUNNING, _START, command=start_command)


def check_url(server: ServerConfig, report: Report) -> None:
    running = _ask_daemon(None)
    for name, link in running[0]["servers"].items() if running else ():
        if link.get("url") == public_url(server.url or "") and _would_disturb(link):
            report.add(
                "warn", f"the running daemon uses this game as {name}, and may lose its link for a while"
            )
    trio.run(endpoint.check, server, report)


def _ask_daemon(socket: str | None) -> tuple[DaemonStatus, list[BindingRow]] | None:
    try:
        with Client(socket) as client:
            return client.perform(Status()), client.perform(Bindings())
    except MaidlinkError:
        return None


def _would_disturb(link: ServerStatus) -> bool:
    return link["state"] != "connecting" and not DIALECTS[link["dialect"]].serves_many


def _report_link(name: str, link: ServerStatus, release: str, report: Report) -> None:
    """The daemon's own view, in place of a second connection."""
    told = partial(translated, report.words, server=name, release=release)
    if link["state"] == "live":
        report.say("ok", _LIVE, maids=link["maids"])
    elif link["state"] == "connecting" and not link.get("last_error"):
        report.say("wait", _NO_GAME, _START_GAME)
    else:
        cause = f": {told(error)}" if (error := link.get("last_error")) else ""
        cure = _START_GAME if link["state"] == "connecting" else None
        report.say("FAIL", _NOT_LIVE, cure, state=report.words.say(STATES[link["state"]]), cause=cause)
    for problem in [*link.get("problems", []), *filter(None, [link.get("upgrade")])]:
        report.add("FAIL" if problem == ENGLISH.say(TWO_GAMES) else "warn", told(problem))
    if url := link.get("url"):
        report.say("warn", _SPARED, url=url)
