"""From a file to checked settings. docs/configuration.md describes every key."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from attrs import evolve

from bridge import paths
from bridge.config import forms
from bridge.config.files import read_toml
from bridge.config.settings import (
    MAIDBRIDGE,
    NATIVE,
    Config,
    Endpoint,
    HttpClient,
    PluginsConfig,
    ServerConfig,
    is_loopback,
)
from bridge.config.table import Table
from bridge.config.tls import client_context, server_context
from bridge.errors import ConfigError
from bridge.methods import MAX_TIMEOUT, MIN_TIMEOUT
from bridge.text import name_key

_TOP = ("state_dir", "debug", "commands", "servers", "listen", "players", "plugins", "chats", "store", "http")
_TOKEN = ("token", "token_file")
_SERVER = ("url", *_TOKEN, "dialect", "ca_file", "proxy", "usercache", "maids", "requests_per_second")
_ENDPOINT = ("address", "cert_file", "key_file")
_CLIENT = ("name", *_TOKEN, "access", "servers", "owners", "commands_per_second", "burst")


def load(file: Path) -> Config:
    """Raises a `ConfigError` that names the file, the key and the fix."""
    top = Table(file, "", read_toml(file), _TOP)
    default = Config(top.path("state_dir") or Path(paths.state_dir()), _socket(top))
    listen = _endpoint(top.section("listen", _ENDPOINT)) if "listen" in top.content else None
    http = top.section("http", (*_ENDPOINT, "clients"))
    servers = _servers(top.section("servers", None), listen)
    config = evolve(
        default,
        timeout=top.section("commands", ["timeout"]).get(
            "timeout", default.timeout, forms.seconds, MIN_TIMEOUT, MAX_TIMEOUT
        ),
        servers=servers,
        listen=listen,
        players=_players(top.section("players", None)),
        plugins=_plugins(top.section("plugins", ("load", "timeout", "recent"))),
        budget=int(top.section("chats", ["budget"]).get("budget", default.budget, forms.number, 200, 1e6)),
        keep_days=top.section("store", ["keep_days"]).get(
            "keep_days", default.keep_days, forms.number, 0.001, 36500
        ),
        http=_endpoint(http) if "http" in top.content else None,
        clients=_clients(http, servers),
    )
    return evolve(config, warnings=tuple(_warnings(config)))


def _socket(top: Table) -> Path:
    debug = top.section("debug", ["socket"])
    try:
        socket = debug.path("socket") or Path(paths.daemon_socket())
    except OSError as error:
        raise debug.error("socket", f"must be set, since there is no runtime folder ({error})") from None
    if (size := len(os.fsencode(socket))) > paths.MAX_SOCKET_PATH_BYTES:
        limit = paths.MAX_SOCKET_PATH_BYTES
        raise debug.error(
            "socket", f"is {size} bytes long, and a socket's path has {limit} at most; shorten it"
        )
    return socket


def _endpoint(table: Table) -> Endpoint:
    endpoint = Endpoint(
        table.need("address", "127.0.0.1:8767", forms.address),
        table.secret_path("cert_file"),
        table.secret_path("key_file"),
    )
    if endpoint.key_file and not endpoint.cert_file:
        raise table.error("cert_file", "is missing; key_file needs its certificate")
    try:
        server_context(endpoint)
    except ConfigError as error:
        raise table.error("cert_file", str(error)) from None
    return endpoint


def _servers(table: Table, listen: Endpoint | None) -> dict[str, ServerConfig]:
    servers = {}
    for key, content in table.content.items():
        if key in _SERVER and not isinstance(content, dict):
            raise table.error(key, "needs a server's name: change the line [servers] to [servers.survival]")
        name = table.convert(key, key, forms.name)
        servers[name] = _server(name, table.section(key, _SERVER), listen)
    return servers


def _server(name: str, table: Table, listen: Endpoint | None) -> ServerConfig:
    url = table.get("url", None, forms.url)
    server = ServerConfig(
        name,
        url,
        table.token(),
        table.get("dialect", forms.dialect_of(url), forms.choice, NATIVE, MAIDBRIDGE),
        table.path("ca_file"),
        table.get("proxy", None, forms.proxy),
        table.many("maids", forms.player_or_maid_id) or (),
        table.get("requests_per_second", ServerConfig(name).requests_per_second, forms.number, 1, 10_000),
        table.path("usercache"),
    )
    if url is None:
        if server.dialect == MAIDBRIDGE:
            raise table.error("url", 'is missing; add url = "ws://127.0.0.1:8765/maidbridge"')
        if listen is None:
            raise table.error("url", "is missing; add it, or add a [listen] section for the mod to dial")
        if server.token is None:
            raise table.error("token", "is missing; a mod that dials in always needs token or token_file")
    elif server.dialect == MAIDBRIDGE and urlsplit(url).path in ("", "/") and not urlsplit(url).query:
        server = evolve(server, url=url.rstrip("/") + "/maidbridge")
    if server.ca_file:
        if not (url or "").startswith("wss:"):
            raise table.error("ca_file", "is only used with a wss:// url; change the url or remove this key")
        try:
            client_context(server.ca_file)
        except ConfigError as error:
            raise table.error("ca_file", str(error)) from None
    return server


def _players(table: Table) -> dict[str, str]:
    players = {
        name: table.convert(name, uuid, forms.player_or_maid_id) for name, uuid in table.content.items()
    }
    by_key: dict[str, str] = {}
    for name, uuid in players.items():
        if by_key.setdefault(name_key(name), uuid) != uuid:
            raise table.error(name, "differs from another name only in case; keep one")
    return players


def _plugins(table: Table) -> PluginsConfig:
    default = PluginsConfig()
    return PluginsConfig(
        tuple(
            str(table.beside(each)) if each.endswith(".py") or "/" in each else each
            for each in table.many("load", forms.text) or ()
        ),
        table.get("timeout", default.timeout, forms.seconds, 0.01, 30),
        table.get("recent", default.recent, forms.boolean),
    )


def _clients(http: Table, servers: dict[str, ServerConfig]) -> tuple[HttpClient, ...]:
    clients: list[HttpClient] = []
    for table in http.sections("clients", _CLIENT):
        name, token = table.need("name", "nekro", forms.name), table.token()
        if token is None:
            raise table.error("token", "is missing; every client needs token or token_file")
        default = HttpClient(name, token)
        client = evolve(
            default,
            access=table.get("access", default.access, forms.choice, "read", "control"),
            servers=table.many("servers", forms.name),
            owners=table.many("owners", forms.text),
            commands_per_second=table.get(
                "commands_per_second", default.commands_per_second, forms.number, 0.01, 10_000
            ),
            burst=int(table.get("burst", default.burst, forms.number, 1, 10_000)),
        )
        for key in ("name", "token"):
            if any(getattr(other, key) == getattr(client, key) for other in clients):
                raise table.error(key, "is the same as another client's; give each its own")
        for server in client.servers or ():
            if server not in servers:
                raise table.error("servers", f"names {server}, but there is no [servers.{server}]")
        clients.append(client)
    return tuple(clients)


def _warnings(config: Config) -> Iterator[str]:
    if not config.servers:
        yield "no server is configured; add a [servers.<name>] section"
    for server in config.servers.values():
        parts = urlsplit(server.url or "")
        if server.token and parts.scheme == "ws" and not is_loopback(parts.hostname or ""):
            yield (
                f"servers.{server.name}: the token is sent in clear to {parts.hostname}, which is not "
                "loopback; use wss:// or an SSH tunnel"
            )
    for name, endpoint in (("listen", config.listen), ("http", config.http)):
        if endpoint and not endpoint.cert_file and not is_loopback(endpoint.address.host):
            yield (
                f"{name}: tokens are sent in clear to {endpoint.address}, which is not loopback; "
                "unless only this machine can reach it, set cert_file and key_file"
            )
    if config.http and not config.clients:
        yield "http: there is no [[http.clients]] section, so every request is refused"
