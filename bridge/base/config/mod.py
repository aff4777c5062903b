"""Reads and writes the mod's config."""

import re
from pathlib import Path
from urllib.parse import unquote

from bridge.base.config.files import TextFile, read_file
from bridge.base.errors import ConfigError
from bridge.base.system.files import write_secret

MOD_CONFIG = Path("config", "maidlink.properties")

# Where `setup` of 0.3.0 noted the game's folder.
_FOLDER_MARK = "# So that `maidlink setup` can tell a copy of this game from the original, its folder: "
_COMMENT = re.compile(r"^[\s\u200b\ufeff]*[#＃!;].*|(?<=[\s\"'“”‘’」＂])[#＃].*")
_MOD_TEMPLATE = """\
# The maidlink mod's settings, written by maidlink. Keep the token secret.
url =
token =

# The most that reading maids may take of each tick, in milliseconds.
# tick_budget_ms = 1

# The language in which a maid without a name tag is named: zh_cn, zh_tw, ja_jp, en_us or another.
# language = zh_cn

# Categories of her state that are never read, with commas between them.
# skip_categories = nearby_entities
"""


def read_mod_config(game: Path) -> dict[str, str]:
    """Those that it has of `url`, `token`, `certificate`, `language` and `folder`."""
    lines = _read(game).text.split("\n")
    keys = ("url", "token", "certificate", "language")
    settings = {key: value for key in keys for line in lines if (value := _value_of(key, line))}
    for line in lines:
        if line.startswith(_FOLDER_MARK):
            settings["folder"] = unquote(line.removeprefix(_FOLDER_MARK))
    return settings


def write_mod_config(game: Path, url: str, token: str, **others: str | None) -> None:
    """Set what is not None, and keep every other line. A value that is replaced stays as a comment."""
    file = _read(game)
    lines = file.text.removesuffix("\n").split("\n")
    for key, value in {"url": url, "token": token, **others}.items():
        lines = lines if value is None else _with_setting(lines, key, value)
    try:
        write_secret(file.path, file.as_saved("\n".join(lines) + "\n"), for_owner_of=game)
    except OSError as error:
        raise ConfigError(f"cannot write {file.path}: {error.strerror}") from None


def _read(game: Path) -> TextFile:
    file = game / MOD_CONFIG
    # Root may be working in a folder of the game's user, who must not get a copy of some other file.
    if file.is_symlink():
        raise ConfigError(f"{file} is a symbolic link, and was not changed")
    if not file.exists():
        return TextFile(file, _MOD_TEMPLATE)
    return read_file(file, lambda line: _COMMENT.sub("", line))


def _value_of(key: str, line: str) -> str | None:
    """As the mod reads it: without quotes and a comment. None if the line does not set this key."""
    found = re.fullmatch(rf"\s*{key}\s*[=:＝：]\s*(.*?)\s*", line, re.IGNORECASE)
    return found and re.sub(r"(^|\s)[#＃].*", "", found[1]).strip().strip("\"'“”‘’「」＂").strip()


def _with_setting(lines: list[str], key: str, value: str) -> list[str]:
    """An empty value leaves the key unset."""
    kept, wanted = [], [f"{key} = {value}"] if value else []
    for line in lines:
        if (found := _value_of(key, line)) is None:
            kept.append(line)
            continue
        if found not in ("", value) or _COMMENT.search(line):
            kept.append(f"# {line}")
        kept += wanted
        wanted = []
    return kept + wanted
