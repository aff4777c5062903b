"""Follows a player's line through the running daemon, as far as the agent that should answer it."""

from bridge.access.bindings import prefix_of
from bridge.app.check.report import Report
from bridge.base.config.settings import Config
from bridge.base.methods import BindingRow, DaemonStatus
from bridge.base.troubles import IN_CLEAR

BOTS = ("astrbot", "nekro")  # The clients that `setup` makes. Any other need not be a bot.

_SOUND = ("正在运行，存储正常", "it runs, and its store is sound")
_LACKS_SERVER = ("它的配置里还没有服务器 {names}", "it runs without the server {names}")
_RESTART = ("请用这份配置重启它", "restart it with this config")
_NO_STORE = ("{error}", "{error}")
_MEND_STORE = (
    "存储能写入之前，机器人收不到任何对话",
    "until the store can be written, no line reaches an agent",
)
_NO_HTTP = ("它没有监听 {address}，机器人连不上", "it does not listen on {address}, so no bot can reach it")
_MEND_HTTP = (
    "如果 [http] 是新加的，请重启它，否则请看它的日志",
    "restart it if [http] is new, and else see its log for why it cannot have that address",
)
_BOT_IS_HERE = ("机器人 {client} 已连接", "the bot {client} is connected")
_BOT_IS_AWAY = ("机器人 {client} 没有连接", "the bot {client} is not connected")
_START_BOT = (
    "请启动或重启机器人 {client}；还不行就看它的日志",
    "start the bot that is the client {client}, or restart it; if that does not help, see its log",
)
_CLIENT = ("客户端 {client} 没有使用 TLS", "the client {client} uses no TLS")
_NO_VOICE = (
    "还没有聊天开启对话，游戏里没有人回答玩家",
    "no chat has a voice, so no agent answers players in the game",
)
_PAIR = ("请每位玩家在群里发送 /maid pair 游戏名", "each player types /maid pair HIS_GAME_NAME in the group")
_ADD_BOT = (
    "请接上机器人：maidlink setup --astrbot 文件夹（或 --nekro）",
    "add a bot with maidlink setup --astrbot FOLDER (or --nekro), "
    "or run: maidlink bind CHAT --owner PLAYER --voice",
)
_NO_MAID = (
    "聊天 {chat} 现在不替任何女仆回答；见 maidlink bindings",
    "the chat {chat} answers for no maid now; see: maidlink bindings",
)
_UNFOLLOWED = ("没有程序接收聊天 {chat} 的对话", "nobody follows the lines of the chat {chat}")
_START_AGENT = (
    "请启动接收它的程序，或用 --no-voice 重新绑定",
    "start the agent that reads them, or bind it with --no-voice",
)
_OR_A_BOT = (
    _START_AGENT[0] + "。如果它是给机器人用的，名字应该是 {bot}{chat}",
    _START_AGENT[1] + ". If it was meant for a bot, its name is {bot}{chat}",
)
_FOLLOWED = ("聊天 {chat} 的对话有程序接收", "the lines of the chat {chat} are followed")
_UNANSWERED = (
    _FOLLOWED[0]
    + "，但启动以来有 {unanswered} 句没有回答，{declined} 句被拒绝；一直这样的话，请看机器人的日志和模型",
    _FOLLOWED[1] + ", but since the daemon started {unanswered} got no answer and {declined} were declined; "
    "if that goes on, look at the agent's log and its model",
)


def check_daemon(config: Config, status: DaemonStatus, bindings: list[BindingRow], report: Report) -> None:
    """It ends at the first broken step, since the later ones would only repeat that."""
    if missing := [name for name in config.servers if name not in status["servers"]]:
        report.say("warn", _LACKS_SERVER, _RESTART, names=", ".join(missing))
    elif error := status.get("store_error"):
        report.say("FAIL", _NO_STORE, _MEND_STORE, error=error)
    elif config.http and not status.get("http"):
        report.say("FAIL", _NO_HTTP, _MEND_HTTP, address=config.http.address)
    else:
        report.say("ok", _SOUND)
        _check_clients(config, status, report)
        _check_voices(config, status, bindings, report)


def _check_clients(config: Config, status: DaemonStatus, report: Report) -> None:
    followed = {bot["client"]: bot["followed"] for bot in status.get("bots", [])}
    for name in (client.name for client in config.clients):
        if followed.get(name):
            report.say("ok", _BOT_IS_HERE, client=name)
        elif name in followed or name in BOTS:
            report.say("warn", _BOT_IS_AWAY, _START_BOT, client=name)
        if name in status.get("in_clear", []):
            report.say("warn", _CLIENT, IN_CLEAR, client=name)


def _check_voices(config: Config, status: DaemonStatus, bindings: list[BindingRow], report: Report) -> None:
    clients = {f"{client.name}/": client.name for client in config.clients}
    if not status["voices"]:
        report.say("warn", _NO_VOICE, _PAIR if clients else _ADD_BOT)
    with_maids = {each["chat"] for each in bindings if each["voice_in_effect"] and each["maids"]}
    for voice in status["voices"]:
        chat, unanswered, declined = voice["chat"], voice["unanswered"], voice["declined"]
        if chat not in with_maids:
            report.say("warn", _NO_MAID, chat=chat)
        elif not voice["followed"]:
            client = clients.get(prefix_of(chat))
            cure = _START_BOT if client else _OR_A_BOT if clients else _START_AGENT
            report.say("FAIL", _UNFOLLOWED, cure, chat=chat, client=client, bot=next(iter(clients), ""))
        elif unanswered or declined:
            report.say("warn", _UNANSWERED, chat=chat, unanswered=unanswered, declined=declined)
        else:
            report.say("ok", _FOLLOWED, chat=chat)
