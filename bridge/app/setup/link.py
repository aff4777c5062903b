"""Makes the daemon's config and the mod's agree on a server's name, token, address and certificate."""

import secrets
from pathlib import Path
from urllib.parse import SplitResult, quote, unquote, urlsplit

from bridge.app.setup import phrases
from bridge.app.setup.certificate import on_one_line, secured
from bridge.app.setup.daemon_config import editing
from bridge.app.setup.folders import Game
from bridge.app.setup.lines import Line, Refusal
from bridge.app.setup.naming import Confirm, Earlier, choose_name, earlier_link, is_same_folder
from bridge.app.setup.ports import follow_port, free_from
from bridge.app.setup.undo import Undo
from bridge.app.setup.wishes import Wishes
from bridge.base.config.address import EVERYWHERE, Address, is_loopback
from bridge.base.config.load import load
from bridge.base.config.mod import MOD_CONFIG, read_mod_config, write_mod_config
from bridge.base.config.settings import Config

USUAL_ADDRESS = Address("127.0.0.1", 8767)


def link_configs(undo: Undo, game: Game, wishes: Wishes, confirm: Confirm) -> list[Line]:
    before, earlier = load(wishes.config), earlier_link(game.folder)
    name = wishes.name or choose_name(game, earlier, before, confirm)
    lines = [Line(phrases.WROTE, file=game.folder / MOD_CONFIG)]
    if earlier and earlier.name != name and earlier.name in before.servers and not wishes.name:
        lines.append(Line(phrases.NAME_WAS_TAKEN, old=earlier.name, name=name))
    lines.append(
        Line(phrases.KEPT_SERVER if name in before.servers else phrases.ADDED, name=name, file=wishes.config)
    )
    _check(before, name, wishes)
    lines += follow_port(wishes.config, "listen", wishes.address)

    token, url = _token(before, name, earlier), _url(before, name, earlier, wishes.address)
    listen = before.listen.address if before.listen else _address_of(urlsplit(url)).to_bind()
    _admit(wishes.config, before, name, token, game.folder, listen)
    is_far, certificate = not is_loopback(urlsplit(url).hostname or ""), None
    if not (earlier and earlier.url == url and not wishes.address and _leads_to_a_proxy(earlier)):
        url, pem = secured(undo, wishes.config, "listen", url, is_far=is_far)
        certificate = on_one_line(pem)
    has_language = (earlier and earlier.name == name) or "language" in read_mod_config(game.folder)
    language = wishes.language_for(is_new=not has_language)
    if language != wishes.language:
        lines.append(Line(phrases.IN_ENGLISH))
    undo.will_write(game.folder / MOD_CONFIG)
    write_mod_config(game.folder, url, token, certificate=certificate, language=language)

    if is_far and url.startswith("ws:"):
        lines.append(Line(phrases.STILL_CLEAR, url=url))
    elif is_far and earlier and earlier.url.startswith("ws:") and not wishes.address:
        lines.append(Line(phrases.UPGRADED_LINK, file=game.folder / MOD_CONFIG))
    if is_far and is_loopback(listen.host):
        lines.append(Line(phrases.LOOPBACK_ONLY, file=wishes.config, port=listen.port))
    return lines


def _check(config: Config, name: str, wishes: Wishes) -> None:
    if wishes.address and (wishes.address.host in EVERYWHERE or not wishes.address.port):
        raise Refusal(phrases.GAME_ADDRESS)
    if name in config.servers and config.servers[name].url:
        raise Refusal(phrases.IS_DIALLED, file=wishes.config, name=name)
    if config.listen and not config.listen.address.port:
        raise Refusal(phrases.NO_PORT, file=wishes.config, section="listen")


def _token(config: Config, name: str, earlier: Earlier | None) -> str:
    tokens = {each.name: each.token for each in config.servers.values()}
    # A token that another server has would let each game pass for the other.
    is_its_own = earlier and earlier.name == name and earlier.token not in tokens.values()
    return tokens.get(name) or (earlier.token if earlier and is_its_own else secrets.token_urlsafe(32))


def _url(config: Config, name: str, earlier: Earlier | None, dialled: Address | None) -> str:
    if earlier and earlier.name == name and not dialled:
        parts = urlsplit(earlier.url)
        if not is_loopback(parts.hostname or ""):  # It may lead through a proxy or a tunnel.
            return earlier.url
        dialled = None if config.listen else _address_of(parts)
    bound = config.listen.address if config.listen else free_from(USUAL_ADDRESS)
    return f"ws://{dialled or Address(EVERYWHERE.get(bound.host, bound.host), bound.port)}/{quote(name)}"


def _address_of(url: SplitResult) -> Address:
    return Address(url.hostname or "", url.port) if url.port else USUAL_ADDRESS


def _leads_to_a_proxy(earlier: Earlier) -> bool:
    """`setup` did not write such a URL, and a web proxy would not pass our TLS on."""
    parts = urlsplit(earlier.url)
    if earlier.is_pinned or is_loopback(parts.hostname or ""):
        return False
    return parts.scheme == "wss" or parts.port in (None, 80) or unquote(parts.path) != f"/{earlier.name}"


def _admit(file: Path, config: Config, name: str, token: str, folder: Path, listen: Address) -> None:
    with editing(file) as settings:
        for other in config.servers.values():
            if other.name != name and is_same_folder(other.folder, folder):
                del settings["servers"][other.name]["folder"]
        if "servers" not in settings:
            settings["servers"] = {name: {"token": token}}
        elif name not in config.servers:
            settings["servers"][name] = {"token": token}
        if str(folder).isprintable():  # Else its name may not be Unicode.
            settings["servers"][name]["folder"] = str(folder)
        if not config.listen:
            settings["listen"] = {"address": str(listen)}
    load(file)  # The port may be the bots'.
