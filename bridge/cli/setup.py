"""Commands that set the daemon up and run it."""

import sys
from pathlib import Path

import click

config_option = click.option(
    "--config",
    "file",
    type=click.Path(path_type=Path, readable=False),
    default="maidlink.toml",
    show_default=True,
    help="The config file.",
)


@click.command()
@config_option
def run(file: Path) -> None:
    """Run the daemon. SIGHUP reloads the config; SIGTERM or Ctrl-C stops it cleanly.

    \b
    Example:  maidlink run --config maidlink.toml
    """
    from bridge.daemon.daemon import run_daemon

    sys.exit(run_daemon(file))
