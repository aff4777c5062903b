"""Methods that read maids. Nothing here waits, or sends anything to a game."""

from itertools import chain

from bridge import methods
from bridge.agent.arguments import pick
from bridge.agent.context import context_block
from bridge.agent.tools import tool_schemas
from bridge.errors import Invalid, NotFound
from bridge.methods.results import ContextText, MaidRow, ToolSchema
from bridge.mirror.records import Freshness
from bridge.service.caller import Caller
from bridge.service.directory import MaidRecord
from bridge.service.service import Service


def maid_row(service: Service, her: MaidRecord, freshness: Freshness) -> MaidRow:
    row: MaidRow = {
        "id": her.id,
        "name": her.maid.name,
        "server": her.server,
        "owner": her.maid.owner,
        "present": her.departure is None,
        "owner_name": service.players.name(her.maid.owner),
        "fresh": freshness.fresh,
        "age": round(freshness.age, 3),
    }
    if gone := her.departure:
        row["left_reason"] = gone.reason
        row["left_at"] = round(service.events.now() - (her.link.mirror.clock() - gone.left_at), 3)
    if not freshness.fresh:
        row["why"] = freshness.why
    return row


@methods.Maids.handler
def _maids(service: Service, caller: Caller, request: methods.Maids) -> list[MaidRow]:
    service.directory.links(caller, request.server)
    owner = None if request.owner is None else service.players.uuid(request.owner)
    rows = []
    for her in service.directory.visible(caller, request.server, owner=owner):
        rows.append(row := maid_row(service, her, her.link.mirror.freshness(her.id, her.catalog.categories)))
        if request.keys is not None:
            row["values"] = {key: her.maid.values[key] for key in request.keys if key in her.maid.values}
    return rows


@methods.OneMaid.handler
def _maid(service: Service, caller: Caller, request: methods.OneMaid) -> MaidRow:
    her = service.directory.resolve(caller, request.maid, request.server)
    row = maid_row(service, her, service.contexts.freshness(her, her.catalog.categories))
    row["values"] = dict(her.maid.values)
    return row


@methods.Context.handler
def _context(service: Service, caller: Caller, request: methods.Context) -> ContextText:
    her = service.directory.resolve(caller, request.maid, request.server)
    context = service.contexts.read(her)
    context["text"] = context_block(context["text"])
    return context


@methods.Query.handler
def _query(service: Service, caller: Caller, request: methods.Query) -> ContextText:
    her = service.directory.resolve(caller, request.maid, request.server)
    try:
        category = pick(request.category, service.contexts.layout(her.catalog).categories, "category")
    except Invalid as error:
        raise NotFound(str(error), choices=error.data["choices"]) from None
    return service.contexts.read(her, category)


@methods.Tools.handler
def _tools(service: Service, caller: Caller, request: methods.Tools) -> list[ToolSchema]:
    directory = service.directory
    if request.maid is not None:
        catalogs = [directory.resolve(caller, request.maid, request.server).catalog]
    else:
        live = [link.mirror.catalog for link in directory.links(caller)]
        saved = (her.catalog for her in directory.visible(caller, departed_only=True))
        distinct = {
            id(each): each for each in chain(live, saved) if each.categories or each.tasks or each.tools
        }
        catalogs = list(distinct.values())
    return tool_schemas([service.contexts.layout(catalog).merged for catalog in catalogs])
