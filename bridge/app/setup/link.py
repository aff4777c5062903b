"""Makes the daemon's config and the mod's agree on a server's name, token, address and certificate."""

import secrets
from pathlib import Path
from urllib.parse import SplitResult, quote, unquote, urlsplit

from bridge.app.setup.certificate import on_one_line, secured
from bridge.app.setup.daemon_config import editing
from bridge.app.setup.folders import Game
from bridge.app.setup.naming import Confirm, Earlier, choose_name, earlier_link, is_same_folder
from bridge.app.setup.undo import Undo
from bridge.app.setup.wishes import Wishes
from bridge.app.setup.words import Line, Refusal
from bridge.base.config.address import EVERYWHERE, Address, is_loopback
from bridge.base.config.load import load
from bridge.base.config.mod import MOD_CONFIG, write_mod_config
from bridge.base.config.settings import Config

USUAL_ADDRESS = Address("127.0.0.1", 8767)


def link_configs(undo: Undo, game: Game, wishes: Wishes, confirm: Confirm) -> list[Line]:
    before, earlier = load(wishes.config), earlier_link(game.folder)
    name = wishes.name or choose_name(game, earlier, before, confirm)
    lines = [Line("wrote", file=game.folder / MOD_CONFIG)]
    if earlier and earlier.name != name and earlier.name in before.servers and not wishes.name:
        lines.append(Line("name_was_taken", old=earlier.name, name=name))
    lines.append(Line("kept_server" if name in before.servers else "added", name=name, file=wishes.config))
    _check(before, name, wishes)

    token, url = _token(before, name, earlier), _url(before, name, earlier, wishes.address)
    listen = before.listen.address if before.listen else _address_of(urlsplit(url)).to_bind()
    _admit(wishes.config, before, name, token, game.folder, listen)
    is_far, certificate = not is_loopback(urlsplit(url).hostname or ""), None
    if not (earlier and earlier.url == url and not wishes.address and _leads_to_a_proxy(earlier)):
        url, pem = secured(undo, wishes.config, "listen", url, is_far=is_far)
        certificate = on_one_line(pem)
    undo.will_write(game.folder / MOD_CONFIG)
    write_mod_config(game.folder, url, token, certificate=certificate, language=wishes.language)

    if is_far and url.startswith("ws:"):
        lines.append(Line("still_clear", url=url))
    elif is_far and earlier and earlier.url.startswith("ws:") and not wishes.address:
        lines.append(Line("upgraded_link", file=game.folder / MOD_CONFIG))
    if is_far and is_loopback(listen.host):
        lines.append(Line("loopback_only", file=wishes.config, port=listen.port))
    return lines


def _check(config: Config, name: str, wishes: Wishes) -> None:
    if wishes.address and (wishes.address.host in EVERYWHERE or not wishes.address.port):
        raise Refusal("game_address")
    if name in config.servers and config.servers[name].url:
        raise Refusal("is_dialled", file=wishes.config, name=name)
    if config.listen and not config.listen.address.port:
        raise Refusal("no_port", file=wishes.config, section="listen")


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
    bound = config.listen.address if config.listen else USUAL_ADDRESS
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
