"""The command that sets a game and its bots up."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from bridge.cli.config_options import config_option, default_config, typed_as
from bridge.cli.output import print_text
from bridge.config.address import Address
from bridge.errors import MaidlinkError
from bridge.setup.folders import Game, as_pasted
from bridge.setup.game import Wishes, set_up_game
from bridge.setup.undo import all_or_nothing
from bridge.setup.words import Line, Refusal, speaks_chinese
from bridge.text import one_line


@click.command()
@click.argument("game_folder", required=False)
@click.option("--name", callback=typed_as("name"), help="The server's name. Default: the one that it has.")
@click.option(
    "--language",
    metavar="CODE",
    callback=typed_as("language"),
    help="Such as zh_cn or en_us: for the names of maids without a name tag, and for these messages.",
)
@click.option(
    "--address",
    metavar="HOST:PORT",
    callback=typed_as("address"),
    help="For a game on another machine: where it reaches this one.",
)
@config_option
def setup(
    game_folder: str | None, name: str | None, language: str | None, address: Address | None, file: Path
) -> None:
    """Put our mod into a game, and write its config and the daemon's. Run it again to upgrade.

    GAME_FOLDER is a server's folder, a .minecraft, a launcher's instance, or a mods folder. With --address it
    may be left out, and the files to upload are put in a new folder.

    \b
    Examples:
      maidlink setup /srv/minecraft
      maidlink setup "D:\\我的世界\\.minecraft"
      maidlink setup --address home.example.com:8767
    """
    chinese, existed = speaks_chinese(language), file.exists()
    try:
        folder = as_pasted(game_folder or _unnamed_folder(name, address, chinese))
        with all_or_nothing() as undo:
            wishes = Wishes(file.absolute(), name, address, language)
            lines = set_up_game(undo, folder, wishes, partial(_choose, chinese))
    except MaidlinkError as error:
        why = error.line.text(chinese) if isinstance(error, Refusal) else str(error)
        error.args = (f"{why}\n{Line('unchanged').text(chinese)}",)
        raise
    command = "maidlink run" if file == default_config() else f'maidlink run --config "{file}"'
    lines.append(Line("next_again" if existed else "next", command=command))
    print_text("\n".join(line.text(chinese) for line in lines))


def _unnamed_folder(name: str | None, address: Address | None, chinese: bool) -> str:
    if address:
        return f"maidlink-upload-{name}" if name else "maidlink-upload"
    if not sys.stdin.isatty():
        raise Refusal("need_folder")
    return str(click.prompt(Line("ask_folder").text(chinese)))


def _choose(chinese: bool, games: Sequence[Game]) -> Game | None:
    if not sys.stdin.isatty():
        return None
    for number, game in enumerate(games, 1):
        print_text(one_line(f"{number}. {game.folder} ({game.tlm[0].version})"))
    chosen: int = click.prompt(Line("ask_which").text(chinese), type=click.IntRange(1, len(games)))
    return games[chosen - 1]
