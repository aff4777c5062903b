"""Reads files as people save them. No error quotes a line, because a line may hold a token."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from bridge.base.errors import ConfigError

MAX_FILE_BYTES = 1024 * 1024

_SAVE_AS_UTF_8 = "save it as UTF-8 (请另存为 UTF-8)"
# UTF-16 without its BOM is full of NULs, and any other byte that is not UTF-8 is kept as a surrogate.
_NOT_UNICODE = re.compile("[\0\udc80-\udcff]")
_END_MARKS = "\x1a\x00"  # `copy` on Windows leaves the first, and a crash the second.
_LOOK_ALIKES = dict(zip("“”„«»「」『』‘’。、【】–—", '"""""""""\'\'.,[]--', strict=True))
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200b\u202f\u3000\ufeff]")
_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*)""")


class TextFile(NamedTuple):
    path: Path
    text: str  # With plain line ends, and no BOM.
    encoding: str = "utf-8"
    bom: bytes = b""
    line_end: str = "\n"

    def as_saved(self, text: str) -> bytes:
        """Another text in this file's form. Bytes that were not Unicode come back as they were."""
        return self.bom + text.replace("\n", self.line_end).encode(self.encoding, "surrogateescape")


def read_file(path: Path, without_comment: Callable[[str], str] = str) -> TextFile:
    """UTF-8, or UTF-16 with its BOM. Only what `without_comment` leaves of a line has to be Unicode."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ConfigError(f"{path} is larger than 1 MiB; is it the right file?")
        text, encoding = webencodings.decode(data, "utf-8", "surrogateescape")
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is damaged UTF-16; {_SAVE_AS_UTF_8}") from None
    lines = re.split("\r*\n|\r", text.rstrip(_END_MARKS))
    for number, line in enumerate(lines, 1):
        may_keep_bytes = encoding.name == "utf-8" and "\0" not in line
        if _NOT_UNICODE.search(without_comment(line) if may_keep_bytes else line):
            raise ConfigError(f"{path}: line {number} is not Unicode; {_SAVE_AS_UTF_8}")
    bom = "\ufeff".encode(encoding.name)
    line_end = "\r\n" if "\r\n" in text else "\n"
    return TextFile(path, "\n".join(lines), encoding.name, bom if data.startswith(bom) else b"", line_end)


def read_toml(path: Path) -> TextFile:
    file = read_file(path, lambda line: _STRING_OR_COMMENT.sub(_unless_comment, line))
    return file._replace(text=_plain_spaces(file.text))


def _unless_comment(part: re.Match[str]) -> str:
    return "" if part[0].startswith("#") else part[0]


def parse_toml(file: TextFile) -> dict[str, Any]:
    try:
        return tomllib.loads(file.text)
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{file.path}: {_explain(str(error), file.text.split(chr(10)))}") from None
    except (RecursionError, ValueError):
        raise ConfigError(f"{file.path}: a value is nested too deep or is too long") from None


def _plain_spaces(text: str) -> str:
    """Web pages and input methods give spaces that look like any other."""
    parts = _STRING_OR_COMMENT.split(text)
    parts[::2] = [_ODD_SPACE.sub(" ", part) for part in parts[::2]]
    return "".join(parts)


def name_look_alike(text: str) -> str | None:
    """Advice on the first full-width or typographic character, if there is one."""
    for char in text:
        plain = _LOOK_ALIKES.get(char) or ("！" <= char <= "～" and unicodedata.normalize("NFKC", char))
        if plain:
            return (
                f"has the full-width or typographic character {char} ({unicodedata.name(char).lower()}); "
                f"type {plain} instead, with the input method set to English (请改用半角符号)"
            )
    return None


def _explain(error: str, lines: list[str]) -> str:
    found = re.search(r"at line (\d+)", error)
    number = int(found[1]) if found else len(lines)
    line = lines[number - 1]
    key = re.match(r"\s*([\w-]+)\s*[=＝]", line)
    where = f"line {number}" + (f" ({key[1]})" if key else "")
    bare = "".join(_STRING_OR_COMMENT.split(line)[::2])
    if advice := name_look_alike(bare):
        return f"{where} {advice}"
    if "overwrite" in error or "twice" in error:
        fix = "this key or section is given twice; keep one"
    elif "\\" in line:
        fix = 'a backslash is special inside "…"; use / or single quotes'
    elif line.lstrip().startswith("```"):
        fix = "the ``` lines were pasted along with the settings; remove them"
    elif re.match(r"\s*(;|//)", line):
        fix = "a comment starts with #"
    elif re.match(r"\s*[\w-]+\s*:", line):
        fix = "write key = value, not key: value"
    elif not bare.partition("=")[0].isascii():
        fix = 'a name that is not ASCII needs quotes, as in [servers."生存服"] or "小明" = "…"'
    elif key:
        fix = 'text goes between two quotes, as in key = "text"'
    else:
        fix = "expected [section] or key = value"
    return f"{where}: {fix} ({error.partition(' (at ')[0]})"
