"""Writes the two configs that let our mod dial the daemon."""

import os
import re
import secrets
from pathlib import Path
from urllib.parse import quote, unquote

from bridge.base.config.address import EVERYWHERE, Address
from bridge.base.config.files import GBK, read_file, read_text
from bridge.base.config.load import load
from bridge.base.config.settings import ServerConfig
from bridge.base.config.write import append, server_section, write_config
from bridge.base.errors import ConfigError
from bridge.base.system.files import write_secret

MOD_CONFIG = Path("config", "maidlink.properties")
USUAL_ADDRESS = Address("127.0.0.1", 8767)

_FOLDER_MARK = "# So that `maidlink setup` can tell a copy of this game from the original, its folder: "
_LISTEN = """
# Where our mod dials in. For wss://, add cert_file and key_file.
[listen]
address = "{address}"
"""
_MOD_TEMPLATE = """\
# The maidlink mod's settings, written by maidlink. Keep the token secret.
url =
token =

# The CA of a wss:// URL, as a PEM file beside this one, unless Java trusts it already.
# ca_file = maidlink-ca.pem

# The most that reading maids may take of each tick, in milliseconds.
# tick_budget_ms = 1

# The language in which a maid without a name tag is named: zh_cn, zh_tw, ja_jp, en_us or another.
# language = zh_cn

# Categories of her state that are never read, with commas between them.
# skip_categories = nearby_entities
"""


def admit_mod(file: Path, name: str, dialled: Address | None, token: str | None) -> tuple[str, str]:
    """Make the daemon's config accept a mod under this name, and give the URL and the token for the mod.

    `dialled` is the daemon's address as the game sees it. What the config has already is kept, so this can be
    run again.
    """
    if dialled and (dialled.host in EVERYWHERE or not dialled.port):
        raise ConfigError("--address must be the host and port at which the game reaches this machine")
    before = load(file) if file.exists() else None
    known = before.servers.get(name) if before else None
    listen = before.listen if before else None
    if known and known.url:
        raise ConfigError(
            f"{file} has a server called {name} that the daemon dials, and was not changed. To move that "
            "server to our mod, remove its section and run this again. To add another server, use --name"
        )
    if listen and not listen.address.port:
        raise ConfigError(f"{file} has the port 0 in listen.address; the mod needs a fixed one")
    if known and token and token != known.token:
        raise ConfigError(f"{file} has another token for {name}, and was not changed; leave out --token")
    token = (known.token if known else token) or secrets.token_urlsafe(32)

    if dialled is None:
        bound = listen.address if listen else USUAL_ADDRESS
        dialled = Address(EVERYWHERE.get(bound.host, bound.host), bound.port)
    server, addition = ServerConfig(name, None, token), ""
    if before is None:
        write_config(file, server, None)
    elif known is None:
        addition = "\n" + server_section(server, None) + "\n"
    if listen is None:
        addition += _LISTEN.format(address=dialled.to_bind())
    if addition:
        append(file, addition, f"[servers.{name}] and [listen]")
    return f"{'wss' if listen and listen.cert_file else 'ws'}://{dialled}/{quote(name)}", token


def read_mod_config(server_folder: Path) -> tuple[dict[str, str], str | None]:
    """Its URL and token if it has them, and the folder that `write_mod_config` marked it with."""
    file = _mod_config(server_folder)
    lines = read_text(file).splitlines() if file.exists() else []
    settings = {key: value for key in ("url", "token") for line in lines if (value := _value_of(key, line))}
    marks = (unquote(line.removeprefix(_FOLDER_MARK)) for line in lines if line.startswith(_FOLDER_MARK))
    return settings, next(marks, None)


def _mod_config(server_folder: Path) -> Path:
    file = server_folder / MOD_CONFIG
    # Root may be working in a folder of the game's user, who must not get a copy of some other file.
    if file.is_symlink():
        raise ConfigError(f"{file} is a symbolic link, and was not changed")
    return file


def write_mod_config(
    server_folder: Path, url: str, token: str, *, language: str | None = None, mark_folder: bool = False
) -> Path:
    """Set what is given, and keep every other line. A value that is replaced stays as a comment."""
    file = _mod_config(server_folder)
    try:
        text = read_text(file) if file.exists() else _MOD_TEMPLATE
        # GBK is only assumed. Written as GBK again, the lines keep their bytes even if they are Big5.
        encoding = GBK if file.exists() and read_file(file).encoding == GBK else "utf-8"
        for key, value in (("url", url), ("token", token), ("language", language)):
            text = _with_setting(text, key, value) if value else text
        if mark_folder:
            kept = [line for line in text.splitlines() if not line.startswith(_FOLDER_MARK)]
            mark = _FOLDER_MARK + quote(os.fsencode(server_folder), safe="/\\:")
            text = "\n".join([*kept, mark, ""])
        write_secret(file, text.encode(encoding), for_owner_of=server_folder)
    except OSError as error:
        raise ConfigError(f"cannot write {file}: {error.strerror}") from None
    return file


def _value_of(key: str, line: str) -> str | None:
    """As the mod reads it: without quotes and a comment. None if the line does not set this key."""
    found = re.fullmatch(rf"\s*{key}\s*[=:＝：]\s*(.*?)\s*", line, re.IGNORECASE)
    return found and re.sub(r"(^|\s)[#＃].*", "", found[1]).strip().strip("\"'“”‘’「」＂").strip()


def _with_setting(text: str, key: str, value: str) -> str:
    lines, wanted, done = [], f"{key} = {value}", False
    for line in text.splitlines():
        if (found := _value_of(key, line)) is None:
            lines.append(line)
            continue
        if found not in ("", value) or (found and "#" in line):
            lines.append(f"# {line}")
        if not done:
            lines.append(wanted)
            done = True
    return "\n".join(lines if done else [*lines, wanted]) + "\n"
