"""Follows a player's line through the running daemon, as far as the agent that should answer it."""

from bridge.access.bindings import prefix_of
from bridge.app.check.report import Report
from bridge.base.config.settings import Config
from bridge.base.methods.results import BindingRow, DaemonStatus, VoiceStatus


def check_daemon(config: Config, status: DaemonStatus, bindings: list[BindingRow], report: Report) -> None:
    """It ends at the first broken step, since the later ones would only repeat that."""
    if missing := [name for name in config.servers if name not in status["servers"]]:
        report.add("warn", f"it runs without the server {', '.join(missing)}; restart it with this config")
        return
    if error := status.get("store_error"):
        report.add("FAIL", f"{error}. Until the store can be written, no line reaches an agent")
    elif config.http and not status.get("http"):
        report.add(
            "FAIL",
            f"it does not listen on {config.http.address}, so no bot can reach it; "
            "restart it if [http] is new, and else see its log for why it cannot have that address",
        )
    else:
        report.add("ok", "it runs, and its store is sound")
        _check_voices(config, status, bindings, report)


def _check_voices(config: Config, status: DaemonStatus, bindings: list[BindingRow], report: Report) -> None:
    if not (voices := status["voices"]):
        report.add(
            "warn",
            "no chat has a voice, so no agent answers players in the game; "
            "turn it on in the bot's chat, or run: maidlink bind CHAT --owner PLAYER --voice",
        )
        return
    with_maids = {each["chat"] for each in bindings if each["voice_in_effect"] and each["maids"]}
    clients = {f"{client.name}/": client.name for client in config.clients}
    for voice in voices:
        chat = voice["chat"]
        if chat not in with_maids:
            report.add("warn", f"the chat {chat} answers for no maid now; see: maidlink bindings")
        elif not voice["followed"]:
            report.add("FAIL", f"nobody follows the lines of the chat {chat}; {_cure(chat, clients)}")
        else:
            _judge_answers(voice, report)


def _cure(chat: str, clients: dict[str, str]) -> str:
    if client := clients.get(prefix_of(chat)):
        return f"start the bot that is the client {client}, and check the daemon's address and token in it"
    cure = "start the agent that reads them, or bind it with --no-voice"
    return cure + (f". If it was meant for a bot, its name is {next(iter(clients))}{chat}" if clients else "")


def _judge_answers(voice: VoiceStatus, report: Report) -> None:
    text = f"the lines of the chat {voice['chat']} are followed"
    if voice["unanswered"] or voice["declined"]:
        report.add(
            "warn",
            f"{text}, but since the daemon started {voice['unanswered']} got no answer and "
            f"{voice['declined']} were declined; if that goes on, look at the agent's log and its model",
        )
    else:
        report.add("ok", text)
