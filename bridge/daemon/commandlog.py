"""A line in the log for each command. It is written a moment later, so that no caller waits for it.

Writing it at once makes a quick command's round trip about a tenth longer.
"""

import logging

import trio

from bridge.events import CommandEnded, Events
from bridge.maids.caller import describe_asker

log = logging.getLogger(__name__)

GATHER = 0.02
MAX_WAITING = 256
_LINE = "%s: %s asked %.60s (%.8s) to %s %s: %s in %.0f ms"


class CommandLog:
    def __init__(self, events: Events) -> None:
        self._waiting: list[CommandEnded] = []
        self._some = trio.Event()
        events.listen(CommandEnded, self._add)

    def _add(self, record: CommandEnded) -> None:
        self._waiting.append(record)
        self._some.set()
        if len(self._waiting) >= MAX_WAITING:
            self._write()

    async def run(self) -> None:
        try:
            while True:
                await self._some.wait()
                await trio.sleep(GATHER)
                self._some = trio.Event()
                self._write()
        finally:
            self._write()

    def _write(self) -> None:
        for each in self._waiting:
            who = each.server, describe_asker(each.who, each.chat, each.player), each.name, each.maid
            log.info(_LINE, *who, each.tool, each.args, each.code, each.seconds * 1000)
        self._waiting.clear()
