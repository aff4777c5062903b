"""`report`: what the maids have gathered, and who has stopped."""

from collections import Counter

from bridge.base import methods
from bridge.base.methods import Gatherer, ReportResult
from bridge.base.words import ENGLISH
from bridge.chat.report_words import STOPPED_AFTER, report_text
from bridge.handlers.journal import WAIT_FOR_DISK, wanted_by
from bridge.handlers.service import Service
from bridge.journal.entries import Row
from bridge.journal.totals import Sum
from bridge.maids.asker import Asker
from bridge.maids.directory import MaidRecord
from protocol.messages import GATHERED, WORK

DEFAULT_WITHIN = 24 * 3600.0

Key = tuple[str, str, str]  # Her server, her first UUID, and her owner at the time.


async def report(service: Service, asker: Asker, request: methods.Report) -> ReportResult:
    journal, wanted = service.journal, wanted_by(service, asker, request)
    within = DEFAULT_WITHIN if request.within is None else request.within
    await journal.flush(WAIT_FOR_DISK)
    selection, now = service.history.selection(asker, wanted), service.events.now()
    since, sums = await journal.totals(selection, now - within)
    is_whole = not (journal.failing or await journal.has_missed(selection, since))
    records = {
        (her.server, her.first_id, her.owner): her
        for her in service.rights.maids(asker, request.server)
        if selection.matches(Row(0, now, *her.key, "", her.owner, GATHERED, "", world=her.world))
    }
    by_maid: dict[Key, list[Sum]] = {key: [] for key in records}
    for each in sums:
        first_id = service.directory.first_id(each.server, each.maid)
        by_maid.setdefault((each.server, first_id, each.owner), []).append(each)
    rows = [
        _gatherer(service, key, records.get(key), hers, now)
        for key, hers in by_maid.items()
        if key in records or any(each.amount for each in hers)
    ]
    rows.sort(key=lambda row: -sum(row["items"].values()))
    result: ReportResult = {"text": "", "maids": rows, "since": since, "complete": is_whole}
    result["text"] = report_text(ENGLISH, result, now)
    return result


def _gatherer(service: Service, key: Key, her: MaidRecord | None, sums: list[Sum], now: float) -> Gatherer:
    """`her` is None if she is forgotten, has another owner now, or is in another world."""
    server, first_id, owner = key
    latest = max(sums, key=lambda each: each.last, default=None)
    items: Counter[str] = Counter()
    for each in sums:
        items[each.item] += each.amount
    id, name = (her.id, her.maid.name) if her else (latest.maid, latest.name) if latest else ("", "")
    is_counted = her is None or _is_counted(her)
    is_heard = her is None or (her.link.mirror.state() == "live" and her.world == her.link.mirror.world)
    row: Gatherer = {
        "id": id,
        "first_id": first_id,
        "name": name,
        "server": server,
        "owner": owner or None,
        "owner_name": service.players.name(owner) if owner else None,
        "items": dict((+items).most_common()),
        "last_gathered": latest.last if latest else None,
        "stopped": bool(her and is_counted and latest and now - latest.last >= STOPPED_AFTER),
        "counted": is_counted,
        "game_live": is_heard,
    }
    if her and her.departure:
        row["left_reason"], row["left_seen"] = her.departure.reason, her.departure.seen
    return row


def _is_counted(her: MaidRecord) -> bool:
    """She may have left under an older jar. Until the game has been heard, that is all that is known."""
    categories = her.link.mirror.catalog.categories or her.catalog.categories
    return any(each.id == WORK for each in categories)
