"""The daemon's own certificate, which keeps a link to another machine out of clear.

Whoever dials gets the certificate in his settings, and trusts it alone, under any host name. So it needs no
authority, and goes on working through a tunnel and after the address has changed.
"""

import base64
import ipaddress
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from bridge.app.setup import phrases
from bridge.app.setup.daemon_config import editing
from bridge.app.setup.lines import Line
from bridge.app.setup.undo import Undo
from bridge.base.config.files import parse_toml, read_file, read_toml
from bridge.base.config.load import load
from bridge.base.config.settings import Endpoint
from bridge.base.system.files import create_secret

KEY_FILE = "maidlink-key.pem"  # Beside the config. It holds the key and the certificate.
_NAME = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "maidlink setup")])
_TLS_SCHEMES = {"ws": "wss", "http": "https"}


def secured(
    undo: Undo, config: Path, section: Literal["listen", "http"], url: str, *, is_far: bool
) -> tuple[str, str]:
    """Give the URL, over TLS if it leads to another machine or the port takes nothing else.

    With it comes the certificate to trust: "" for a link in clear, and for a certificate of the user's own.
    """
    endpoint: Endpoint = getattr(load(config), section)
    parts = urlsplit(url)
    if not is_far and (endpoint.also_clear or not endpoint.cert_file):
        return url, ""
    url = parts._replace(scheme=_TLS_SCHEMES.get(parts.scheme, parts.scheme)).geturl()
    if endpoint.cert_file and endpoint.cert_file.name != KEY_FILE:
        return url, ""
    if not (file := endpoint.cert_file or config.with_name(KEY_FILE)).exists():
        _make(undo, config, parts.hostname or "localhost")
    if not endpoint.cert_file:
        with editing(config) as settings:  # Those who use the port already must not be cut off.
            settings[section].update(cert_file=KEY_FILE, also_clear=True)
    certificate = x509.load_pem_x509_certificate(read_file(file).text.encode())
    return url, certificate.public_bytes(serialization.Encoding.PEM).decode()


def is_ours(pem: str) -> bool:
    """Whether `setup` made it, now or earlier. A plugin may have the user's own authority in its place."""
    try:
        return x509.load_der_x509_certificate(base64.b64decode(on_one_line(pem))).issuer == _NAME
    except ValueError:
        return False


def on_one_line(pem: str) -> str:
    """As the mod's config has it: the base64 alone."""
    return re.sub(r"-----[A-Z ]+-----|\s", "", pem)


def replace_lost_key(undo: Undo, config: Path) -> list[Line]:
    """Without it the config would not load, and `setup` is the cure."""
    sections = parse_toml(read_toml(config)).values()
    is_named = any(isinstance(each, dict) and each.get("cert_file") == KEY_FILE for each in sections)
    if not is_named or config.with_name(KEY_FILE).exists():
        return []
    _make(undo, config, "localhost")
    return [Line(phrases.NEW_CERTIFICATE, file=config.with_name(KEY_FILE))]


def _make(undo: Undo, config: Path, host: str) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    # The names are for programs that do check them, such as curl.
    hosts = [_as_name(each) for each in dict.fromkeys([host, "localhost", "127.0.0.1"]) if each.isascii()]
    # No clock can be so wrong that it is not valid, and nobody has to renew it.
    start, end = datetime(2000, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)
    certificate = (
        x509.CertificateBuilder(_NAME, _NAME, key.public_key(), x509.random_serial_number(), start, end)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    undo.will_write(file := config.with_name(KEY_FILE))
    create_secret(file, certificate.public_bytes(pem) + secret, for_owner_of=config)


def _as_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
