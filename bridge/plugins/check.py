"""Finds the plugins that cannot load, for `maidlink config check`.

They are loaded in another process, since a plugin may print, start threads or exit as it is imported.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import trio

from bridge.base.config.settings import PluginsConfig
from bridge.base.errors import ConfigError
from bridge.base.store.database import Database
from bridge.plugins.host import Host
from bridge.plugins.loader import LOAD_SECONDS


def check_plugins(config: PluginsConfig) -> None:
    """Raise a `ConfigError` that names each plugin that cannot load."""
    lines = [f"the plugin {source} cannot load: {why}" for source, why in _load_failures(config).items()]
    if lines:
        raise ConfigError("\n".join(lines))


def _load_failures(config: PluginsConfig) -> dict[str, str]:
    """The source of each plugin that the daemon would leave out -> why."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [sys.executable, "-B", "-P", "-m", __name__, str(report), str(config.recent), *config.load]
        try:
            status = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                timeout=LOAD_SECONDS * (len(config.load) + 1),
            ).returncode
            problem = f"loading it ends the whole process, with status {status}"
        except subprocess.TimeoutExpired:
            problem = "loading it never ends"
        if report.exists():
            return dict(json.loads(report.read_bytes()))
    if len(config.load) == 1:
        return {config.load[0]: problem}
    failures: dict[str, str] = {}
    for source in config.load:  # Each alone, to see which one it was.
        failures |= _load_failures(PluginsConfig(load=(source,), recent=config.recent))
    return failures or {", ".join(config.load): problem}


async def _write_report(report: str, recent: str, sources: list[str]) -> None:
    host = Host()
    host.load(PluginsConfig(load=tuple(sources), recent=recent == "True"), Database(Path(report).parent))
    failures = {each["source"]: each["error"] for each in host.describe(None) if not each["loaded"]}
    Path(report).write_text(json.dumps(failures))
    os._exit(0)  # Without waiting for what the plugins have started.


if __name__ == "__main__":
    trio.run(_write_report, sys.argv[1], sys.argv[2], sys.argv[3:])
