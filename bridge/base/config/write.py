"""Writes a first config."""

import json
from pathlib import Path

from bridge.base.config.settings import ServerConfig
from bridge.base.errors import ConfigError
from bridge.base.system.files import create_secret

_TEMPLATE = """\
# maidlink's settings. After a change: maidlink config check --config THIS_FILE
# A running daemon reads them again at `maidlink reload`, or on SIGHUP (systemctl reload maidlink).

# Where bindings and last-seen maids are kept. Under systemd: /var/lib/maidlink
# state_dir = "state"
{server}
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
_SERVER = """
# One section like this for each game server.
[servers.{name}]
url = {url}
{token}
# With this, players' names work wherever an owner's UUID does.
# usercache = "/srv/minecraft/usercache.json"
"""


def write_config(file: Path, server: ServerConfig | None = None, token_file: str | None = None) -> None:
    try:
        create_secret(file, _TEMPLATE.format(server=_section(server, token_file) if server else "").encode())
    except FileExistsError:
        raise ConfigError(f"{file} is there already, and was not changed; edit it, or use --config") from None
    except OSError as error:
        raise ConfigError(f"cannot write {file}: {error.strerror}") from None


def _section(server: ServerConfig, token_file: str | None) -> str:
    if token_file:
        token = f"token_file = {_quoted(token_file)}"
    elif server.token:
        token = f"token = {_quoted(server.token)}"
    else:
        token = '# token = "the token in the mod\'s config"'
    name = server.name if server.name.isascii() and "." not in server.name else _quoted(server.name)
    return _SERVER.format(name=name, url=_quoted(server.url), token=token)


def _quoted(text: str | None) -> str:
    return json.dumps(text, ensure_ascii=False)  # A JSON string is a TOML string.
