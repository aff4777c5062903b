"""The method that lists the tools."""

from bridge import methods
from bridge.maids.caller import Asker, Caller
from bridge.maids.handlers import maids_that_fit
from bridge.methods.results import ToolSchema
from bridge.schemas.catalog import tool_schemas
from bridge.schemas.portable import portable_schemas
from bridge.service.service import Service
from bridge.tools.handlers import plugin_tools
from protocol.messages import Catalog


def catalogs_in_reach(
    service: Service, caller: Caller, chat: str | None, server: str | None
) -> list[Catalog]:
    """Those of a chat's maids, or with no chat all that the caller sees."""
    if chat is None:
        return service.directory.catalogs(caller, server)
    maids = maids_that_fit(service, caller, chat, None, server)
    return list({id(her.catalog): her.catalog for her in maids}.values())


def list_tools(service: Service, caller: Caller, request: methods.Tools) -> list[ToolSchema]:
    if request.maid is not None:
        catalogs = [service.chooser.choose(Asker(caller, request.chat), request.maid, request.server).catalog]
    else:
        catalogs = catalogs_in_reach(service, caller, request.chat, request.server)
    merged = [service.contexts.layout(catalog).merged for catalog in catalogs]
    of_games = portable_schemas(merged) if request.portable else tool_schemas(merged)
    return of_games + plugin_tools.schemas(service, catalogs, portable=bool(request.portable))
