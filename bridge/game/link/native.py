"""One connection in our own dialect, `maidlink.v1`."""

import logging
from collections.abc import Mapping
from itertools import count
from typing import Any

import trio
from attrs import define, evolve, field

from bridge.base.events import GameEvent, PairingTyped
from bridge.base.text import one_line
from bridge.game.link.session import TOO_MANY, Connection, Outcome, never_sent
from bridge.game.transport.outbox import Outbox, Outgoing
from protocol.codec import decode_from_mod, encode
from protocol.codes import Code
from protocol.limits import MAX_COMMANDS, MAX_EARLIER_RUNS, MAX_MESSAGE_BYTES
from protocol.messages import (
    CHAT,
    FEATURE_PAIRING,
    FEATURE_SPEECH,
    PLACEHOLDER,
    Ack,
    Command,
    Event,
    Maid,
    MalformedEvent,
    Pair,
    PairingAnswer,
    Result,
    Resync,
    Unpair,
)

log = logging.getLogger(__name__)

TIMER_EVERY = 0.25
# Ids never repeat in a process, so a late answer cannot be taken for another command's.
_ids = count(1)


@define
class _Waiting:
    outgoing: Outgoing
    over: trio.Event = field(factory=trio.Event, init=False)
    result: Result | None = field(default=None, init=False)


class NativeSession:
    def __init__(self, connection: Connection) -> None:
        wire, mirror, on_frame = connection.wire, connection.mirror, connection.on_frame
        self._wire, self._mirror, self._on_frame = wire, mirror, on_frame
        self._receiver = mirror.connect()
        self._outbox = Outbox(wire, 2 * MAX_COMMANDS + MAX_EARLIER_RUNS, lambda data: on_frame("out", data))
        self._waiting: dict[str, _Waiting] = {}
        # By the earlier run that its events name, or None for the connection's own.
        self._last_acks: dict[str | None, Outgoing | None] = {None: None}
        self._ended = False

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._outbox.run)
                nursery.start_soon(self._keep_time)
                while True:
                    self._receive(await self._wire.recv())
        finally:
            self._ended = True
            # Callers whose command was sent wait on: until its deadline, it may still start.
            for waiting in self._waiting.values():
                if not waiting.outgoing.sent:
                    waiting.over.set()

    def _receive(self, data: bytes | str) -> None:
        if not self._mirror.is_fed_by(self._receiver):
            return  # This connection has been replaced or stopped, and is about to be cancelled.
        self._on_frame("in", data)
        if decoded := decode_from_mod(data):
            message, at = decoded
            if gap := self._mirror.feed(message, at):
                log.warning("%s: out of step: %s", self._mirror.server, gap.reason)
                self._send_resync()
            if type(message) is Result:
                self._answer(message)
            elif type(message) is Pair or type(message) is Unpair:
                if FEATURE_PAIRING in self._receiver.features:  # An older mod's `pair` means something else.
                    server, world, events = self._mirror.server, self._mirror.world, self._mirror.events
                    events.publish(PairingTyped(server, events.now(), world, message, self._tell_player))
            elif type(message) is Event or type(message) is MalformedEvent:
                self._publish(message)

    def _publish(self, event: Event | MalformedEvent) -> None:
        server, events, run = self._mirror.server, self._mirror.events, event.run or self._receiver.run
        if len(self._last_acks) <= MAX_EARLIER_RUNS:
            self._last_acks.setdefault(event.run)
        if run is None:
            log.warning("%s: dropped an event, because the mod's hello gave no run", server)
        elif isinstance(event, MalformedEvent):
            log.warning("%s: an event is malformed: %s", server, one_line(event.why, 300))
            events.publish(GameEvent(server, events.now(), "", None, "", run, event.n, None, {}))
        else:
            if event.run and event.kind == CHAT:  # Only a file says so, and anybody may have made a world.
                event = evolve(event, kind=PLACEHOLDER)
            age = max(0.0, (event.at - event.happened) / 1000)
            age += self._receiver.clock.lag(event.at, self._mirror.clock())
            time = max(0.0, events.now() - age)
            self._mirror.hear(
                GameEvent(
                    server, time, event.maid, event.owner, event.name, run, event.n, event.kind, event.data
                ),
                Maid(event.name, event.owner, {}, None, event.was, event.earlier, event.aliases),
            )

    def _tell_player(self, answer: PairingAnswer) -> None:
        if len(self._outbox) < MAX_COMMANDS - 2:  # The rest is for commands, an ack and a resync.
            self._outbox.put(encode(answer))

    def event_run(self) -> str | None:
        return self._receiver.run

    def acknowledge(self, run: str, n: int) -> None:
        earlier = None if run == self._receiver.run else run
        if earlier not in self._last_acks:  # A mod that keeps no runs would take it for one of its own.
            return
        if last := self._last_acks[earlier]:  # If it still waits, the new one says all that it would.
            self._outbox.withdraw(last)
        self._last_acks[earlier] = self._outbox.put(encode(Ack(n, earlier)))

    def cannot_speak(self) -> str | None:
        return None if FEATURE_SPEECH in self._receiver.features else "this server's mod has no speech"

    def _answer(self, result: Result) -> None:
        waiting = self._waiting.get(result.id)
        if waiting and waiting.outgoing.sent and not waiting.result:
            waiting.result = result
            waiting.over.set()
        else:
            self._mirror.counters["late_results"] += 1
            log.warning("%s: dropped the result %s, which nobody waits for", self._mirror.server, result.code)

    async def _keep_time(self) -> None:
        while True:
            await trio.sleep(TIMER_EVERY)
            self._receiver.check_alive(self._mirror.clock())
            self._send_resync()

    def _send_resync(self) -> None:
        if self._receiver.resync_due(self._mirror.clock()):
            self._mirror.counters["resyncs"] += 1
            self._outbox.put(encode(Resync()))

    def resync(self) -> None:
        self._receiver.want_resync()
        self._send_resync()

    async def command(self, uuid: str, tool: str, args: Mapping[str, Any], timeout: float) -> Outcome:
        if len(self._waiting) >= MAX_COMMANDS:
            return TOO_MANY
        id = str(next(_ids))
        deadline = self._receiver.clock.deadline(self._mirror.clock(), timeout)
        data = encode(Command(id, uuid, tool, args, deadline))
        if len(data) > MAX_MESSAGE_BYTES:
            return Outcome(Code.INVALID, "Not sent: the arguments are too large.")
        self._waiting[id] = waiting = _Waiting(self._outbox.put(data))
        try:
            with trio.move_on_after(timeout):
                await waiting.over.wait()
        finally:
            del self._waiting[id]
            self._outbox.withdraw(waiting.outgoing)

        if waiting.result:
            return Outcome(waiting.result.code, waiting.result.text)
        if not waiting.outgoing.sent:
            return never_sent(link_ended=self._ended)
        what = "The link dropped before the game answered" if self._ended else f"No answer in {timeout:g} s"
        return Outcome(Code.UNKNOWN, f"{what}. The command may or may not have run; it will not start later.")

    def problems(self) -> list[str]:
        return [f"the key {one_line(key)} {flaw}" for key, flaw in self._receiver.flaws.items()]
