"""The method that lists the tools."""

from collections.abc import Sequence

from bridge.base import methods
from bridge.base.methods import ToolSchema
from bridge.game.schemas.catalog import ListedTool, Maker
from bridge.game.schemas.portable import tools_of_games, within_limit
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
    tools = tools_for(service, catalogs, portable=bool(request.portable))
    return [_schema(tool) for tool in (within_limit(tools) if request.portable else tools)]


def tools_for(service: Service, catalogs: Sequence[Catalog], *, portable: bool) -> list[ListedTool]:
    """The games' tools, and those of the plugins' whose names the games leave free."""
    merged = [service.contexts.layout(catalog).merged for catalog in catalogs]
    return tools_of_games(merged, portable=portable) + [
        tool.portable if portable else tool.listed
        for name, (_, tool) in service.host.tools.items()
        if plugin_tools.find(service, name, catalogs)
    ]


def _schema(tool: ListedTool) -> ToolSchema:
    schema = ToolSchema(name=tool.name, description=tool.description, parameters=tool.parameters)
    if tool.maker is Maker.PLUGIN:
        schema["read_only"] = tool.read_only
    return schema
