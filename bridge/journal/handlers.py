"""Methods that read the journal."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from bridge import methods
from bridge.config.parsers import player_or_maid_id
from bridge.errors import NotFound
from bridge.journal.history import Wanted
from bridge.journal.wording import history_text
from bridge.maids.caller import Asker, Caller
from bridge.methods.declare import Feed
from bridge.methods.results import Entry, HistoryResult
from bridge.mirror.bound import Target
from bridge.service.service import Service
from bridge.text import duration

DEFAULT_LIMIT = 50
MAX_CHARACTERS = 2500
WAIT_FOR_DISK = 0.25


async def get_history(service: Service, caller: Caller, request: methods.History) -> HistoryResult:
    history, now = service.history, service.events.now()
    wanted = _wanted(service, caller, request, None if request.within is None else now - request.within)
    await service.journal.flush(WAIT_FOR_DISK)
    selection, after = history.selection(caller, wanted), request.after
    page = await service.journal.read(
        selection, after or 0, request.limit or DEFAULT_LIMIT, newest=after is None
    )
    rows = told = page.rows
    if after is not None:
        if lost := history.lost_before(page, selection, after):
            rows = told = [lost, *rows]
    elif request.limit is None:
        told = await history.with_important(page, selection, 0)
    text = history_text(history.happenings(told), service.events.now(), MAX_CHARACTERS, page.more)
    span = "" if request.within is None else f" in the last {duration(request.within)}"
    text = text or f"Nothing was recorded{span}."
    if service.journal.failing:
        text += "\n- The journal cannot be written now, so the latest events may be missing."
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
    kinds = frozenset(request.kinds) if request.kinds else None
    return Wanted(
        request.chat, maids, service.players.owner_filter(caller, request.owner), request.server, kinds, since
    )


def _maid(
    service: Service, asker: Asker, name: str, server: str | None, owner: str | None
) -> tuple[Target, ...]:
    try:
        return (service.chooser.choose(asker, name, server, owner).key,)
    except NotFound as unknown:
        # The journal can have a UUID that the mirror has not: her record has expired, or was never made.
        links, bare = service.chooser.split(asker.caller, name, server)
        try:
            return tuple((link.config.name, player_or_maid_id(bare)) for link in links)
        except ValueError:
            raise unknown from None
