"""Commands about chats and plugins."""

from collections.abc import Iterator
from typing import Any

import click

from bridge.app.cli.output import daemon_command, show, table
from bridge.base import methods
from bridge.base.methods import results
from bridge.base.text import listed, one_line

maid_option = click.option("--maid", help="A maid, by name or UUID.")
owner_option = click.option("--owner", help="All of this player's maids, now and later.")


def _subject(binding: results.BindingRow) -> str:
    return binding["name"] or binding.get("maid") or binding["owner"]


def _voice(binding: results.BindingRow) -> str:
    if not binding["voice"]:
        return "no"
    if not binding["voice_in_effect"]:
        return "lost"
    return "partly" if "voice_lost_to" in binding else "yes"


def _notes(binding: results.BindingRow) -> Iterator[str]:
    subject = _subject(binding) + ("" if "maid" in binding else "'s maids")
    if binding.get("lapsed"):
        yield f"{subject} got another owner, so its control and voice have lapsed; bind again to renew them"
    if taken := binding.get("voice_taken_from"):
        yield f"it has taken the voice of {subject} from {listed(filter(None, taken))}"
    if holders := binding.get("voice_lost_to"):
        some = "some of " if binding["voice_in_effect"] else ""
        yield f"the voice of {some}{subject} is with {listed(filter(None, holders))}"
    elif _voice(binding) == "lost":
        yield f"its client has no control over {subject}, so it cannot have the voice"


def _render_bindings(bindings: list[results.BindingRow]) -> str:
    rows = (
        (
            each["chat"],
            "maid" if "maid" in each else "owner",
            _subject(each),
            each["access"],
            _voice(each),
            "yes" if each["share"] else "no",
            len(each["maids"]),
        )
        for each in bindings
    )
    if not bindings:
        return "No bindings."
    notes = (one_line(f"{each['chat']}: {note}") for each in bindings for note in _notes(each))
    return "\n".join([table(["CHAT", "KIND", "NAME", "ACCESS", "VOICE", "PLACES", "MAIDS"], rows), *notes])


@daemon_command
@click.argument("chat")
@maid_option
@owner_option
@click.option("--access", type=click.Choice(["read", "control"]), help="What the chat may do. Default: read.")
@click.option(
    "--voice/--no-voice", default=None, help="Whether the chat answers for those maids in the game."
)
@click.option("--if-free", is_flag=True, default=None, help="With --voice: do not take it from another chat.")
@click.option("--share/--no-share", default=None, help="Whether the chat sees those maids' places.")
def bind(socket: str | None, as_json: bool, **params: Any) -> None:
    """Make a chat about a maid, or about all of a player's maids.

    A bot's chats are its own. To bind one, put the name of its HTTP client in front: CLIENT/CHAT.

    \b
    Examples:
      maidlink bind my-chat --maid 博丽灵梦 --access control
      maidlink bind bot/my-chat --owner Steve --voice
    """
    show(socket, as_json, _render_bindings, methods.Bind(**params))


@daemon_command
@click.argument("chat")
@maid_option
@owner_option
def unbind(socket: str | None, as_json: bool, **params: Any) -> None:
    """Undo a bind.

    \b
    Example:  maidlink unbind my-chat --owner Steve
    """
    show(socket, as_json, _render_bindings, methods.Unbind(**params))


@daemon_command
@click.argument("chat", required=False)
def bindings(socket: str | None, as_json: bool, **params: Any) -> None:
    """List which maids the chats are about.

    \b
    Example:  maidlink bindings my-chat
    """
    show(socket, as_json, _render_bindings, methods.Bindings(**params))


def _render_pairings(pairings: list[results.PairingRow]) -> str:
    rows = (
        (
            each["client"] or "-",
            each["account"],
            each["nickname"],
            each["player_name"],
            each["world"] or "all",
        )
        for each in pairings
    )
    return table(["CLIENT", "ACCOUNT", "NICKNAME", "PLAYER", "WORLD"], rows) if pairings else "No pairings."


@daemon_command
@click.argument("chat")
@click.argument("account")
@click.argument("player")
@click.option("--nickname", help="The account's, which the game shows him.")
@click.option("--private", is_flag=True, default=None, help="CHAT is that account's private one.")
def pair(socket: str | None, as_json: bool, **params: Any) -> None:
    """Ask to pair a chat account with a player, who agrees in the game. A bot does this for /maid pair.

    \b
    Example:  maidlink pair my-chat qq:10001 Steve
    """
    steps = "Within 5 minutes, {player_name} must type /maidlink pair {code} and then /maidlink confirm."
    show(socket, as_json, lambda result: steps.format(**result), methods.Pair(**params))


@daemon_command
@click.option("--account", help="A chat account, as platform:id.")
@click.option("--player", help="All of this player's accounts.")
def unpair(socket: str | None, as_json: bool, **params: Any) -> None:
    """End pairings in every bot, and undo what they made.

    \b
    Example:  maidlink unpair --player Steve
    """

    def render(result: results.UnpairResult) -> str:
        lines = ["Unpaired:", _render_pairings(result["unpaired"])]
        if result["still_bound"]:
            lines.append(f"Other bindings keep his maids visible in: {listed(result['still_bound'])}")
        return "\n".join([*lines, "A bot's setting players still lists him."] if result["listed"] else lines)

    show(socket, as_json, render, methods.Unpair(**params))


@daemon_command
@click.argument("chat", required=False)
def pairings(socket: str | None, as_json: bool, **params: Any) -> None:
    """List which chat account is which player.

    \b
    Example:  maidlink pairings
    """
    show(socket, as_json, _render_pairings, methods.Pairings(**params))


@daemon_command
@click.argument("chat")
@click.argument("words", nargs=-1)
@click.option("--account", default="cli:admin", help="Who types it, as platform:id.")
@click.option("--private", is_flag=True, help="Only he reads the reply.")
@click.option("--admin", is_flag=True, help="He is an admin of the bot.")
@click.option("--language", type=click.Choice(["zh", "en"]), help="Of the reply. Default: en.")
def chat_command(socket: str | None, as_json: bool, words: tuple[str, ...], **params: Any) -> None:
    """Answer a /maid line as if it were typed in a chat. Bots do this.

    \b
    Example:  maidlink chat-command my-chat --admin bind owner Steve
    """
    show(socket, as_json, lambda reply: reply["text"], methods.ChatCommand(line=" ".join(words), **params))


@daemon_command
@click.argument("chat", required=False)
def plugins(socket: str | None, as_json: bool, **params: Any) -> None:
    """List the plugins, with their calls, failures and time. With CHAT, also who is asleep there.

    \b
    Example:  maidlink plugins my-chat
    """

    def state(plugin: results.PluginInfo) -> str:
        if not plugin["loaded"]:
            return "failed"
        if plugin["turns_left"] is None:
            return "sleeps" if plugin["allow_sleep"] else "on"
        return f"awake for {plugin['turns_left']}" if plugin["turns_left"] else "asleep"

    def render(plugins: list[results.PluginInfo]) -> str:
        rows = (
            (
                each["module_name"] or each["source"],
                state(each),
                each["calls"],
                each["failures"],
                f"{each['seconds'] * 1000:.1f} ms",
            )
            for each in plugins
        )
        errors = [one_line(f"{p['module_name'] or p['source']}: {p['error']}") for p in plugins if p["error"]]
        return "\n".join([table(["PLUGIN", "STATE", "CALLS", "FAILURES", "TIME"], rows), *errors])

    show(socket, as_json, render, methods.Plugins(**params))


@daemon_command
@click.argument("chat")
@click.argument("plugin")
@click.argument("turns", type=int)
def wake(socket: str | None, as_json: bool, **params: Any) -> None:
    """Let a sleeping plugin inject into a chat for some turns. 0 puts it back to sleep.

    \b
    Example:  maidlink wake my-chat recipes 5
    """
    show(socket, as_json, "{0[plugin]} is awake for {0[turns]} turns.".format, methods.Wake(**params))
