"""Reads files as people save them. No error quotes a line, because a line may hold a token."""

import codecs
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from bridge.errors import ConfigError

MAX_FILE_BYTES = 1024 * 1024

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # Before UTF-16, whose mark it starts with.
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LOOK_ALIKES = dict(zip("“”„«»「」『』‘’。、【】–—", '"""""""""\'\'.,[]--', strict=True))
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200b\u202f\u3000\ufeff]")
_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*)""")


def read_text(path: Path) -> str:
    """The file's text with plain line ends, from UTF-8, UTF-16, UTF-32 or GBK."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise ConfigError(f"{path} is larger than 1 MiB; is it the right file?")
    for encoding in encodings_of(data):
        try:
            text = data.decode(encoding).removeprefix("\ufeff")
        except UnicodeDecodeError:
            continue
        return re.sub("\r+\n|\r", "\n", text).rstrip("\x1a\x00")
    if all(byte < 0x80 for line in data.splitlines() for byte in line.partition(b"#")[0]):
        return re.sub("\r+\n|\r", "\n", data.decode(errors="replace"))  # Only comments are affected.
    raise ConfigError(f"{path} is not UTF-8, UTF-16 or GBK; save it as UTF-8")


def encodings_of(data: bytes) -> tuple[str, ...]:
    """Those to try, in order."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    if b"\0" in data.rstrip(b"\0"):
        return ("utf-16-be" if data[::2].count(0) > data[1::2].count(0) else "utf-16-le",)
    return ("utf-8", "gb18030")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            text = _plain_spaces(text)
            return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path}: {_explain(str(error), text.split(chr(10)))}") from None
    except (RecursionError, ValueError):
        raise ConfigError(f"{path}: a value is nested too deep or is too long") from None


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
