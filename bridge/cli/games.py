"""Commands that need no daemon: the simulated game, the demo, and the check of a game's endpoint."""

import sys
from typing import Any

import click

from bridge.cli.typed import token_option, typed_as

dialect_option = click.option(
    "--dialect", type=click.Choice(["native", "maidbridge"]), default="native", show_default=True
)


@click.command()
@dialect_option
@click.option("--once", is_flag=True, help="Exit after the tour: 0 only if every step gave what it should.")
def demo(dialect: str, once: bool) -> None:
    """Show the real daemon at work against the simulated game.

    \b
    Example:  maidlink demo --once
    """
    from bridge.demo.tour import run_demo

    sys.exit(run_demo(dialect, once))


@click.command()
@dialect_option
@click.option("--listen", default="127.0.0.1:8765", show_default=True, callback=typed_as("address"))
@click.option("--dial", metavar="URL", callback=typed_as("url"), help="Dial the daemon, and do not listen.")
@click.option("--ca-file", type=click.Path(exists=True, dir_okay=False), help="The CA of a wss:// URL.")
@token_option
@click.option("--maids", type=click.IntRange(0, 20_000), default=5, show_default=True)
@click.option("--seed", type=int, default=1, show_default=True)
def sim(
    dialect: str, listen: Any, dial: str | None, ca_file: Any, token: str | None, maids: int, seed: int
) -> None:
    """Run a small simulated game.

    Type `stall 5`, `cut 5`, `unload NAME`, `kill NAME`, `hurt NAME`, `untamed` or `tame` into it.
    SIGUSR1 stalls it for 5 s, and SIGUSR2 cuts its links for 5 s.

    \b
    Examples:
      maidlink sim --maids 25 --token secret
      maidlink sim --dial ws://127.0.0.1:8767/survival --token secret
    """
    import trio

    from bridge.config.settings import ServerConfig
    from bridge.sim.main import run_sim
    from bridge.sim.world import World

    if dial and dialect != "native":
        raise click.UsageError("MaidBridge only listens, so --dial needs --dialect native")
    trio.run(run_sim, World(seed, maids), listen, ServerConfig("daemon", dial, token, dialect, ca_file))
