"""Reads files as people save them. No error quotes a line, because a line may hold a token."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer

from bridge.base.errors import ConfigError

MAX_FILE_BYTES = 1024 * 1024
GBK = "gb18030"  # It contains GBK.

# Big5 is not among them: a config's few words cannot tell it from GBK, and most GBK files would be misread.
_ENCODINGS = ["ascii", "utf_8", GBK, "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_END_MARKS = "\x1a\x00"  # `copy` on Windows leaves the first, and a crash the second.
_LOOK_ALIKES = dict(zip("“”„«»「」『』‘’。、【】–—", '"""""""""\'\'.,[]--', strict=True))
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200b\u202f\u3000\ufeff]")
_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*)""")


class TextFile(NamedTuple):
    path: Path
    text: str  # With plain line ends.
    encoding: str  # The codec for more text at its end, so one that writes no BOM.


def read_file(path: Path) -> TextFile:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise ConfigError(f"{path} is larger than 1 MiB; is it the right file?")
    # The threshold is of how odd a text may look, and tokens and URLs look odd.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10)
    # These files are nearly all ASCII, so the reading with the least else wins. By the library's own ranking,
    # a short token such as px_6!l is Chinese in UTF-16.
    found = min(matches, key=lambda match: len(re.findall(r"[^ -~\r\n\t]", str(match))), default=None)
    if found is None:
        raise ConfigError(f"{path} is not UTF-8, UTF-16 or GBK; save it as UTF-8")
    order = "_le" if data.startswith(b"\xff") else "_be"
    codecs = {"ascii": "utf_8", "utf_16": f"utf_16{order}", "utf_32": f"utf_32{order}"}
    return TextFile(path, re.sub("\r+\n|\r", "\n", str(found)), codecs.get(found.encoding, found.encoding))


def read_text(path: Path) -> str:
    return read_file(path).text.rstrip(_END_MARKS)


def parse_toml(file: TextFile) -> dict[str, Any]:
    path, text = file.path, file.text.rstrip(_END_MARKS)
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
