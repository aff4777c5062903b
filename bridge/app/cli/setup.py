"""The commands that set a game and its bots up, and start and stop the daemon."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import click

from bridge.app.check.report import Report
from bridge.app.check.servers import check_config
from bridge.app.cli.config_options import config_option, existing, run_command, typed_as
from bridge.app.cli.output import print_text
from bridge.app.setup import phrases, running
from bridge.app.setup.bot_files import ASTRBOT, NEKRO
from bridge.app.setup.bots import set_up_bot, usual_astrbots
from bridge.app.setup.certificate import replace_lost_key
from bridge.app.setup.daemon_config import prepare
from bridge.app.setup.folders import Game, as_pasted
from bridge.app.setup.game import set_up_game
from bridge.app.setup.lines import Line, Refusal
from bridge.app.setup.undo import all_or_nothing
from bridge.app.setup.wishes import Wishes
from bridge.base.config.address import Address
from bridge.base.config.load import load
from bridge.base.errors import ConfigError, MaidlinkError
from bridge.base.system import background
from bridge.base.text import one_line
from bridge.base.words import Words, at_the_terminal


@click.command()
@click.argument("parts", metavar="[GAME_FOLDER]", nargs=-1)
@click.option("--astrbot", metavar="FOLDER", help="Install the plugin into AstrBot, whose folder this is.")
@click.option(
    "--nekro", metavar="FOLDER", help="Install the plugin into Nekro Agent, whose data folder this is."
)
@click.option("--name", callback=typed_as("name"), help="The server's name. Default: the one that it has.")
@click.option(
    "--language",
    metavar="CODE",
    callback=typed_as("language"),
    help="Such as zh_cn or en_us: for these messages, the bot, and the names of maids without a name tag.",
)
@click.option(
    "--address",
    metavar="HOST:PORT",
    callback=typed_as("address"),
    help="Where the game, or the bot, reaches this machine: from another, from Docker, or at another port.",
)
@click.option(
    "--start/--no-start",
    "starts",
    default=None,
    help="Whether to start the daemon now and at each login. Default: ask, or with no terminal do not.",
)
@config_option
def setup(
    parts: tuple[str, ...],
    astrbot: str | None,
    nekro: str | None,
    name: str | None,
    language: str | None,
    address: Address | None,
    starts: bool | None,
    file: Path,
) -> None:
    """Put our mod into a game and our plugin into a bot, and start the daemon. Run it again to upgrade.

    With no arguments, it asks. GAME_FOLDER is a server's folder, a .minecraft, a launcher's instance, or a
    mods folder. With --address it may be left out, and the files to upload are put beside the config. With
    a bot it may be left out too.

    \b
    Examples:
      maidlink setup
      maidlink setup /srv/minecraft --astrbot ~/.astrbot --start
      maidlink setup --address home.example.com:8767
    """
    game = " ".join(parts)  # A path with spaces is often pasted without quotes.
    words, wishes = at_the_terminal(language), Wishes(file.absolute(), name, address, language)
    with _refusing(words, Line(phrases.UNCHANGED)):
        if (astrbot or nekro) and game and address:
            raise Refusal(phrases.WHOSE_ADDRESS)
        if (astrbot or nekro) and name and not game:
            raise Refusal(phrases.NAME_NEEDS_GAME)
        if not (game or astrbot or nekro):
            game = _unnamed_folder(wishes, words)
            astrbot = None if address else _ask_for_astrbot(words)
        with all_or_nothing() as undo:
            lines = prepare(undo, wishes.config)
            lines += (new_key := replace_lost_key(undo, wishes.config))
            if game:
                choose, confirm = partial(_choose, words), partial(_confirm, words)
                lines += set_up_game(undo, as_pasted(game), wishes, choose, confirm)
            # Nekro comes first: AstrBot can reach the address of Docker's bridge too.
            for bot, typed in ((NEKRO, nekro), (ASTRBOT, astrbot)):
                lines += set_up_bot(undo, bot, as_pasted(typed), wishes) if typed else []
    _tell(words, lines + _put_on_the_path())
    with _refusing(words):
        _finish(words, wishes.config, starts, has_new_key=bool(new_key))


def _finish(words: Words, config: Path, starts: bool | None, *, has_new_key: bool) -> None:
    is_current, is_asked_for, step = running.refresh(config, has_new_key=has_new_key), starts, None
    if starts is None:
        is_in_background = is_current is not None and background.has_entry(config)
        starts = is_in_background or _confirm(words, Line(phrases.ASK_START), default=True)
    if is_current:
        _tell(words, [Line(phrases.RELOADED)])
    try:
        if starts:
            _tell(words, running.start(config, run_command(config), is_current=bool(is_current)))
        elif is_current is False:
            step = words.say(phrases.RESTART_IT)
    except Refusal as refusal:
        if is_asked_for or refusal.line.phrase != phrases.NO_BACKGROUND:
            raise
        step = refusal.line.text(words)
    print_text("")
    check_config(load(config), report := Report(print_text, words), run_command(config, "start"))
    step = step or next(iter(report.cures), None)
    is_sound = all(finding["verdict"] == "ok" for finding in report.findings)
    print_text(
        words.say(phrases.NEXT if step else phrases.ALL_WORKS if is_sound else phrases.SEE_ABOVE, step=step)
    )


@click.command()
@config_option
def start(file: Path) -> None:
    """Run the daemon in the background, now and at each login. One that runs already takes the config anew.

    \b
    Example:  maidlink start
    """
    config = existing(file).absolute()
    with _refusing(words := at_the_terminal()):
        _tell(words, running.start(config, run_command(config), is_current=bool(running.refresh(config))))


@click.command()
@config_option
@click.option("--for-good", is_flag=True, help="Do not start it at the next login either.")
def stop(file: Path, for_good: bool) -> None:
    """Stop the daemon, and wait until it has saved.

    \b
    Example:  maidlink stop
    """
    with _refusing(words := at_the_terminal()):
        _tell(words, running.stop(file.absolute(), for_good=for_good))


@contextmanager
def _refusing(words: Words, *after: Line) -> Iterator[None]:
    try:
        yield
    except MaidlinkError as error:
        why = error.line.text(words) if isinstance(error, Refusal) else str(error)
        error.args = ("\n".join([why, *(line.text(words) for line in after)]),)
        raise


def _tell(words: Words, lines: Iterable[Line]) -> None:
    print_text("\n".join(line.text(words) for line in lines))


def _put_on_the_path() -> list[Line]:
    """Only under uvx, which names uv in $UV and puts the installed tool's own folder first on the PATH."""
    is_under_uvx = Path(os.get_exec_path()[0]) == Path(sys.executable).parent
    if is_under_uvx and (uv := os.environ.get("UV")) and Path(sys.prefix, "uv-receipt.toml").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            quiet = subprocess.DEVNULL
            subprocess.run([uv, "tool", "update-shell"], stdout=quiet, stderr=quiet, check=True)
            return [Line(phrases.ON_THE_PATH)]
    return []


def _unnamed_folder(wishes: Wishes, words: Words) -> str:
    known = []
    with suppress(ConfigError):
        known = [str(each.folder) for each in load(wishes.config).servers.values() if each.folder]
    only = known[0] if len(known) == 1 and not wishes.name else None
    if wishes.address and only and not wishes.is_remote:
        return only
    if wishes.address:  # Beside the config, so that a later run from anywhere finds the name and the token.
        return str(wishes.config.with_name("maidlink-upload" + (f"-{wishes.name}" if wishes.name else "")))
    if not sys.stdin.isatty():
        raise Refusal(phrases.NEED_FOLDER)
    return str(click.prompt(words.say(phrases.ASK_FOLDER), default=only))


def _ask_for_astrbot(words: Words) -> str:
    for folder in usual_astrbots():
        if _confirm(words, Line(phrases.ASK_FOUND_BOT, folder=folder), default=True):
            return str(folder)
    return str(click.prompt(words.say(phrases.ASK_BOT), default="", show_default=False)).strip()


def _choose(words: Words, games: Sequence[Game]) -> Game | None:
    if not sys.stdin.isatty():
        return None
    for number, game in enumerate(games, 1):
        print_text(one_line(f"{number}. {game.folder} ({game.tlm[0].version})"))
    chosen: int = click.prompt(words.say(phrases.ASK_WHICH), type=click.IntRange(1, len(games)))
    return games[chosen - 1]


def _confirm(words: Words, question: Line, default: bool | None = None) -> bool | None:
    return click.confirm(question.text(words), default=default) if sys.stdin.isatty() else None
