"""One game server: its mirror, and whichever connection feeds it now."""

import logging
from collections.abc import Callable
from random import Random

import trio

from bridge.base.config.settings import ServerConfig
from bridge.base.dialects import MAIDBRIDGE, NATIVE
from bridge.base.errors import CannotConnect, LinkError, first_leaf
from bridge.base.events import EventsStored, FrameSeen, StateChanged
from bridge.base.supervise import supervised
from bridge.base.text import hide_token, one_line
from bridge.base.troubles import TWO_GAMES
from bridge.base.words import ENGLISH, Phrase
from bridge.game.link.maidbridge.session import MaidBridgeSession
from bridge.game.link.native import NativeSession
from bridge.game.link.rivals import Rivals
from bridge.game.link.session import Connection, Session
from bridge.game.mirror.mirror import Mirror
from bridge.game.transport.backoff import Backoff
from bridge.game.transport.dial import Dialer
from bridge.game.transport.wire import Wire
from protocol.errors import ProtocolError
from protocol.limits import CLOSE_GOING_AWAY, CLOSE_REPLACED

log = logging.getLogger(__name__)

SESSIONS: dict[str, Callable[[Connection], Session]] = {
    NATIVE.name: NativeSession,
    MAIDBRIDGE.name: MaidBridgeSession,
}

# Going stale is the one change of state that no frame announces.
ANNOUNCE_EVERY = 0.5


class Link:
    def __init__(self, config: ServerConfig, mirror: Mirror, dial: Dialer, random: Random) -> None:
        self.config = config
        self.mirror = mirror
        self.session: Session | None = None
        self.last_error: str | None = None
        self.is_in_clear = False  # Whether the mod that dialled in last came over a network without TLS.
        self.rivals = Rivals(mirror.clock)
        self._events = mirror.events
        self._dial, self._backoff = dial, Backoff(random)
        self._life = trio.CancelScope()
        self._connection = trio.CancelScope()
        self._live_since: float | None = None
        self._longest_live = 0.0
        self._events.listen(StateChanged, self._state_changed)
        self._events.listen(EventsStored, self._events_stored)

    async def run(self) -> None:
        """Keep the link up until `stop`."""
        with self._life:
            async with trio.open_nursery() as nursery:
                if self.config.url:
                    nursery.start_soon(supervised, f"the dialling of {self.config.name}", self._keep_dialling)
                await supervised(f"the watch on the state of {self.config.name}", self._keep_announcing)

    def stop(self) -> None:
        """The mirror is free for another link as soon as this returns."""
        self._life.cancel()
        self._release()
        self._events.stop_listening(StateChanged, self._state_changed)
        self._events.stop_listening(EventsStored, self._events_stored)

    async def _keep_announcing(self) -> None:
        while True:
            await trio.sleep(ANNOUNCE_EVERY)
            self.mirror.announce_state()

    async def _keep_dialling(self) -> None:
        while True:
            self._longest_live = 0.0
            try:
                async with self._dial(self.config) as wire:
                    await self.attach(wire)
            except* Exception as error:
                self._record_failure(error)
            await trio.sleep(self._backoff.next_delay(self._longest_live))

    async def attach(self, wire: Wire) -> None:
        """Serve a connection to its end, whoever dialled. It replaces any older one."""
        code, reason = CLOSE_GOING_AWAY, "the daemon is stopping or has a new config"
        session = None
        try:
            if self._life.cancel_called:
                return
            if self.session and not self.rivals.may_oust(self.session.event_run()):
                log.warning("%s: %s", self.config.name, ENGLISH.say(TWO_GAMES))
                code, reason = CLOSE_REPLACED, "another game has this server's name"
                return
            self._connection.cancel()
            with trio.CancelScope() as self._connection:
                self.session = session = self._open_session(wire)
                self.mirror.counters["connects"] += 1
                await session.run()
            if not self._life.cancel_called:
                code, reason = CLOSE_REPLACED, "replaced by a newer connection"
        except* Exception as error:
            # Even a fault of ours costs only this connection. The star also catches an error that comes
            # in one group with a cancellation, as when a link fails just as it is stopped.
            cause = first_leaf(error)
            code = cause.code if isinstance(cause, ProtocolError) else CLOSE_GOING_AWAY
            reason = self._record_failure(error)
        finally:
            if self.session is session:
                self._release()
            await wire.close(code, reason)

    def note_refusal(self, trouble: Phrase) -> None:
        """A mod dialled in and was not admitted. While another has the link, that explains nothing."""
        why = ENGLISH.say(trouble, server=self.config.name)
        log.warning("%s: %s", self.config.name, why)
        if self.session is None:
            self.last_error = why

    def _open_session(self, wire: Wire) -> Session:
        def on_frame(direction: str, data: bytes | str) -> None:
            self._events.publish(FrameSeen(self.config.name, self._events.now(), direction, data))

        return SESSIONS[self.config.dialect](Connection(wire, self.mirror, self.config, self._dial, on_frame))

    def _release(self) -> None:
        self._connection.cancel()
        if self.session:
            self.session = None
            self.mirror.disconnect()

    def _record_failure(self, error: Exception) -> str:
        cause = first_leaf(error)
        expected = isinstance(cause, LinkError | ProtocolError)
        text = str(cause) if expected else f"internal error: {cause!r}"
        if not isinstance(cause, CannotConnect):
            text = hide_token(text, self.config.token)
        self.last_error = text = one_line(text, 500)
        self.mirror.counters["errors"] += 1
        log.warning("%s: %s", self.config.name, text, exc_info=None if expected else error)
        return text

    def _events_stored(self, stored: EventsStored) -> None:
        if stored.server == self.config.name and self.session:
            self.session.acknowledge(stored.run, stored.n)

    def _state_changed(self, change: StateChanged) -> None:
        if change.server != self.config.name:
            return
        state, now = change.state, self.mirror.clock()
        if self._live_since is not None:
            self._longest_live = max(self._longest_live, now - self._live_since)
        self._live_since = now if state == "live" else None
        if state == "live" and self.session:
            self.rivals.note_live(self.session.event_run())
        maids = f", {len(self.mirror.maids)} maids" if state == "live" else ""
        shown = "closed" if self._life.cancel_called else state  # This link will not connect again.
        log.info("%s: %s -> %s%s", self.config.name, change.before, shown, maids)
