"""Players' lines: each is answered once at most, and a player whose line nobody will get is told so."""

import logging
from collections.abc import Mapping
from contextlib import suppress

import trio

from bridge.events import Events, LineUnheard
from bridge.link.link import Link
from protocol.codes import ACTED
from protocol.limits import REPLY_WITHIN
from protocol.messages import DECLINE

log = logging.getLogger(__name__)

MAX_UNHEARD = 256  # Beyond this, players are told by the game itself, when their time is up.
DECLINES_AT_ONCE = 8
DECLINE_WITHIN = 5.0
REMEMBER_ANSWERS_FOR = 10 * REPLY_WITHIN
MAX_ANSWERS = 10_000


class Voice:
    def __init__(self, links: Mapping[str, Link], events: Events) -> None:
        self._links, self._events = links, events
        self._answered: dict[int, float] = {}  # When each `chat` entry was answered; the oldest first.
        self._to_decline, self._unheard = trio.open_memory_channel[LineUnheard](MAX_UNHEARD)
        events.listen(LineUnheard, self._queue)

    def is_answered(self, entry: int) -> bool:
        return entry in self._answered

    def claim(self, entry: int) -> None:
        now = trio.current_time()
        self._answered[entry] = now
        while (
            len(self._answered) > MAX_ANSWERS
            or next(iter(self._answered.values())) < now - REMEMBER_ANSWERS_FOR
        ):
            del self._answered[next(iter(self._answered))]

    def release(self, entry: int) -> None:
        """The answer surely never reached the player, so another may be tried."""
        self._answered.pop(entry, None)

    def _queue(self, line: LineUnheard) -> None:
        if self._events.now() - line.time < REPLY_WITHIN:
            with suppress(trio.WouldBlock):
                self._to_decline.send_nowait(line)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            for _ in range(DECLINES_AT_ONCE):
                nursery.start_soon(self._keep_declining)

    async def _keep_declining(self) -> None:
        async for line in self._unheard:
            link = self._links.get(line.server)
            session = link and link.session
            if session and session.event_run() == line.run and not session.cannot_speak():
                args = {"reply_to": line.n, "reason": line.reason}
                outcome = await session.command(line.maid, DECLINE, args, DECLINE_WITHIN)
                if outcome.code not in ACTED:
                    log.debug("%s: declining a line gave %s", line.server, outcome.code)
