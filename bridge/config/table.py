"""One section of the config, read key by key, so that every error can name its file and key."""

import difflib
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

from bridge.config import forms
from bridge.config.files import name_look_alike, read_text
from bridge.errors import ConfigError
from bridge.text import one_line

T = TypeVar("T")
D = TypeVar("D")


class Table:
    def __init__(self, file: Path, place: str, content: object, keys: Collection[str] | None) -> None:
        """`keys` are those allowed; None allows any."""
        self.file, self._place = file, place
        if not isinstance(content, dict):
            raise ConfigError(f"{file}: {place} must be a section; start it with the line [{place}]")
        self.content: dict[str, Any] = content
        for key in content:
            if keys is not None and key not in keys:
                raise self.error(key, f"is not a known key; {_suggest(key, keys)}")

    def error(self, key: str, problem: str) -> ConfigError:
        return ConfigError(f"{self.file}: {self._name(key)} {problem}")

    def _name(self, key: str) -> str:
        return ".".join(part for part in (self._place, one_line(key, 80)) if part)

    def section(self, key: str, keys: Collection[str] | None) -> "Table":
        return Table(self.file, self._name(key), self.content.get(key, {}), keys)

    def sections(self, key: str, keys: Collection[str]) -> list["Table"]:
        found = self.content.get(key, [])
        if not isinstance(found, list):
            raise self.error(key, f"needs double brackets: start each with the line [[{self._name(key)}]]")
        return [Table(self.file, f"{self._name(key)}[{n}]", each, keys) for n, each in enumerate(found)]

    def convert(self, key: str, value: object, form: Callable[..., T], *args: object) -> T:
        try:
            return form(value, *args)
        except ValueError as error:
            raise self.error(key, str(error)) from None

    def get(self, key: str, default: D, form: Callable[..., T], *args: object) -> T | D:
        return self.convert(key, self.content[key], form, *args) if key in self.content else default

    def need(self, key: str, example: str, form: Callable[..., T]) -> T:
        if key not in self.content:
            raise self.error(key, f'is missing; add a line such as {key} = "{example}"')
        return self.convert(key, self.content[key], form)

    def many(self, key: str, form: Callable[[object], T]) -> tuple[T, ...] | None:
        """A list. One value alone counts as a list of one."""
        if key not in self.content:
            return None
        found = self.content[key]
        return tuple(
            self.convert(key, each, form) for each in (found if isinstance(found, list) else [found])
        )

    def path(self, key: str) -> Path | None:
        typed = self.get(key, "", forms.text)
        return self.beside(typed) if typed else None

    def beside(self, typed: str) -> Path:
        """A relative path starts at the config file."""
        return Path(os.path.abspath(self.file.parent / os.path.expanduser(typed)))

    def secret_path(self, key: str) -> Path | None:
        """As `path`, but a credential from systemd of that name comes first."""
        folder, typed = os.environ.get("CREDENTIALS_DIRECTORY"), self.get(key, "", forms.text)
        if folder and typed and os.path.exists(credential := Path(folder, typed)):
            return credential
        return self.path(key)

    def token(self) -> str | None:
        path = self.secret_path("token_file")
        if path is None:
            return self.get("token", "", forms.token) or None
        if "token" in self.content:
            raise self.error("token_file", "and token are both given; keep one")
        try:
            content = read_text(path)
        except ConfigError as error:
            raise self.error("token_file", f"gives no token: {error}") from None
        token = self.convert("token_file", content, forms.token)
        if not token:
            raise self.error("token_file", f"names {path}, which is empty; write the token into it")
        return token


def _suggest(key: str, keys: Collection[str]) -> str:
    if key == "state_dir":
        return "move it to the top of the file, above every [section]"
    if advice := name_look_alike(key):
        return f"it {advice}"
    if nearest := difflib.get_close_matches(key.lower(), keys, n=1):
        return f"did you mean {nearest[0]}?"
    return "the keys here are " + ", ".join(keys)
