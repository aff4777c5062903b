"""Judges the events that a native mod sends during a check.

None is ever acknowledged, since the mod would then forget a real game's events before a daemon has them.
"""

from bridge.app.check.report import Report
from protocol.messages import CHAT, DIED, FEATURE_EVENTS, FEATURE_SPEECH, HURT, Event, MalformedEvent
from protocol.receiver import Receiver

_REQUIRED = {HURT: ("health", "max_health"), DIED: ("cause",), CHAT: ("player", "player_name", "text")}


class EventCheck:
    def __init__(self) -> None:
        self._count = 0
        self._last = 0
        self._first_fault: str | None = None

    def take(self, event: Event | MalformedEvent) -> None:
        if not self._first_fault and (fault := self._fault_of(event)):
            self._first_fault = f"event {event.n} {fault}"
        self._count, self._last = self._count + 1, event.n

    def _fault_of(self, event: Event | MalformedEvent) -> str | None:
        if isinstance(event, MalformedEvent):
            return f"is malformed: {event.why}"
        if event.n <= self._last:  # A jump is allowed: a running daemon may have acknowledged the others.
            return f"came after {self._last}; on one connection, n must rise"
        if event.happened > event.at:
            return "happened after it was sent; `happened` is on the clock of `at`"
        for name in _REQUIRED.get(event.kind, ()):
            if name not in event.data:
                return f"({event.kind}) lacks data.{name}, or has it with the wrong type"
        return None

    def judge(self, receiver: Receiver, report: Report) -> None:
        if receiver.features.isdisjoint((FEATURE_EVENTS, FEATURE_SPEECH)):
            return
        if receiver.run is None:
            report.add("FAIL", "hello.run must be a string, or the daemon drops every event")
        elif self._count:
            good = f"{self._count} events came, all sound; they are left for the daemon to acknowledge"
            report.judge(not self._first_fault, good, self._first_fault or "")
        else:
            report.add(
                "ok", "hello has a run. No event was waiting; to test one, hurt a maid with no daemon linked"
            )
