"""TLS contexts from the files that a config names."""

import ssl
from pathlib import Path
from typing import NamedTuple

from bridge.base.config.settings import Endpoint
from bridge.base.errors import ConfigError


def client_context(ca_file: Path | None) -> ssl.SSLContext:
    """Trusts `ca_file` alone, or else the system's authorities."""
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise ConfigError(
            f"cannot be used: {ca_file} must hold PEM certificates ({error.strerror})"
        ) from None


class ServerTls(NamedTuple):
    context: ssl.SSLContext
    also_clear: bool = False


def server_tls(endpoint: Endpoint) -> ServerTls | None:
    if endpoint.cert_file is None:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        # With no password given, OpenSSL would ask for one on the terminal.
        context.load_cert_chain(endpoint.cert_file, endpoint.key_file, password="")
    except OSError as error:
        raise ConfigError(
            f"cannot be used: {endpoint.cert_file} must hold a PEM certificate, and "
            f"{endpoint.key_file or 'the same file'} its key, not encrypted ({error.strerror})"
        ) from None
    return ServerTls(context, endpoint.also_clear)
