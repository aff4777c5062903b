"""Players' lines: each is answered once at most, and a player whose line nobody will get is told so."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress

import trio

from bridge.access.bindings import Bindings
from bridge.base.events import Events, LineUnheard
from bridge.base.methods import DeclineReason, Entry, VoiceStatus
from bridge.base.methods.declare import Feed
from bridge.base.text import inline
from bridge.game.link.link import Link
from bridge.journal.entries import Row
from bridge.maids.caller import Caller
from protocol.codes import ACTED
from protocol.limits import REPLY_WITHIN
from protocol.messages import CHAT, DECLINE

log = logging.getLogger(__name__)

MAX_UNHEARD = 256  # Beyond this, players are told by the game itself, when their time is up.
DECLINES_AT_ONCE = 8
DECLINE_WITHIN = 5.0
REMEMBER_ANSWERS_FOR = 10 * REPLY_WITHIN
MAX_ANSWERS = 10_000


class Voice:
    def __init__(
        self, links: Mapping[str, Link], events: Events, bindings: Bindings, prefix_of: Callable[[str], str]
    ) -> None:
        """`prefix_of` gives the `chat_prefix` of the caller that a stored chat key belongs to."""
        self._links, self._events, self._bindings, self._prefix_of = links, events, bindings, prefix_of
        self._of_one: Counter[str] = Counter()  # Streams, by the stored key of the chat that they name.
        self._of_all: Counter[str] = Counter()  # Those that name none, by their caller's prefix.
        # By stored chat key, and only for chats that have a binding.
        self._unanswered: Counter[str] = Counter()
        self._declined: Counter[str] = Counter()
        self._answered: dict[int, float] = {}  # When each `chat` entry was answered; the oldest first.
        self._to_decline, self._unheard = trio.open_memory_channel[LineUnheard](MAX_UNHEARD)
        events.listen(LineUnheard, self._queue)

    @contextmanager
    def following(self, caller: Caller, chat: str | None, kinds: Collection[str] | None) -> Iterator[None]:
        """Hold this while a stream of the journal is open."""
        streams = self._of_all if chat is None else self._of_one
        own = Counter([caller.chat_prefix + (chat or "")] if not kinds or CHAT in kinds else [])
        streams += own
        try:
            yield
        finally:
            streams -= own

    def is_followed(self, chat: str) -> bool:
        """A dead bot must not pass for a healthy one, so an admin's `tail` or a hook does not count."""
        return chat in self._of_one or self._prefix_of(chat) in self._of_all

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

    def note_declined(self, chat: str) -> None:
        if self._bindings.of_chat(chat):
            self._declined[chat] += 1

    def decline(self, line: Row, reason: DeclineReason) -> None:
        """End a line on behalf of its chat, without waiting for the game."""
        if not self.is_answered(line.id):
            self.claim(line.id)
            self.note_declined(line.private)
            log.info("%s: the line %d was declined as %s", line.server, line.id, reason)
            self._queue(LineUnheard(line.server, line.time, line.maid, line.owner, line.run, line.n, reason))

    def drop_chat(self, chat: str) -> None:
        del self._unanswered[chat], self._declined[chat]

    def status(self, caller: Caller, chat: str) -> VoiceStatus:
        return {
            "chat": chat.removeprefix(caller.chat_prefix),
            "followed": self.is_followed(chat),
            "unanswered": self._unanswered[chat],
            "declined": self._declined[chat],
        }

    async def watch_answers(self, lines: Feed[Entry]) -> None:
        """Look at each line when its time is up. Until then the later ones wait in the journal."""
        while True:
            for line in await lines.next():
                if line["kind"] == CHAT and line["chats"]:
                    left = line["time"] + REPLY_WITHIN - self._events.now()
                    await trio.sleep(min(max(left, 0), REPLY_WITHIN))
                    if not self.is_answered(line["id"]):
                        self._note_unanswered(line, line["chats"][0])

    def _note_unanswered(self, line: Entry, chat: str) -> None:
        """What the player said is private to the chat, so it stays out of the log."""
        if self._bindings.of_chat(chat):
            self._unanswered[chat] += 1
        cause = "its agent gave none in time" if self.is_followed(chat) else "nobody follows its lines"
        log.warning(
            "%s: the line %d to %s got no answer; the chat %s has her voice, and %s",
            *(line["server"], line["id"], inline(line["name"] or "", 60), inline(chat, 100), cause),
        )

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
