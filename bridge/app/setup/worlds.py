"""Finds out whether a game's folder holds a world that the daemon has seen."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

from bridge.app.setup import phrases
from bridge.app.setup.folders import MAX_FILES
from bridge.app.setup.lines import Refusal
from bridge.base.config.files import read_file
from bridge.base.config.settings import Config
from bridge.base.errors import ConfigError
from bridge.base.store.database import FILE_NAME
from bridge.base.system import paths

WORLD_ID = "maidlink/world-id.txt"  # The mod writes it into a world's folder.


def servers_of_worlds(folder: Path, config: Config) -> list[str]:
    """The servers that have had one of the folder's worlds, the latest first."""
    if not (ids := set(_world_ids(folder))):
        return []
    stores = [config.state_dir / FILE_NAME]
    if config.state_dir == Path(paths.state_dir()):  # Then whoever starts the daemon chooses.
        stores.append(Path(paths.SYSTEM_STATE, FILE_NAME))
    return [server for store in stores if os.path.isfile(store) for id, server in _worlds(store) if id in ids]


def _world_ids(folder: Path) -> Iterator[str]:
    """A server names its world's folder as it likes, and a client keeps its own in saves/."""
    files = chain(folder.glob(f"*/{WORLD_ID}"), folder.glob(f"*/*/{WORLD_ID}"))
    for file in filter(os.path.isfile, islice(files, MAX_FILES)):
        with suppress(ConfigError):
            if id := read_file(file).text.strip():
                yield id


def _worlds(store: Path) -> list[tuple[str, str]]:
    """The daemon may be running, and the store may not have been migrated yet, so it is only read."""
    try:
        with closing(sqlite3.connect(f"{store.absolute().as_uri()}?mode=ro", uri=True)) as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'worlds'").fetchone():
                return []
            return db.execute("SELECT id, server FROM worlds ORDER BY opened DESC").fetchall()
    except sqlite3.Error as error:
        raise Refusal(phrases.UNREADABLE_STORE, file=store, why=error) from None
