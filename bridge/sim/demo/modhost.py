"""Runs the mod's jar on its stand-in host. Both are built by `scripts/build-mod`, in a checkout."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bridge import __version__
from bridge.base.config.mod import write_mod_config
from bridge.sim.demo.processes import DemoFailed, GameConsole, running_game

BUILT = Path(__file__).parents[3] / "mod" / "target"
HOST_JAR = BUILT / "stand-in-host.jar"
# The mod and the stand-in, for each loader.
JARS = {
    "neoforge": (BUILT / f"maidlink-neoforge-1.21.1-{__version__}.jar", HOST_JAR),
    "forge": (BUILT / f"maidlink-forge-1.20.1-{__version__}.jar", BUILT / "stand-in-host-forge.jar"),
}


def java_tool(name: str) -> str:
    home = os.environ.get("JAVA_HOME")
    if found := shutil.which(name, path=os.path.join(home, "bin") if home else None):
        return found
    raise DemoFailed(f"there is no {name} here; scripts/build-mod says how to get a JDK")


@contextmanager
def mod_host(
    folder: Path,
    url: str | None = None,
    token: str = "",
    *,
    loader: str = "neoforge",
    classes: Sequence[Path] = (),
    with_mod: bool = True,
    optimised: bool = False,
    **properties: int | bool | str,
) -> Iterator[GameConsole]:
    """Start a server in `folder` whose mod dials `url`. With no URL, the mod's config is left as it is.

    `properties` are those of Host.java, such as `maids=25`, and `relay=True` for the line `cut`. Console.java
    has the lines to `tell`. Folders in `classes` take the place of the host's own classes. Unless it is
    `optimised`, as a benchmark needs, Java spends little on compiling, which makes a short run cheaper.
    """
    mod_jar, host_jar = JARS[loader]
    if not (mod_jar.exists() and host_jar.exists()):
        raise DemoFailed("the mod is not built; run scripts/demo --mod, or scripts/build-mod, in a checkout")
    (folder / "mods").mkdir(parents=True, exist_ok=True)
    if with_mod:
        shutil.copy(mod_jar, folder / "mods")
    else:
        (folder / "mods" / mod_jar.name).unlink(missing_ok=True)
    if url:
        write_mod_config(folder, url, token)
    options = [f"-D{name}={str(value).lower()}" for name, value in properties.items()]
    options += [] if optimised else ["-XX:TieredStopAtLevel=1"]
    class_path = os.pathsep.join(map(str, [*classes, host_jar]))
    command = [java_tool("java"), "-Xmx1g", *options, "-cp", class_path, "maidlink.host.Host"]
    with running_game(command, cwd=folder) as host:
        host.hear("the server has started")
        yield host
