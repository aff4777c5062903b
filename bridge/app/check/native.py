"""The conformance test of a native mod."""

from collections.abc import Callable
from typing import Any

import trio

from bridge.app.check.events import EventCheck
from bridge.app.check.report import Report
from bridge.game.transport.wire import Wire
from protocol.codec import decode_from_mod, encode, pack
from protocol.codes import Code
from protocol.errors import ProtocolError
from protocol.limits import CHUNK_DUE_WITHIN, HEARTBEAT_AFTER, MAX_SPEECH_LENGTH
from protocol.messages import (
    DECLINE,
    FEATURE_SPEECH,
    SAY,
    Catalog,
    Command,
    Delta,
    Event,
    FromMod,
    MalformedEvent,
    Result,
    Resync,
)
from protocol.receiver import Gap, Receiver, Synced

LISTEN_FOR = 3.0
ANSWER_WITHIN = 5.0
LONGEST_SILENCE = 1.75 * HEARTBEAT_AFTER
# No game has this tool, so even a mod that ignores deadlines changes nothing.
NO_TOOL = "maidlink_check_no_such_tool"
NO_SUCH_LINE = 2**53
NOBODY = "00000000-0000-4000-8000-000000000000"


class NativeCheck:
    TRIES_WRONG_TOKEN = True

    @staticmethod
    async def greet(wire: Wire) -> None:
        """Nothing is left to do: the upgrade has proved both the dialect and the token."""

    def __init__(self, wire: Wire, report: Report) -> None:
        self._wire, self._report = wire, report
        self._receiver = Receiver(trio.current_time())
        self._snapshots = 0
        self._in_snapshot = False
        self._results: dict[str, Code | None] = {}
        self._events = EventCheck()
        self._last_frame = trio.current_time()
        self._silence = 0.0

    async def run(self) -> None:
        """Raises `ProtocolError` at a frame that breaks a rule."""
        report, receiver = self._report, self._receiver
        if not await self._until(lambda: self._snapshots, CHUNK_DUE_WITHIN):
            raise ProtocolError("hello, catalog and snapshot must come unasked, within 10 s")
        catalog = receiver.catalog
        report.add(
            "ok",
            f"hello from {receiver.mod}, then a catalog ({len(catalog.categories)} categories, "
            f"{len(catalog.tasks)} tasks) and a snapshot ({len(receiver.maids)} maids)",
        )

        tick, self._silence = receiver.tick, 0.0
        await self._wire.send(pack({"type": "maidlink_check_unknown_type"}))
        await self._until(lambda: False, LISTEN_FOR)
        silence = max(self._silence, trio.current_time() - self._last_frame)
        report.add("ok", "seq rises by one, and a frame of an unknown type is ignored")
        report.judge(
            silence <= LONGEST_SILENCE,
            "a delta or a heartbeat comes at least once a second",
            f"silent for {silence:.1f} s; after a second with no frame, a heartbeat is due",
        )
        if receiver.tick == tick and silence <= LONGEST_SILENCE:
            report.add("warn", "the tick stands still: the game is paused or stalled")

        before = self._snapshots
        await self._wire.send(encode(Resync()))
        report.judge(
            await self._until(lambda: self._snapshots > before, CHUNK_DUE_WITHIN),
            "resync is answered with a catalog and a snapshot",
            "resync was not answered; send the catalog and a snapshot again",
        )
        await self._command(
            "a command past its deadline", Code.EXPIRED, "check the deadline first", NO_TOOL, {}, -1.0
        )
        await self._command("an unknown tool", Code.REJECTED, "deadline is on the clock of `at`", NO_TOOL, {})
        if FEATURE_SPEECH in receiver.features:
            await self._check_speech()
        self._events.judge(receiver, report)
        report.name_unportable_tools(receiver.catalog)
        flaws = "; ".join(f"the key {key} {flaw}" for key, flaw in receiver.flaws.items())
        report.judge(not flaws, "every frame and value was within the limits", flaws)

    async def _check_speech(self) -> None:
        """Only with commands that must be refused, so that no maid speaks."""
        if not self._receiver.maids:
            self._report.add("warn", "speech is not tested, since no maid is loaded")
            return
        late, advice = {"reply_to": NO_SUCH_LINE}, "look the line up among those of the last 60 s"
        await self._command(
            "an answer to an unknown line", Code.EXPIRED, advice, SAY, late | {"text": "(check)"}
        )
        await self._command(
            "declining an unknown line", Code.EXPIRED, advice, DECLINE, late | {"reason": "check"}
        )
        limit, too_long = f"the limit is {MAX_SPEECH_LENGTH} characters", "." * (MAX_SPEECH_LENGTH + 1)
        await self._command("speech that is too long", Code.REJECTED, limit, SAY, {"text": too_long})

    async def _command(
        self,
        what: str,
        expected: Code,
        advice: str,
        tool: str,
        args: dict[str, Any],
        timeout: float = ANSWER_WITHIN,
    ) -> None:
        id, maid = f"check-{len(self._results)}", next(iter(self._receiver.maids), NOBODY)
        deadline = self._receiver.clock.deadline(trio.current_time(), timeout)
        self._results[id] = None
        await self._wire.send(encode(Command(id, maid, tool, args, deadline)))
        await self._until(lambda: self._results[id], ANSWER_WITHIN)
        got = self._results[id] or f"nothing in {ANSWER_WITHIN:.0f} s"
        self._report.judge(
            got == expected, f"{what} is answered {expected}", f"{what} got {got}, not {expected}; {advice}"
        )

    async def _until(self, done: Callable[[], object], seconds: float) -> bool:
        with trio.move_on_after(seconds):
            while not done():
                decoded = decode_from_mod(await self._wire.recv())
                now = trio.current_time()
                if decoded and isinstance(decoded[0], Event | MalformedEvent):
                    self._events.take(decoded[0])  # It does not stand in for a heartbeat.
                else:
                    self._silence, self._last_frame = max(self._silence, now - self._last_frame), now
                if decoded:
                    self._receive(*decoded, now)
        return bool(done())

    def _receive(self, message: FromMod, at: int, now: float) -> None:
        """Stricter than the daemon, which would just ask for a new snapshot."""
        outcome = self._receiver.receive(message, at, now)
        if isinstance(outcome, Gap):
            raise ProtocolError(outcome.reason)
        if isinstance(message, Delta) and (self._in_snapshot or not self._snapshots):
            raise ProtocolError("a delta came before the snapshot was complete")
        if isinstance(message, Result) and message.id in self._results:
            self._results[message.id] = message.code
        if isinstance(outcome, Synced):
            self._in_snapshot, self._snapshots = False, self._snapshots + 1
        elif isinstance(message, Catalog):
            self._in_snapshot = True
