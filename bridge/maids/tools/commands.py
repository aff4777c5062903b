"""Hands a command to its link, within the caller's rate, and publishes what came of it."""

import logging
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import trio

from bridge.base.errors import RateLimited
from bridge.base.events import CommandEnded, Events
from bridge.base.jsontext import dumps
from bridge.base.text import cut
from bridge.game.link.session import Outcome
from bridge.maids.asker import Asker
from bridge.maids.caller import Caller
from bridge.maids.directory import MaidRecord
from protocol.codes import Code
from protocol.messages import SAY

log = logging.getLogger(__name__)

MAX_RECORDS = 100
_SHUTTING_DOWN = Outcome(Code.OFFLINE, "Not sent: the bridge is shutting down.")


class Commands:
    def __init__(self, events: Events) -> None:
        self.recent: deque[CommandEnded] = deque(maxlen=MAX_RECORDS)
        self._events = events
        self._stopping = False
        self._in_flight = 0
        self._allowances: dict[str, tuple[float, float]] = {}  # Client -> commands left, and as of when.

    async def drain(self) -> None:
        """Take no more commands, and wait for the outcomes of those in flight."""
        self._stopping = True
        while self._in_flight:
            await trio.sleep(0.02)

    def charge(self, caller: Caller) -> None:
        """Count a command against the caller's limit."""
        if (rate := caller.commands_per_second) is None:
            return
        now = trio.current_time()
        left, then = self._allowances.get(caller.name, (caller.burst, now))
        left = min(caller.burst, left + (now - then) * rate)
        if left < 1:
            message = f"the client {caller.name} may send {rate:g} commands a second; this one was not sent"
            raise RateLimited(message, retry_after=round((1 - left) / rate, 3))
        self._allowances[caller.name] = (left - 1, now)

    def why_unreachable(self, her: MaidRecord) -> Outcome | None:
        if self._stopping:
            return _SHUTTING_DOWN
        mirror = her.link.mirror
        if her.id not in mirror.maids and her.id not in mirror.departed:
            return Outcome(Code.OFFLINE, "Not sent: she has left the world.")
        reachable = mirror.freshness(her.id, ())
        if reachable.fresh and her.link.session:
            return None
        return Outcome(Code.OFFLINE, f"Not sent: {reachable.why}.")

    async def send(
        self, asker: Asker, her: MaidRecord, tool: str, args: Mapping[str, Any], timeout: float
    ) -> Outcome:
        """The command is queued before the first checkpoint, so commands keep the order of the calls."""
        if refusal := self.why_unreachable(her):
            return self.refuse(asker, her, tool, args, refusal)
        assert her.link.session
        started = trio.current_time()
        outcome = Outcome(Code.UNKNOWN)  # What is recorded if the caller goes away.
        self._in_flight += 1
        try:
            outcome = await her.link.session.command(her.id, tool, args, timeout)
        finally:
            self._in_flight -= 1
            self._record(asker, her, tool, args, outcome.code, trio.current_time() - started)
        return outcome

    async def run_here(
        self,
        asker: Asker,
        her: MaidRecord | None,
        tool: str,
        args: Mapping[str, Any],
        work: Callable[[], Awaitable[Outcome]],
    ) -> Outcome:
        """Run a command that needs no game. `work` must end by itself, since nothing cancels it."""
        started, outcome = trio.current_time(), _SHUTTING_DOWN
        if not self._stopping:
            self._in_flight += 1
            try:
                with trio.CancelScope(shield=True):  # As in a game, it goes on if its caller leaves.
                    outcome = await work()
            finally:
                self._in_flight -= 1
        if her:
            self._record(asker, her, tool, args, outcome.code, trio.current_time() - started)
        else:
            log.info("%s asked to %s %s: %s", asker.describe(), tool, cut(dumps(args), 200), outcome.code)
        return outcome

    def refuse(
        self, asker: Asker, her: MaidRecord, tool: str, args: Mapping[str, Any], outcome: Outcome
    ) -> Outcome:
        """Record a command that is not sent."""
        self._record(asker, her, tool, args, outcome.code, 0.0)
        return outcome

    def _record(
        self, asker: Asker, her: MaidRecord, tool: str, args: Mapping[str, Any], code: Code, seconds: float
    ) -> None:
        try:
            shown = "{}" if tool == SAY else cut(dumps(args), 200)  # What she says is private to one chat.
        except RecursionError:
            shown = "…"
        record = CommandEnded(
            *her.in_event(self._events.now()),
            who=asker.caller.name,
            tool=cut(tool, 80),
            args=shown,
            code=code,
            seconds=seconds,
            chat_prefix=asker.caller.chat_prefix,
            chat=asker.chat,
            player=asker.player,
        )
        self.recent.append(record)
        her.link.mirror.counters["commands"] += 1
        self._events.publish(record)
