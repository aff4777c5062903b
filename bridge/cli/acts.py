"""Commands that make a running daemon do something."""

import sys
from typing import Any

import click

from bridge import methods
from bridge.cli.output import daemon_command, show, table
from bridge.errors import Invalid
from bridge.jsontext import loads
from bridge.methods import results
from protocol.codes import ACTED


@daemon_command
@click.argument("maid")
@click.argument("tool")
@click.argument("arguments", nargs=-1)
@click.option("--timeout", type=float, help="Seconds to wait for the game. Default: the config's.")
@click.option("--chat", help="Call with this chat's rights.")
@click.option("--player", help="Call on behalf of this player.")
def call(socket: str | None, as_json: bool, arguments: tuple[str, ...], **params: Any) -> None:
    """Run a tool for a maid, and wait for the outcome.

    ARGUMENTS are NAME=VALUE pairs, or a JSON object. The exit status is 0 only if the game acted.

    \b
    Examples:
      maidlink call 博丽灵梦 switch_work_task task_id=farm
      maidlink call 博丽灵梦 switch_sit '{"sit": true}'
    """
    args: dict[str, Any] = {}
    for argument in arguments:
        if argument.lstrip().startswith("{"):
            args |= loads(argument)
        elif "=" in argument:
            name, _, args[name] = argument.partition("=")
        else:
            raise Invalid(
                f"the argument {argument!r} must be NAME=VALUE, as in task_id=farm, or a JSON object"
            )
    result = show(socket, as_json, "{0[code]}: {0[text]}".format, methods.Call(args=args, **params))
    sys.exit(result["code"] not in ACTED)


@daemon_command
@click.argument("chat")
@click.argument("message")
@click.option("--maid", help="Be about this maid, whatever the chat is bound to.")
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
