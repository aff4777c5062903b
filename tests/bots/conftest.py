"""The kit in a bot that only takes notes, against a real daemon and the simulator."""

import asyncio
import threading

import pytest
import trio
from attrs import Factory, define

from bridge.bots.kit import Bot, Kit, Sender, Settings, alerts, run_command
from bridge.sim.console import obey
from tests.support.http import http_section
from tests.support.live import live_daemon, server, start_game
from tests.support.rig import until

ADMIN, STEVES, ALEXS, STRANGERS = "1", "10", "20", "30"  # Accounts in the chat app.


@define
class NotingBot(Bot):
    given: dict
    words: object = "好的。"  # What the model says; or what it raises; or a coroutine function that it runs.
    is_online: bool = True
    store: dict = Factory(dict)
    warnings: list = Factory(list)
    posts: list = Factory(list)
    asked: list = Factory(list)

    def settings(self):
        return Settings(**self.given)

    async def load(self, key, chat=""):
        await asyncio.sleep(0)
        return self.store.get((chat, key))

    async def save(self, key, value, chat=""):
        await asyncio.sleep(0)
        self.store[chat, key] = value

    def warn(self, message):
        self.warnings.append(message)

    async def post(self, chat, text, by_model):
        if not self.is_online:
            raise ConnectionError
        self.posts.append((chat, text))

    async def answer(self, line):
        self.asked.append(line)
        if isinstance(self.words, Exception):
            raise self.words
        return await self.words() if callable(self.words) else self.words

    greet = answer


class Group:
    """The daemon runs on Trio, so the kit has an asyncio loop in a thread."""

    def __init__(self, live, game, loop):
        self.live, self.game, self.loop, self.screen = live, game, loop, []
        game.report = self.screen.append
        self.bot = NotingBot({"url": str(live.service.addresses["http"]), "token": "bot", "language": "en"})
        self.kit = Kit(self.bot)
        self.hers, _, self.alexs = sorted(game.maids, key=lambda her: her.owner)

    async def run(self, coroutine):
        return await trio.to_thread.run_sync(asyncio.run_coroutine_threadsafe(coroutine, self.loop).result)

    async def type(self, line, account=ADMIN, chat="group"):
        name, _, rest = line.partition(" ")
        sender = Sender(chat, "qq", account, is_admin=account == ADMIN)
        return (await self.run(run_command(self.kit, name, sender, rest))).text

    async def restart(self):
        await self.run(self.kit.stop())
        self.kit = Kit(self.bot)
        await self.run(self.kit.start())

    async def happen(self, line, kind):
        """Type into the game's console, and wait for the entry."""
        after = (await self.live.ask("history"))["newest"]
        obey(self.game, line)
        with trio.fail_after(40):
            while not (entries := (await self.live.ask("history", after=after, kinds=[kind]))["entries"]):
                await trio.sleep(0.02)
        return entries[0]

    async def shown(self, start):
        """The first line that the game shows a player and that starts so."""
        await until(lambda: any(line.startswith(start) for line in self.screen))
        return next(line for line in self.screen if line.startswith(start))


@pytest.fixture
def loop():
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        loop = runner.get_loop()
        (thread := threading.Thread(target=loop.run_forever)).start()
        yield loop
        loop.call_soon_threadsafe(loop.stop)
        thread.join()


@pytest.fixture
async def group(folder, nursery, loop, monkeypatch):
    monkeypatch.setattr(alerts, "GATHER_FOR", 0.1)
    monkeypatch.setattr(alerts, "ONE_MESSAGE_IN", 0.1)
    game = await start_game(nursery)
    clients = http_section({"bot": 'access = "control"'})
    async with live_daemon(folder, server(game.url) + clients) as live:
        await live.live()
        group = Group(live, game, loop)
        await group.run(group.kit.start())
        yield group
        await group.run(group.kit.stop())
