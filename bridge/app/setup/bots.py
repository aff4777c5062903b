"""Sets one bot up: its client in the daemon's config, its plugin, and that plugin's settings."""

import os
import re
import secrets
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from bridge.app.setup import phrases
from bridge.app.setup.bot_files import ASTRBOT, Bot
from bridge.app.setup.certificate import is_ours, secured
from bridge.app.setup.daemon_config import append, editing
from bridge.app.setup.lines import Line, Refusal
from bridge.app.setup.link import USUAL_ADDRESS
from bridge.app.setup.plugin_files import copy_plugin
from bridge.app.setup.ports import follow_port, free_from
from bridge.app.setup.undo import Undo
from bridge.app.setup.wishes import Wishes
from bridge.base.config.address import EVERYWHERE, Address, is_far, is_loopback
from bridge.base.config.files import read_file
from bridge.base.config.load import load
from bridge.base.config.settings import HttpClient
from bridge.base.system.docker import HOST_NAME, docker_host
from bridge.base.system.files import give_to_owner_of, write_secret
from bridge.base.words import at_the_terminal

BOT_PORT = 8766
# Another URL is the user's own. It may lead to a web proxy, which would not pass our TLS on.
_AS_WE_WRITE_IT = re.compile(r"http://([\w.-]+|\[[0-9a-f:]+\]):(?!80\b)\d+/?")
_LEVELS_INSIDE = 3  # People may give a folder inside the data folder, such as that of the plugins.


def set_up_bot(undo: Undo, bot: Bot, folder: Path, wishes: Wishes) -> list[Line]:
    """`wishes.address` is where the bot reaches this machine."""
    if wishes.address and (wishes.address.host in EVERYWHERE or not wishes.address.port):
        raise Refusal(phrases.BOT_ADDRESS)
    if wishes.address and wishes.address.port == _games_port(wishes.config):
        raise Refusal(phrases.GAMES_PORT, address=wishes.address, port=BOT_PORT)
    found = _find_data(bot, folder)
    if not (found or (wishes.is_remote and _is_for_upload(bot, folder))):
        desktop = Path.home() / ".astrbot"
        raise Refusal(bot.not_found if folder.exists() else phrases.NO_FOLDER, folder=folder, desktop=desktop)
    data = found or folder
    file, in_docker = data / bot.settings, bot.is_in_docker(data)
    try:
        text = read_file(file).text if file.exists() else ""
        earlier = bot.read(text)
    except ValueError as why:
        raise Refusal(phrases.BAD_SETTINGS, file=file, why=why) from None

    client, lines = _admit(bot, earlier.get("token"), wishes, in_docker)
    lines += follow_port(wishes.config, "http", wishes.address)
    way = _way(undo, earlier if earlier.get("token") == client.token else {}, wishes, in_docker)
    values = way | {"token": client.token}
    if language := wishes.language_for(is_new=not earlier):
        values["language"] = at_the_terminal(language).language
    copy_plugin(bot.name, data / bot.plugin, will_write=undo.will_write)
    undo.will_write(file)
    write_secret(file, bot.write(text, values).encode(), for_owner_of=data)
    give_to_owner_of(data, [file, *(data / bot.plugin).rglob("*")])
    lines.append(Line(phrases.INSTALLED_PLUGIN, bot=bot.title, folder=data / bot.plugin, url=values["url"]))
    lines += _about_the_way(bot, values["url"], wishes.config)
    if not found:
        lines.append(Line(phrases.UPLOAD_PLUGIN, bot=bot.title, folder=data))
    if earlier and is_far(_host_of(way["url"])) and any(earlier.get(key, "") != way[key] for key in way):
        lines.append(Line(phrases.UPLOAD_SETTINGS, bot=bot.title, file=file))
    return [*lines, Line(bot.last_steps)]


def _games_port(config: Path) -> int:
    listen = load(config).listen
    return (listen.address if listen else USUAL_ADDRESS).port


def usual_astrbots() -> list[Path]:
    """The data folders of the desktop app, the launcher, and a checkout or Compose folder."""
    names = (".astrbot", ".astrbot_launcher", "AstrBot", "astrbot")
    folders = (top / name for top in (Path.home(), Path("/opt"), Path("/srv")) for name in names)
    return sorted({home.resolve() for folder in folders for home in _homes_in(ASTRBOT, folder)})


def _homes_in(bot: Bot, folder: Path) -> set[Path]:
    with suppress(OSError):
        return {home for each in bot.homes for home in folder.glob(each) if os.path.isfile(home / bot.mark)}
    return set()


def _find_data(bot: Bot, folder: Path) -> Path | None:
    if os.path.isfile(folder / bot.mark):
        return folder
    homes = sorted(_homes_in(bot, folder))
    if len(homes) > 1:
        raise Refusal(phrases.SEVERAL_BOTS, bot=bot.title, folders=homes)
    above = islice(folder.parents if folder.exists() else (), _LEVELS_INSIDE)
    return next((each for each in (*homes, *above) if os.path.isfile(each / bot.mark)), None)


def _is_for_upload(bot: Bot, folder: Path) -> bool:
    return not folder.exists() or not any(folder.iterdir()) or (folder / bot.settings).exists()


def _admit(bot: Bot, token: str | None, wishes: Wishes, in_docker: bool) -> tuple[HttpClient, list[Line]]:
    """A client has its own chats, so the one whose token the plugin has is kept, whatever its name."""
    clients = load(wishes.config).clients
    known = [each for each in clients if each.token == token] or [
        each for each in clients if each.name == bot.name
    ]
    if not known:
        _add_client(wishes.config, bot.name, _to_bind(wishes.address, in_docker), bool(wishes.address))
    client = known[0] if known else load(wishes.config).clients[-1]
    lines = [
        Line(phrases.KEPT_CLIENT if known else phrases.ADDED_CLIENT, name=client.name, file=wishes.config)
    ]
    if wishes.address and wishes.is_remote and clients == (client,):
        lines += _leave_loopback(wishes.config, _to_bind(wishes.address, in_docker))
    if client.access != "control":
        lines.append(Line(phrases.READ_CLIENT, name=client.name))
    return client, lines


def _add_client(config: Path, name: str, address: Address, is_asked_for: bool) -> None:
    client = {"name": name, "token": secrets.token_urlsafe(32), "access": "control"}
    http: dict[str, object] = (
        {} if load(config).http else {"address": str(address if is_asked_for else free_from(address))}
    )
    append(config, {"http": http | {"clients": [client]}})


def _leave_loopback(config: Path, needed: Address) -> list[Line]:
    """For a bot that turns out to be elsewhere. Only the address that a first setup chose is changed."""
    http, first = load(config).http, _to_bind(None, in_docker=False)
    if not http or http.address != first or first == needed:
        return []
    with editing(config) as settings:
        settings["http"]["address"] = str(needed)
    return [Line(phrases.MOVED_HTTP, address=needed, file=config)]


def _to_bind(dialled: Address | None, in_docker: bool) -> Address:
    if dialled is None:
        return Address(docker_host() if in_docker else "127.0.0.1", BOT_PORT)
    if dialled.host in (HOST_NAME, docker_host()):
        return Address(docker_host(), dialled.port)
    return dialled.to_bind()


def _way(undo: Undo, earlier: dict[str, str], wishes: Wishes, in_docker: bool) -> dict[str, str]:
    """The plugin's `url`, and its `certificate` if that is to be set."""
    # An address that worked may lead through a proxy or a tunnel.
    kept = None if wishes.address else earlier.get("url")
    is_pinned = is_ours(earlier.get("certificate", ""))
    if kept and not is_pinned and not _AS_WE_WRITE_IT.fullmatch(kept):
        return {"url": kept}
    url = kept or _url(wishes, in_docker)
    needs_tls = is_far(_host_of(url)) or url.startswith("https:")
    url, certificate = secured(undo, wishes.config, "http", url, is_far=needs_tls)
    return {"url": url, "certificate": certificate} if certificate or is_pinned else {"url": url}


def _host_of(url: str) -> str:
    with suppress(ValueError):  # The user may have typed anything into the plugin's settings.
        return urlsplit(url if "//" in url else f"//{url}").hostname or ""
    return ""


def _url(wishes: Wishes, in_docker: bool) -> str:
    http = load(wishes.config).http
    if not (http and http.address.port):
        raise Refusal(phrases.NO_PORT, file=wishes.config, section="http")
    host = http.address.host
    if in_docker and (is_loopback(host) or host in EVERYWHERE):
        host = _from_a_container()
    dialled = wishes.address or Address(EVERYWHERE.get(host, host), http.address.port)
    return f"http://{dialled}"


def _from_a_container() -> str:
    """On Linux the name works only if the Compose file maps it, but the bridge's address always does."""
    return HOST_NAME if is_loopback(docker_host()) else docker_host()


def _about_the_way(bot: Bot, url: str, config: Path) -> list[Line]:
    host, http = _host_of(url), load(config).http
    if not http:
        return []
    if is_loopback(host):
        docker = Address(_from_a_container(), http.address.port)
        return [Line(phrases.BOT_ELSEWHERE, bot=bot.title, option=bot.name, docker=docker, port=docker.port)]
    needed, lines = _to_bind(Address(host, http.address.port), in_docker=False), []
    if http.address.host not in (*EVERYWHERE, needed.host, host):
        lines.append(
            Line(phrases.BOT_CANNOT_REACH, bot=bot.title, bound=http.address, needed=needed, file=config)
        )
    if host == HOST_NAME and _from_a_container() != HOST_NAME:
        lines.append(Line(phrases.EXTRA_HOSTS, bot=bot.title))
    if is_far(_host_of(url)):
        lines.append(Line(phrases.BOT_PORT, port=http.address.port))
        lines += [] if url.lower().startswith("https:") else [Line(phrases.STILL_CLEAR, url=url)]
    return lines
