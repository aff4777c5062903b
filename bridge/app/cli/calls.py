"""Commands that make a running daemon do something."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from bridge.app.cli import filters
from bridge.app.cli.output import daemon_command, show, table
from bridge.base import methods
from bridge.base.errors import Invalid
from bridge.base.jsontext import loads
from bridge.base.methods import results
from bridge.base.methods.declare import Method
from protocol.codes import ACCEPTED

as_player_option = click.option("--player", help="Act on behalf of this player.")
in_chat_option = click.option("--chat", help="Act among this chat's maids, and with its rights.")
timeout_option = click.option(
    "--timeout", type=float, help="Seconds to wait for the game. Default: the config's."
)


def _command_options(command: Callable[..., None]) -> Callable[..., None]:
    when = click.option("--when", help="Order it for later: loaded, 10m, 20:00, dawn, 'every dusk', hurt, …")
    return when(timeout_option(in_chat_option(as_player_option(filters.owner(command)))))


def _is_argument(word: str) -> bool:
    return "=" in word or word.lstrip().startswith("{")


def _arguments(words: Sequence[str]) -> dict[str, Any]:
    args: dict[str, Any] = {}
    for word in words:
        if not _is_argument(word):
            raise Invalid(f"the argument {word!r} must be NAME=VALUE, as in task_id=farm, or a JSON object")
        if word.lstrip().startswith("{"):
            args |= loads(word)
        else:
            name, _, args[name] = word.partition("=")
    return args


def _show_outcome(socket: str | None, as_json: bool, request: Method[results.CallResult]) -> None:
    result = show(socket, as_json, "{0[code]}: {0[text]}".format, request)
    sys.exit(result["code"] not in ACCEPTED)


@daemon_command
@click.argument("words", nargs=-1, required=True, metavar="[MAID] TOOL [ARGUMENTS]...")
@_command_options
def call(socket: str | None, as_json: bool, words: tuple[str, ...], **params: Any) -> None:
    """Run a tool for a maid, and wait for the outcome.

    MAID may be left out where only one can be meant. ARGUMENTS are NAME=VALUE pairs, or a JSON object. The
    exit status is 0 only if the game acted.

    \b
    Examples:
      maidlink call 灵梦 switch_work_task task_id=种地
      maidlink call switch_sit '{"sit": true}' --player Alex
    """
    maid = None
    if len(words) > 1 and not _is_argument(words[1]):
        maid, words = words[0], words[1:]
    request = methods.Call(maid=maid, tool=words[0], args=_arguments(words[1:]), **params)
    _show_outcome(socket, as_json, request)


@daemon_command
@click.argument("tool")
@click.argument("arguments", nargs=-1)
@click.option("--maid", "--maids", "maids", multiple=True, help="A maid's name. Repeat it for several.")
@_command_options
def call_many(
    socket: str | None, as_json: bool, arguments: tuple[str, ...], maids: tuple[str, ...], **params: Any
) -> None:
    """Run one tool for several maids, side by side. The exit status is 0 only if the game acted for all.

    \b
    Example:  maidlink call_many switch_work_task task_id=farm --owner Steve
    """
    request = methods.CallMany(args=_arguments(arguments), maids=list(maids) or None, **params)
    outcomes = show(socket, as_json, lambda result: result["text"], request)["results"]
    sys.exit(not outcomes or any(each["code"] not in ACCEPTED for each in outcomes))


@daemon_command
@filters.chat
@click.option("--read-only", is_flag=True, help="Only the tools that read.")
@click.option("--brief", is_flag=True, help="Fewer tools in fewer words, as a bot offers them.")
def model_tools(socket: str | None, as_json: bool, **params: Any) -> None:
    """List the tools that a model is offered, over MCP and by the bots.

    \b
    Example:  maidlink model_tools --json
    """

    def render(tools: list[results.OfferedTool]) -> str:
        rows = ((tool["name"], " ".join(tool["parameters"].get("properties", ()))) for tool in tools)
        return table(["TOOL", "ARGUMENTS"], rows)

    show(socket, as_json, render, methods.ModelTools(**params))


@daemon_command
@click.argument("tool")
@click.argument("arguments", nargs=-1)
@in_chat_option
@as_player_option
@filters.private
def model_call(socket: str | None, as_json: bool, arguments: tuple[str, ...], **params: Any) -> None:
    """Call one of a model's tools, and print what the model would read.

    \b
    Example:  maidlink model_call get_history maid=灵梦 within=8h
    """
    request = methods.ModelCall(args=_arguments(arguments), **params)
    sys.exit(show(socket, as_json, lambda answer: answer["text"], request)["failed"])


@daemon_command
@click.option("--maid", help="Only this maid's.")
@filters.chat
@filters.owner
def orders(socket: str | None, as_json: bool, **params: Any) -> None:
    """List the orders that wait for later.

    \b
    Example:  maidlink orders --owner Steve
    """
    show(socket, as_json, lambda result: result["text"], methods.Orders(**params))


@daemon_command
@click.argument("order", type=int)
def cancel(socket: str | None, as_json: bool, order: int) -> None:
    """Take an order back.

    \b
    Example:  maidlink cancel 3
    """
    show(socket, as_json, lambda result: result["text"], methods.Cancel(order=order))


@daemon_command
@click.argument("chat")
@click.argument("number", type=int, required=False)
@click.option("--player", required=True, help="The owner whose word it waits for.")
def confirm(socket: str | None, as_json: bool, **params: Any) -> None:
    """Run what a model asked for in a group, and what waits for an owner's word.

    \b
    Example:  maidlink confirm my-chat --player Steve
    """
    result = show(socket, as_json, lambda result: result["text"], methods.Confirm(**params))
    sys.exit(not all(each["code"] in ACCEPTED for each in result["results"]))


@daemon_command
@click.argument("text")
@click.option("--maid", help="Who speaks. Needless where only one can be meant.")
@click.option("--reply-to", type=int, help="The id of the player's line that this answers.")
@_command_options
def say(socket: str | None, as_json: bool, **params: Any) -> None:
    """Make a maid speak in the game. The exit status is 0 only if she is known to have spoken.

    \b
    Example:  maidlink say --maid 灵梦 "回家吃饭了"
    """
    _show_outcome(socket, as_json, methods.Say(**params))


@daemon_command
@click.option("--reply-to", type=int, required=True, help="The id of the player's line.")
@click.option("--reason", type=click.Choice(["failed", "busy"]), required=True, help="What he is told.")
@click.option("--chat", help="Act with this chat's rights.")
def decline(socket: str | None, as_json: bool, **params: Any) -> None:
    """Tell a player at once that his line will get no answer.

    \b
    Example:  maidlink decline --reply-to 42 --reason busy
    """
    _show_outcome(socket, as_json, methods.Decline(**params))


@daemon_command
@click.argument("chat")
@click.argument("message")
@click.option("--maid", help="Be about this maid, whatever the chat is bound to.")
@filters.owner
@click.option("--player", help="The player who speaks.")
@filters.private
@click.option("--cost", is_flag=True, help="Show what each block costs, below the text.")
def turn(socket: str | None, as_json: bool, cost: bool, **params: Any) -> None:
    """Print a player's message as the model should get it.

    \b
    Examples:
      maidlink turn my-chat "What are you doing?" --maid 博丽灵梦
      maidlink turn my-chat 你好 --cost
    """

    def render(result: results.TurnResult) -> str:
        if not cost:
            return result["text"]
        parts: list[tuple[str, str, str]] = [
            (block["kind"], block["name"], block["text"]) for block in result["blocks"]
        ]
        parts += [("message", "", params["message"]), ("total", "with tags", result["text"])]
        rows = ((kind, name, len(text), _tokens(text)) for kind, name, text in parts)
        return f"{result['text']}\n\n" + table(["KIND", "NAME", "CHARACTERS", "TOKENS (ESTIMATE)"], rows)

    show(socket, as_json, render, methods.Turn(**params))


def _tokens(text: str) -> int:
    """A rule of thumb: four ASCII characters, or one other character, to a token."""
    plain = sum(char.isascii() for char in text)
    return (plain + 3) // 4 + len(text) - plain


@daemon_command
@click.argument("server")
def resync(socket: str | None, as_json: bool, server: str) -> None:
    """Ask a server for a new snapshot.

    \b
    Example:  maidlink resync survival
    """
    show(socket, as_json, lambda _: f"Asked {server} for a snapshot.", methods.Resync(server=server))


@daemon_command
def reload(socket: str | None, as_json: bool) -> None:
    """Have the daemon read its config file again. If that is wrong, the old config stays.

    \b
    Example:  maidlink reload
    """

    def render(result: results.ReloadResult) -> str:
        waiting = [f"{key} has changed, but that needs a restart." for key in result["needs_restart"]]
        return "\n".join([f"Reloaded {result['file']}.", *result["warnings"], *waiting])

    show(socket, as_json, render, methods.Reload())
