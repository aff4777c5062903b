"""A death is told, and told once, whatever stops in between."""

import json
import shutil
from collections import Counter
from random import Random

import httpx2
import pytest
import trio

from bridge.base.errors import NotFound, StoreError
from bridge.base.store.backup import back_up
from bridge.sim.game import Game
from bridge.sim.native import NativeMod
from bridge.sim.world import World
from tests.support.bot import BotStage, bot_stage
from tests.support.http import http_section
from tests.support.live import server, start_game
from tests.support.process import daemon_process
from tests.support.rig import STEVE, served
from tests.support.stage import drain

CHATS = ("group", "second")


class Evening:
    """A game that repeats what was not acknowledged, and a bot whose platform is slow and may fail."""

    def __init__(self, stage, random):
        self.stage, self.random = stage, random
        self.deaths, self.shown, self.died_with_the_bot = [], Counter(), {}
        self.is_up, self.is_kind, self.bots = True, False, []

    async def death(self):
        if len(self.deaths) < 7 + self.is_kind:  # Each has a line of its own in any alert.
            self.deaths.append(f"Maid{len(self.deaths) + 1}")
            await self.send_deaths()

    async def send_deaths(self):
        for n, name in enumerate(self.deaths, 1):
            if n > self.stage.acked:
                await self.stage.event("died", maid=name.lower(), name=name, n=n)

    async def restart_daemon(self):
        self.is_up = False
        self.stage.database.broken = False
        await self.stage.stop(clean=self.random.random() < 0.3)
        await trio.sleep(self.random.choice([0, 1, 400]))
        await self.stage.start()
        self.is_up = True
        await self.send_deaths()

    async def switch_disk(self):
        """A report that cannot be stored is lost in a crash, so the disk has room again before one."""
        self.stage.database.broken = True
        await trio.sleep(self.random.uniform(0, 40))
        self.stage.database.broken = False
        await trio.sleep(3)

    async def start_bot(self):
        self.bots.append(await self.stage.nursery.start(self.bot))

    async def kill_bot(self):
        if self.bots:
            self.bots.pop(self.random.randrange(len(self.bots))).cancel()

    async def bot(self, task_status):
        async with trio.open_nursery() as nursery:
            task_status.started(nursery.cancel_scope)
            run, holding = str(self.random.random()), set()
            while True:
                async with trio.open_nursery() as connection:
                    if self.is_up:
                        connection.start_soon(self.read, nursery, run, holding)
                    while self.is_up:
                        await trio.sleep(0.5)
                    connection.cancel_scope.cancel()
                await trio.sleep(0.5)

    async def read(self, nursery, run, holding):
        """Now and then the connection dies with an item in it."""
        while True:
            await self.read_one_stream(nursery, run, holding)

    async def read_one_stream(self, nursery, run, holding):
        with await self.stage.bot("outbox", run=run, holding=list(holding)) as feed:
            while True:
                for item in await feed.next():
                    if self.random.random() < 0.2:
                        return
                    holding.add(str(item["id"]))
                    told = {(item["chat"], name) for name in self.deaths if name in item["text"]}
                    if not item["for_model"]:
                        self.died_with_the_bot[item["id"]] = told
                    nursery.start_soon(self.deliver, item, told)

    async def deliver(self, item, told):
        await trio.sleep(self.random.choice([0, 0.1, 5, 50]))
        outcome = "sent" if self.is_kind else self.random.choice(["sent", "unknown", "failed", "busy"])
        if item["for_model"]:
            while not self.is_up:
                await trio.sleep(0.5)
            self.died_with_the_bot[item["id"]] = told
            try:
                await self.stage.bot("retold", id=item["id"], text="")
            except (NotFound, StoreError):  # Another run has it, or the disk is full.
                del self.died_with_the_bot[item["id"]]
                outcome = "failed"
        if outcome in ("sent", "unknown"):
            self.shown.update(told)
        for repeat in range(2):
            while not self.is_up:
                await trio.sleep(0.5)
            if not repeat:
                self.died_with_the_bot.pop(item["id"], None)
            await self.stage.report(item, outcome)
            await trio.sleep(self.random.choice([0, 45]))


@pytest.mark.parametrize("seed", [*range(12), 128])
async def test_each_death_is_shown_once_unless_its_bot_was_killed_with_it(nursery, autojump_clock, seed):
    stage = await bot_stage(nursery, follow=False)
    await stage.bot("bind", chat="second", owner="Steve")
    await stage.bot("chat_settings", chat="second", alerts="agent")
    evening = Evening(stage, random := Random(seed))
    steps = [evening.death, evening.restart_daemon, evening.start_bot, evening.kill_bot, evening.switch_disk]
    for step in random.choices(steps, [4, 3, 2, 2, 1], k=30):
        await step()
        await trio.sleep(random.choice([0, 0.01, 0.1, 1.99, 2.1, 31]))
    evening.is_kind = True
    await evening.start_bot()
    await evening.death()
    await trio.sleep(500)
    assert set(evening.shown.values()) == {1}
    every = {(chat, name) for chat in CHATS for name in evening.deaths}
    assert set(evening.shown).union(*evening.died_with_the_bot.values()) == every


async def posts_for(stage, run):
    with await stage.bot("outbox", run=run) as feed:
        return await drain(feed, 200)


@pytest.mark.parametrize("daemon_is_killed", [False, True])
@pytest.mark.parametrize(("mode", "was_retold"), [("agent", False), ("agent", True), ("text", False)])
async def test_a_post_comes_again_only_if_the_killed_bots_model_still_had_it(
    nursery, autojump_clock, mode, was_retold, daemon_is_killed
):
    stage = await bot_stage(nursery, alerts=mode, follow=False)
    await stage.event("died")
    [first] = await posts_for(stage, "killed")
    if was_retold:
        await stage.bot("retold", id=first["id"], text="Alas!")
    if daemon_is_killed:
        await stage.restart(clean=False)
    again = await posts_for(stage, "next")
    assert len(again) == (mode == "agent" and not was_retold)
    for item in again:
        assert "Ann (Steve) died" in item["for_model"]
        with pytest.raises(NotFound):  # The first bot may only have hung.
            await stage.bot("retold", id=first["id"], text="Alas!")
        await stage.report(first, "failed")
        await stage.report(item)
    assert await posts_for(stage, "third") == []


class SimulatedStage(BotStage):
    async def _serve(self, end):
        await served(NativeMod(self.game, end).run, end)


async def test_a_death_before_the_game_was_closed_is_posted_once_with_its_age(nursery, autojump_clock):
    stage = SimulatedStage(nursery)
    stage.game = game = Game(World(1, 3, mishaps_a_minute=0), ticks_a_step=100)
    nursery.start_soon(game.run)
    await stage.start()
    await stage.bot("introduce")
    await stage.bot("bind", chat="group", owner="Steve")
    await stage.bot("chat_settings", chat="group", alerts="text")
    await stage.stop()
    game.world.kill((her := next(each for each in game.world.maids.values() if each.owner == STEVE)).id)
    await trio.sleep(60)
    game.stop(3 * 3600)
    saved = list(game.world.earlier_events)
    assert "died" in [each.kind for each in saved]
    await trio.sleep(3 * 3600 + 1)
    for _ in range(2):
        await stage.start()
        await stage.follow()
        await trio.sleep(100)
        await stage.stop(clean=False)
        assert game.world.earlier_events == []
        game.world.earlier_events += saved  # As if the game had crashed before it noted the acknowledgement.
    [text] = stage.texts()
    assert text.startswith(f"3 h ago: {her.name} (Steve) died") and "times" not in text


async def first_item(daemon):
    """Over HTTP, as a plugin gets it and reports it."""
    url = f"http://{(await daemon.ask('status'))['http']}/v1/"
    options = {"headers": {"Authorization": "Bearer bot"}, "trust_env": False, "verify": False, "timeout": 60}
    async with httpx2.AsyncClient(base_url=url, **options) as http, http.stream("GET", "outbox") as stream:
        lines = aiter(stream.aiter_lines())
        while await anext(lines) != "event: item":
            pass
        item = json.loads((await anext(lines)).removeprefix("data:"))
        assert (await http.post(f"outbox/{item['id']}", json={"outcome": "sent"})).json()["code"] == "OK"
        await lines.aclose()
    return item


async def test_a_death_during_the_restore_of_a_backup_reaches_the_chat(folder, nursery):
    game = await start_game(nursery)
    first, second = (maid for maid in game.maids if maid.owner == STEVE)
    config, store = server(game.url) + http_section({"bot": ""}), folder / "state" / "maidlink.db"
    async with daemon_process(folder, config) as daemon:
        await daemon.live()
        await daemon.ask("bind", chat="bot/group", owner="Steve")
        await daemon.ask("chat_settings", chat="bot/group", alerts="text")
        async with trio.open_nursery() as waiting:
            waiting.start_soon(first_item, daemon)
            await daemon.until(lambda status: status["bots"])
            await daemon.ask("chat_settings", chat="bot/group", greet=False)  # It returns when all is stored.
            await trio.to_thread.run_sync(back_up, store, folder / "backup.db")
            game.world.kill(first.id)
    game.world.kill(second.id)
    store.with_name("maidlink.db-journal").unlink(missing_ok=True)
    shutil.copy(folder / "backup.db", store)
    async with daemon_process(folder, config) as daemon:
        text = (await first_item(daemon))["text"]
    assert f"{second.name} (Steve) died" in text and first.name not in text
