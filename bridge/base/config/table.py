"""One section of the config, read key by key, so that every error can name its file and key."""

import difflib
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

from bridge.base.config import parsers
from bridge.base.config.files import name_look_alike, read_file
from bridge.base.errors import ConfigError
from bridge.base.text import one_line

T = TypeVar("T")


class Table:
    def __init__(self, file: Path, place: str, content: object) -> None:
        self.file, self._place = file, place
        if not isinstance(content, dict):
            raise ConfigError(f"{file}: {place} must be a section; start it with the line [{place}]")
        self.content: dict[str, Any] = content

    def allow_only(self, paths: list[str]) -> None:
        """Refuse any other key. A dot in a path leads into a section below this one."""
        known = dict.fromkeys(path.partition(".")[0] for path in paths)
        for key in self.content:
            if key not in known:
                raise self.error(key, f"is not a known key; {_suggest(key, known)}")
            if below := [path.partition(".")[2] for path in paths if path.startswith(f"{key}.")]:
                self.section(key).allow_only(below)

    def error(self, key: str, problem: str) -> ConfigError:
        return ConfigError(f"{self.file}: {self._name(key)} {problem}")

    def _name(self, key: str) -> str:
        return ".".join(part for part in (self._place, one_line(key, 80)) if part)

    def section(self, key: str) -> "Table":
        return Table(self.file, self._name(key), self.content.get(key, {}))

    def sections(self, key: str) -> list["Table"]:
        found = self.content.get(key, [])
        if not isinstance(found, list):
            raise self.error(key, f"needs double brackets: start each with the line [[{self._name(key)}]]")
        return [Table(self.file, f"{self._name(key)}[{n}]", each) for n, each in enumerate(found)]

    def convert(self, key: str, value: object, parse: Callable[..., T], *args: object) -> T:
        try:
            return parse(value, *args)
        except ValueError as error:
            raise self.error(key, str(error)) from None

    def many(self, key: str, parse: Callable[[object], T]) -> tuple[T, ...]:
        """A list. One value alone counts as a list of one."""
        found = self.content[key]
        return tuple(
            self.convert(key, each, parse) for each in (found if isinstance(found, list) else [found])
        )

    def _text(self, key: str) -> str:
        return self.convert(key, self.content.get(key, ""), parsers.text)

    def path(self, key: str) -> Path | None:
        typed = self._text(key)
        return self.beside(typed) if typed else None

    def beside(self, typed: str) -> Path:
        """A relative path starts at the config file."""
        return Path(os.path.abspath(self.file.parent / os.path.expanduser(typed)))

    def secret_path(self, key: str) -> Path | None:
        """As `path`, but a credential from systemd of that name comes first."""
        folder, typed = os.environ.get("CREDENTIALS_DIRECTORY"), self._text(key)
        if folder and typed and os.path.exists(credential := Path(folder, typed)):
            return credential
        return self.path(key)

    def token(self, key: str) -> str | None:
        """From that key, or from the file that the key with `_file` after it names."""
        file_key = f"{key}_file"
        path = self.secret_path(file_key)
        if path is None:
            return self.convert(key, self.content.get(key, ""), parsers.token) or None
        if key in self.content:
            raise self.error(file_key, f"and {key} are both given; keep one")
        try:
            content = read_file(path).text
        except ConfigError as error:
            raise self.error(file_key, f"gives no token: {error}") from None
        token = self.convert(file_key, content, parsers.token)
        if not token:
            raise self.error(file_key, f"names {path}, which is empty; write the token into it")
        return token


def _suggest(key: str, keys: Collection[str]) -> str:
    if key == "state_dir":
        return "move it to the top of the file, above every [section]"
    if advice := name_look_alike(key):
        return f"it {advice}"
    if nearest := difflib.get_close_matches(key.lower(), keys, n=1):
        return f"did you mean {nearest[0]}?"
    return "the keys here are " + ", ".join(keys)
