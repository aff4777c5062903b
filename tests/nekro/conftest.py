"""One Nekro for the whole run, and a game and a daemon for each test."""

import asyncio
import os
from contextlib import ExitStack

import pytest
from inside_nekro import ALEX, STEVE, Chat, Nekro
from processes import THREE_MAIDS, Daemon, free_port, maidlink

COSTS = []


@pytest.fixture(scope="session")
def nekro(tmp_path_factory):
    with asyncio.Runner() as runner:
        nekro = Nekro(tmp_path_factory.mktemp("nekro"), runner)
        config = nekro.home / "maidlink.toml"
        maidlink(
            "setup",
            "--nekro",
            nekro.home / "data",
            "--config",
            config,
            "--address",
            f"127.0.0.1:{free_port()}",
        )
        try:
            runner.run(nekro.start())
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
def chat(nekro, daemon):
    nekro.run(nekro.plugin.disable())
    for key in ("journal", "pairs", "greetings"):
        nekro.run(nekro.plugin.store.delete(store_key=key))
    nekro.config.AI_DEBOUNCE_WAIT_SECONDS = 0
    chat = Chat(nekro)
    chat.settings.URL, chat.settings.TOKEN, chat.settings.INJECT_TIMEOUT = daemon.url, daemon.token, 10
    chat.settings.LANGUAGE, chat.settings.PLAYERS = "zh", {STEVE: "Steve", f"web:{ALEX}": "Alex"}
    chat.settings.OWNER_COMMANDS = False
    chat.expect()
    nekro.run(nekro.plugin.enable())
    yield chat
    nekro.run(nekro.plugin.disable())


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
