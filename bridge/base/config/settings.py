"""The settings in force. They are frozen and comparable, so a reload can tell what changed.

Each key of the config file is declared here and nowhere else: its place, how it is read, its default, and
whether it needs a restart. `load.py` holds the rules that span several keys.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from attrs import evolve, field, frozen

from bridge.base.config import parsers
from bridge.base.config.address import Address
from bridge.base.config.keys import Key, Reader, many, one, paths_of, read_values, shown
from bridge.base.config.table import Table
from bridge.base.dialects import DEFAULT, DIALECTS, by_path
from bridge.base.methods import MAX_TIMEOUT, MIN_TIMEOUT
from bridge.base.text import name_key

DEFAULT_TIMEOUT = 2.0
ADD_ON_TIMEOUT = 5.0  # maid_storage_manager's `get_storage` waits up to 3 s for her owner's client.


def dialect_of(url: str | None) -> str:
    return by_path(urlsplit(url or "").path).name


def public_url(url: str) -> str:
    """Without the query, where people put secrets."""
    return urlsplit(url)._replace(query="").geturl()


def _hidden(secret: str) -> str:
    return "(hidden)"


_TOKEN = Key("token", Table.token, other_name="token_file", show=_hidden)


@frozen
class Endpoint:
    """Where the daemon accepts connections."""

    address: Annotated[Address, Key("address", one(parsers.address), example="127.0.0.1:8767")]
    cert_file: Annotated[Path | None, Key("cert_file", Table.secret_path)] = None
    key_file: Annotated[Path | None, Key("key_file", Table.secret_path)] = None
    also_clear: Annotated[bool, Key("also_clear", one(parsers.boolean))] = False  # Beside TLS, on one port.


@frozen
class ServerConfig:
    name: str
    url: Annotated[str | None, Key("url", one(parsers.url), show=public_url)] = None
    token: Annotated[str | None, _TOKEN] = field(default=None, repr=False)
    dialect: Annotated[str, Key("dialect", one(parsers.choice, *DIALECTS))] = DEFAULT.name
    ca_file: Annotated[Path | None, Key("ca_file", Table.path)] = None
    proxy: Annotated[str | None, Key("proxy", one(parsers.proxy), show=_hidden)] = field(
        default=None, repr=False
    )
    maids: Annotated[tuple[str, ...], Key("maids", many(parsers.player_or_maid_id))] = ()
    requests_per_second: Annotated[float, Key("requests_per_second", one(parsers.number, 1, 10_000))] = 100.0
    # It is not compared, because a change is no reason to drop the link.
    usercache: Annotated[Path | None, Key("usercache", Table.path)] = field(default=None, eq=False)
    folder: Annotated[Path | None, Key("folder", Table.path)] = field(default=None, eq=False)  # For `setup`.


@frozen
class HttpClient:
    name: Annotated[str, Key("name", one(parsers.name), example="nekro")]
    token: Annotated[str, _TOKEN] = field(repr=False)
    access: Annotated[str, Key("access", one(parsers.choice, "read", "control"))] = "read"
    servers: Annotated[tuple[str, ...] | None, Key("servers", many(parsers.name))] = None
    owners: Annotated[tuple[str, ...] | None, Key("owners", many(parsers.text))] = None
    commands_per_second: Annotated[float, Key("commands_per_second", one(parsers.number, 0.01, 1e4))] = 10.0
    burst: Annotated[int, Key("burst", one(parsers.count, 1, 10_000))] = 50


def _plugin_sources(table: Table, key: str) -> tuple[str, ...]:
    return tuple(
        str(table.beside(each)) if each.endswith(".py") or os.path.dirname(each) else each
        for each in table.many(key, parsers.text)
    )


@frozen
class PluginsConfig:
    load: Annotated[tuple[str, ...], Key("load", _plugin_sources, restart=True)] = ()
    timeout: Annotated[float, Key("timeout", one(parsers.seconds, 0.01, 30))] = 0.5
    recent: Annotated[bool, Key("recent", one(parsers.boolean), restart=True)] = True


def _servers(top: Table, key: str) -> dict[str, ServerConfig]:
    table, servers = top.section(key), {}
    for typed, content in table.content.items():
        if typed in paths_of(ServerConfig) and not isinstance(content, dict):
            raise table.error(typed, "needs a server's name: change the line [servers] to [servers.survival]")
        name = table.convert(typed, typed, parsers.name)
        values = read_values(ServerConfig, table.section(typed))
        server = ServerConfig(name, **values)
        if "dialect" not in values:
            server = evolve(server, dialect=dialect_of(server.url))
        url, dialect = server.url, DIALECTS[server.dialect]
        if url and dialect.strict_path and urlsplit(url)[2:4] in (("", ""), ("/", "")):
            server = evolve(server, url=url.rstrip("/") + dialect.path)  # It had no path and no query.
        servers[name] = server
    return servers


def _clients(http: Table, key: str) -> tuple[HttpClient, ...]:
    clients = []
    for table in http.sections(key):
        values = read_values(HttpClient, table)
        if values.get("token") is None:
            raise table.error("token", "is missing; every client needs token or token_file")
        clients.append(HttpClient(**values))
    return tuple(clients)


def _names_to(parse: Callable[[object], str]) -> Reader:
    """A section whose keys the user chooses. They are looked up by `name_key`, so no two may share one."""

    def read(top: Table, key: str) -> dict[str, str]:
        table = top.section(key)
        values = {name: table.convert(name, value, parse) for name, value in table.content.items()}
        by_key: dict[str, str] = {}
        for name, value in values.items():
            if by_key.setdefault(name_key(name), value) != value:
                raise table.error(name, "differs from another name only in case, width or spacing; keep one")
        return values

    return read


@frozen
class Config:
    state_dir: Annotated[Path, Key("state_dir", Table.path, restart=True)]
    socket: Annotated[Path, Key("debug.socket", Table.path, restart=True)]
    timeout: Annotated[float, Key("commands.timeout", one(parsers.seconds, MIN_TIMEOUT, MAX_TIMEOUT))] = (
        DEFAULT_TIMEOUT
    )
    servers: Annotated[dict[str, ServerConfig], Key("servers", _servers)] = field(factory=dict)
    listen: Annotated[Endpoint | None, Key("listen", Endpoint, restart=True)] = None
    players: Annotated[dict[str, str], Key("players", _names_to(parsers.player_or_maid_id))] = field(
        factory=dict
    )
    # From a word that people use, as it was typed, to a task's id or to another choice's value.
    aliases: Annotated[Mapping[str, str], Key("aliases", _names_to(parsers.alias))] = field(factory=dict)
    plugins: Annotated[PluginsConfig, Key("plugins", PluginsConfig)] = PluginsConfig()
    budget: Annotated[int, Key("chats.budget", one(parsers.count, 200, 1e6))] = 6000
    shared_categories: Annotated[tuple[str, ...], Key("chats.shared_categories", many(parsers.text))] = ()
    keep_days: Annotated[float, Key("store.keep_days", one(parsers.number, 0.001, 36500))] = 30.0
    journal_megabytes: Annotated[float, Key("store.journal_megabytes", one(parsers.megabytes, 1, 1e6))] = (
        256.0
    )
    http: Annotated[Endpoint | None, Key("http", Endpoint, restart=True)] = None
    clients: Annotated[tuple[HttpClient, ...], Key("http.clients", _clients)] = ()
    origins: Annotated[tuple[str, ...], Key("http.origins", many(parsers.origin))] = ()
    add_on_timeout: float = ADD_ON_TIMEOUT  # `commands.timeout` too, where the file has that.
    warnings: tuple[str, ...] = field(default=(), eq=False)

    def effective(self) -> dict[str, Any]:
        """Every setting, laid out as in the file, with no secrets."""
        return dict(shown(self))
