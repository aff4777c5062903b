"""The daemon's side of one connection: messages in, state out.

    waiting for a snapshot --last chunk--> in step --gap--> waiting for a snapshot

The state changes only at a snapshot's last chunk, or by a delta that follows and was checked
whole. So `maids` is always something that the game really held at one tick. Events are no part of
the state: they pass in either phase, and say nothing of how fresh it is.
"""

import math

from attrs import field, frozen

from protocol.errors import Overdue, ProtocolError
from protocol.limits import CHUNK_DUE_WITHIN, DEAD_AFTER, MAX_LAG, MAX_MAIDS, RESYNC_SPACING
from protocol.messages import (
    Catalog,
    Changes,
    Delta,
    Event,
    FromMod,
    Heartbeat,
    Hello,
    Maid,
    MalformedEvent,
    Other,
    Pair,
    Snapshot,
    Unpair,
)
from protocol.modclock import ModClock
from protocol.shapes import check_map
from protocol.values import Flaws, are_plain, mend_changes, mend_values


@frozen
class Synced:
    """A catalog and its snapshot took effect."""


@frozen
class Applied:
    """A delta took effect. One that adds and removes the same maid has her in both."""

    added: dict[str, Maid]
    changed: Changes
    removed: dict[str, tuple[Maid, str]]
    replaced: dict[str, Maid] = field(factory=dict)  # The old records of known maids among `added`.


@frozen
class Gap:
    """Something was missed."""

    reason: str


class Receiver:
    """`now` is the daemon's clock, in seconds. After a `ProtocolError` the state is as it was."""

    def __init__(self, now: float) -> None:
        self.mod: str | None = None
        self.features: frozenset[str] = frozenset()
        self.run: str | None = None  # Without it, the numbers of events mean nothing.
        self.world: str | None = None
        self.catalog = Catalog()
        self.maids: dict[str, Maid] = {}
        self.seq = 0
        self.tick = 0
        self.in_step = False
        self.true_at = -math.inf  # When the state was last known to be the game's.
        self.clock = ModClock()
        self.flaws: Flaws = {}
        self._next_catalog: Catalog | None = None
        self._next_maids: dict[str, Maid] | None = None
        self._next_true_at = now
        self._chunk_due: float | None = now + CHUNK_DUE_WITHIN
        self._behind_from = now + MAX_LAG
        self._resync_wanted = False
        self._resync_sent = -math.inf

    def receive(self, message: FromMod, at: int, now: float) -> Synced | Applied | Gap | None:
        if type(message) is Hello:
            self.mod, self.features, self.run = message.mod, frozenset(message.features), message.run
            self.world = message.world
        elif self.mod is None and type(message) is not Other:
            raise ProtocolError("the first frame's type must be hello")
        self.clock.observe(at, now)
        stamped = now - self.clock.lag(at, now)
        if now - stamped <= MAX_LAG:
            self._behind_from = stamped + MAX_LAG
        else:
            self._behind_from = min(self._behind_from, now)

        if type(message) is Delta:
            return self._delta(message, stamped) if self.in_step else None
        if type(message) in (Event, MalformedEvent, Pair, Unpair):
            return None  # It may overtake changes that the mod holds or has skipped, so it is no heartbeat.
        if type(message) is Snapshot:
            return self._chunk(message, stamped, now)
        if type(message) is Catalog:
            self._next_catalog, self._next_maids = message, None
            self._expect_chunk(now)
        elif type(message) is Heartbeat and self.in_step:
            if message.seq != self.seq:
                return self._gap(f"heartbeat has seq {message.seq}, but the last frame had {self.seq}")
            self.tick = message.tick
        # Any other frame stands in for a heartbeat, except while the mod holds its changes for a snapshot.
        if self.in_step and self._next_catalog is None:
            self.true_at = stamped
        return None

    def want_resync(self) -> None:
        self._resync_wanted = True

    def resync_due(self, now: float) -> bool:
        """Whether to send a `resync` now. Ask after a gap, and a few times a second."""
        if not self._resync_wanted or now - self._resync_sent < RESYNC_SPACING:
            return False
        self._resync_wanted, self._resync_sent = False, now
        self._expect_chunk(now)
        return True

    def check_alive(self, now: float) -> None:
        """Raise `Overdue` if it is time to reconnect."""
        if self._chunk_due is not None:
            if now >= self._chunk_due:
                raise Overdue(f"no snapshot chunk came for {CHUNK_DUE_WITHIN:.0f} s")
        elif now - self._behind_from >= DEAD_AFTER:
            raise Overdue(f"the game has been silent or behind for over {DEAD_AFTER:.0f} s")

    def _expect_chunk(self, now: float) -> None:
        # A deadline that is running is not extended, or catalogs alone could keep a link waiting for ever.
        if self._chunk_due is None:
            self._chunk_due = now + CHUNK_DUE_WITHIN

    def _gap(self, reason: str) -> Gap:
        self.in_step = False
        self._next_catalog = self._next_maids = None
        self._resync_wanted = True
        return Gap(reason)

    def _chunk(self, chunk: Snapshot, stamped: float, now: float) -> Synced | Gap | None:
        catalog = self._next_catalog
        if catalog is None:
            return self._gap("snapshot came without a catalog") if self.in_step else None
        if self._next_maids is None:
            self._next_maids, self._next_true_at = {}, stamped
        elif chunk.seq != self.seq + 1:
            return self._gap(f"snapshot chunk has seq {chunk.seq}, but {self.seq + 1} was due")
        self._next_maids |= self._mend(chunk.maids, catalog)
        if len(self._next_maids) > MAX_MAIDS:
            raise ProtocolError(f"snapshot.maids makes more than {MAX_MAIDS} maids")
        self.seq, self._chunk_due = chunk.seq, now + CHUNK_DUE_WITHIN
        if not chunk.last:
            return None
        self.catalog, self.maids, self.tick = catalog, self._next_maids, chunk.tick
        self.in_step, self.true_at = True, self._next_true_at
        self._next_catalog = self._next_maids = self._chunk_due = None
        self._behind_from, self._resync_wanted = max(self._behind_from, now), False
        return Synced()

    def _mend(self, maids: dict[str, Maid], catalog: Catalog) -> dict[str, Maid]:
        return {
            uuid: maid.with_values(mend_values(maid.values, catalog.keys, self.flaws))
            for uuid, maid in maids.items()
        }

    def _delta(self, delta: Delta, stamped: float) -> Applied | Gap:
        maids, changes, keys = self.maids, delta.set, self.catalog.keys
        plain = delta.strings_checked and are_plain(changes, keys)
        if not plain:
            check_map(changes, dict, "delta.set")
            changes = {uuid: mend_changes(values, keys, self.flaws) for uuid, values in changes.items()}
        added = self._mend(delta.add, self.catalog)

        if self._next_maids is not None:
            return self._gap("delta came between snapshot chunks")
        if delta.seq != self.seq + 1:
            return self._gap(f"delta has seq {delta.seq}, but {self.seq + 1} was due")
        try:
            # Looked up before anything is changed, so that an unknown maid spoils nothing.
            if added:
                targets = [(added.get(uuid) or maids[uuid]).values for uuid in changes]
            else:
                targets = [maids[uuid].values for uuid in changes]
        except KeyError as unknown:
            check_map(changes, dict, "delta.set")
            return self._gap(f"delta.set names the unknown maid {unknown.args[0][:36]}")
        if added:
            arriving = sum(uuid not in maids and uuid not in delta.remove for uuid in added)
            if len(maids) + arriving - sum(uuid in maids for uuid in delta.remove) > MAX_MAIDS:
                raise ProtocolError(f"delta.add makes more than {MAX_MAIDS} maids")

        replaced = {uuid: maids[uuid] for uuid in added if uuid in maids}
        maids |= added
        for values, changed in zip(targets, changes.values(), strict=True):
            values |= changed
        if not plain:
            for values, changed in zip(targets, changes.values(), strict=True):
                for key in [key for key, value in changed.items() if value is None]:
                    del values[key]
        removed = {uuid: (maids.pop(uuid), why) for uuid, why in delta.remove.items() if uuid in maids}
        self.seq, self.tick, self.true_at = delta.seq, delta.tick, stamped
        return Applied(added, changes, removed, replaced)
