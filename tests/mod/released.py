"""The jar of 0.2.0, which its own script builds once from the repository's history."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from bridge.sim.demo.modhost import mod_host

COMMIT = "9595cb0"
ROOT = Path(__file__).parents[2]
JAR = ROOT / "build" / f"maidlink-{COMMIT}.jar"
NO_HISTORY = (
    f"0.2.0's jar is built from commit {COMMIT}, which this checkout lacks. "
    "Use git to make a full clone, or run `git fetch --unshallow` in a shallow one."
)


def released_jar():
    """Its path, or None in a checkout without that commit."""
    if JAR.exists():
        return JAR
    git = ["git", "-C", ROOT]
    if (
        not shutil.which("git")
        or subprocess.run([*git, "cat-file", "-e", COMMIT], capture_output=True).returncode
    ):
        return None
    JAR.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=JAR.parent) as tree:
        archive = subprocess.check_output([*git, "archive", COMMIT, "mod", "scripts", "bridge/__init__.py"])
        subprocess.run(["tar", "-xf", "-", "-C", tree], input=archive, check=True)
        built = subprocess.check_output([Path(tree, "scripts/build-mod")], text=True)
        Path(built.splitlines()[-1]).replace(JAR)
    return JAR


@contextmanager
def released_host(folder, url, token, **properties):
    """Today's stand-in for NeoForge, the only loader that 0.2.0 had, with that jar as its mod."""
    (folder / "mods").mkdir(parents=True)
    shutil.copy(JAR, folder / "mods")
    with mod_host(folder, url, token, with_mod=False, **properties) as host:
        yield host
