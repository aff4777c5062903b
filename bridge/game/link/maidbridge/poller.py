"""Decides what to ask and when, and hands the answers to the state.

The daemon's callers never reach this: a read only makes a maid wanted.
"""

from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import islice

import trio

from bridge.base.config.settings import ServerConfig
from bridge.base.errors import LinkError
from bridge.game.link.maidbridge.failures import FailingKeys, Retry
from bridge.game.link.maidbridge.pacing import READERS, Schedule
from bridge.game.link.maidbridge.problems import Problems
from bridge.game.link.maidbridge.queries import Queries, Reading, combined
from bridge.game.link.maidbridge.refusals import NO_REASON, NO_SUCH_MAID, BadReply, Refusal
from bridge.game.link.maidbridge.state import PolledState
from bridge.game.mirror.mirror import Mirror
from bridge.game.mirror.records import UNLOADED
from protocol.messages import Category

LIST_EVERY = 3.0
LONGEST_LIST_PAUSE = 20.0  # While the list fails.
FIRST_READ_WITHIN = 3.0  # Going live waits this long for everyone to have been read once.
IDLE_CHECK = 0.2
MAX_PROBES = 30  # Absent maids asked for in each round, while the list is broken.
UNTAMED = (
    "the maid list fails because an untamed maid is in a loaded chunk; tame her, or move her away. "
    "Until then only known maids are read; to add others, put their UUIDs in this server's `maids`"
)
# What the game answers about a maid who has left us. The first may also mean stored, or dead.
_DEPARTURES = {NO_SUCH_MAID: UNLOADED, NO_REASON: "untamed"}


class Poller:
    def __init__(self, queries: Queries, mirror: Mirror, config: ServerConfig, problems: Problems) -> None:
        self._queries, self._mirror, self._config, self._problems = queries, mirror, config, problems
        self._state = PolledState(mirror)
        self._schedule = Schedule()
        self._registry_due = False
        self._tools_due: dict[str, Retry] = {}
        self._list_retry = Retry(LONGEST_LIST_PAUSE)
        self._probes: deque[str] = deque()
        self._schemas_asked = 0
        self._failing = FailingKeys()

    async def run(self) -> None:
        await self._read_registry()
        self._state.carry_over()
        await self._list()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_reading, nursery)
            await self._learn_tools()
            with trio.move_on_after(FIRST_READ_WITHIN):
                while not self._state.all_read():
                    await trio.sleep(0.05)
            self._state.live = True
            while True:
                due = trio.current_time() + LIST_EVERY
                if self._registry_due:
                    self._registry_due = False
                    await self._read_registry()
                await self._list()
                await self._learn_tools()
                await trio.sleep_until(due)

    def resync(self) -> None:
        """Read the registry again, and ask anew whatever has been failing."""
        self._registry_due = True

    async def read_back(self, uuid: str, ids: Collection[str] | None, on_read: Callable[[str], None]) -> None:
        """After a command: distrust these categories, or all with None, and read them again at once."""

        async def read(category: Category) -> None:
            if await self._read(uuid, category, urgent=True):
                on_read(category.id)

        touched = [each for each in self._state.registry.categories if ids is None or each.id in ids]
        self._state.doubt(uuid, [each.id for each in touched], self._queries.last_number())
        async with trio.open_nursery() as nursery:
            for category in touched:
                if category.items:
                    nursery.start_soon(read, category)

    # The catalog.

    async def _read_registry(self) -> None:
        try:
            registry, tools = await self._queries.registry()
        except (Refusal, BadReply) as error:
            raise LinkError(f"cannot read MaidBridge's registry: {error}") from None
        self._state.learn_registry(registry)
        for name in self._tools_due:
            self._problems.set(f"tool {name}", None)
        self._tools_due = {name: Retry() for name in tools}
        self._list_retry = Retry(LONGEST_LIST_PAUSE)
        self._forget_failures(keep=())

    def _forget_failures(self, keep: Collection[str]) -> None:
        for key in self._failing.keep_only(keep, self._state.registry.keys):
            self._problems.set(f"key {key}", None)

    async def _learn_tools(self) -> None:
        """One by one, so that an add-on's broken schema costs only its own tool."""
        for name in [name for name, retry in self._tools_due.items() if retry.is_due()]:
            if not (maids := self._state.maids):
                return
            # A schema must be asked of a maid. Each time it is another, in case the fault is hers.
            self._schemas_asked += 1
            uuid = next(islice(maids, self._schemas_asked % len(maids), None))
            try:
                self._state.learn_tool(await self._queries.tool(uuid, name))
            except (Refusal, BadReply) as error:
                if _says(error, NO_SUCH_MAID) or uuid not in self._state.maids:
                    continue
                self._tools_due[name].failed()
                text = f"the tool {name} is not offered, since its schema fails: {error}"
                self._problems.set(f"tool {name}", text)
            else:
                del self._tools_due[name]
                self._problems.set(f"tool {name}", None)
                self._state.publish()

    # Who is there.

    async def _list(self) -> None:
        if self._list_retry.is_due():
            await self._ask_for_list()
        elif not self._state.maids:
            with suppress(Refusal, BadReply):
                await self._queries.anything()  # Only an answer from the game thread shows that it is alive.
                self._state.publish()
        self._schedule.follow(self._state.maids)
        self._forget_failures(keep=self._state.maids)

    async def _ask_for_list(self) -> None:
        try:
            self._state.see_only(await self._queries.maids())
        except (Refusal, BadReply) as error:
            untamed = _says(error, NO_REASON)
            self._problems.set("list", UNTAMED if untamed else f"the maid list fails: {error}")
            if isinstance(error, Refusal):
                self._list_retry.failed()
                self._state.publish()
            await self._probe()
        else:
            self._list_retry = Retry(LONGEST_LIST_PAUSE)
            self._problems.set("list", None)
            self._state.publish()

    async def _probe(self) -> None:
        """Ask by UUID for absent maids: the configured ones, and in turns those who have departed."""
        if not self._probes:
            self._probes.extend(reversed(self._mirror.departures.records))
        departed = [self._probes.popleft() for _ in range(min(MAX_PROBES, len(self._probes)))]
        for uuid in dict.fromkeys([*self._config.maids, *departed]):
            if uuid not in self._state.maids:
                try:
                    self._state.see(await self._queries.maid(uuid))
                except (Refusal, BadReply):
                    continue
                self._schedule.follow(self._state.maids)
                self._state.publish()

    # Their values.

    async def _keep_reading(self, nursery: trio.Nursery) -> None:
        readers = trio.Semaphore(READERS)  # Held until the reply: nothing piles up in a stalled game.

        async def read(uuid: str, category: Category) -> None:
            await self._read(uuid, category, urgent=False)
            readers.release()

        while True:
            categories = [each for each in self._state.registry.categories if each.items]
            round_seconds = len(self._state.maids) * len(categories) / self._queries.rate()
            uuid = self._schedule.take(trio.current_time(), self._mirror.wanted(), round_seconds)
            if uuid is None or not categories:
                await trio.sleep(IDLE_CHECK)
                continue
            for category in categories:
                await readers.acquire()
                nursery.start_soon(read, uuid, category)

    async def _read(self, uuid: str, category: Category, urgent: bool) -> bool:
        """Read one category into the state. Gives whether that worked."""
        if uuid not in self._state.maids:
            return False
        try:
            reading = await self._whole(uuid, category, urgent) or await self._by_key(uuid, category, urgent)
        except (Refusal, BadReply) as error:
            if not (isinstance(error, Refusal) and error.text in _DEPARTURES):
                return False  # The trouble is the game's, as when it shuts down. Her values just grow old.
            self._state.lose(uuid, _DEPARTURES[error.text])
        else:
            if reading:
                self._state.take(category, reading)
            else:
                self._state.drop(uuid, category)
                return False  # No request may have been made, so this is no sign that the game is alive.
        self._state.publish()
        if uuid not in self._state.maids:
            self._schedule.discard(uuid)
        return uuid in self._state.maids

    async def _whole(self, uuid: str, category: Category, urgent: bool) -> Reading | None:
        """None if the category has to be read key by key."""
        known, keys = self._state.labels, [item.key for item in category.items]
        if any(key not in known or self._failing.fails(uuid, key) for key in keys):
            return None
        try:
            return await self._queries.category(uuid, category.id, {key: known[key] for key in keys}, urgent)
        except BadReply:
            return None
        except Refusal as refusal:
            await self._require_maid(uuid, refusal, urgent)
            self._failing.suspect(uuid, keys)
            return None

    async def _by_key(self, uuid: str, category: Category, urgent: bool) -> Reading | None:
        """Learns the labels, and gets past an add-on's key that throws. None if every key does."""
        readings = []
        for key in [item.key for item in category.items]:
            if not self._failing.may_ask(uuid, key):
                continue
            try:
                readings.append(await self._queries.item(uuid, category.id, key, urgent))
            except (Refusal, BadReply) as error:
                await self._require_maid(uuid, error, urgent)
                self._failing.failed(uuid, key)
                self._problems.set(f"key {key}", f"the key {key} of {category.id} fails: {error}")
            else:
                if self._failing.fails(uuid, key):
                    self._failing.recovered(key)
                    self._problems.set(f"key {key}", None)
        return combined(readings) if readings else None

    async def _require_maid(self, uuid: str, error: Refusal | BadReply, urgent: bool) -> None:
        """Call after a question about her has failed. Raises if even the plainest one fails for her."""
        if _says(error, NO_SUCH_MAID) or uuid not in self._state.maids:
            raise error
        await self._queries.maid(uuid, urgent)


def _says(error: Refusal | BadReply, text: str) -> bool:
    return isinstance(error, Refusal) and error.text == text
