"""Makes the daemon's config and the mod's agree on a server's name, token and address."""

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from bridge.app.setup.undo import Undo
from bridge.base.config import parsers
from bridge.base.config.address import Address, is_loopback
from bridge.base.config.load import load
from bridge.base.config.mod import MOD_CONFIG, admit_mod, read_mod_config, write_mod_config
from bridge.base.config.settings import ServerConfig
from bridge.base.errors import ConfigError

FIRST_NAME = "survival"


class Linked(NamedTuple):
    name: str
    url: str
    is_new: bool  # Whether the daemon's config has only now got this server.
    taken_name: str | None  # The name that the mod had, if another game has it.


class _Earlier(NamedTuple):
    """What a mod's config says."""

    url: str
    name: str
    token: str
    written_in: str | None  # The game's folder at the last setup.


def link_configs(
    undo: Undo, config: Path, folder: Path, name: str | None, address: Address | None, language: str | None
) -> Linked:
    servers = load(config).servers if config.exists() else {}
    earlier, taken_name = _earlier(folder), None
    if earlier and not _may_keep(earlier, folder, servers):
        taken_name, earlier = None if name else earlier.name, None
    name = name or (earlier.name if earlier else _free_name(folder, servers))
    # A token that another server has would let each game pass for the other.
    keeps_token = (
        earlier and name not in servers and all(each.token != earlier.token for each in servers.values())
    )
    token = earlier.token if earlier and keeps_token else None
    kept_url = None
    if earlier and address is None:
        parts = urlsplit(earlier.url)
        if not is_loopback(parts.hostname or ""):  # It may lead through a proxy or a tunnel.
            kept_url = earlier.url if name == earlier.name else None
        if parts.port and not (config.exists() and load(config).listen):
            address = Address(parts.hostname or "127.0.0.1", parts.port)
    undo.will_write(config)
    undo.will_write(folder / MOD_CONFIG)
    url, token = admit_mod(config, name, address, token)
    write_mod_config(folder, kept_url or url, token, language=language, mark_folder=True)
    return Linked(name, kept_url or url, name not in servers, taken_name)


def _earlier(folder: Path) -> _Earlier | None:
    """None also for the config that the mod writes by itself, which has no token."""
    settings, written_in = read_mod_config(folder)
    with suppress(KeyError, ValueError):
        url = parsers.url(settings["url"].replace("\\:", ":"))
        name = parsers.name(unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2]))
        return (
            _Earlier(url, name, parsers.token(settings["token"]), written_in) if settings["token"] else None
        )
    return None


def _may_keep(earlier: _Earlier, folder: Path, servers: dict[str, ServerConfig]) -> bool:
    """Whether the name in the mod's config is this game's, and not another's."""
    if earlier.written_in not in (None, str(folder)):
        with suppress(OSError, ConfigError):  # The folder was moved, or it is a copy.
            first = Path(earlier.written_in or "")
            original = None if first.samefile(folder) else _earlier(first)
            if original and original.name == earlier.name:
                return False
    known = servers.get(earlier.name)
    return known is None or (
        not known.url and (known.token == earlier.token or earlier.written_in == str(folder))
    )


def _free_name(folder: Path, taken: Collection[str]) -> str:
    if FIRST_NAME not in taken:
        return FIRST_NAME
    instance = folder.parent if folder.name.lstrip(".") == "minecraft" else folder
    stem = re.sub(r"[^\w.-]+", "-", instance.name).strip("-.")[:40] or "game"
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
