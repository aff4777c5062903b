import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def folder(request):
    """Unlike `tmp_path`, short enough to hold a socket."""
    if sys.platform == "win32":  # There a test's working folder cannot be removed yet.
        yield request.getfixturevalue("tmp_path_factory").mktemp("folder")
        return
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        yield Path(name)


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    """No test may find, or be found by, a daemon or a systemd of the developer's."""
    for name in (
        "NOTIFY_SOCKET",
        "CREDENTIALS_DIRECTORY",
        "MAIDLINK_SOCKET",
        "MAIDLINK_TOKEN",
        "JOURNAL_STREAM",
        "UV",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "*")
    if sys.platform != "win32":  # `check` and `status` speak the locale's language.
        monkeypatch.setenv("LC_ALL", "C.UTF-8")
