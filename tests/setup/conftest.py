from unittest.mock import AsyncMock

import pytest
from click.testing import CliRunner

from bridge import __version__
from bridge.app.cli import cli
from bridge.app.setup import jars
from tests.setup.games import neoforge_mod, write_jar


@pytest.fixture
def config(folder):
    return folder / "settings" / "maidlink.toml"


@pytest.fixture
def setup(config, monkeypatch, tmp_path):
    """Runs the command, and gives what it said. Small jars take the place of ours."""
    monkeypatch.setattr(jars, "FOLDER", tmp_path)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(config.parents[1]))
    monkeypatch.setattr("bridge.app.setup.ports.is_taken", lambda address: False)  # Whatever runs here.
    monkeypatch.setattr("bridge.app.check.endpoint.check", AsyncMock())  # No URL here has a game.
    for loader in jars.MINECRAFT:
        write_jar(jars.jar_of(loader), neoforge_mod(__version__, id="maidlink") | {loader: ""})

    def setup(*words, **options):
        words = ["setup", "--no-start", "--config", str(config), *map(str, words)]
        result = CliRunner().invoke(cli, words, catch_exceptions=False, **options)
        assert result.exit_code == 0, result.output
        return result.output

    return setup
