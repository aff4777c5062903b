"""Turns the daemon's events into drafts of entries. It claims only what the game or the state has shown."""

import logging
from collections.abc import Mapping
from typing import Any

import trio
from attrs import define, field

from bridge.access.chats import Chats
from bridge.base import events
from bridge.base.jsontext import dumps
from bridge.base.text import cut, inline
from bridge.game.mirror.mirror import Mirror
from bridge.game.mirror.records import VANISHED
from bridge.game.mirror.vitals import HEALTH_KEY, TASK_KEY, Health, health_of, may_be_hurt
from bridge.journal import kinds
from bridge.journal.backlog import Backlog, missed
from bridge.journal.deaths import Deaths
from bridge.journal.entries import Row
from bridge.journal.kinds import ARRIVED, COMMAND, LEFT, LINK, ORDER, REAPPEARED, REVIVED, SAID, TASK
from bridge.journal.server_table import MAX_RUNS, ServerMemory
from bridge.journal.vanishings import Vanishings, last_known
from protocol.limits import MAX_WORD_LENGTH
from protocol.messages import (
    CHAT,
    DIED,
    FEATURE_EVENTS,
    GATHERED,
    HURT,
    LOST,
    NO_VOICE,
    PLACEHOLDER,
    SAY,
    Maid,
)

log = logging.getLogger(__name__)

DOWN_AFTER = 30.0
CHECK_LINKS_EVERY = 1.0
_UNKNOWN_HEALTH = Health(1, 1)  # A value that cannot be read counts as unhurt.

AboutMaid = (
    events.Arrived
    | events.Departed
    | events.Revived
    | events.CommandEnded
    | events.OrderEnded
    | events.Spoke
    | events.GameEvent
)


@define
class _Server:
    mirror: Mirror
    memory: ServerMemory
    vanishings: Vanishings
    accepted: dict[str, int]  # The last event of each run that is written or in the backlog.
    knows_maids: bool  # Until the first snapshot ever, nobody can say that a maid has just arrived.
    # Since when a link that was live is not, though the game did not say that it stops. A game that has not
    # been heard since the daemon started may have been closed for the night, so that is no outage either.
    down_since: float | None = None
    tasks: dict[str, str] = field(factory=dict)  # Each maid's task and injury, as the journal has told them.
    hurt: dict[str, bool] = field(factory=dict)
    health_to_watch: set[str] = field(factory=set)  # Those who are hurt, or whose health has not been seen.
    # The tickets of drafts that late news of a death would correct, by her UUID and their kind.
    correctable: dict[tuple[str, str], int] = field(factory=dict)
    deaths: Deaths = field(factory=Deaths)

    @property
    def sends_events(self) -> bool:
        return FEATURE_EVENTS in self.mirror.receiver.features


class Observer:
    def __init__(self, hub: events.Events, backlog: Backlog, chats: Chats) -> None:
        self._hub, self._backlog, self._chats = hub, backlog, chats
        self._servers: dict[str, _Server] = {}
        hub.listen(events.Arrived, self._arrived)
        hub.listen(events.Departed, self._departed)
        hub.listen(events.Revived, self._revived)
        hub.listen(events.Forgotten, self._forgotten)
        hub.listen(events.ValuesChanged, self._values_changed)
        hub.listen(events.StateChanged, self._state_changed)
        hub.listen(events.WorldOpened, self._world_opened)
        hub.listen(events.CommandEnded, self._command_ended)
        hub.listen(events.OrderEnded, self._order_ended)
        hub.listen(events.Spoke, self._spoke)
        hub.listen(events.GameEvent, self._game_event)
        hub.listen(events.EventsStored, self._events_stored)

    def watch(self, mirror: Mirror, memory: ServerMemory) -> None:
        """Start from the maids that the mirror has been given from the store."""
        server = _Server(mirror, memory, Vanishings(mirror), dict(memory.runs), memory.all_saved)
        self._servers[mirror.server] = server
        for uuid, gone in mirror.departed.items():
            self._compare(server, uuid, gone.maid.values, 0)
            if gone.reason == DIED:
                server.deaths.note_told(uuid)

    def unwatch(self, server: str) -> None:
        self._servers.pop(server, None)

    def _add(self, about: AboutMaid, kind: str, data: Mapping[str, Any], private: str = "") -> int | None:
        return self._backlog.add(self._draft(about, kind, data, private))

    def _draft(self, about: AboutMaid, kind: str, data: Mapping[str, Any], private: str = "") -> Row:
        run, n = (about.run, about.n) if isinstance(about, events.GameEvent) else ("", 0)
        server = self._servers.get(about.server)  # A command may end after its server has left the config.
        world = server.mirror.world_of(about.maid) if server else about.server
        who = about.server, about.maid, *_as_stored(about)
        return Row(0, about.time, *who, kind, dumps(data), private, run, n, world)

    # The state.

    def _arrived(self, event: events.Arrived) -> None:
        server, time, uuid, how = self._servers[event.server], event.time, event.maid, event.how
        if how == "returned":  # She was alive all the while, so no later death corrects these.
            for kind in (LEFT, REVIVED):
                self._backlog.release(server.correctable.pop((uuid, kind), 0))
            self._stand_in_for_event(server, uuid)
        if how == "returned" or (
            how == "new" and server.knows_maids and uuid not in server.mirror.lineage.predecessor
        ):
            self._add(event, ARRIVED, {"reason": how})
        elif uuid in server.mirror.departures.unsaved:  # She may have come from another world.
            self._backlog.wake_writer()
        if server.vanishings.end(uuid):
            self._add(event, REAPPEARED, {})
        if maid := server.mirror.maids.get(uuid):
            self._compare(server, uuid, maid.values, time)

    def _departed(self, event: events.Departed) -> None:
        server = self._servers[event.server]
        server.vanishings.note_departure(event.maid)
        successor = server.mirror.lineage.replaced.get(event.maid)
        if successor and successor.evidence == "restored":
            pass  # She is here, under the UUID that she had when the world was saved.
        elif event.reason != DIED:
            ticket = self._add(
                event, LEFT, {"reason": cut(event.reason, MAX_WORD_LENGTH), "seen": event.seen}
            )
            if ticket and server.sends_events:
                self._keep_correctable(server, event.maid, LEFT, ticket, hold=not event.seen)
        elif not server.sends_events:
            self._add(event, DIED, {})
        elif given_up := server.deaths.expect_event(self._draft(event, DIED, {}), server.mirror.clock()):
            self._backlog.add(given_up)
        self._backlog.wake_writer()  # Her record is to be saved, entry or not.

    def _revived(self, event: events.Revived) -> None:
        server = self._servers[event.server]
        if server.vanishings.end(event.was):
            self._add(event, REAPPEARED, {})
        if event.restored:
            return
        self._stand_in_for_event(server, event.was)
        if ticket := self._add(event, REVIVED, {"was": event.was, "guessed": event.guessed}):
            # If we missed some of her lives, it comes after the death in the last of them.
            last_life = server.mirror.lineage.predecessor.get(event.maid, event.was)
            awaited = server.sends_events and not server.deaths.is_told(last_life)
            self._keep_correctable(server, last_life, REVIVED, ticket, hold=awaited)

    def _stand_in_for_event(self, server: _Server, uuid: str) -> None:
        """Write a death that the state has shown, if we still wait for its event."""
        if (draft := server.deaths.give_up_on(uuid)) and (ticket := self._backlog.add(draft)):
            self._keep_correctable(server, uuid, DIED, ticket, hold=True)

    def _keep_correctable(self, server: _Server, uuid: str, kind: str, ticket: int, *, hold: bool) -> None:
        if hold:
            self._backlog.hold(ticket)
        if len(server.correctable) > 2 * len(self._backlog.drafts):
            server.correctable = {
                key: each for key, each in server.correctable.items() if each in self._backlog.drafts
            }
        server.correctable[uuid, kind] = ticket

    def _forgotten(self, event: events.Forgotten) -> None:
        server = self._servers[event.server]
        server.vanishings.end(event.maid)
        server.tasks.pop(event.maid, None)
        server.hurt.pop(event.maid, None)
        server.health_to_watch.discard(event.maid)
        self._backlog.wake_writer()

    def _values_changed(self, event: events.ValuesChanged) -> None:
        """This is the hot path, so it passes over a maid who has kept her task, and was well and still is."""
        server, changes = self._servers[event.server], event.changes
        of_note = {uuid for uuid, values in changes.items() if TASK_KEY in values}
        if not server.sends_events:
            of_note.update(server.health_to_watch & changes.keys(), may_be_hurt(changes))
        if of_note:
            for uuid in filter(of_note.__contains__, changes):
                self._compare(server, uuid, changes[uuid], event.time)

    def _compare(self, server: _Server, uuid: str, values: Mapping[str, str | None], time: float) -> None:
        """The first value that is seen of a maid is no news."""
        if task := cut(values.get(TASK_KEY) or "", MAX_WORD_LENGTH):
            before = server.tasks.get(uuid, task)
            server.tasks[uuid] = task
            if before != task:
                self._derive(server, uuid, time, TASK, {"from": before, "to": task})
        if values.get(HEALTH_KEY) and not server.sends_events:
            health = health_of(values) or _UNKNOWN_HEALTH
            was_hurt = server.hurt.get(uuid)
            server.hurt[uuid] = hurt = not health.is_recovered if was_hurt else health.is_bad
            if hurt and was_hurt is False and health.now:
                self._derive(server, uuid, time, HURT, {"health": health.now, "max_health": health.full})
        if server.hurt.get(uuid, True) and not server.sends_events:
            server.health_to_watch.add(uuid)
        else:
            server.health_to_watch.discard(uuid)

    def _derive(self, server: _Server, uuid: str, time: float, kind: str, data: Mapping[str, Any]) -> None:
        mirror = server.mirror
        name, owner = _as_stored(mirror.maids.get(uuid) or mirror.departed[uuid].maid)
        self._backlog.add(
            Row(0, time, mirror.server, uuid, name, owner, kind, dumps(data), world=mirror.world)
        )

    # Links.

    def _state_changed(self, event: events.StateChanged) -> None:
        if (server := self._servers.get(event.server)) is None:
            return
        if event.state in ("live", "stale"):
            server.knows_maids = True
        if event.state == "live":
            server.down_since = None
            server.deaths.wait_anew(server.mirror.clock())
            if server.mirror.world in server.memory.down:
                self._link(server, down=False)
        elif event.before == "live":
            server.down_since = server.mirror.clock()
        self._note_stop(server)

    def _note_stop(self, server: _Server) -> None:
        if server.mirror.stopped:
            server.down_since = None

    def _world_opened(self, event: events.WorldOpened) -> None:
        server = self._servers[event.server]
        server.knows_maids &= not event.is_new
        if event.is_other:  # The link to this one has not broken.
            server.down_since = None
        self._backlog.wake_writer(urgent=True)

    async def watch_links(self) -> None:
        while True:
            await trio.sleep(CHECK_LINKS_EVERY)
            for server in self._servers.values():
                self._note_stop(server)
                mirror, since = server.mirror, server.down_since
                for uuid, gone in server.vanishings.due():
                    removed = self._hub.now() - (mirror.clock() - gone.left_at)
                    self._derive(server, uuid, removed, VANISHED, last_known(gone.maid.values))
                if since is None:
                    for uuid in server.deaths.overdue(mirror.true_at):
                        self._stand_in_for_event(server, uuid)
                elif mirror.clock() - since >= DOWN_AFTER and mirror.world not in server.memory.down:
                    self._link(server, down=True)

    def _link(self, server: _Server, *, down: bool) -> None:
        mirror = server.mirror
        (server.memory.down.add if down else server.memory.down.discard)(mirror.world)
        data = dumps({"state": mirror.state(), "down": down})
        self._backlog.add(Row(0, self._hub.now(), mirror.server, "", "", "", LINK, data, world=mirror.world))

    # Commands and speech.

    def _command_ended(self, event: events.CommandEnded) -> None:
        if event.tool != SAY:  # Speech has an entry of its own, which is private.
            data = {"who": event.who, "tool": event.tool, "args": event.args, "code": event.code}
            if event.chat is not None:
                data["chat"] = event.chat
            if event.player is not None:
                data["player"] = event.player
            self._add(event, COMMAND, data, event.chat_prefix)

    def _order_ended(self, event: events.OrderEnded) -> None:
        self._add(event, ORDER, event.data, event.chat_prefix)

    def _spoke(self, event: events.Spoke) -> None:
        data = {"text": event.text, "reply_to": event.reply_to, "who": event.who, "code": event.code}
        self._add(event, SAID, data, event.voice or "")

    # The game's own events.

    def _game_event(self, event: events.GameEvent) -> None:
        server, run, n = self._servers[event.server], event.run, event.n
        last = server.accepted.get(run, 0)
        self._backlog.prolong_hold()
        if event.kind == DIED:
            server.deaths.note_told(event.maid)
        elif event.kind == HURT:  # Or a later mod without events would have it told again.
            server.hurt.pop(event.maid, None)
            server.health_to_watch.add(event.maid)
        if n <= last:  # A repeat. If it is on disk, the game has missed the acknowledgement.
            if n <= (stored := server.memory.runs.get(run, 0)):
                self._hub.publish(events.EventsStored(event.server, self._hub.now(), run, stored))
            return
        if not self._backlog.has_room_for_event():
            return  # It comes again, or the next one shows the gap.
        _remember(server.accepted, run, n)
        if n > last + 1:
            self._backlog.add(missed(event.server, server.mirror.world, event.time, n - last - 1, run, n - 1))
        if event.kind == DIED:
            self._died(server, event)
        elif event.kind == CHAT:
            self._chat(event)
        elif event.kind == PLACEHOLDER:
            return  # The next event's entry covers its number.
        elif event.kind == GATHERED:  # The writer adds it to the totals. It can wait for others like it.
            self._add(event, GATHERED, event.data)
            return
        elif event.kind and event.kind != LOST and kinds.of(event.kind).from_game:
            self._add(event, event.kind, event.data)
        else:
            if event.kind not in (None, LOST):
                log.warning(
                    "%s: dropped an event of the kind %r, which is the daemon's own", event.server, event.kind
                )
            self._backlog.add(missed(event.server, server.mirror.world, event.time, 1, run, n))
        self._backlog.wake_writer(urgent=True)

    def _died(self, server: _Server, event: events.GameEvent) -> None:
        """If the state came first, she did not just leave, and her revival comes after her death."""
        for kind in (LEFT, DIED):
            self._backlog.withdraw(server.correctable.pop((event.maid, kind), 0))
        revival = self._backlog.withdraw(server.correctable.pop((event.maid, REVIVED), 0))
        self._add(event, DIED, event.data)
        if revival:
            self._backlog.add(revival)

    def _chat(self, event: events.GameEvent) -> None:
        voice = self._chats.voice_of(event.server, event.maid, event.owner)
        data = {key: inline(each) if isinstance(each, str) else each for key, each in event.data.items()}
        self._add(event, CHAT, data, voice or "")
        if voice is None:
            self._hub.publish(
                events.LineUnheard(
                    event.server, event.time, event.maid, event.owner, event.run, event.n, NO_VOICE
                )
            )

    def _events_stored(self, event: events.EventsStored) -> None:
        if server := self._servers.get(event.server):
            _remember(server.memory.runs, event.run, event.n)


def _as_stored(her: AboutMaid | Maid) -> tuple[str, str]:
    """Her name and her owner, as an entry keeps them."""
    return her.name[:MAX_WORD_LENGTH], (her.owner or "").lower()


def _remember(runs: dict[str, int], run: str, n: int) -> None:
    runs.pop(run, None)
    runs[run] = n
    if len(runs) > MAX_RUNS:
        del runs[next(iter(runs))]
