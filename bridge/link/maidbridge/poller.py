"""Decides what to ask, and when. The daemon's callers never reach this: they only make a maid wanted."""

from collections import deque
from itertools import islice

import trio

from bridge.config.settings import ServerConfig
from bridge.errors import LinkError
from bridge.link.maidbridge import replies
from bridge.link.maidbridge.budget import READERS
from bridge.link.maidbridge.reader import Reader
from bridge.link.maidbridge.refusals import NO_REASON, BadReply, Refusal
from bridge.mirror.mirror import Mirror
from protocol.messages import Catalog, Category

LIST_EVERY = 3.0
FIRST_READ_WITHIN = 3.0  # Going live waits this long for everyone to have been read once.
IDLE_CHECK = 0.2
MAX_PROBES = 30  # Absent maids asked for in each round, while the list is broken.
UNTAMED = (
    "the maid list fails because an untamed maid is in a loaded chunk; tame her, or move her away. "
    "Until then only known maids are read; to add others, put their UUIDs in this server's `maids`"
)


class Poller:
    def __init__(self, reader: Reader, mirror: Mirror, config: ServerConfig) -> None:
        self.registry_due = False
        self._reader, self._picture, self._mirror, self._config = reader, reader.picture, mirror, config
        self._tools_due: list[str] = []
        self._probes: deque[str] = deque()
        self._asked = 0

    async def run(self) -> None:
        self._picture.learn_registry(await self._read_registry())
        self._picture.carry_over()
        await self._list()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_reading, nursery)
            await self._learn_tools()
            with trio.move_on_after(FIRST_READ_WITHIN):
                while not self._picture.all_read():
                    await trio.sleep(0.05)
            self._picture.live = True
            while True:
                due = trio.current_time() + LIST_EVERY
                if self.registry_due:
                    self.registry_due = False
                    self._picture.learn_registry(await self._read_registry())
                await self._list()
                await self._learn_tools()
                await trio.sleep_until(due)

    async def _read_registry(self) -> Catalog:
        try:
            contexts, tasks, tools = [
                (await self._reader.query("registry", {"kind": kind}))[0]
                for kind in ("contexts", "tasks", "tools")
            ]
            self._tools_due = replies.tool_names(tools)
            return replies.catalog(contexts, tasks)
        except (Refusal, BadReply) as error:
            raise LinkError(f"cannot read MaidBridge's registry: {error}") from None

    async def _learn_tools(self) -> None:
        """One by one, so that an add-on's broken schema costs only its own tool."""
        for name in list(self._tools_due):
            if not (maids := self._picture.maids):
                return
            self._asked += 1
            uuid = next(islice(maids, self._asked % len(maids), None))
            try:
                payload, _, _ = await self._reader.query(
                    "maid_tool_schema", {"maid": {"uuid": uuid}, "tool_id": name}
                )
                self._picture.learn_tool(replies.tool(payload, name))
                self._tools_due.remove(name)
                self._reader.problems.pop(f"tool {name}", None)
                self._picture.publish()
            except (Refusal, BadReply) as error:
                self._reader.note(
                    f"tool {name}", f"the tool {name} is not offered, since its schema fails: {error}"
                )

    async def _list(self) -> None:
        try:
            self._picture.see_only(replies.summaries((await self._reader.query("maids", {}))[0]))
            self._reader.problems.pop("list", None)
        except (Refusal, BadReply) as error:
            untamed = isinstance(error, Refusal) and error.text == NO_REASON
            self._reader.note("list", UNTAMED if untamed else f"the maid list fails: {error}")
            if isinstance(error, Refusal):
                self._picture.publish()
            await self._probe()
        else:
            self._picture.publish()

    async def _probe(self) -> None:
        """Ask by UUID for absent maids: the configured ones, and in turns those who have departed."""
        if not self._probes:
            self._probes.extend(reversed(self._mirror.departed))
        departed = [self._probes.popleft() for _ in range(min(MAX_PROBES, len(self._probes)))]
        for uuid in dict.fromkeys([*self._config.maids, *departed]):
            if uuid not in self._picture.maids:
                try:
                    self._picture.see(
                        replies.summary((await self._reader.query("maid", {"maid": {"uuid": uuid}}))[0])
                    )
                except (Refusal, BadReply):
                    continue
                self._picture.publish()

    async def _keep_reading(self, nursery: trio.Nursery) -> None:
        readers = trio.Semaphore(READERS)  # Held until the reply: nothing piles up in a stalled game.

        async def read(uuid: str, category: Category) -> None:
            await self._reader.read(uuid, category)
            readers.release()

        while True:
            categories = [each for each in self._picture.registry.categories if each.items]
            round_seconds = len(self._picture.maids) * len(categories) / self._reader.budget.rate()
            uuid = self._picture.schedule.take(trio.current_time(), self._mirror.wanted(), round_seconds)
            if uuid is None or not categories:
                await trio.sleep(IDLE_CHECK)
                continue
            for category in categories:
                await readers.acquire()
                nursery.start_soon(read, uuid, category)
