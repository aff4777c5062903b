"""Methods that read the journal."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from bridge.base import methods
from bridge.base.config.parsers import player_or_maid_id
from bridge.base.errors import NotFound, StoreLocked
from bridge.base.methods.declare import Feed
from bridge.base.methods.results import Entry, HistoryResult
from bridge.base.text import duration
from bridge.game.mirror.targets import Target
from bridge.handlers.service import Service
from bridge.journal.backlog import HOLD_FOR
from bridge.journal.history import Wanted
from bridge.journal.kinds import kinds_meant, note_on_unknown
from bridge.maids.caller import Asker, Caller

DEFAULT_LIMIT = 50
MAX_CHARACTERS = 2500
WAIT_FOR_DISK = HOLD_FOR + 0.25


async def get_history(service: Service, caller: Caller, request: methods.History) -> HistoryResult:
    history, journal, now = service.history, service.journal, service.events.now()
    wanted = _wanted(service, caller, request, None if request.within is None else now - request.within)
    await journal.flush(WAIT_FOR_DISK)
    selection, after = history.selection(caller, wanted), request.after
    limit, notes = request.limit or DEFAULT_LIMIT, []
    is_overview = after is None and request.limit is None
    try:
        page = await journal.read(selection, after or 0, limit, newest=after is None)
        for_text = await journal.overview(selection, 0) if is_overview and page.more else page
    except StoreLocked:
        if after is not None:  # That reader must get no gap.
            raise
        known = journal.in_memory(selection)
        page = known._replace(rows=known.rows[-limit:], more=True)
        for_text = known if is_overview else page
        notes.append("The store is locked by another program, so only the latest entries could be read.")
    rows, told = page.rows, for_text.rows
    if after is not None and (lost := history.lost_before(page, selection, after)):
        rows = told = [lost, *rows]
    text = history.text(caller, told, MAX_CHARACTERS, more=for_text.more, asked_for=wanted.kinds or ())
    span = "" if request.within is None else f" in the last {duration(request.within)}"
    if journal.failing:
        notes.append("The journal cannot be written now, so the latest events may be missing.")
    notes.append(note_on_unknown(sorted(set(request.kinds or ()) - {row.kind for row in told})))
    text = "\n- ".join(filter(None, [text or f"Nothing was recorded{span}.", *notes]))
    return {"text": text, "entries": history.entries(caller, rows), "more": page.more, "newest": page.newest}


def tail(service: Service, caller: Caller, request: methods.Tail) -> AbstractContextManager[Feed[Entry]]:
    tail = service.history.tail(caller, _wanted(service, caller, request, None), request.after)

    @contextmanager
    def opened() -> Iterator[Feed[Entry]]:
        with (
            service.streams.counted(caller, tail),
            service.followers.following(caller, request.chat, request.kinds),
        ):
            yield tail

    return opened()


def _wanted(
    service: Service, caller: Caller, request: methods.History | methods.Tail, since: float | None
) -> Wanted:
    service.directory.links(caller, request.server)
    player = request.player if isinstance(request, methods.History) else None
    maids = (
        None
        if request.maid is None
        else _maid(service, Asker(caller, request.chat, player), request.maid, request.server, request.owner)
    )
    kinds = kinds_meant(request.kinds) if request.kinds else None
    return Wanted(
        request.chat, maids, service.players.owner_filter(caller, request.owner), request.server, kinds, since
    )


def _maid(
    service: Service, asker: Asker, name: str, server: str | None, owner: str | None
) -> tuple[Target, ...]:
    try:
        return (service.chooser.pick(asker, name, server, owner).her.key,)
    except NotFound as unknown:
        # The journal can have a UUID that the mirror has not: her record has expired, or was never made.
        links, bare = service.chooser.split(asker.caller, name, server)
        try:
            return tuple((link.config.name, player_or_maid_id(bare)) for link in links)
        except ValueError:
            raise unknown from None
