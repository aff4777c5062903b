"""Methods that read the journal."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from attrs import evolve

from bridge.access.facts import TALK
from bridge.access.rights import gets_talk
from bridge.base import methods
from bridge.base.config.parsers import player_or_maid_id
from bridge.base.errors import NotFound
from bridge.base.methods import Entry, HistoryResult
from bridge.base.methods.declare import Feed
from bridge.base.words import ENGLISH
from bridge.game.mirror.targets import Target
from bridge.handlers.service import Service
from bridge.journal.backlog import HOLD_FOR
from bridge.journal.entries import Selection
from bridge.journal.history import Wanted
from bridge.journal.kinds import MISSED, kinds_meant, note_on_unknown, of_talk
from bridge.maids.asker import Asker
from bridge.maids.held_back import held_back_note

DEFAULT_LIMIT = 50
MAX_CHARACTERS = 2500
TALK_SEARCHED = 20  # The newest. If he may read them all, his text has talk, and needs no note.
WAIT_FOR_DISK = HOLD_FOR + 0.25


async def get_history(service: Service, asker: Asker, request: methods.History) -> HistoryResult:
    history, journal, now = service.history, service.journal, service.events.now()
    since = None if request.within is None else now - request.within
    wanted = wanted_by(service, asker, request, request.kinds, since)
    await journal.flush(WAIT_FOR_DISK)
    selection, after = history.selection(asker, wanted), request.after
    limit, notes = request.limit or DEFAULT_LIMIT, []
    is_overview = after is None and request.limit is None
    page = await journal.read(selection, after or 0, limit, newest=after is None)
    for_text = await journal.overview(selection, 0) if is_overview and page.more else page
    rows, told = page.rows, for_text.rows
    if after is not None and (lost := history.lost_before(page, wanted.kinds, after)):
        rows = told = [lost, *rows]
    text = history.text(asker, told, MAX_CHARACTERS, more=for_text.more, asked_for=wanted.kinds or ())
    span = "" if request.within is None else f" in the last {ENGLISH.duration(request.within)}"
    if journal.failing:
        notes.append("The journal cannot be written now, so the latest events may be missing.")
    if await _is_talk_held_back(service, asker, selection, after or 0):
        notes.append(held_back_note([TALK]))
    notes.append(note_on_unknown(sorted(set(request.kinds or ()) - {row.kind for row in told})))
    text = "\n- ".join(filter(None, [text or f"Nothing was recorded{span}.", *notes]))
    return {"text": text, "entries": history.entries(asker, rows), "more": page.more, "newest": page.newest}


async def _is_talk_held_back(service: Service, asker: Asker, selection: Selection, after: int) -> bool:
    """A model that is told of no talk would say that there was none."""
    wanted = of_talk() if selection.kinds is None else of_talk() & selection.kinds
    talk = evolve(selection, kinds=wanted, without=frozenset({MISSED}), gets_talk=lambda row: True)
    rows = (await service.journal.read(talk, after, TALK_SEARCHED, newest=True)).rows if wanted else []
    return not all(gets_talk(asker, row.subject, "", as_entry=False) for row in rows)


def tail(service: Service, asker: Asker, request: methods.Tail) -> AbstractContextManager[Feed[Entry]]:
    tail = service.history.tail(asker, wanted_by(service, asker, request, request.kinds), request.after)

    @contextmanager
    def opened() -> Iterator[Feed[Entry]]:
        with (
            service.streams.counted(asker.caller, tail),
            service.voice.following(asker.caller, request.chat, request.kinds),
        ):
            yield tail

    return opened()


def wanted_by(
    service: Service,
    asker: Asker,
    request: methods.History | methods.Tail | methods.Report,
    words: Sequence[str] | None = None,
    since: float | None = None,
) -> Wanted:
    service.directory.links(asker.caller, request.server)
    owner = service.askers.owner_to_read(asker, request.owner)
    maids = None if request.maid is None else _maid(service, asker, request.maid, request.server, owner)
    kinds = kinds_meant(words) if words else None
    return Wanted(maids, service.players.owner_filter(asker.caller, owner), request.server, kinds, since)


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
