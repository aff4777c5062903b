"""The game thread, what the mod remembers between connections, and the faults that can be asked for."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import trio

from bridge.sim.content import PLAYERS
from bridge.sim.maid import SimMaid
from bridge.sim.pairing import PairingCommands
from bridge.sim.speech import LINK_DOWN, Screen, Speech
from bridge.sim.world import TICKS_A_SECOND, World
from protocol.events import EventLog
from protocol.limits import MAX_KEPT_EVENTS
from protocol.messages import (
    CHAT,
    DIED,
    FEATURE_EVENTS,
    FEATURE_PAIRING,
    FEATURE_REVIVALS,
    FEATURE_SPEECH,
    GATHERED,
    HURT,
    Ack,
    Event,
    Maid,
)


class Game:
    def __init__(
        self,
        world: World,
        *,
        clock_ms: Callable[[], int] | None = None,
        ticks_a_step: int = 1,
        without: Iterable[str] = (),
    ) -> None:
        """Larger steps make long runs in virtual time cheaper.

        `without` takes optional parts of the protocol from the native mod. It holds any of `events`,
        `speech`, `was`, `owner_name`, `revivals`, `names`, `extras`, `pairing` and `world`.
        """
        self.world = world
        self.without = set(without)
        self.clock_ms = clock_ms or (lambda: int(trio.current_time() * 1000))
        self.after_tick: list[Callable[[], None]] = []
        self.pairing = PairingCommands(lambda line: self.report(line))
        self.on_stop: list[Callable[[], None]] = []
        self.report: Callable[[str], None] = lambda line: None
        self.ticks_a_step = ticks_a_step
        self._stalled_until = self._cut_until = -float("inf")
        self._connections: list[trio.CancelScope] = []
        self.screen = Screen(lambda line: self.report(line))
        # MaidBridge in its agent mode takes every line, and says so by returning true.
        self.intercept_chat: Callable[[SimMaid, str], bool] = lambda maid, text: False
        self._worlds = {world.id: world}
        self._begin_run()
        world.on_event = self._record

    def _begin_run(self) -> None:
        self.events = EventLog(uuid.uuid4().hex)
        self.speech = Speech(self.screen, lambda: self.clock_ms())

    def restart(self, seconds: float = 0) -> None:
        """A crash. The links drop, the mod forgets its lines, and the world is as it was saved."""
        self.cut(seconds)
        self._next_run()

    def _next_run(self) -> None:
        saved = self.world.earlier_events
        saved += self.events.to_save()
        others = [index for index, each in enumerate(saved) if each.kind != GATHERED]
        if len(others) > MAX_KEPT_EVENTS:
            del saved[: others[-MAX_KEPT_EVENTS]]
        self._begin_run()

    def acknowledge(self, ack: Ack) -> None:
        if ack.run is None:
            self.events.acknowledge(ack.n)
        else:
            kept = self.world.earlier_events
            kept[:] = [each for each in kept if each.run != ack.run or each.n > ack.n]

    def stop(self, seconds: float = 0) -> None:
        """The game is closed on purpose, and opened again after a while. Unlike a crash, it says so first."""
        if not self.on_stop:  # MaidBridge has no word for it.
            self.cut(seconds)
        for say_goodbye in self.on_stop:
            say_goodbye()
        self._cut_until = trio.current_time() + seconds
        self._next_run()

    def open(self, world: World, seconds: float = 0) -> None:
        """Stop, and open another world. One whose `id` was open before comes back as it was left."""
        self.stop(seconds)
        self.world = self._worlds.setdefault(world.id, world)
        self.world.on_event = self._record

    @property
    def features(self) -> tuple[str, ...]:
        lacking = self.without | {FEATURE_REVIVALS} if "was" in self.without else self.without
        features = FEATURE_EVENTS, FEATURE_SPEECH, FEATURE_REVIVALS, FEATURE_PAIRING
        return tuple(each for each in features if each not in lacking)

    def identify(self, maid: SimMaid) -> Maid:
        """Who she is, as far as the native mod can tell. Her values are left empty."""
        her = Maid(maid.untranslated_name, maid.owner, {})
        if "names" not in self.without and not maid.tag:
            her.name, her.aliases = maid.name, tuple(dict.fromkeys(maid.model.names))
        if "owner_name" not in self.without:
            her.owner_name = PLAYERS.get(maid.owner or "")
        if FEATURE_REVIVALS in self.features:
            her.was, her.earlier = maid.was, maid.earlier
        elif "was" not in self.without and not maid.from_altar:  # Only a shrine posts an event.
            her.was = maid.was
        return her

    @property
    def has_extras(self) -> bool:
        """The categories, tools and events that our mod adds to the game."""
        return "extras" not in self.without

    def values(self, maid: SimMaid) -> dict[str, str]:
        """As the native mod sends them."""
        return self.world.values(maid) | (self.world.our_values(maid) if self.has_extras else {})

    def _log(self, kind: str, maid: SimMaid, data: dict[str, Any]) -> Event:
        her = self.identify(maid)
        was = her.was if her.earlier else None  # Without `revivals`, only her state names it.
        about = maid.id, her.name, her.owner
        return self.events.record(
            self.clock_ms(), kind, *about, data, was=was, earlier=her.earlier, aliases=her.aliases
        )

    def _record(self, kind: str, maid: SimMaid, data: dict[str, Any]) -> None:
        if FEATURE_EVENTS in self.features and (self.has_extras or kind in (HURT, DIED)):
            self._log(
                kind, maid, {key: each for key, each in data.items() if self.has_extras or key != "tombstone"}
            )

    def chat(self, id: str, text: str) -> None:
        """Her owner speaks to her."""
        maid = self.world.maids[id]
        if maid.owner is None or self.intercept_chat(maid, text) or FEATURE_SPEECH not in self.features:
            return
        speaker = {"player": maid.owner, "player_name": PLAYERS.get(maid.owner, "Player")}
        data = speaker | {"text": text, "language": "zh_cn"}
        event = self._log(CHAT, maid, data)
        self.speech.hear(event.n, id, maid.owner)
        if not self._connections:
            self.screen.show_notice(id, maid.owner, LINK_DOWN)

    async def run(self) -> None:
        due = trio.current_time()
        while True:
            due = max(due + self.ticks_a_step / TICKS_A_SECOND, trio.current_time())
            await trio.sleep_until(due)
            await self.unstalled()
            self.world.step(self.ticks_a_step)
            self.speech.expire()
            for callback in list(self.after_tick):
                callback()

    def stall(self, seconds: float) -> None:
        """Stop the game thread, as a save or a long garbage collection does. The network goes on."""
        self._stalled_until = trio.current_time() + seconds

    async def unstalled(self) -> None:
        while self.stalled:
            await trio.sleep_until(min(self._stalled_until, trio.current_time() + 0.25))

    @property
    def stalled(self) -> bool:
        return trio.current_time() < self._stalled_until

    def cut(self, seconds: float) -> None:
        """Drop every connection without a goodbye, and take none for a while."""
        self._cut_until = trio.current_time() + seconds
        for scope in self._connections:
            scope.cancel()

    @contextmanager
    def connection(self) -> Iterator[None]:
        """The block is cancelled by a cut."""
        with trio.CancelScope() as scope:
            if trio.current_time() < self._cut_until:
                scope.cancel()
            self._connections.append(scope)
            try:
                yield
            finally:
                self._connections.remove(scope)
