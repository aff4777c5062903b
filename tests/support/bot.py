"""A bot's plugin in virtual time: it follows its outbox on a `Stage`, also across the daemon's restarts."""

import trio

from bridge.base.config.settings import HttpClient
from tests.support.rig import until
from tests.support.stage import SPEECH, Stage, her


class BotStage(Stage):
    """The daemon has the clients `bot` and `other`. `got` has the items, each with its time as `at`."""

    def __init__(self, nursery, maids=None, **client):
        super().__init__(nursery, maids or {"a": her()}, SPEECH)
        self.clients = tuple(HttpClient(name, name * 8, "control", **client) for name in ("bot", "other"))
        self.options["clients"] = self.clients
        self.got, self.outcome, self.stream = [], "sent", None

    @property
    def caller(self):
        return self.service.caller(self.clients[0])

    async def bot(self, method, **params):
        return await self.ask(method, self.caller, **params)

    async def follow(self):
        """Posts are reported with `outcome`, unless that is None. Cancel the result to close the stream."""
        self.stream = await self.nursery.start(self._follow)
        return self.stream

    async def _follow(self, task_status):
        with trio.CancelScope() as scope, await self.bot("outbox") as feed:
            task_status.started(scope)
            while True:
                for item in await feed.next():
                    self.got.append(item | {"at": trio.current_time()})
                    if item["kind"] == "post" and self.outcome:
                        await self.report(item, self.outcome)

    async def stop(self, clean=True):
        if self.stream:
            self.stream.cancel()
        await super().stop(clean)

    async def report(self, item, outcome="sent", text=None):
        return await self.bot("delivered", id=item["id"], outcome=outcome, text=text)

    async def next_item(self, within=40):
        count = len(self.got)
        await until(lambda: len(self.got) > count, within)
        return self.got[count]

    def texts(self, chat=None):
        return [item["text"] for item in self.got if chat in (None, item["chat"])]

    def sent(self, tool):
        return [each["args"] for each in self.commands if each["tool"] == f"maidlink:{tool}"]


async def bot_stage(nursery, maids=None, *, alerts="text", voice=False, follow=True, **client):
    """Its chat `group` is bound to Steve's maids."""
    stage = await BotStage(nursery, maids, **client).start()
    await stage.bot("introduce")
    await stage.bot("bind", chat="group", owner="Steve", voice=voice)
    await stage.bot("chat_settings", chat="group", alerts=alerts)
    if follow:
        await stage.follow()
    await trio.sleep(10)
    return stage
