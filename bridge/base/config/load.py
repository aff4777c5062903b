"""From a file to checked settings: the defaults that depend on the machine, and the rules that span keys."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from attrs import evolve

from bridge.base.config.address import is_loopback
from bridge.base.config.files import parse_toml, read_toml
from bridge.base.config.keys import read_values
from bridge.base.config.settings import Config, Endpoint, ServerConfig
from bridge.base.config.table import Table
from bridge.base.config.tls import client_context, server_tls
from bridge.base.dialects import DIALECTS
from bridge.base.errors import ConfigError
from bridge.base.system import paths


def load(file: Path) -> Config:
    """Raises a `ConfigError` that names the file, the key and the fix."""
    top = Table(file, "", parse_toml(read_toml(file)))
    values = read_values(Config, top)
    values["state_dir"] = values.get("state_dir") or Path(paths.state_dir())
    values["socket"] = _socket(values.get("socket"), top.section("debug"))
    if "timeout" in values:
        values["add_on_timeout"] = values["timeout"]
    config = Config(**values)
    _check_certificate(config.listen, top.section("listen"))
    _check_certificate(config.http, top.section("http"))
    for server in config.servers.values():
        _check_server(server, config, top.section("servers").section(server.name))
    _check_clients(config, top.section("http"))
    if config.listen and config.http and config.http.address.clashes_with(config.listen.address):
        problem = "has the port of listen.address; games and bots each need their own, such as 8767 and 8766"
        raise top.section("http").error("address", problem)
    return evolve(config, warnings=tuple(_warnings(config)))


def _socket(given: Path | None, debug: Table) -> Path:
    try:
        socket = given or Path(paths.daemon_socket())
    except OSError as error:
        raise debug.error("socket", f"must be set, since there is no runtime folder ({error})") from None
    if (size := len(os.fsencode(socket))) > paths.MAX_SOCKET_PATH_BYTES:
        limit = paths.MAX_SOCKET_PATH_BYTES
        raise debug.error(
            "socket", f"is {size} bytes long, and a socket's path has {limit} at most; shorten it"
        )
    return socket


def _check_certificate(endpoint: Endpoint | None, table: Table) -> None:
    if endpoint is None:
        return
    if endpoint.key_file and not endpoint.cert_file:
        raise table.error("cert_file", "is missing; key_file needs its certificate")
    try:
        server_tls(endpoint)
    except ConfigError as error:
        raise table.error("cert_file", str(error)) from None


def _check_server(server: ServerConfig, config: Config, table: Table) -> None:
    if server.url is None:
        if not (dialect := DIALECTS[server.dialect]).can_dial_in:
            raise table.error("url", f'is missing; add url = "ws://127.0.0.1:8765{dialect.path}"')
        if config.listen is None:
            raise table.error("url", "is missing; add it, or add a [listen] section for the mod to dial")
        if server.token is None:
            raise table.error("token", "is missing; a mod that dials in always needs token or token_file")
    if server.ca_file:
        if not (server.url or "").startswith("wss:"):
            raise table.error("ca_file", "is only used with a wss:// url; change the url or remove this key")
        try:
            client_context(server.ca_file)
        except ConfigError as error:
            raise table.error("ca_file", str(error)) from None


def _check_clients(config: Config, http: Table) -> None:
    for n, (client, table) in enumerate(zip(config.clients, http.sections("clients"), strict=True)):
        for key in ("name", "token"):
            if any(getattr(other, key) == getattr(client, key) for other in config.clients[:n]):
                raise table.error(key, "is the same as another client's; give each its own")
        for server in client.servers or ():
            if server not in config.servers:
                raise table.error("servers", f"names {server}, but there is no [servers.{server}]")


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
                "unless only this machine can reach it, run maidlink setup again, or set cert_file"
            )
    if config.http and not config.clients:
        yield "http: there is no [[http.clients]] section, so every request is refused"
