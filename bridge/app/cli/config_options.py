"""Options that are typed as in the config, and forgiven as much."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bridge.base.errors import ConfigError
from bridge.base.system import paths


def typed_as(form: str) -> Callable[[click.Context, click.Parameter, Any], Any]:
    """A callback that passes the value through that function of `bridge.base.config.parsers`."""

    def convert(ctx: click.Context, param: click.Parameter, value: Any) -> Any:
        from bridge.base.config import parsers

        try:
            return None if value is None else getattr(parsers, form)(value)
        except ValueError as error:
            raise click.BadParameter(f"it {error}") from None

    return convert


def default_config() -> Path:
    if (here := Path("maidlink.toml")).exists():
        return here
    import platformdirs

    return platformdirs.user_config_path("maidlink", appauthor=False) / here


def existing(file: Path) -> Path:
    if not was_typed("file") and not file.exists():
        raise ConfigError(f"there is no maidlink.toml here, nor {file}; first run: maidlink setup")
    return file


def run_command(file: Path, verb: str = "run") -> str:
    """What to type for this config."""
    if paths.is_the_services(file):
        return "sudo systemctl start maidlink"
    is_usual = file.absolute() == default_config().absolute()
    return f"maidlink {verb}" if is_usual else f'maidlink {verb} --config "{file}"'


config_option = click.option(
    "--config",
    "file",
    type=click.Path(path_type=Path, readable=False),
    default=default_config,
    help="The config file. Default: ./maidlink.toml if it exists, else the one in your config folder.",
)
token_option = click.option(
    "--token",
    envvar="MAIDLINK_TOKEN",
    callback=typed_as("token"),
    help="The game's token. $MAIDLINK_TOKEN keeps it out of the process list.",
)


def was_typed(option: str) -> bool:
    """Whether its value came from the command line, and not from a default or the environment."""
    return click.get_current_context().get_parameter_source(option) is click.core.ParameterSource.COMMANDLINE


def ask(question: str, form: Callable[[object], str], **options: Any) -> str:
    """Ask on the terminal until the answer passes."""
    while True:
        try:
            return form(click.prompt(question, **options))
        except ValueError as error:
            click.echo(f"It {error}", err=True)
