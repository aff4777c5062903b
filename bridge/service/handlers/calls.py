"""Methods that run a tool."""

from contextlib import suppress

from bridge import methods
from bridge.agent.arguments import pick
from bridge.agent.tools import on_demand
from bridge.errors import Invalid
from bridge.methods.results import CallResult
from bridge.service.caller import Caller
from bridge.service.commands import tool_name
from bridge.service.service import Service
from protocol.codes import Code
from protocol.messages import QUERY_CONTEXT


@methods.Call.handler
async def _call(service: Service, caller: Caller, request: methods.Call) -> CallResult:
    """A command is queued before the first checkpoint, so commands keep the order of the calls."""
    her = service.directory.resolve(caller, request.maid, request.server)
    tool, args = request.tool, request.args or {}
    with suppress(Invalid):  # `run` makes that the outcome.
        tool = tool_name(tool, her.catalog)
    acts = tool != QUERY_CONTEXT
    if acts:
        caller.need_control()
    service.chats.authorize(caller, her, request.chat, request.player, acts)
    if acts:
        service.commands.charge(caller)
        return await service.commands.run(caller, her, tool, args, request.timeout or service.config.timeout)
    offered = [category.id for category in on_demand(service.contexts.layout(her.catalog).merged.categories)]
    try:
        category = pick(args.get("category_id"), offered, "category_id")
    except Invalid as error:
        return {"code": Code.INVALID, "text": str(error)}
    return {"code": Code.OK, **service.contexts.read(her, category)}
