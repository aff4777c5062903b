"""The methods for an agent's model: the tools to offer it, and its calls of them, answered in words."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bridge.base import methods
from bridge.base.errors import Forbidden, Invalid, MaidlinkError
from bridge.base.jsontext import dumps
from bridge.base.methods.results import CallResult, ModelAnswer, OfferedTool, ToolSchema
from bridge.base.text import inline, listed, parse_duration
from bridge.game.schemas.arguments import check_arguments, find_tool
from bridge.game.schemas.catalog import properties_of
from bridge.game.schemas.choices import loosen
from bridge.handlers.calls import call, call_many
from bridge.handlers.journal import get_history
from bridge.handlers.listing import catalogs_in_reach, list_tools
from bridge.handlers.maids import get_roster, maids_that_fit
from bridge.handlers.say import say
from bridge.handlers.service import Service
from bridge.maids.caller import Asker, Caller
from bridge.maids.context_text import context_block
from bridge.maids.tools import offered
from bridge.maids.tools.brief import brief_tools
from protocol.codes import ACTED
from protocol.messages import QUERY_CONTEXT

MAX_LISTED = 200

Answer = tuple[str, bool]  # The text for the model, and whether it tells of a failure.


def model_tools(service: Service, caller: Caller, request: methods.ModelTools) -> list[OfferedTool]:
    read_only = bool(request.read_only) or not caller.control
    tools = offered.offered_tools(_of_games(service, caller, request.chat), read_only=read_only)
    return brief_tools(tools) if request.brief else tools


def _of_games(service: Service, caller: Caller, chat: str | None) -> list[ToolSchema]:
    return list_tools(service, caller, methods.Tools(portable=True, chat=chat))


async def model_call(service: Service, caller: Caller, request: methods.ModelCall) -> ModelAnswer:
    """A refusal is an answer too, since the model can often mend its call."""
    tools = offered.tools_by_name(_of_games(service, caller, request.chat))
    tool = tools.get(request.tool)
    try:
        reads = request.tool == QUERY_CONTEXT or (tool is not None and offered.only_reads(tool))
        if (request.read_only or not caller.control) and not reads:
            raise Forbidden("this connection has read access only")
        if tool is not None and tool is offered.OWN.get(request.tool):
            text, failed = await _call_own(service, caller, request, tool)
        else:
            text, failed = await _call_game(service, caller, request, list(tools))
    except MaidlinkError as error:
        service.chats.explain(error, caller, request.chat)
        text, failed = str(error), True
    return {"text": text, "failed": failed}


async def _call_game(
    service: Service, caller: Caller, request: methods.ModelCall, names: list[str]
) -> Answer:
    args, found = dict(request.args or {}), []
    for catalog in catalogs_in_reach(service, caller, request.chat, None):
        with suppress(Invalid):
            found.append(find_tool(request.tool, service.contexts.layout(catalog).callable))
    # The maid is meant by these keys, however they are spelt, unless the tool has such an argument itself.
    ours = {"maid", "owner"} - {loosen(key) for tool in found for key in properties_of(tool.parameters)}
    about_her = {key: args.pop(key) for key in list(args) if key == "maid" or loosen(key) in ours}
    who = check_arguments(offered.GET_CONTEXT["parameters"], about_her).args
    params = {"tool": request.tool, "args": args, "chat": request.chat, "player": request.player}
    result = await call(service, caller, methods.Call.parse(params | who))
    if not found and result.get("problem", {}).get("argument") == "tool":
        problem = result["text"].partition(" Valid choices: ")[0]  # Those are only the game's.
        result["text"] = f"{problem} Valid choices: {listed(names, 128)}"
    return _outcome(result)


async def _call_own(service: Service, caller: Caller, request: methods.ModelCall, tool: ToolSchema) -> Answer:
    given = _mend_common_mistakes(tool, request.args or {})
    checked = check_arguments(tool["parameters"], given)
    ignored = {key: given.get(key) for key in checked.ignored}
    args, failed = checked.args | {"chat": request.chat}, False
    with_player = args | {"player": request.player}
    if tool is offered.LIST_MAIDS:
        text = _listing(service, caller, request.chat)
    elif tool is offered.GET_CONTEXT:
        text = _context(service, caller, methods.Context.parse({"maid": ""} | with_player))
    elif tool is offered.GET_ROSTER:
        text = get_roster(service, caller, methods.Roster.parse(args), request.player)["text"]
    elif tool is offered.GET_HISTORY:
        text = (await get_history(service, caller, methods.History.parse(with_player)))["text"]
    elif tool is offered.COMMAND_MAIDS:
        if not (args.get("maids") or args.get("owner")):
            raise Invalid("Give maids, or owner for all of a player's maids. get_roster lists both.")
        many = methods.CallMany.parse(with_player | {"maids": args.get("maids") or None})
        result = await call_many(service, caller, many, ignored)
        text = "\n".join([result["text"], *_whom(result["results"])])
        failed = not any(each["code"] in ACTED for each in result["results"])
    else:
        return _outcome(await say(service, caller, methods.Say.parse(with_player), ignored), checked.note)
    return "\n".join(filter(None, [text, checked.note])), failed


def _mend_common_mistakes(tool: ToolSchema, arguments: dict[str, Any]) -> dict[str, Any]:
    """Mend what models do to our own tools, beyond what a schema can tell."""
    arguments = dict(arguments)
    if tool is offered.GET_HISTORY and isinstance(within := arguments.get("within"), str):
        with suppress(ValueError):
            arguments["within"] = parse_duration(within)
    if tool is offered.COMMAND_MAIDS:
        if arguments.get("maid") and not arguments.get("maids"):
            arguments["maids"] = arguments.pop("maid")
        declared = set(map(loosen, properties_of(tool["parameters"])))
        beside = [key for key in arguments if loosen(key) not in declared]
        if beside and not arguments.get("args"):  # The tool's arguments were written beside ours.
            arguments["args"] = {key: arguments.pop(key) for key in beside}
    return arguments


def _outcome(result: CallResult, note: str = "") -> Answer:
    acted = result["code"] in ACTED
    text = result["text"] if acted else f"{result['code']}: {result['text']}"
    return "\n".join(filter(None, [text, note, *_whom([result])])), not acted


def _whom(results: Sequence[CallResult]) -> list[str]:
    chosen = [each["chosen"] for each in results if "chosen" in each]
    return [f"Several maids fitted. This went to {', '.join(chosen)}."] if chosen else []


def _context(service: Service, caller: Caller, request: methods.Context) -> str:
    asker = Asker(caller, request.chat, request.player)
    her, among_several = service.chooser.pick(asker, request.maid, request.server, request.owner)
    text = context_block(service.contexts.read(her)["text"]) or "She has no context."
    return (
        f"{text}\nSeveral maids fitted. This is {service.chooser.describe(her)}." if among_several else text
    )


def _listing(service: Service, caller: Caller, chat: str | None) -> str:
    maids = sorted(maids_that_fit(service, caller, chat, None, None), key=lambda her: bool(her.departure))
    rows = [
        {
            "id": her.id,
            "server": her.server,
            "present": not her.departure,
            "fresh": her.link.mirror.freshness(her.id, service.contexts.layout(her.catalog).state).fresh,
            "name": inline(her.maid.name, 100),
            "owner": inline(service.players.owner_name(her.maid) or her.maid.owner or "", 100),
        }
        for her in maids[:MAX_LISTED]
    ]
    more = len(maids) - len(rows)
    return dumps(rows) + (f"\n{more} more are not listed; ask for them by name." if more else "")
