"""Changes the daemon's config, and keeps its comments, its order and its encoding."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from bridge.app.setup import phrases
from bridge.app.setup.lines import Line, Refusal
from bridge.app.setup.undo import Undo
from bridge.base.config.files import parse_toml, read_toml
from bridge.base.config.write import write_config
from bridge.base.errors import ConfigError

# Releases up to 0.3.0 wrote this into every config, so it is nobody's choice.
_OLD_TEMPLATES_TIMEOUT = "# How many seconds a caller waits for the game.\ntimeout = 2.0\n"


def prepare(undo: Undo, config: Path) -> list[Line]:
    """Every later step may take it that the config exists, and that `undo` knows of it."""
    undo.will_write(config)
    if not config.exists():
        write_config(config)
    if _OLD_TEMPLATES_TIMEOUT not in read_toml(config).text:
        return []
    with editing(config) as settings:
        was_there = settings.get("commands", {}).pop("timeout", None)
    return [Line(phrases.REMOVED_TIMEOUT, file=config)] if was_there else []


@contextmanager
def editing(config: Path) -> Iterator[Any]:
    """Gives the settings as nested dicts, and saves what has become of them."""
    file = read_toml(config)
    parse_toml(file)  # For its better errors.
    try:
        document = tomlkit.parse(file.text)
        yield document
    except TOMLKitError:  # Its text may quote a token.
        raise Refusal(phrases.CANNOT_EDIT, file=config) from None
    if (text := document.as_string()) != file.text:
        config.write_bytes(file.as_saved(text))  # In place, so its owner and mode stay.


def append(config: Path, sections: dict[str, Any]) -> None:
    """For an array of tables. If other sections lie between its members, tomlkit would drop a new one."""
    file = read_toml(config)
    text = f"{file.text.rstrip(chr(10))}\n\n{tomlkit.dumps(sections)}"
    try:
        parse_toml(file._replace(text=text))
    except ConfigError:
        raise Refusal(phrases.CANNOT_EDIT, file=config) from None
    config.write_bytes(file.as_saved(text))
