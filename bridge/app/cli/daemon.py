"""Commands that run the daemon, and write and check its config."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bridge.app.cli.config_options import ask, config_option, existing, token_option, typed_as
from bridge.app.cli.output import json_option, print_json, print_text

if TYPE_CHECKING:  # It imports attrs, which `--help` should not wait for.
    from bridge.base.config.settings import Config


@click.command()
@config_option
@click.option(
    "--log", type=click.Path(path_type=Path), help="Log to this file, which is rotated, and not to stderr."
)
def run(file: Path, log: Path | None) -> None:
    """Run the daemon in this terminal. SIGHUP reloads the config; SIGTERM or Ctrl-C stops it cleanly.

    \b
    Example:  maidlink run --config maidlink.toml
    """
    from bridge.app.daemon.daemon import run_daemon

    sys.exit(run_daemon(existing(file), log))


@click.command()
@click.option(
    "--config",
    "file",
    type=click.Path(path_type=Path, readable=False),
    default="maidlink.toml",
    show_default=True,
    help="The config file.",
)
@click.option("--url", callback=typed_as("url"), help="The game's websocket. It is asked for if left out.")
@token_option
@click.option("--token-file", help="Have the config name this file, and not hold the token itself.")
@click.option(
    "--name", default="survival", show_default=True, callback=typed_as("name"), help="The server's name."
)
def init(file: Path, url: str | None, token: str | None, token_file: str | None, name: str) -> None:
    """Write a commented config for a game that the daemon dials. It never overwrites one.

    \b
    Example:  maidlink init --url ws://127.0.0.1:8765/maidbridge --token secret
    """
    from bridge.base.config import parsers
    from bridge.base.config.settings import ServerConfig
    from bridge.base.config.write import write_config

    if url is None and not file.exists():
        if not sys.stdin.isatty():
            raise click.UsageError("give the game's --url, such as ws://127.0.0.1:8765/maidbridge")
        url = ask("The game's URL", parsers.url, default="ws://127.0.0.1:8765/maidbridge")
        if not (token or token_file):
            token = ask("Its token (empty for none)", parsers.token, default="", hide_input=True)
    write_config(file, ServerConfig(name, url, token), token_file)
    print_text(f"Wrote {file}")
    if not token_file:
        _load(file)
        print_text(f"Next: maidlink run --config {file}")


@click.group()
def config() -> None:
    """Work with a config file.

    \b
    Example:  maidlink config check --config maidlink.toml
    """


@config.command()
@config_option
@json_option
def check(file: Path, as_json: bool) -> None:
    """Check a config, and that its plugins load. With --json, print its settings, without secrets.

    \b
    Example:  maidlink config check --config maidlink.toml --json
    """
    loaded = _load(file)
    if as_json:
        print_json(loaded.effective())
    if loaded.plugins.load:
        from bridge.plugins.check import check_plugins

        check_plugins(loaded.plugins)
    if not as_json:
        print_text(f"{file} is valid. Servers: {', '.join(loaded.servers) or 'none'}")


def _load(file: Path) -> "Config":
    from bridge.base.config.load import load

    loaded = load(file)
    for warning in loaded.warnings:
        click.echo(f"warning: {warning}", err=True)
    return loaded
