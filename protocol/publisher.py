"""The mod's side of one connection: state in, snapshots and deltas out.

Report each maid with `update` or `remove`, then `flush`. While the send buffer is full, do not
flush: changes merge, and the game never waits.
"""

from collections.abc import Iterator

from protocol.codec import pack
from protocol.limits import (
    MAX_ALIASES,
    MAX_EARLIER,
    MAX_ENTRIES,
    MAX_MAIDS,
    MAX_MESSAGE_BYTES,
    MAX_VALUE_LENGTH,
    MAX_WORD_LENGTH,
)
from protocol.messages import Catalog, Changes, Delta, FromMod, Heartbeat, Maid, Snapshot
from protocol.values import difference

_ROOM = MAX_MESSAGE_BYTES - 256  # What is left beside the envelope.
# Far under the limit, so that the daemon never decodes for long at a stretch.
CHUNK_BYTES = 256 * 1024


class Publisher:
    def __init__(self, catalog: Catalog, *, chunk_bytes: int = CHUNK_BYTES) -> None:
        self.catalog = catalog
        self.maids: dict[str, Maid] = {}
        self.seq = 0
        self.skipped = False  # No frame has shown the last gap yet: send a heartbeat before a result.
        self._chunk_bytes = chunk_bytes
        self._snapshot_due = True
        self._add: set[str] = set()
        self._set: Changes = {}
        self._remove: dict[str, str] = {}

    @property
    def holding(self) -> bool:
        """Whether there are changes that the daemon has not been sent."""
        return bool(self._add or self._set or self._remove)

    def resync(self, catalog: Catalog | None = None) -> None:
        """Make the next flush a catalog and a snapshot."""
        self._snapshot_due = True
        if catalog is not None:
            self.catalog = catalog
            self.maids = {uuid: self._within_limits(maid) for uuid, maid in self.maids.items()}

    def update(self, uuid: str, maid: Maid) -> None:
        """Take a maid's whole state. Past the limit on maids, a new one is left out."""
        old = self.maids.get(uuid)
        if old == maid or (old is None and len(self.maids) >= MAX_MAIDS):
            return
        self.maids[uuid] = new = self._within_limits(maid)
        if old is None or old.identity != new.identity:
            self._add.add(uuid)
            self._set.pop(uuid, None)
            self._remove.pop(uuid, None)
        elif uuid not in self._add and (changes := difference(old.values, new.values)):
            self._set.setdefault(uuid, {}).update(changes)

    def remove(self, uuid: str, reason: str) -> None:
        if self.maids.pop(uuid, None) is None:
            return
        # A pending `set` stays, because it is her last known state. Without its `add` there is none.
        self._add.discard(uuid)
        self._remove[uuid] = reason
        if len(self._remove) > MAX_ENTRIES:
            self._forget_changes()
            self._snapshot_due = True

    def flush(self, tick: int) -> list[FromMod]:
        """What to queue, in order: nothing, a delta, or a catalog and its chunks."""
        messages: list[FromMod] = []
        if not self._snapshot_due and self.holding:
            add = {uuid: self.maids[uuid] for uuid in sorted(self._add)}
            delta = Delta(self.seq + 1, tick, add, self._set, self._remove)
            self._snapshot_due = len(pack(delta)) > _ROOM or len(self._set) > MAX_ENTRIES
            if not self._snapshot_due:
                self.seq += 1
                messages = [delta]
        if self._snapshot_due:
            chunks = list(self._chunks())
            messages = [self.catalog]
            for chunk in chunks:
                self.seq += 1
                messages.append(Snapshot(self.seq, tick, chunk, last=chunk is chunks[-1]))
        self._forget_changes()
        self.skipped = self.skipped and not messages
        return messages

    def skip(self) -> None:
        """Throw the pending changes away. The daemon sees the gap in `seq`, and asks for a snapshot."""
        if self.holding and not self._snapshot_due:
            self.seq += 1
            self.skipped = True
            self._forget_changes()

    def heartbeat(self, tick: int) -> Heartbeat:
        """A heartbeat says "you have everything up to now", so flush or skip first."""
        self.skipped = False
        return Heartbeat(self.seq, tick)

    def _forget_changes(self) -> None:
        self._snapshot_due, self._add, self._set, self._remove = False, set(), {}, {}

    def _within_limits(self, maid: Maid) -> Maid:
        keys = self.catalog.keys
        values = {key: value[:MAX_VALUE_LENGTH] for key, value in maid.values.items() if key in keys}
        fitted = maid.with_values(values)
        fitted.name = maid.name[:MAX_VALUE_LENGTH]
        fitted.earlier = maid.earlier[:MAX_EARLIER]
        fitted.aliases = tuple(alias[:MAX_WORD_LENGTH] for alias in maid.aliases[:MAX_ALIASES])
        length = MAX_VALUE_LENGTH
        # Only a maid with very many long values can fill a message alone.
        while (
            length and sum(map(len, fitted.values.values())) > _ROOM // 8 and len(pack(fitted)) > _ROOM - 64
        ):
            length //= 2
            fitted.values = {key: value[:length] for key, value in values.items()}
        return fitted

    def _chunks(self) -> Iterator[dict[str, Maid]]:
        chunk: dict[str, Maid] = {}
        used = 0
        for uuid, maid in self.maids.items():
            size = len(pack((uuid, maid)))
            if chunk and used + size > self._chunk_bytes:
                yield chunk
                chunk, used = {}, 0
            chunk[uuid] = maid
            used += size
        yield chunk
