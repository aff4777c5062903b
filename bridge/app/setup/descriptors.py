"""What a jar says that it is. Launchers rename jars, so only the descriptor inside can tell."""

import io
import re
import tomllib
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bridge.base import jsontext
from bridge.base.errors import Invalid

MAX_DIRECTORY_BYTES = 8 * 1024 * 1024  # A zip's list of entries. TLM's takes about 1 MiB.
MAX_DESCRIPTOR_BYTES = 256 * 1024

FORGE, NEOFORGE, FABRIC = "forge", "neoforge", "fabric"
_TOML_DESCRIPTORS = {"META-INF/neoforge.mods.toml": NEOFORGE, "META-INF/mods.toml": FORGE}
_MANIFEST = "META-INF/MANIFEST.MF"
# What a broken zip, or a descriptor of an unexpected shape, can raise.
_BROKEN = (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, RuntimeError)


class Mod(NamedTuple):
    id: str
    version: str
    loader: str
    minecraft: str  # A version, a range of versions, or "".
    file: Path


class UnreadableJar(Exception):
    pass


class _ShortReads(io.FileIO):
    """`zipfile` reads a zip's list of entries at once, however long the zip says that it is."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > MAX_DIRECTORY_BYTES:
            raise UnreadableJar("its list of entries is larger than 8 MiB")
        return super().read(size)


def mods_in(file: Path) -> list[Mod]:
    try:
        with _ShortReads(file) as opened, zipfile.ZipFile(opened) as jar:
            return [
                Mod(str(id)[:200], str(version)[:200], loader, str(minecraft)[:200], file)
                for id, version, loader, minecraft in _described(jar)
            ]
    except (*_BROKEN, zipfile.BadZipFile, zlib.error, Invalid) as error:
        raise UnreadableJar(getattr(error, "strerror", None) or str(error)[:200]) from None


def _described(jar: zipfile.ZipFile) -> Iterator[tuple[Any, Any, str, Any]]:
    for name, loader in _TOML_DESCRIPTORS.items():
        if text := _read(jar, name):
            descriptor = tomllib.loads(text)
            for mod in descriptor.get("mods", ()):
                id, version = mod["modId"], mod.get("version", "")
                if version == "${file.jarVersion}":
                    found = re.search(r"(?m)^Implementation-Version: *(\S+)", _read(jar, _MANIFEST))
                    version = found[1] if found else ""
                dependencies = descriptor.get("dependencies")
                needs = dependencies.get(id, ()) if isinstance(dependencies, dict) else ()
                ranges = {each.get("modId"): each.get("versionRange", "") for each in needs}
                # Until Minecraft 1.20.4, NeoForge's mods had Forge's file.
                yield id, version, NEOFORGE if NEOFORGE in ranges else loader, ranges.get("minecraft", "")
    if text := _read(jar, "fabric.mod.json"):
        mod = jsontext.loads(text)
        yield mod["id"], mod.get("version", ""), FABRIC, ""
    if text := _read(jar, "mcmod.info"):  # Minecraft 1.12.2.
        mods = jsontext.loads(text)
        for mod in mods if isinstance(mods, list) else mods.get("modList", ()):
            yield mod["modid"], mod.get("version", ""), FORGE, mod.get("mcversion", "1.12.2")


def _read(jar: zipfile.ZipFile, name: str) -> str:
    if (entry := jar.NameToInfo.get(name)) is None:
        return ""
    # Java reads no other kind, and `zipfile` unpacks the others without a bound.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableJar(f"{name} is packed in a way that Java cannot read")
    with jar.open(entry) as opened:
        data = opened.read(MAX_DESCRIPTOR_BYTES + 1)
    if len(data) > MAX_DESCRIPTOR_BYTES:
        raise UnreadableJar(f"{name} is larger than 256 KiB")
    return data.decode("utf-8-sig", errors="replace")
