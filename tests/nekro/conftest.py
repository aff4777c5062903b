"""One Nekro for the whole run, and a game and a daemon for each test."""

import asyncio
import os
from contextlib import ExitStack

import pytest
from inside_nekro import Chat, Nekro
from processes import THREE_MAIDS, Daemon, free_port, set_up_nekro
from qq import STEVE

COSTS = []


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    with asyncio.Runner() as runner:
        nekro = Nekro(tmp_path_factory.mktemp("nekro"), runner)
        set_up_nekro(nekro.data, nekro.home / "maidlink.toml", free_port())
        try:
            runner.run(nekro.start())
            runner.run(nekro.plugin.disable())
            yield nekro
        finally:
            runner.run(nekro.stop())


@pytest.fixture
def dialect():
    return "native"


@pytest.fixture
def maids():
    return THREE_MAIDS


@pytest.fixture
def more_config():
    return ""


@pytest.fixture
def daemon(tmp_path_factory, dialect, maids, more_config):
    if dialect == "mod" and (why := os.environ.get("MOD_NOT_BUILT")):
        pytest.skip(why)
    with ExitStack() as stack:
        daemon = Daemon(tmp_path_factory.mktemp("daemon"), dialect, maids, more_config)
        stack.callback(daemon.game.stop)
        stack.callback(daemon.stop)
        daemon.start()
        daemon.wait_until_read()
        yield daemon


@pytest.fixture
def nekro(installed, daemon):
    """Its plugin has what `setup` wrote for this daemon, and otherwise its defaults."""
    settings = installed.plugin.get_config()
    # A busy test machine may need longer for the state than the default allows.
    for name, value in type(settings)(**daemon.settings, INJECT_TIMEOUT=10):
        setattr(settings, name, value)
    installed.module("runs").RUNS.clear()
    installed.qq.shown.clear()
    installed.expect()
    installed.run(installed.plugin.enable())
    yield installed
    installed.run(installed.plugin.disable())


@pytest.fixture
def settings(nekro):
    return nekro.plugin.get_config()


@pytest.fixture
def group(nekro, daemon):
    """Steve has paired in it, and nobody has done anything else."""
    group = Chat(nekro)
    group.pair(daemon, STEVE, "Steve")
    return group


@pytest.fixture
def cost(dialect):
    """Notes what a question cost the model, for the table at the end of the run."""

    def note(question, exchange):
        results = sum(map(len, exchange.results))
        COSTS.append(
            f"{len(exchange.state):>6} {len(exchange.results):>5} {results:>7}  {question} ({dialect})"
        )

    return note


def pytest_terminal_summary(terminalreporter):
    if COSTS:
        terminalreporter.section("characters from the plugin, and calls, for each question")
        terminalreporter.write_line("\n".join(["prompt calls results", *COSTS]))
