"""One AstrBot, with its default settings and one other plugin, serves all tests that take `bot`."""

import shutil
from pathlib import Path

import pytest

from tests.astrbot.peers import ADMIN, Chat, numbers
from tests.astrbot.rig import CROWD, running
from tests.nekro.processes import THREE_MAIDS


def add_other_plugin(bot, daemon):
    (folder := bot.root / "data/plugins/other").mkdir()
    shutil.copy(Path(__file__).with_name("other_plugin.py"), folder / "main.py")
    (folder / "metadata.yaml").write_text("name: other\nauthor: test\ndesc: test\nversion: '1'\n")


@pytest.fixture(scope="session")
def rig():
    with running(on_jar=None, maids=THREE_MAIDS + CROWD, prepare=add_other_plugin) as both:
        yield both


@pytest.fixture
def steve():
    return next(numbers)


@pytest.fixture
def bot(rig, steve):
    bot, daemon = rig
    bot.model.will()
    bot.set(state_timeout=20, players=[f"{steve}=Steve"], language="zh", bind_on_pair=True)
    daemon.wait_for_its_bot()
    seen, logged = len(bot.log), len(daemon.log.read_text())
    yield bot
    print(bot.log[seen:][-4000:], daemon.log.read_text()[logged:][-2000:])


@pytest.fixture
def daemon(rig):
    return rig[1]


@pytest.fixture
def chat(bot, steve):
    """A group in which Steve writes. It is bound to his maids for reading, and has their voice."""
    chat = Chat(bot, next(numbers), steve)
    chat.send("/maid bind owner Steve", ADMIN)
    chat.send("/maid voice on", ADMIN)
    chat.send("/maid help")  # A row of `players` with no platform counts once its account has written.
    yield chat
    chat.send("/maid unbind owner Steve", ADMIN)


@pytest.fixture
def private(bot, steve):
    return Chat(bot, None, steve)
