"""Methods that read maids. Nothing here waits, or sends anything to a game."""

from itertools import accumulate

from bridge.base import methods
from bridge.base.errors import Invalid, NotFound
from bridge.base.methods import ContextText, MaidRow, RosterResult
from bridge.base.text import inline
from bridge.base.words import ENGLISH
from bridge.game.mirror.records import Freshness
from bridge.game.mirror.vitals import TASK_KEY, health_of
from bridge.game.schemas.arguments import find_category
from bridge.handlers.service import Service
from bridge.maids import roster
from bridge.maids.asker import Asker
from bridge.maids.chooser import Choice
from bridge.maids.context_text import context_block
from bridge.maids.directory import MaidRecord
from bridge.maids.held_back import held_back_note
from bridge.maids.naming import Handles
from bridge.maids.roster_values import Extra, RosterValues

MAX_ROSTER_LINES = 200
MAX_EXTRA_CHARACTERS = 20_000  # Of the values that follow a roster's lines.


def _row(service: Service, her: MaidRecord, freshness: Freshness) -> MaidRow:
    mirror = her.link.mirror
    row: MaidRow = {
        "id": her.id,
        "first_id": her.first_id,
        "name": her.maid.name,
        "server": mirror.server,
        "owner": her.maid.owner,
        "present": her.departure is None,
        "owner_name": service.players.owner_name(her.maid),
        "aliases": her.aliases,
        "world": her.world,
        "fresh": freshness.fresh,
        "age": round(freshness.age, 3),
    }
    if gone := her.departure:
        row["left_reason"], row["left_seen"] = gone.reason, gone.seen
        row["left_at"] = round(service.events.now() - (mirror.clock() - gone.left_at), 3)
        if replacement := mirror.lineage.replaced.get(her.id):
            row["replaced_by"], row["replacement_guessed"] = mirror.successor(her.id), replacement.guessed
    if not freshness.fresh:
        row["why"] = freshness.why
    if her.withheld:
        row["held_back"] = sorted(set(her.withheld.values()))
    return row


def _listed_row(service: Service, her: MaidRecord) -> MaidRow:
    return _row(service, her, her.link.mirror.freshness(her.id, service.contexts.layout(her.catalog).state))


def roster_line(
    service: Service, her: MaidRecord, handles: Handles, extra: Extra | None = None
) -> roster.RosterLine:
    mirror = her.link.mirror
    freshness = mirror.freshness(
        her.id, [*service.contexts.layout(her.catalog).vitals, *(extra.sources if extra else ())]
    )
    row = _row(service, her, freshness)
    row["values"] = her.maid.values
    line = roster.state_line(ENGLISH, row, mirror.state())
    text = f"- {handles.of(her)} ({service.players.label(her.maid) or 'no owner'}): {line.text}"
    if extra and extra.text:
        text += f" | {'Before she died: ' if her.is_dead else ''}{extra.text}"
    return line._replace(text=text)


def maids_that_fit(service: Service, asker: Asker, owner: str | None, server: str | None) -> list[MaidRecord]:
    return service.rights.maids(asker, server, service.players.owner_filter(asker.caller, owner))


def list_maids(service: Service, asker: Asker, request: methods.Maids) -> list[MaidRow]:
    rows, owner = [], service.players.owner_filter(asker.caller, request.owner)
    for her in service.directory.visible(asker.caller, request.server, owner):
        rows.append(row := _listed_row(service, her))
        if request.keys is not None:
            values = service.rights.view(asker, her).maid.values
            row["values"] = {key: values[key] for key in request.keys if key in values}
    return rows


def get_roster(service: Service, asker: Asker, request: methods.Roster) -> RosterResult:
    maids = maids_that_fit(service, asker, service.askers.owner_to_read(asker, request.owner), request.server)
    maids.sort(key=lambda her: roster.urgency(her.maid, her.departure))
    extras, note = _extras(service, request, maids)
    if request.containing:
        maids = [her for her in maids if her.key in extras]
    sizes = accumulate(len(extras[her.key].text) if extras else 0 for her in maids[:MAX_ROSTER_LINES])
    shown = maids[: max(1, sum(size <= MAX_EXTRA_CHARACTERS for size in sizes))]
    handles = Handles(service.chooser, asker.caller, shown)
    lines = [roster_line(service, her, handles, extras.get(her.key)) for her in shown]
    text = f"{roster.roster_text(lines)}\n{note}".rstrip("\n") if lines else note or "There are no maids."
    if more := len(maids) - len(shown):
        text += f"\n{more} more are not listed; ask for one owner's."
    rows = [_listed_row(service, her) for her in maids]
    for her, row in zip(maids, rows, strict=True):
        if health := health_of(her.maid.values):
            row["health"], row["max_health"] = health
        if task := her.maid.values.get(TASK_KEY):
            row["task"] = task
        if extras:
            row["values"] = extras[her.key].values
    for her, row in zip(shown, rows, strict=False):
        row["handle"] = handles.of(her)
    return {"text": text, "maids": rows}


def _extras(
    service: Service, request: methods.Roster, maids: list[MaidRecord]
) -> tuple[dict[tuple[str, str], Extra], str]:
    """The values of each maid who is to be listed, and a note on a search that may have missed some."""
    if not (maids and (request.show or request.containing)):
        return {}, ""
    catalogs = list({id(her.catalog): her.catalog for her in maids}.values())
    values = RosterValues(service.contexts, catalogs, request.show or (), service.config.aliases)
    extras = {her.key: extra for her in maids if (extra := values.of(her, request.containing))}
    notes = []
    if not extras:
        notes.append(f"No maid has a value that contains '{inline(request.containing or '', 100)}'.")
        notes.append("A dedicated server names items in English.")
    if old := sum(
        not (her.key in extras or her.is_dead or _listed_row(service, her)["fresh"]) for her in maids
    ):
        notes.append(f"Of {old} who are not listed, only values that are not live could be searched.")
    if held := {each for her in maids for each in values.held_back(her, is_search=bool(request.containing))}:
        notes.append(held_back_note(held))
    return extras, " ".join(notes)


def meant(
    service: Service, asker: Asker, request: methods.OneMaid | methods.Context | methods.Query
) -> Choice:
    owner = service.askers.owner_to_read(asker, request.owner)
    return service.chooser.pick(asker, request.maid, request.server, owner)


def one_maid(service: Service, asker: Asker, request: methods.OneMaid) -> MaidRow:
    her = meant(service, asker, request).her
    row = _row(service, her, service.contexts.freshness(her, service.contexts.layout(her.catalog).state))
    row["values"] = dict(her.maid.values)
    return row


def get_context(service: Service, asker: Asker, request: methods.Context) -> ContextText:
    context = service.contexts.read(meant(service, asker, request).her)
    context["text"] = context_block(context["text"])
    return context


def query(service: Service, asker: Asker, request: methods.Query) -> ContextText:
    her = meant(service, asker, request).her
    catalog = service.contexts.layout(her.catalog).merged
    try:
        category = find_category(request.category, catalog, service.config.aliases, any_category=True)
    except Invalid as error:
        raise NotFound(str(error), **error.data | {"kind": NotFound.kind}) from None
    return service.contexts.query(her, category)
