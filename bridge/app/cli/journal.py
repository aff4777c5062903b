"""Commands that read the journal."""

import time
from collections.abc import Callable
from typing import Any

import click

from bridge.app.cli import filters
from bridge.app.cli.output import daemon_command, follow, show, split_commas
from bridge.base import methods
from bridge.base.methods.results import Entry, ForgetResult
from bridge.base.text import parse_duration
from bridge.journal.kinds import note_on_unknown


def _entry_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--after", type=int, help="Only entries after this id."),
        click.option("--kinds", multiple=True, callback=split_commas, help="Only these, such as died,hurt."),
        filters.server,
        filters.owner,
        click.option("--maid", help="Only this maid, across her revivals."),
        filters.chat,
    ):
        command = option(command)
    return command


def _seconds(ctx: click.Context, param: click.Parameter, value: str | None) -> float | None:
    try:
        return None if value is None else parse_duration(value)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@daemon_command
@_entry_options
@filters.player
@filters.private
@click.option("--within", metavar="TIME", callback=_seconds, help="Only the last 90s, 30m, 8h or 2d.")
@click.option("--limit", type=int, help="How many entries at most. Default: 50.")
def history(socket: str | None, as_json: bool, **params: Any) -> None:
    """Tell what happened: deaths, revivals, injuries, tasks, commands and speech.

    \b
    Examples:
      maidlink history --within 8h
      maidlink history --maid 灵梦 --kinds died,hurt --json
    """
    show(socket, as_json, lambda result: result["text"], methods.History(**params))


@daemon_command
@_entry_options
def tail(socket: str | None, as_json: bool, **params: Any) -> None:
    """Print the journal's entries as they are written, until Ctrl-C.

    \b
    Example:  maidlink tail --owner Steve --after 1200
    """

    def render(entry: Entry) -> str:
        when = time.strftime("%m-%d %H:%M:%S", time.localtime(entry["time"]))
        return f"{when} #{entry['id']} {entry['text']}"

    if note := note_on_unknown(params["kinds"] or ()):
        click.echo(note, err=True)
    follow(socket, as_json, render, methods.Tail(**params))


@daemon_command
@click.option("--maid", help="A departed maid, by her whole name or id.")
@click.option("--world", help="An old world, as maidlink status names it.")
@click.option("--talk", "player", metavar="PLAYER", help="All that he and his maids said in the game.")
@click.option("--confirm", metavar="CODE", help="The code that this command has shown.")
def forget(socket: str | None, as_json: bool, player: str | None, **params: Any) -> None:
    """Erase a maid, a world or a player's talk for good. Without --confirm it only says what would go.

    \b
    Example:  maidlink forget --talk Steve
    """

    def render(result: ForgetResult) -> str:
        return result["text"] + ("" if result["done"] else f"\nAdd: --confirm {result['confirm']}")

    show(socket, as_json, render, methods.Forget(player=player, talk=player is not None, **params))
