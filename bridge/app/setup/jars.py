"""The jars that this package carries, and which of them suits a game's Touhou Little Maid."""

import re
from pathlib import Path

from bridge import __version__
from bridge.app.setup import phrases
from bridge.app.setup.descriptors import FABRIC, FORGE, NEOFORGE, Mod
from bridge.app.setup.lines import Refusal
from bridge.base.text import version_numbers

FOLDER = Path(__file__).parents[2] / "jars"
MINECRAFT = {FORGE: "1.20.1", NEOFORGE: "1.21.1"}
OLDEST_TLM = "1.5.3"
# The loaders sort these before the release itself.
_BEFORE_RELEASE = re.compile(r"[\d.]+[-.]?(?:alpha|beta|milestone|rc|cr|snapshot|[abm]\d)", re.IGNORECASE)


def jar_of(loader: str) -> Path:
    return FOLDER / f"maidlink-{loader}-{MINECRAFT[loader]}-{__version__}.jar"


def carried(loader: str) -> Path:
    if not jar_of(loader).is_file():
        raise Refusal(phrases.NO_JAR, file=jar_of(loader))
    return jar_of(loader)


def jar_for(tlm: Mod) -> Path:
    """Refuses a game that our jar would keep from starting."""
    if tlm.loader == FABRIC:
        raise Refusal(phrases.FABRIC, file=tlm.file)
    named = re.search(r"mc(\d+(?:\.\d+)+)", tlm.version)
    minecraft = named[1] if named else tlm.minecraft
    if not _admits(minecraft, MINECRAFT[tlm.loader]):
        raise Refusal(phrases.OTHER_MINECRAFT, file=tlm.file, loader=tlm.loader, minecraft=minecraft or "?")
    version, oldest = version_numbers(tlm.version), version_numbers(OLDEST_TLM)
    if version < oldest or (version == oldest and _BEFORE_RELEASE.match(tlm.version)):
        raise Refusal(phrases.OLD_TLM, file=tlm.file, version=tlm.version or "?", oldest=OLDEST_TLM)
    return carried(tlm.loader)


def _admits(versions: str, version: str) -> bool:
    """`versions` is one version, or a range as Maven writes it, such as `[1.20,1.20.2)`."""
    wanted, (low, comma, high) = version_numbers(version), versions.strip("[]() ").partition(",")
    if not comma:
        return not versions or version_numbers(low) == wanted
    lowest, highest = version_numbers(low), version_numbers(high)
    if not highest:  # Authors leave the range open, but a jar still runs on one release only.
        return lowest[:2] == wanted[:2] and lowest <= wanted
    return lowest <= wanted and (wanted < highest or (wanted == highest and versions.strip().endswith("]")))
