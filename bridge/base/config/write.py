"""Writes a first config, and adds sections to one. It never changes what is there."""

import json
import secrets
from pathlib import Path

from bridge.base.config.address import Address
from bridge.base.config.files import GBK, parse_toml, read_file
from bridge.base.config.settings import ServerConfig
from bridge.base.errors import ConfigError
from bridge.base.system.files import create_secret

BOT_PORT = 8766

_TEMPLATE = """\
# maidlink's settings. After a change: maidlink config check --config THIS_FILE
# A running daemon reads them again at `maidlink reload`, or on SIGHUP (systemctl reload maidlink).

# Where bindings and last-seen maids are kept. Under systemd: /var/lib/maidlink
# state_dir = "state"

# One section like this for each game server.
{server}
# With this, players' names work wherever an owner's UUID does.
# usercache = "/srv/minecraft/usercache.json"

[commands]
# How many seconds a caller waits for the game. Unless it is set: 2, and 5 for an add-on's tool.
# timeout = 10

# Names for players, beside those in the usercache.
# [players]
# Steve = "00000000-0000-4000-8000-000000000001"

# Python files, relative to this one. They run with the daemon's rights.
# [plugins]
# load = ["plugins/notes.py"]
"""
_HTTP = """
# HTTP and MCP. A container cannot reach 127.0.0.1, but only the address of Docker's bridge.
[http]
address = "{address}"
"""
_CLIENT = """
[[http.clients]]
name = "{name}"
token = "{token}"
access = "control"
"""


def server_section(server: ServerConfig, token_file: str | None) -> str:
    if token_file:
        token = f"token_file = {_quoted(token_file)}"
    elif server.token:
        token = f"token = {_quoted(server.token)}"
    else:
        token = '# token = "the token in the mod\'s config"'
    name = server.name if server.name.isascii() and "." not in server.name else _quoted(server.name)
    url = f"url = {_quoted(server.url)}" if server.url else "# It has no url, because its mod dials in."
    return f"[servers.{name}]\n{url}\n{token}"


def write_config(file: Path, server: ServerConfig, token_file: str | None) -> None:
    try:
        create_secret(file, _TEMPLATE.format(server=server_section(server, token_file)).encode())
    except FileExistsError:
        raise ConfigError(f"{file} is there already, and was not changed; edit it, or use --config") from None
    except OSError as error:
        raise ConfigError(f"cannot write {file}: {error.strerror}") from None


def http_section(address: Address) -> str:
    return _HTTP.format(address=address)


def add_client(file: Path, name: str, address: Address) -> str:
    """Append the client, and `[http]` if there is none. Gives the client's new token."""
    http, token = parse_toml(read_file(file)).get("http"), secrets.token_urlsafe(32)
    text = ("" if http else http_section(address)) + _CLIENT.format(name=name, token=token)
    append(file, text, "one more [[http.clients]]")
    return token


def append(file: Path, text: str, what: str) -> None:
    """Add TOML in the file's own encoding. What is not ASCII in `text` must stand between double quotes."""
    before = read_file(file)
    if before.encoding == GBK:  # That is only assumed, and TOML's escapes are right in Big5 too.
        text = "".join(char if char.isascii() else f"\\U{ord(char):08X}" for char in text)
    try:
        parse_toml(before._replace(text=before.text + text))
        with file.open("ab") as opened:  # In place, so its owner and mode stay.
            opened.write(text.encode(before.encoding))
    except ConfigError:
        raise ConfigError(f"{file} cannot take {what}; add that by hand") from None
    except OSError as error:
        raise ConfigError(f"cannot write {file}: {error.strerror}") from None


def _quoted(text: str | None) -> str:
    return json.dumps(text, ensure_ascii=False)  # A JSON string is a TOML string.
