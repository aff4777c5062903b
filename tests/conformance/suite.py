"""The conformance test of a native mod. It sends only commands that must be refused."""

from typing import Any

import trio

from bridge.app.check.native import NativeCheck
from protocol.codec import encode, pack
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
    MalformedEvent,
    Result,
    Resync,
)
from tests.conformance.events import EventCheck

LISTEN_FOR = 3.0
ANSWER_WITHIN = 5.0
LONGEST_SILENCE = 1.75 * HEARTBEAT_AFTER
# No game has this tool, so even a mod that ignores deadlines changes nothing.
NO_TOOL = "maidlink_check_no_such_tool"
NO_SUCH_LINE = 2**53
NOBODY = "00000000-0000-4000-8000-000000000000"


class Conformance(NativeCheck):
    def __init__(self, wire, report):
        super().__init__(wire, report)
        self._snapshots_begun = 0
        self._results = {}
        self._events = EventCheck()
        self._last_frame = trio.current_time()
        self._silence = 0.0

    async def look_closer(self):
        report, receiver = self.report, self.receiver
        tick, self._silence = receiver.tick, 0.0
        await self.wire.send(pack({"type": "maidlink_check_unknown_type"}))
        await self.until(lambda: False, LISTEN_FOR)
        silence = max(self._silence, trio.current_time() - self._last_frame)
        report.add("ok", "seq rises by one, and a frame of an unknown type is ignored")
        report.judge(
            silence <= LONGEST_SILENCE,
            "a delta or a heartbeat comes at least once a second",
            f"silent for {silence:.1f} s; after a second with no frame, a heartbeat is due",
        )
        if receiver.tick == tick and silence <= LONGEST_SILENCE:
            report.add("warn", "the tick stands still: the game is paused or stalled")

        before = self.snapshots
        await self.wire.send(encode(Resync()))
        report.judge(
            await self.until(lambda: self.snapshots > before, CHUNK_DUE_WITHIN),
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

    async def _check_speech(self) -> None:
        """Only with commands that must be refused, so that no maid speaks."""
        if not self.receiver.maids:
            self.report.add("warn", "speech is not tested, since no maid is loaded")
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
        id, maid = f"check-{len(self._results)}", next(iter(self.receiver.maids), NOBODY)
        deadline = self.receiver.clock.deadline(trio.current_time(), timeout)
        self._results[id] = None
        await self.wire.send(encode(Command(id, maid, tool, args, deadline)))
        await self.until(lambda: self._results[id], ANSWER_WITHIN)
        got = self._results[id] or f"nothing in {ANSWER_WITHIN:.0f} s"
        self.report.judge(
            got == expected, f"{what} is answered {expected}", f"{what} got {got}, not {expected}; {advice}"
        )

    def receive(self, message, at):
        now = trio.current_time()
        if isinstance(message, Event | MalformedEvent):
            self._events.take(message)  # It does not stand in for a heartbeat.
        else:
            self._silence, self._last_frame = max(self._silence, now - self._last_frame), now
        super().receive(message, at)
        if isinstance(message, Catalog):
            self._snapshots_begun = self.snapshots + 1
        if isinstance(message, Delta) and self.snapshots < max(1, self._snapshots_begun):
            raise ProtocolError("a delta came before the snapshot was complete")
        if isinstance(message, Result) and message.id in self._results:
            self._results[message.id] = message.code
