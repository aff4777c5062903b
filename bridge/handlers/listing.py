"""The method that lists the tools."""

from bridge.base import methods
from bridge.base.methods.results import ToolSchema
from bridge.game.schemas.catalog import tool_schemas
from bridge.game.schemas.portable import portable_schemas, within_limit
from bridge.handlers import plugin_tools
from bridge.handlers.maids import maids_that_fit
from bridge.handlers.service import Service
from bridge.maids.asker import Asker
from protocol.messages import Catalog


def catalogs_in_reach(
    service: Service, asker: Asker, server: str | None, owner: str | None = None
) -> list[Catalog]:
    """Those of a chat's or an owner's maids, or else all that the caller sees."""
    if asker.chat is None and owner is None:
        return service.directory.catalogs(asker.caller, server)
    maids = maids_that_fit(service, asker, owner, server)
    return list({id(her.catalog): her.catalog for her in maids}.values())


def list_tools(service: Service, asker: Asker, request: methods.Tools) -> list[ToolSchema]:
    if request.maid is not None:
        catalogs = [service.chooser.pick(asker, request.maid, request.server, request.owner).her.catalog]
    else:
        catalogs = catalogs_in_reach(service, asker, request.server, request.owner)
    merged = [service.contexts.layout(catalog).merged for catalog in catalogs]
    of_games = portable_schemas(merged) if request.portable else tool_schemas(merged)
    tools = of_games + plugin_tools.schemas(service, catalogs, portable=bool(request.portable))
    return within_limit(tools) if request.portable else tools
