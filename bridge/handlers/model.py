"""The methods for an agent's model: the tools to offer it, and its calls of them, answered in words."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bridge.access.rights import GREETING, Action, action_for
from bridge.base import methods
from bridge.base.errors import Forbidden, Invalid, MaidlinkError, NotFound
from bridge.base.jsontext import dumps
from bridge.base.methods import CallResult, ModelAnswer, OfferedTool
from bridge.base.text import inline, name_key, parse_span
from bridge.chat import brief, offered
from bridge.chat.confirmations import ModelRequest
from bridge.game.schemas.arguments import check_arguments, find_tool
from bridge.game.schemas.catalog import ListedTool, Maker, properties_of
from bridge.game.schemas.checker import UnknownChoice
from bridge.game.schemas.choices import loosen
from bridge.game.schemas.portable import portable_name
from bridge.handlers.calls import call, call_many
from bridge.handlers.confirm import tell_the_chat
from bridge.handlers.journal import get_history
from bridge.handlers.listing import catalogs_in_reach, tools_for
from bridge.handlers.maids import get_roster, maids_that_fit, meant
from bridge.handlers.orders import cancel, list_orders
from bridge.handlers.plugin_tools import NO_GAME
from bridge.handlers.report import report
from bridge.handlers.say import say
from bridge.handlers.service import Service
from bridge.maids import several
from bridge.maids.asker import Asker
from bridge.maids.context_text import context_block
from protocol.codes import ACCEPTED, ACTED, Code
from protocol.messages import QUERY_CONTEXT, Catalog, Tool

MAX_LISTED = 200
MAX_READ_APART = 10  # Maids whose context or history one call gives.
_ABOUT_THE_PAST = (offered.GET_HISTORY, offered.GET_REPORT)
_OUR_NAMES = Catalog(tools=tuple(Tool(name, "", {}) for name in offered.OWN))

Args = dict[str, Any]
Answer = tuple[str, bool]  # The text for the model, and whether it tells of a failure.


def model_tools(service: Service, asker: Asker, request: methods.ModelTools) -> list[OfferedTool]:
    if asker.item and asker.item.kind == GREETING:
        return []
    if request.brief and asker.chat is not None and not service.rights.maids(asker):
        return []
    read_only = bool(request.read_only) or not asker.caller.control
    others = tools_for(service, catalogs_in_reach(service, asker, None), portable=True)
    tools = offered.offered_tools(others, read_only=read_only)
    return [offered.with_hints(tool) for tool in (brief.brief_tools(tools) if request.brief else tools)]


async def model_call(service: Service, asker: Asker, request: methods.ModelCall) -> ModelAnswer:
    """A refusal is an answer too, since the model can often mend its call."""
    catalogs = catalogs_in_reach(service, asker, None)
    tools = offered.tools_by_name(tools_for(service, catalogs, portable=True))
    name, args, read_only = request.tool, request.args or {}, request.read_only or not asker.caller.control
    if name in (brief.READ, brief.COMMAND) and name not in tools:
        try:
            name, args = brief.unfold(name, args)
        except Invalid as error:
            return {"text": str(error), "failed": True}
    # A chat with no maid in reach has no game's tools. It should learn why, so its call goes on.
    if name not in tools and (catalogs or asker.chat is None):
        choices = [tool.name for tool in tools.values() if tool.read_only or not read_only]
        try:
            name = _name_meant(service, catalogs, name, choices)
        except Invalid as error:
            return {"text": f"{Code.INVALID}: {error}", "failed": True, "unknown_tool": True}
    tool, model = tools.get(portable_name(name)), ModelRequest(read_only=bool(read_only))
    try:
        if read_only and not (tool.read_only if tool else name == QUERY_CONTEXT):
            raise Forbidden("this connection has read access only")
        if tool and tool.maker is Maker.DAEMON:
            text, failed = await _call_own(service, asker, tool, args, model)
        else:
            text, failed = await _call_game(service, asker, catalogs, name, args, model)
        text = "\n".join(filter(None, [text, tell_the_chat(service, asker, model)]))
    except MaidlinkError as error:
        service.chats.explain(error, asker.caller, asker.chat)
        text, failed = str(error), True
    return {"text": text, "failed": failed}


def _name_meant(service: Service, catalogs: list[Catalog], given: str, choices: list[str]) -> str:
    """A misspelt name is forgiven if it can mean only one tool: a game's, a plugin's, or else one of ours."""
    meant = list(service.contexts.tools_meant(given, catalogs or [NO_GAME]))
    if isinstance(first := next((each for each in meant if isinstance(each, Tool)), meant[0]), Tool):
        return first.name
    if not isinstance(first, UnknownChoice):
        raise first
    with suppress(Invalid):
        return find_tool(given, _OUR_NAMES).name
    raise UnknownChoice("tool", given, choices, first.advice)


def _names(service: Service, asker: Asker, given: object, owner: object) -> list[str] | None:
    """The maids that `maid` names, if it is a list, "all" or "everyone". None if it means one at most."""
    names = several.names_in(given) or []
    if len(names) != 1:
        return names or None
    [name], of = names, owner if isinstance(owner, str) and owner.strip() else None
    if several.means_everyones(name) or several.means_his_own(name):
        maids = [her for her in maids_that_fit(service, asker, of, None) if not her.is_dead]
        if several.means_his_own(name) and not of and asker.identities:
            maids = [her for her in maids if asker.owns(her.world, her.owner)]
        elif several.means_his_own(name) and len({her.owner for her in maids}) > 1:
            raise Invalid('It is not known which player is asking. Give owner, or maid="everyone".')
        if not maids:
            raise NotFound("no living maid fits", candidates=[])
        return [f"{her.server}/{her.id}" for her in maids]
    if len(parts := several.split_list(name)) > 1:
        try:
            service.chooser.pick(asker, name, None, None)
        except NotFound:
            return parts
    return None


def _one_maid(args: Args) -> Args:
    """The same arguments, with a list of one name as that name, and "my maid" as none."""
    if (names := several.names_in(args.get("maid"))) is None:
        return args
    rest = {key: value for key, value in args.items() if key != "maid"}
    return rest | {"maid": names[0] if len(names) == 1 else names} if names else rest


async def _call_game(
    service: Service, asker: Asker, catalogs: list[Catalog], name: str, given: Args, model: ModelRequest
) -> Answer:
    args = dict(given)
    found = [each for each in service.contexts.tools_meant(name, catalogs) if isinstance(each, Tool)]
    # The maid is meant by these keys, however they are spelt, unless the tool has such an argument itself.
    ours = {"maid", "owner", "when"} - {
        loosen(key) for tool in found for key in properties_of(tool.parameters)
    }
    about_her = {key: args.pop(key) for key in list(args) if key == "maid" or loosen(key) in ours}
    only_reads = all(action_for(tool.name) == Action.READ for tool in found)
    if isinstance(owner := about_her.get("owner"), str) and only_reads:
        about_her["owner"] = service.askers.owner_to_read(asker, owner)
    params = {"tool": name, "args": args}
    for key in [key for key in about_her if loosen(key) == "when"]:
        params["when"] = about_her.pop(key)
    if found and (maids := _names(service, asker, about_her.get("maid"), about_her.get("owner"))):
        who = check_arguments(offered.GET_CONTEXT.parameters, about_her | {"maid": None}).args
        return await _call_many(service, asker, params | who | {"maids": maids}, model)
    who = check_arguments(offered.GET_CONTEXT.parameters, _one_maid(about_her)).args
    return _outcome(await call(service, asker, methods.Call.parse(params | who), model))


async def _call_many(service: Service, asker: Asker, params: Args, model: ModelRequest) -> Answer:
    result = await call_many(service, asker, methods.CallMany.parse(params), model)
    failed = not any(each["code"] in ACCEPTED for each in result["results"])
    return "\n".join([result["text"], *_advice(result["results"])]), failed


async def _call_own(
    service: Service, asker: Asker, tool: ListedTool, arguments: Args, model: ModelRequest
) -> Answer:
    given, maids = _mend_common_mistakes(tool, arguments), None
    if tool.read_only and isinstance(owner := given.get("owner"), str):
        given["owner"] = service.askers.owner_to_read(asker, owner)
    if tool in _ABOUT_THE_PAST and (whose := _whose_history(asker, given)) is not None:
        given = whose
    elif tool is offered.COMMAND_MAIDS or "maid" in properties_of(tool.parameters):
        key = "maids" if tool is offered.COMMAND_MAIDS else "maid"
        if maids := _names(service, asker, given.get(key), given.get("owner")):
            del given[key]
    checked = check_arguments(tool.parameters, _one_maid(given))
    model.ignored = {key: given.get(key) for key in checked.ignored}
    args, failed = checked.args, False
    apart = [args | {"maid": each} for each in maids] if maids else [args]
    if tool is offered.COMMAND_MAIDS:
        if not (maids or args.get("maids") or args.get("owner")):
            raise Invalid("Give maids, or owner for all of a player's maids. get_roster lists both.")
        many = args | {"maids": maids or args.get("maids") or None}
        text, failed = await _call_many(service, asker, many, model)
    elif len(apart) > MAX_READ_APART:
        raise Invalid(f"Name {MAX_READ_APART} maids at most. get_roster shows more at once.")
    elif tool is offered.LIST_MAIDS:
        text = _listing(service, asker)
    elif tool is offered.GET_CONTEXT:
        requests = (methods.Context.parse({"maid": ""} | each) for each in apart)
        text = "\n".join(_context(service, asker, each, len(apart) > 1) for each in requests)
    elif tool is offered.GET_ROSTER:
        text = get_roster(service, asker, methods.Roster.parse(args))["text"]
    elif tool is offered.GET_REPORT:
        reports = [await report(service, asker, methods.Report.parse(each)) for each in apart]
        text = "\n".join(each["text"] for each in reports)
    elif tool is offered.GET_ORDERS:
        listings = (list_orders(service, asker, methods.Orders.parse(each)) for each in apart)
        text = "\n".join(dict.fromkeys(each["text"] for each in listings))
    elif tool is offered.CANCEL_ORDER:
        cancelled = await cancel(service, asker, methods.Cancel.parse(args))
        model.cancelled, text = cancelled["orders"], cancelled["text"]
    elif tool is offered.GET_HISTORY:
        results = [await get_history(service, asker, methods.History.parse(each)) for each in apart]
        text = "\n".join(dict.fromkeys(each["text"] for each in results))
    elif len(apart) > 1:
        raise Invalid("Not sent: one maid speaks at a time. Name one.")
    else:
        return _outcome(await say(service, asker, methods.Say.parse(apart[0]), model), checked.note)
    return "\n".join(filter(None, [text, checked.note])), failed


def _whose_history(asker: Asker, given: Args) -> Args | None:
    """For "all" and "everyone" it goes by owner, so that it has the dead too."""
    if not isinstance(name := given.get("maid"), str):
        return None
    rest = {key: value for key, value in given.items() if key != "maid"}
    if several.means_his_own(name):
        return {"owner": asker.player} | rest if asker.identities and not rest.get("owner") else rest
    return rest if several.means_everyones(name) else None


def _mend_common_mistakes(tool: ListedTool, arguments: Args) -> Args:
    """Mend what models do to our own tools, beyond what a schema can tell."""
    arguments = dict(arguments)
    if tool in _ABOUT_THE_PAST and isinstance(within := arguments.get("within"), str):
        try:
            arguments["within"] = parse_span(within) if name_key(within) not in ("", "null") else None
        except ValueError as error:
            raise Invalid(f"Bad arguments: within: {error}.") from None
    if tool is offered.COMMAND_MAIDS:
        if arguments.get("maid") and not arguments.get("maids"):
            arguments["maids"] = arguments.pop("maid")
        declared = set(map(loosen, properties_of(tool.parameters)))
        beside = [key for key in arguments if loosen(key) not in declared]
        if beside and not arguments.get("args"):  # The tool's arguments were written beside ours.
            arguments["args"] = {key: arguments.pop(key) for key in beside}
    return arguments


def _outcome(result: CallResult, note: str = "") -> Answer:
    text = result["text"] if result["code"] in ACTED else f"{result['code']}: {result['text']}"
    return "\n".join(filter(None, [text, note, *_advice([result])])), result["code"] not in ACCEPTED


def _advice(results: Sequence[CallResult]) -> list[str]:
    chosen = [each["chosen"] for each in results if "chosen" in each]
    lines = [f"Several maids fitted. This went to {', '.join(chosen)}."] if chosen else []
    if any(each["code"] == Code.OFFLINE and "id" in each for each in results):
        lines.append('If he wants it done once she is back, send it again with when="loaded".')
    return lines


def _context(service: Service, asker: Asker, request: methods.Context, with_name: bool) -> str:
    her, among_several = meant(service, asker, request)
    text = context_block(service.contexts.read(her)["text"]) or "She has no context."
    if among_several:
        return f"{text}\nSeveral maids fitted. This is {service.chooser.describe(her)}."
    return f"{service.chooser.describe(her)}:\n{text}" if with_name else text


def _listing(service: Service, asker: Asker) -> str:
    maids = sorted(service.rights.maids(asker), key=lambda her: bool(her.departure))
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
