"""Sets one game up. Each function gives the lines that say what it did."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from bridge import __version__
from bridge.app.setup import jars, phrases
from bridge.app.setup.folders import Game, find_games
from bridge.app.setup.lines import Line, Refusal
from bridge.app.setup.link import link_configs
from bridge.app.setup.naming import Confirm
from bridge.app.setup.undo import Undo
from bridge.app.setup.wishes import Wishes
from bridge.base.config.load import load
from bridge.base.config.mod import MOD_CONFIG
from bridge.base.system.files import give_to_owner_of
from bridge.base.text import version_numbers

# Given several games, it gives the one that is meant, or None if nobody can be asked.
Chooser = Callable[[Sequence[Game]], Game | None]


def set_up_game(undo: Undo, folder: Path, wishes: Wishes, choose: Chooser, confirm: Confirm) -> list[Line]:
    games = find_games(folder)
    if wishes.address and not any(
        game.has_other_mods or game.disabled_tlm or game.unreadable for game in games
    ):
        return _prepare_upload(undo, folder, wishes, confirm)
    game = _the_one_with_tlm(folder, games, choose)
    if len(game.tlm) > 1:
        raise Refusal(
            phrases.TWO_TLMS, files=", ".join(mod.file.name for mod in game.tlm), folder=game.folder / "mods"
        )
    [tlm] = game.tlm
    jar, lines = _install_jar(undo, game, jars.jar_for(tlm))
    give_to_owner_of(game.folder, [jar])
    lines = [Line(phrases.FOUND, version=tlm.version, folder=game.folder), *lines]
    lines += link_configs(undo, game, wishes, confirm)
    if wishes.is_remote:
        lines.append(Line(phrases.UPLOAD, jar=jar, config=game.folder / MOD_CONFIG))
    return lines + _about_the_port(wishes)


def _the_one_with_tlm(folder: Path, games: list[Game], choose: Chooser) -> Game:
    with_tlm = [game for game in games if game.tlm]
    if len(with_tlm) == 1:
        return with_tlm[0]
    if with_tlm:
        if chosen := choose(with_tlm):
            return chosen
        raise Refusal(phrases.SEVERAL, games=[game.folder for game in with_tlm])
    if not folder.exists():
        raise Refusal(phrases.NO_FOLDER, folder=folder)
    if disabled := next((game.disabled_tlm for game in games if game.disabled_tlm), None):
        raise Refusal(phrases.DISABLED, file=disabled)
    if unreadable := [f"{file}: {why}" for game in games for file, why in game.unreadable.items()]:
        raise Refusal(phrases.NO_TLM_BUT_UNREADABLE, folder=folder, files=unreadable[:10])
    raise Refusal(phrases.NO_TLM if games else phrases.NO_MODS, folder=folder)


def _install_jar(undo: Undo, game: Game, source: Path) -> tuple[Path, list[Line]]:
    target, lines, kept = game.folder / "mods" / source.name, [], None
    for old in game.ours:  # Two of them would keep the game from starting.
        is_newer = (
            version_numbers(old.version) > version_numbers(__version__) and old.loader == game.tlm[0].loader
        )
        if not kept and (is_newer or _is_copy(old.file, source)):
            kept = old.file
            lines.append(Line(phrases.KEPT_NEWER_JAR if is_newer else phrases.KEPT_JAR, file=kept))
        else:
            undo.remove(old.file)
            lines.append(Line(phrases.REMOVED_JAR, file=old.file))
    if kept:
        return kept, lines
    return target, [*lines, _copy(undo, source, target)]


def _is_copy(file: Path, source: Path) -> bool:
    return file.stat().st_size == source.stat().st_size and file.read_bytes() == source.read_bytes()


def _copy(undo: Undo, source: Path, target: Path) -> Line:
    if target.is_symlink() or target.is_file():  # Such as a download that broke off.
        undo.remove(target)
    undo.will_write(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with source.open("rb") as original, target.open("xb") as copy:
        shutil.copyfileobj(original, copy)
    target.chmod(0o644)  # The game may run as another user.
    return Line(phrases.WROTE, file=target)


def _prepare_upload(undo: Undo, folder: Path, wishes: Wishes, confirm: Confirm) -> list[Line]:
    """With no game here to look at, its loader is unknown, so both jars are laid out."""
    lines = [_copy(undo, jar, folder / jar.name) for jar in map(jars.carried, jars.MINECRAFT)]
    lines += link_configs(undo, Game(folder), wishes, confirm)
    forge, neoforge = (folder / jars.jar_of(loader).name for loader in jars.MINECRAFT)
    upload = Line(phrases.UPLOAD_ONE, forge=forge, neoforge=neoforge, config=folder / MOD_CONFIG)
    return [*lines, upload, *_about_the_port(wishes)]


def _about_the_port(wishes: Wishes) -> list[Line]:
    listen = load(wishes.config).listen
    if not (wishes.is_remote and listen):
        return []
    return [Line(phrases.PORT, address=wishes.address, port=listen.address.port)]
