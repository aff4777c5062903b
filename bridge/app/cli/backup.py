"""`maidlink backup`. It reads the file itself, since the daemon's sandbox cannot write where users want."""

from contextlib import suppress
from pathlib import Path

import click

from bridge.app.cli.config_options import default_config
from bridge.app.cli.output import print_text, socket_option
from bridge.base import methods
from bridge.base.client import Client
from bridge.base.config.load import load
from bridge.base.errors import NoDaemon, NotFound
from bridge.base.store.backup import back_up
from bridge.base.store.database import FILE_NAME
from bridge.base.system import paths

SYSTEM_STATE = Path(paths.SYSTEM_STATE)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@socket_option
@click.option("--config", type=click.Path(path_type=Path), help="Back up the store that this config names.")
@click.option("--state-dir", type=click.Path(path_type=Path), help="Back up the store in this folder.")
def backup(file: Path, socket: str | None, config: Path | None, state_dir: Path | None) -> None:
    """Copy the store to FILE. That is safe while the daemon runs.

    Unless an option says which store, it is the running daemon's.

    \b
    Example:  sudo maidlink backup /root/maidlink-backup.db
    """
    store = state_dir / FILE_NAME if state_dir else _find_store(socket, config)
    earlier = back_up(store, file)
    print_text(f"Copied {store} to {file}." + (f" The earlier backup is now {earlier}." if earlier else ""))


def _find_store(socket: str | None, config: Path | None) -> Path:
    if config is None:
        with suppress(NoDaemon), Client(socket) as client:
            return Path(client.perform(methods.Status())["store"])
        if socket:
            raise NotFound(f"no daemon answers at {socket}; say where its store is, with --state-dir")
        config = usual if (usual := default_config()).exists() else None
    default = Path(paths.state_dir())
    folder = load(config).state_dir if config else default
    if folder != default:
        return folder / FILE_NAME
    # A config without state_dir leaves the choice to whoever starts the daemon.
    found = [each for each in (SYSTEM_STATE, default) if each.exists()]
    if len(found) != 1:
        raise NotFound(f"the store may be in {SYSTEM_STATE} or in {default}; say which, with --state-dir")
    return found[0] / FILE_NAME
