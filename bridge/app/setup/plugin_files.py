"""Installs a bot's plugin: its glue from bridge/bots, with a copy of the client inside."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from bridge.base.errors import Invalid


def copy_plugin(bot: str, package: Path, will_write: Callable[[Path], None] = lambda file: None) -> Path:
    """Make `package` the plugin of bridge/bots/`bot`, and give it.

    No file is lost: one that differs, and a module that is no longer ours, gets `.old` added to its name.
    `will_write` is told of each file before it is changed.
    """
    bots = files("bridge.bots")
    sources = {
        # Here the client stands beside the glue, and in a bot inside it.
        package / each.name: each.read_bytes().replace(b"from ..client ", b"from .client ")
        for each in [bots / "client.py", *(bots / bot).iterdir()]
        if each.is_file()
    }
    try:
        for file in {*sources, *package.glob("*.py"), *package.glob("kit/*.py")}:  # 0.3.0 had that folder.
            will_write(file)
            if file.is_symlink() or (file.exists() and file.read_bytes() != sources.get(file)):
                will_write(aside := file.with_name(f"{file.name}.old"))
                file.replace(aside)
        package.mkdir(parents=True, exist_ok=True)
        for file, source in sources.items():
            file.write_bytes(source)
    except OSError as error:
        raise Invalid(f"cannot write {error.filename or package}: {error.strerror}") from None
    return package
