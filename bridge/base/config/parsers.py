"""Values as people type them. Each raises a `ValueError` whose text follows the key's name."""

import math
import re
import unicodedata
import uuid
from urllib.parse import urlsplit

from bridge.base.config.address import Address
from bridge.base.config.files import name_look_alike
from bridge.base.dialects import by_path
from bridge.base.text import parse_duration, without_bearer

_SCHEMES = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _plain(text: str) -> str:
    if advice := name_look_alike(text):
        raise ValueError(advice)
    return text


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text; put it between quotes")
    value = value.strip().strip("\u200b\ufeff").strip()
    if "\0" in value:
        raise ValueError("holds a NUL character; remove it")
    return value


def name(value: object) -> str:
    """Of a server or a client. It becomes part of paths and of `<server>/<maid>`."""
    value = text(value)
    if not re.fullmatch(r"\w[\w.-]{0,63}", value):
        raise ValueError("must be a name of 1 to 64 letters, digits, '_', '-' or '.'")
    return value


def language(value: object) -> str:
    """A code of Minecraft's, also from a locale's name such as zh_CN.UTF-8."""
    code = _plain(text(value)).lower().replace("-", "_").partition(".")[0]
    code = {"zh": "zh_cn", "中文": "zh_cn", "en": "en_us", "ja": "ja_jp"}.get(code, code)
    if not re.fullmatch(r"[a-z]{2,3}_[a-z]{2,3}|lzh", code):
        raise ValueError("must be a language code of Minecraft's, such as zh_cn, zh_tw, ja_jp or en_us")
    return code


def boolean(value: object) -> bool:
    truth = _TRUTH.get(str(value).strip().lower())
    if truth is None:
        raise ValueError("must be true or false")
    return truth


def number(value: object, low: float, high: float) -> float:
    typed = _plain(str(value))
    try:
        found = float(typed)
    except ValueError:
        found = math.nan
    if not low <= found <= high:
        raise ValueError(f"must be a number from {low:.10g} to {high:.10g}")
    return found


def count(value: object, low: float, high: float) -> int:
    return int(number(value, low, high))


def megabytes(value: object, low: float, high: float) -> float:
    return number(re.sub(r"(?i)\s*m(i?b)?\s*$", "", str(value)), low, high)


def seconds(value: object, low: float, high: float) -> float:
    typed = _plain(str(value))
    try:
        amount = parse_duration(typed)
    except ValueError:
        amount = math.nan
    if not low <= amount <= high:
        raise ValueError(f'must be a time from {low:g} to {high:g} seconds, such as 2, "2s" or "500ms"')
    return amount


def choice(value: object, *choices: str) -> str:
    value = _plain(text(value)).lower()
    if value not in choices:
        raise ValueError("must be " + " or ".join(f'"{each}"' for each in choices))
    return value


def token(value: object) -> str:
    value = without_bearer(text(value))
    if name_look_alike(value):
        raise ValueError("has full-width quotes or punctuation; a token is plain ASCII (请改用半角符号)")
    if not (value.isascii() and value.isprintable()) or len(value) > 4096:
        raise ValueError("must be one line of ASCII, 4096 characters at most, to fit an HTTP header")
    return value


def player_or_maid_id(value: object) -> str:
    value = _plain(text(value))
    try:
        return str(uuid.UUID(value))
    except ValueError:
        raise ValueError('must be a UUID, such as "00000000-0000-4000-8000-000000000001"') from None


def address(value: object) -> Address:
    """`host:port`. A port alone is on loopback."""
    typed = _plain(str(value) if type(value) is int else text(value))
    typed = re.sub(r"^\w+://|/$|\s", "", typed)
    found = re.fullmatch(r"(?:(?:\[([0-9a-fA-F:.]+)\]|([\w.-]*)):)?(\d{1,5})", typed, re.ASCII)
    if not found or int(found[3]) > 65535:
        raise ValueError('must be a host and a port, such as "127.0.0.1:8767" or "[::1]:8767"')
    return Address(_host(found[1] or found[2] or "127.0.0.1"), int(found[3]))


def _host(host: str) -> str:
    try:
        host.encode("idna")
    except UnicodeError:
        raise ValueError("has a host name with an empty or overlong part") from None
    return host


def url(value: object) -> str:
    typed = re.sub(r"\s*([:/])\s*", r"\1", _plain(text(value)))
    example = 'such as "ws://127.0.0.1:8765/maidbridge"'
    try:
        parts = urlsplit(typed if "://" in typed else f"ws://{typed}")
        port = parts.port
    except ValueError:
        raise ValueError(f"has a bad host or port; it must be a URL {example}") from None
    if parts.scheme not in _SCHEMES or not parts.hostname or port == 0 or re.search(r"[\s\\]", typed):
        raise ValueError(f"must be a ws:// or wss:// URL, {example}")
    if "@" in parts.netloc or not typed.isprintable():
        raise ValueError("must hold no user name, password or control character; a secret goes in token")
    _host(parts.hostname)
    path = parts.path.rstrip("/")
    if (dialect := by_path(path.lower())).strict_path:
        prefix = path[: -len(dialect.path)]  # A reverse proxy's, which may well want a query.
        # MaidBridge takes a trailing slash or a query for a wrong token.
        if parts.query and not prefix:
            raise ValueError(f"must end in {dialect.path}, with no ?query; the secret goes in token")
        parts = parts._replace(path=prefix + dialect.path)
    return parts._replace(scheme=_SCHEMES[parts.scheme], netloc=parts.netloc.lower(), fragment="").geturl()


def origin(value: object) -> str:
    """As a browser sends it in the header Origin: in lower case, with no path and no default port."""
    typed = _plain(text(value)).lower()
    if typed in ("null", "file://"):  # What a page sends that was opened from a file.
        return typed
    found = re.fullmatch(
        r"([a-z][a-z0-9+.-]*)://([\w.-]+|\[[0-9a-f:.]+\])(?::(\d{1,5}))?(?:[/?#]\S*)?", typed
    )
    if not found:
        raise ValueError(
            'must hold origins, each with a scheme and a host, such as "https://chat.example.com"'
        )
    scheme, host, port = found.groups()
    start = f"{scheme}://{_host(host).encode('idna').decode()}"
    return start if port in (None, {"http": "80", "https": "443"}.get(scheme)) else f"{start}:{port}"


def alias(value: object) -> str:
    if not isinstance(value, str) or not (meaning := text(value)):
        raise ValueError('must be one task or choice between quotes, as in "泡茶" = "teahouse:serve"')
    # A choice may be in any language, but one that is ASCII apart from its punctuation is a mistyped id.
    return _plain(meaning) if unicodedata.normalize("NFKC", meaning).isascii() else meaning


def proxy(value: object) -> str:
    value = _plain(text(value))
    if not re.fullmatch(r"https?://[^/\s]+/?", value):
        raise ValueError('must be the URL of an HTTP proxy, such as "http://127.0.0.1:7890"')
    return value
