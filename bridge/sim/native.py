"""The simulated game's mod, speaking `maidlink.v1`. It is the model for a real one."""

import trio
from attrs import evolve

from bridge import __version__
from bridge.base.errors import LinkError, first_leaf
from bridge.game.transport.outbox import Outbox
from bridge.game.transport.wire import Wire
from bridge.sim.actions import perform
from bridge.sim.content import CATALOG, GAMES_CATALOG
from bridge.sim.game import Game
from protocol.codec import decode_from_daemon, encode
from protocol.commands import CommandQueue
from protocol.errors import ProtocolError
from protocol.limits import HEARTBEAT_AFTER, MAX_COMMANDS
from protocol.messages import (
    DECLINE,
    FEATURE_PAIRING,
    FEATURE_SPEECH,
    SAY,
    Ack,
    Command,
    Event,
    FromMod,
    Hello,
    Pair,
    PairingAnswer,
    Result,
    Resync,
    Stopping,
    Unpair,
)
from protocol.publisher import Publisher

SEND_BUFFER = 16  # Frames. Past that, changes merge until there is room.
EVENTS_A_TICK = 256  # So that a backlog of events never fills the queue.
FAREWELL = 0.1  # Seconds for which a game that stops goes on sending.
TALLY_TICKS = 40  # How often what maids have gathered is sent.
SCAN_TICKS = 4  # How often the world is searched for new maids. One may come and die in between.


class NativeMod:
    """One connection."""

    def __init__(self, game: Game, wire: Wire) -> None:
        self._game, self._wire = game, wire
        self.publisher = Publisher(CATALOG if game.has_extras else GAMES_CATALOG)
        self._commands = CommandQueue()
        self._events = game.events
        self._earlier = list(game.world.earlier_events)  # Those that are yet to be sent.
        self._sent_up_to = 0  # The `n` of the last event that this connection was sent.
        self._ticks_to_scan = self._ticks_to_tally = 0
        self._outbox = Outbox(wire, 8 * MAX_COMMANDS)
        self._last_queued = trio.current_time()
        self._life = trio.CancelScope()
        self._stopped = False

    async def run(self) -> int | None:
        """Serve until the connection ends, and give the peer's close code."""
        close_code = None
        self._game.after_tick.append(self._on_tick)
        links = self._game.pairing.links if FEATURE_PAIRING in self._game.features else []
        links.append(send := self._queue)
        self._game.on_stop.append(self._on_stop)
        try:
            with self._game.connection(), self._life:
                async with trio.open_nursery() as nursery:
                    features = self._game.features
                    run = self._events.run if features else None
                    world = None if "world" in self._game.without else self._game.world.id
                    self._queue(Hello(f"maidlink-sim {__version__}", features, run, world))
                    nursery.start_soon(self._outbox.run)
                    nursery.start_soon(self._beat)
                    while True:
                        self._receive(await self._wire.recv())
        except* (LinkError, ProtocolError) as group:
            if isinstance(error := first_leaf(group), ProtocolError):
                await self._wire.close(error.code, str(error))
            elif isinstance(error, LinkError):
                close_code = error.close_code
        finally:
            self._game.after_tick.remove(self._on_tick)
            links.remove(send)
            self._game.on_stop.remove(self._on_stop)
        return close_code

    # On the network's thread.

    def _receive(self, data: bytes | str) -> None:
        message = decode_from_daemon(data)
        if isinstance(message, Resync):
            self.publisher.resync()
        elif isinstance(message, Ack):
            if not self._stopped:  # Else the game has begun its next run.
                self._game.acknowledge(message)
        elif isinstance(message, PairingAnswer):
            self._game.pairing.show(message)
        elif isinstance(message, Command) and (refusal := self._commands.put(message)):
            self._send_result(refusal)

    async def _beat(self) -> None:
        while True:
            await trio.sleep_until(due := self._last_queued + HEARTBEAT_AFTER)
            if self._last_queued + HEARTBEAT_AFTER > due:
                continue
            self._last_queued = trio.current_time()
            if len(self._outbox) < SEND_BUFFER:
                if self.publisher.holding:  # Changes that were merged while the buffer was full.
                    self._flush()
                else:
                    self._queue(self.publisher.heartbeat(self._game.world.tick))

    # On the game thread.

    def _on_stop(self) -> None:
        self._on_tick()
        self._queue(Stopping())
        self._stopped, self._life.deadline = True, min(self._life.deadline, trio.current_time() + FAREWELL)

    def _on_tick(self) -> None:
        if self._stopped:
            return
        results = list(self._commands.run(self._game.clock_ms, self._perform))
        world = self._game.world
        for id in [id for id in self.publisher.maids if id not in world.maids]:
            self.publisher.remove(id, world.left.get(id, "unloaded"))
        self._ticks_to_scan -= self._game.ticks_a_step
        if scanning := self._ticks_to_scan <= 0:
            self._ticks_to_scan = SCAN_TICKS
        for id, maid in world.maids.items():
            if scanning or id in self.publisher.maids:
                self.publisher.update(id, self._game.identify(maid).with_values(self._game.values(maid)))
        self._ticks_to_tally -= self._game.ticks_a_step
        if self._ticks_to_tally <= 0:
            self._ticks_to_tally = TALLY_TICKS
            self._events.number_tallies()
        if len(self._outbox) < SEND_BUFFER or results:
            self._flush()
            self._send_events()
        for result in results:
            self._send_result(result)

    def _send_events(self) -> None:
        """Those of earlier runs go first."""
        now, due = self._game.clock_ms(), self._earlier[:EVENTS_A_TICK]
        del self._earlier[:EVENTS_A_TICK]
        for event in due:
            self._queue(evolve(event, at=now))
        for event in self._events.after(self._sent_up_to, now, EVENTS_A_TICK - len(due)):
            self._sent_up_to = event.n
            self._queue(event)

    def _perform(self, command: Command) -> Result:
        game, args = self._game, command.args
        if command.tool == SAY and FEATURE_SPEECH in game.features:
            answer = game.speech.say(
                game.world.maids.get(command.maid), args.get("text"), args.get("reply_to")
            )
        elif command.tool == DECLINE and FEATURE_SPEECH in game.features:
            answer = game.speech.decline(command.maid, args.get("reply_to"), args.get("reason"))
        else:
            answer = perform(game.world, command.maid, command.tool, args, game.has_extras)
        return Result(command.id, *answer)

    def _flush(self) -> None:
        for message in self.publisher.flush(self._game.world.tick):
            self._queue(message)

    def _send_result(self, result: Result) -> None:
        if self.publisher.skipped:  # Else the caller would read old state as fresh.
            self._queue(self.publisher.heartbeat(self._game.world.tick))
        self._queue(result)
        self._game.report(f"command {result.id}: {result.code}")

    def _queue(self, message: FromMod) -> None:
        if self._stopped:
            return
        if not isinstance(message, Event | Pair | Unpair):  # These do not stand in for a heartbeat.
            self._last_queued = trio.current_time()
        try:
            self._outbox.put(encode(message, self._game.clock_ms()))
        except LinkError:
            self._life.cancel()  # The game never waits, and never fails, for its link.
