"""The command that sets a game and its bots up."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from bridge.app.cli.config_options import config_option, default_config, typed_as
from bridge.app.cli.output import print_text
from bridge.app.setup.bot_files import ASTRBOT, NEKRO
from bridge.app.setup.bots import set_up_bot
from bridge.app.setup.certificate import replace_lost_key
from bridge.app.setup.daemon_config import prepare
from bridge.app.setup.folders import Game, as_pasted
from bridge.app.setup.game import set_up_game
from bridge.app.setup.undo import all_or_nothing
from bridge.app.setup.wishes import Wishes
from bridge.app.setup.words import Line, Refusal, speaks_chinese
from bridge.base.config.address import Address
from bridge.base.errors import MaidlinkError
from bridge.base.text import one_line

SERVICES_CONFIG = Path("/etc/maidlink/maidlink.toml")


@click.command()
@click.argument("words", metavar="[GAME_FOLDER]", nargs=-1)
@click.option("--astrbot", metavar="FOLDER", help="Install the plugin into AstrBot, whose folder this is.")
@click.option(
    "--nekro", metavar="FOLDER", help="Install the plugin into Nekro Agent, whose data folder this is."
)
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
    help="For a game or a bot on another machine, or a bot in Docker: where it reaches this one.",
)
@config_option
def setup(
    words: tuple[str, ...],
    astrbot: str | None,
    nekro: str | None,
    name: str | None,
    language: str | None,
    address: Address | None,
    file: Path,
) -> None:
    """Put our mod into a game, and write its config and the daemon's. Run it again to upgrade.

    GAME_FOLDER is a server's folder, a .minecraft, a launcher's instance, or a mods folder. With --address it
    may be left out, and the files to upload are put beside the config. With a bot it may be left out too.

    \b
    Examples:
      maidlink setup /srv/minecraft --astrbot ~/.astrbot
      maidlink setup "D:\\我的世界\\.minecraft"
      maidlink setup --address home.example.com:8767
    """
    game_folder = " ".join(words)  # A path with spaces is often pasted without quotes.
    chinese, existed = speaks_chinese(language), file.exists()
    # Nekro comes first: AstrBot can reach the address of Docker's bridge too.
    bots = [(bot, as_pasted(typed)) for bot, typed in ((NEKRO, nekro), (ASTRBOT, astrbot)) if typed]
    try:
        if bots and game_folder and address:
            raise Refusal("whose_address")
        if bots and name and not game_folder:
            raise Refusal("name_needs_game")
        game = game_folder or (None if bots else _unnamed_folder(file, name, address, chinese))
        with all_or_nothing() as undo:
            wishes = Wishes(file.absolute(), name, address, language)
            lines = prepare(undo, wishes.config) + replace_lost_key(undo, wishes.config)
            if game:
                choose, confirm = partial(_choose, chinese), partial(_confirm, chinese)
                lines += set_up_game(undo, as_pasted(game), wishes, choose, confirm)
            for bot, folder in bots:
                lines += set_up_bot(undo, bot, folder, wishes)
    except MaidlinkError as error:
        why = error.line.text(chinese) if isinstance(error, Refusal) else str(error)
        error.args = (f"{why}\n{Line('unchanged').text(chinese)}",)
        raise
    command = "maidlink run" if file == default_config() else f'maidlink run --config "{file}"'
    if file == SERVICES_CONFIG:
        command = "sudo systemctl restart maidlink"
    lines.append(Line("next_bot" if not game else "next_again" if existed else "next", command=command))
    print_text("\n".join(line.text(chinese) for line in lines))


def _unnamed_folder(config: Path, name: str | None, address: Address | None, chinese: bool) -> str:
    if address:  # Beside the config, so that a later run from anywhere finds the server's name and token.
        return str(config.with_name(f"maidlink-upload-{name}" if name else "maidlink-upload"))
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


def _confirm(chinese: bool, question: Line) -> bool | None:
    return click.confirm(question.text(chinese), default=None) if sys.stdin.isatty() else None
