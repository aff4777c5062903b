"""Finds the game folders that hold Touhou Little Maid, from a path as people paste it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from attrs import define, field

from bridge.app.setup.descriptors import Mod, UnreadableJar, mods_in

TLM = "touhou_little_maid"
OURS = "maidlink"
MAX_FILES = 5000  # In one folder.

_QUOTES = "\"'“”‘’「」"
# Where launchers keep the game, in their own folder or in an instance's; and where they keep their instances.
_GAME_FOLDERS = (".", ".minecraft", "minecraft")
_INSTANCE_LISTS = ("versions", "instances", "profiles")


@define
class Game:
    """A folder with `mods/` in it."""

    folder: Path
    tlm: list[Mod] = field(factory=list)
    ours: list[Mod] = field(factory=list)
    disabled_tlm: Path | None = None
    unreadable: dict[Path, str] = field(factory=dict)  # With the reason.
    has_other_mods: bool = False


def as_pasted(typed: str) -> Path:
    """Explorer's "copy as path" adds quotes, its properties an invisible mark, and PowerShell an `&`."""
    text = typed.replace("\u202a", "").replace("\u202c", "").strip().removeprefix("& ").strip(_QUOTES).strip()
    path = Path(typed if os.path.exists(typed) else os.path.expanduser(os.path.expandvars(text))).absolute()
    if os.path.isfile(path):  # The server's jar, a launcher, or a mod.
        path = path.parent
    path = Path(os.path.normpath(path))
    return path.parent if path.name.lower() == "mods" else path


def find_games(folder: Path) -> list[Game]:
    """Those in this folder, and in the instances of a launcher that lives there."""
    homes = [folder / each for each in _GAME_FOLDERS]
    lists = [each for home in homes for each in _children(home) if each.name.lower() in _INSTANCE_LISTS]
    if folder.name.lower() in _INSTANCE_LISTS:
        lists.append(folder)
    homes += [instance / each for listed in lists for instance in _children(listed) for each in _GAME_FOLDERS]
    return [_look_at(home) for home in dict.fromkeys(homes) if os.path.isdir(home / "mods")]


def _children(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        yield from sorted(islice(folder.iterdir(), MAX_FILES))


def _look_at(folder: Path) -> Game:
    game = Game(folder)
    if not os.access(folder / "mods", os.R_OK):
        game.unreadable[folder / "mods"] = "permission denied"
    for file in _children(folder / "mods"):
        name = file.name.lower()
        if not (name.endswith((".jar", ".jar.disabled")) and os.path.isfile(file)):
            continue
        try:
            mods = mods_in(file)
        except UnreadableJar as why:
            game.unreadable[file] = str(why)
            continue
        game.has_other_mods |= all(mod.id != OURS for mod in mods)
        if name.endswith(".jar"):
            game.tlm += [mod for mod in mods if mod.id == TLM][:1]
            game.ours += [mod for mod in mods if mod.id == OURS][:1]
        elif any(mod.id == TLM for mod in mods):
            game.disabled_tlm = file
    return game
