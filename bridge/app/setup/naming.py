"""Chooses a game's name. Its maids' history, bindings and pairings are kept under that, so it must last."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from bridge.app.setup import phrases
from bridge.app.setup.folders import Game
from bridge.app.setup.lines import Line, Refusal
from bridge.app.setup.worlds import servers_of_worlds
from bridge.base.config import parsers
from bridge.base.config.mod import read_mod_config
from bridge.base.config.settings import Config, ServerConfig
from bridge.base.errors import ConfigError

FIRST_NAME = "survival"

# Given a question, it gives the answer, or None if nobody can be asked.
Confirm = Callable[[Line], bool | None]


class Earlier(NamedTuple):
    """What a mod's config says."""

    url: str
    name: str
    token: str
    is_pinned: bool  # Whether it has a certificate from `setup`.
    folder: str | None


def earlier_link(folder: Path) -> Earlier | None:
    """None also for the config that the mod writes by itself, which has no token."""
    settings = read_mod_config(folder)
    with suppress(KeyError, ValueError):
        url = parsers.url(settings["url"].replace("\\:", ":"))
        name = parsers.name(unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2]))
        return Earlier(
            url, name, parsers.token(settings["token"]), "certificate" in settings, settings.get("folder")
        )
    return None


def choose_name(game: Game, earlier: Earlier | None, config: Config, confirm: Confirm) -> str:
    ours = {name: server for name, server in config.servers.items() if not server.url}
    for name, server in ours.items():  # The mod's config may be gone, or have come with a modpack.
        if is_same_folder(server.folder, game.folder):
            return name
    if earlier and _may_keep(earlier, game.folder, config.servers):
        return earlier.name
    doubts = {name: phrases.KNOWN_WORLD for name in servers_of_worlds(game.folder, config) if name in ours}
    if game.ours and not (earlier or doubts):  # It has had our jar, and 0.3.0 noted no folders.
        doubts = {name: phrases.LOST_CONFIG for name, server in ours.items() if not server.folder}
    for name, phrase in doubts.items():
        doubt = Line(phrase, folder=game.folder, name=name)
        answer = confirm(Line(phrases.ASK_SAME_GAME, doubt=doubt, name=name))
        if answer is None:
            raise Refusal(
                phrases.SAME_GAME, doubt=doubt, name=name, other=_free_name(game.folder, config.servers)
            )
        if answer:
            return name
    return _free_name(game.folder, config.servers)


def is_same_folder(one: Path | str | None, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return bool(one) and (one == other or os.path.samefile(one or "", other))
    return False


def _may_keep(earlier: Earlier, folder: Path, servers: Mapping[str, ServerConfig]) -> bool:
    """Whether the name in the mod's config is this game's, and not another's."""
    if (known := servers.get(earlier.name)) is None:
        return True
    home = known.folder or earlier.folder
    if known.url or is_same_folder(home, folder):
        return not known.url
    with suppress(OSError, ConfigError):  # The folder was moved, or it is a copy.
        if home and (original := earlier_link(Path(home))) and original.name == earlier.name:
            return False
    return known.token == earlier.token


def _free_name(folder: Path, taken: Collection[str]) -> str:
    if FIRST_NAME not in taken:
        return FIRST_NAME
    instance = folder.parent if folder.name.lstrip(".") == "minecraft" else folder
    stem = re.sub(r"[^\w.-]+", "-", instance.name).strip("-.")[:40] or "game"
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
