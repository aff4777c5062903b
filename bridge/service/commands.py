"""Commands: checks a call, hands it to the link, and keeps a record of what came of it."""

from collections import deque
from collections.abc import Mapping
from typing import Any

import trio

from bridge.agent.arguments import pick, task_arguments, tool_arguments
from bridge.agent.outcomes import outcome_text
from bridge.errors import Invalid, RateLimited
from bridge.events import CommandEnded, Events
from bridge.jsontext import dumps
from bridge.link.session import Outcome
from bridge.methods.results import CallResult
from bridge.service.caller import Caller
from bridge.service.directory import MaidRecord
from bridge.text import cut
from protocol.codes import Code
from protocol.messages import QUERY_CONTEXT, SWITCH_TASK, Catalog

MAX_RECORDS = 100


def tool_name(given: str, catalog: Catalog) -> str:
    """The tool that is meant, or `Invalid`."""
    if given in (SWITCH_TASK, QUERY_CONTEXT):
        return given
    return pick(given, [QUERY_CONTEXT, SWITCH_TASK, *(tool.name for tool in catalog.tools)], "tool")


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

    async def run(
        self, caller: Caller, her: MaidRecord, tool: str, args: Mapping[str, Any], timeout: float
    ) -> CallResult:
        started = trio.current_time()
        outcome = Outcome(Code.UNKNOWN)  # What is recorded if the caller goes away.
        self._in_flight += 1
        try:
            try:
                tool = tool_name(tool, her.catalog)
                args = _checked(tool, args, her.catalog)
            except Invalid as error:
                outcome = Outcome(Code.INVALID, str(error))
            else:
                outcome = await self._send(her, tool, args, timeout)
        finally:
            self._in_flight -= 1
            self._record(caller, her, tool, args, outcome.code, trio.current_time() - started)
        return {"code": outcome.code, "text": outcome_text(outcome.code, outcome.text, tool, args)}

    async def _send(self, her: MaidRecord, tool: str, args: Mapping[str, Any], timeout: float) -> Outcome:
        reachable = her.link.mirror.freshness(her.id, ())
        if self._stopping:
            return Outcome(Code.OFFLINE, "Not sent: the bridge is shutting down.")
        if not reachable.fresh or her.link.session is None:
            return Outcome(Code.OFFLINE, f"Not sent: {reachable.why}.")
        return await her.link.session.command(her.id, tool, args, timeout)

    def _record(
        self, caller: Caller, her: MaidRecord, tool: str, args: Mapping[str, Any], code: Code, seconds: float
    ) -> None:
        server, maid = her.server, her.maid
        try:
            shown = cut(dumps(args), 200)
        except RecursionError:
            shown = "…"
        record = CommandEnded(
            server,
            self._events.now(),
            her.id,
            maid.owner,
            maid.name,
            caller.name,
            cut(tool, 80),
            shown,
            code,
            seconds,
        )
        self.recent.append(record)
        her.link.mirror.counters["commands"] += 1
        self._events.publish(record)


def _checked(tool: str, args: Mapping[str, Any], catalog: Catalog) -> dict[str, Any]:
    if tool == SWITCH_TASK:
        return task_arguments(args, [task.id for task in catalog.tasks])
    return tool_arguments(args, next(each for each in catalog.tools if each.name == tool))
