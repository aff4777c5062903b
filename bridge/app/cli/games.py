"""Commands that need no daemon: the simulated game, the demo, and the check of a game's endpoint."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bridge.app.cli.config_options import config_option, run_command, token_option, typed_as, was_typed
from bridge.app.cli.output import json_option, print_json, print_text
from bridge.base.dialects import DEFAULT, DIALECTS

if TYPE_CHECKING:
    from bridge.base.config.address import Address

ca_file_option = click.option(
    "--ca-file", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The CA of a wss:// URL."
)
dialect_option = click.option(
    "--dialect", type=click.Choice(list(DIALECTS)), default=DEFAULT.name, show_default=True
)


@click.command()
@dialect_option
@click.option("--once", is_flag=True, help="Exit after the tour: 0 only if every step gave what it should.")
@click.option("--mod", is_flag=True, help="Let our mod's jar be the game, on its stand-in host. Needs Java.")
@click.option("--loader", type=click.Choice(["neoforge", "forge"]), help="For --mod: which jar (neoforge).")
def demo(dialect: str, once: bool, mod: bool, loader: str | None) -> None:
    """Show the real daemon at work against the simulated game.

    \b
    Example:  maidlink demo --once
    """
    from bridge.sim.demo.tour import run_demo

    if mod and dialect != DEFAULT.name:
        raise click.UsageError(f"our mod speaks the {DEFAULT.name} dialect, so leave out --dialect")
    if loader and not mod:
        raise click.UsageError("--loader chooses one of our mod's jars, so add --mod")
    sys.exit(run_demo(dialect, once, mod, loader or "neoforge"))


@click.command()
@dialect_option
@click.option("--listen", default="127.0.0.1:8765", show_default=True, callback=typed_as("address"))
@click.option("--dial", metavar="URL", callback=typed_as("url"), help="Dial the daemon, and do not listen.")
@ca_file_option
@token_option
@click.option("--maids", type=click.IntRange(0, 20_000), default=5, show_default=True)
@click.option("--seed", type=int, default=1, show_default=True)
@click.option(
    "--without",
    type=click.Choice(
        ["events", "speech", "was", "owner_name", "revivals", "names", "extras", "pairing", "world"]
    ),
    multiple=True,
    help="Play a mod that lacks this. May be repeated.",
)
def sim(
    dialect: str,
    listen: "Address",
    dial: str | None,
    ca_file: Path | None,
    token: str | None,
    maids: int,
    seed: int,
    without: tuple[str, ...],
) -> None:
    """Run a small simulated game.

    Type `stall 5`, `cut 5`, `restart`, `unload NAME`, `kill NAME`, `revive NAME`, `hurt NAME 3`,
    `chat NAME TEXT`, `name NAME TAG`, `give NAME Alex`,
    `pair Steve CODE`, `confirm Steve`, `untamed` or `tame` into it. A maid who was killed
    or unloaded comes back by herself after 30 s.
    SIGUSR1 stalls it for 5 s, and SIGUSR2 cuts its links for 5 s.

    \b
    Examples:
      maidlink sim --maids 25 --token secret
      maidlink sim --dial ws://127.0.0.1:8767/survival --token secret
    """
    import trio

    from bridge.base.config.settings import ServerConfig
    from bridge.sim.game import Game
    from bridge.sim.main import run_sim
    from bridge.sim.world import World

    if dial and not DIALECTS[dialect].can_dial_in:
        raise click.UsageError(f"the {dialect} mod only listens, so --dial needs --dialect {DEFAULT.name}")
    game = Game(World(seed, maids), without=without)
    trio.run(run_sim, game, listen, ServerConfig("daemon", dial, token, dialect, ca_file))


@click.command()
@click.argument("url", required=False, callback=typed_as("url"))
@config_option
@click.option(
    "--listen",
    metavar="ADDRESS",
    callback=typed_as("address"),
    help="In place of a URL: wait here for a mod that dials in.",
)
@token_option
@click.option("--dialect", type=click.Choice(list(DIALECTS)), help="Default: by the URL's path.")
@ca_file_option
@json_option
def check(
    url: str | None,
    file: Path,
    listen: "Address | None",
    token: str | None,
    dialect: str | None,
    ca_file: Path | None,
    as_json: bool,
) -> None:
    """Say what works, and how to fix what does not. It changes nothing in the game.

    It follows the whole way: the config's servers, the running daemon, whose links it leaves alone, and the
    agents that should answer players. With a URL it checks only the game there.
    The exit status is 1 if anything fails.

    \b
    Examples:
      maidlink check ws://127.0.0.1:8765/maidbridge --token secret
      maidlink check --config maidlink.toml
      maidlink check --listen 127.0.0.1:8767 --token secret
    """
    import trio

    from bridge.app.check.listen import check_dialler
    from bridge.app.check.report import Report
    from bridge.app.check.servers import check_config, check_url
    from bridge.base.config.load import load
    from bridge.base.config.settings import ServerConfig, dialect_of
    from bridge.base.config.tls import server_tls
    from bridge.base.words import at_the_terminal

    report = Report(
        (lambda line: None) if as_json else print_text, at_the_terminal("en" if as_json else None)
    )
    if listen:
        if url or ca_file or not token or dialect not in (None, DEFAULT.name):
            raise click.UsageError("--listen needs the mod's --token, and takes no URL, CA or other dialect")
        ours = load(file).listen if file.exists() else None  # A mod may trust only its certificate.
        tls = server_tls(ours) if ours else None
        trio.run(check_dialler, listen, token, tls._replace(also_clear=True) if tls else None, report)
    elif url:
        check_url(ServerConfig("game", url, token, dialect or dialect_of(url), ca_file), report)
    elif dialect or ca_file or was_typed("token"):
        raise click.UsageError(
            "--token, --dialect and --ca-file need a URL; without one, the config has them"
        )
    elif not was_typed("file") and not file.exists():
        raise click.UsageError(f"there is no {file}; first run maidlink setup, or give a game's URL")
    else:
        check_config(load(file), report, run_command(file, "start"))
    if as_json:
        print_json({"ok": not report.failed, "findings": report.findings})
    sys.exit(report.failed)
