"""Which departed maid a newcomer is. docs/chats.md gives the three cases."""

from collections.abc import Iterable, Iterator, Mapping

from bridge.mirror.index import Index, owner_of
from bridge.mirror.lineage import Evidence, Lineage
from bridge.mirror.records import DIED, Departure
from bridge.text import name_key
from protocol.messages import Maid

GUESS_WITHIN = 3600.0


def named_by_was(uuid: str, maids: Mapping[str, Maid], lineage: Lineage) -> str | None:
    """The UUID that a present maid's `was` says that she replaces, unless that cannot be so."""
    was = maids[uuid].was
    if not was or was in maids or was in lineage.family(uuid):
        return None
    replacement = lineage.replaced.get(was)
    if replacement and replacement.evidence == "was":  # The game has named a successor before.
        was = lineage.newest(was)
    return None if was in maids else was


def twins(
    newcomers: list[str],
    maids: Mapping[str, Maid],
    departed: Mapping[str, Departure],
    index: Index,
    lineage: Lineage,
    now: float,
) -> Iterator[tuple[str, str, Evidence]]:
    """The old UUID, the new one and the evidence, for newcomers who all have one name and one owner."""
    maid = maids[newcomers[0]]
    namesakes, owned = index.by_name[name_key(maid.name)], index.by_owner[owner_of(maid)]
    dead, may_live = [], []
    for uuid in min(namesakes, owned, key=len):
        gone = departed.get(uuid)
        other = gone.maid if gone else maids[uuid]
        if twin_key(other) != twin_key(maid) or uuid in lineage.replaced:
            continue
        if gone and gone.reason == DIED:
            dead.append(uuid)
        else:
            may_live.append(uuid)
    dead.sort(key=lambda uuid: departed[uuid].left_at)
    for new in newcomers:
        if dead:
            yield dead.pop(), new, "died"
        elif len(may_live) == 2:  # One of the two is the newcomer.
            [other_id] = [each for each in may_live if each != new]
            if (gone := departed.get(other_id)) and not gone.seen and now - gone.left_at <= GUESS_WITHIN:
                yield other_id, new, "guess"


def twin_key(maid: Maid) -> tuple[str, str]:
    return maid.name, owner_of(maid)


def by_name_and_owner(uuids: Iterable[str], maids: Mapping[str, Maid]) -> dict[tuple[str, str], list[str]]:
    """Those of these maids who are present and have an owner."""
    groups: dict[tuple[str, str], list[str]] = {}
    for uuid in uuids:
        if (maid := maids.get(uuid)) and maid.owner:
            groups.setdefault(twin_key(maid), []).append(uuid)
    return groups
