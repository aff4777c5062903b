"""Installs a bot's plugin: its glue from bridge/bots, with a copy of the kit inside."""

import re
from collections.abc import Callable, Iterable, Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from bridge.base.errors import Invalid

# Here the kit stands beside the glue, and in a bot inside it.
_IMPORT_OF_KIT = re.compile(rb"^([ \t]*from )\.(\.+(?:kit|client)\b)", re.MULTILINE)


def copy_plugin(
    bot: str,
    package: Path,
    outdated: Iterable[Path] = (),
    will_write: Callable[[Path], None] = lambda file: None,
) -> Path:
    """Make `package` the plugin of bridge/bots/`bot`, and give it.

    No file is lost: one that differs, a module that is no longer ours, and each of `outdated` gets `.old`
    added to its name. `will_write` is told of each file before it is changed.
    """
    bots = files("bridge.bots")
    sources = dict(_files_in(bots / "kit", package / "kit"))
    sources[package / "client.py"] = (bots / "client.py").read_bytes()
    for file, source in _files_in(bots / bot, package):
        sources[file] = _IMPORT_OF_KIT.sub(rb"\1\2", source) if file.suffix == ".py" else source
    folders = sorted({file.parent for file in sources})
    try:
        for file in {*sources, *outdated, *(file for folder in folders for file in folder.glob("*.py"))}:
            will_write(file)
            if file.is_symlink() or (file.exists() and file.read_bytes() != sources.get(file)):
                will_write(aside := file.with_name(f"{file.name}.old"))
                file.replace(aside)
        for folder in folders:
            folder.mkdir(parents=True, exist_ok=True)
        for file, source in sources.items():
            file.write_bytes(source)
    except OSError as error:
        raise Invalid(f"cannot write {error.filename or package}: {error.strerror}") from None
    return package


def _files_in(folder: Traversable, target: Path) -> Iterator[tuple[Path, bytes]]:
    for each in folder.iterdir():
        if each.is_file():
            yield target / each.name, each.read_bytes()
        elif each.name != "__pycache__":
            yield from _files_in(each, target / each.name)
