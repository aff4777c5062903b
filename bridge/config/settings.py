"""The settings in force. Frozen and comparable, so a reload can tell what changed."""

import ipaddress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import attrs
from attrs import field, frozen

NATIVE = "native"
MAIDBRIDGE = "maidbridge"
DEFAULT_TIMEOUT = 2.0


@frozen
class Address:
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@frozen
class Endpoint:
    """Where the daemon accepts connections."""

    address: Address
    cert_file: Path | None = None
    key_file: Path | None = None


@frozen
class ServerConfig:
    name: str
    url: str | None = None
    token: str | None = field(default=None, repr=False)
    dialect: str = NATIVE
    ca_file: Path | None = None
    proxy: str | None = field(default=None, repr=False)
    maids: tuple[str, ...] = ()
    requests_per_second: float = 100.0
    usercache: Path | None = field(default=None, eq=False)  # No reason to drop the link.


@frozen
class HttpClient:
    name: str
    token: str = field(repr=False)
    access: str = "read"
    servers: tuple[str, ...] | None = None
    owners: tuple[str, ...] | None = None
    commands_per_second: float = 10.0
    burst: int = 50


@frozen
class PluginsConfig:
    load: tuple[str, ...] = ()
    timeout: float = 0.5
    recent: bool = True


@frozen
class Config:
    state_dir: Path
    socket: Path
    timeout: float = DEFAULT_TIMEOUT
    servers: dict[str, ServerConfig] = field(factory=dict)
    listen: Endpoint | None = None
    players: dict[str, str] = field(factory=dict)
    plugins: PluginsConfig = PluginsConfig()
    budget: int = 6000
    keep_days: float = 30.0
    http: Endpoint | None = None
    clients: tuple[HttpClient, ...] = ()
    warnings: tuple[str, ...] = field(default=(), eq=False)

    def effective(self) -> dict[str, Any]:
        """Every setting, laid out as in the file, with no secrets."""
        return {
            "state_dir": str(self.state_dir),
            "debug": {"socket": str(self.socket)},
            "commands": {"timeout": self.timeout},
            "servers": {name: _shown(server, "name") for name, server in self.servers.items()},
            "listen": self.listen and _shown(self.listen),
            "players": self.players,
            "plugins": _shown(self.plugins),
            "chats": {"budget": self.budget},
            "store": {"keep_days": self.keep_days},
            "http": self.http and _shown(self.http) | {"clients": [_shown(each) for each in self.clients]},
        }


def _shown(section: Any, without: str = "") -> dict[str, Any]:
    shown = {}
    for setting in attrs.fields(type(section)):
        value = getattr(section, setting.name)
        if value is not None and not setting.repr:
            value = "(hidden)"
        elif value is not None and setting.name == "url":
            value = public_url(value)
        if setting.name != without:
            shown[setting.name] = str(value) if isinstance(value, Path | Address) else value
    return shown


def public_url(url: str) -> str:
    """Without the query, where people put secrets."""
    return urlsplit(url)._replace(query="").geturl()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
