"""Methods that run a tool."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

import trio

from bridge.access.rights import Action, action_for
from bridge.base import methods
from bridge.base.errors import Ambiguous, Forbidden, Invalid, NotFound, RateLimited
from bridge.base.methods import CallManyResult, CallResult
from bridge.base.when import is_at_once
from bridge.base.when import parse as parse_when
from bridge.chat.confirmations import ModelRequest, can_be_undone
from bridge.game.link.session import Outcome
from bridge.game.schemas.arguments import check_call, find_tool
from bridge.game.schemas.choices import loosen
from bridge.game.schemas.game_words import is_from_add_on
from bridge.handlers import orders, plugin_tools
from bridge.handlers.listing import catalogs_in_reach
from bridge.handlers.maids import maids_that_fit
from bridge.handlers.service import Service
from bridge.maids.asker import Asker
from bridge.maids.caller import Caller
from bridge.maids.chooser import Choice
from bridge.maids.naming import Handles
from bridge.maids.tools.ignored_keys import check_ignored_keys
from bridge.maids.tools.outcomes import error_as_result, outcome_text
from protocol.codes import ACCEPTED, Code
from protocol.messages import DECLINE, QUERY_CONTEXT, SAY, Catalog, Tool


async def call(
    service: Service, asker: Asker, request: methods.Call, model: ModelRequest | None = None
) -> CallResult:
    caller, tool = asker.caller, request.tool
    if request.maid:
        command = not _is_the_query(service, caller, tool)
        owner = request.owner if command else service.askers.owner_to_read(asker, request.owner)
        choice = service.chooser.pick(asker, request.maid, request.server, owner, command=command)
    elif service.host.tools and is_at_once(request.when) and (name := _plugins_tool(service, asker, request)):
        maids = plugin_tools.maids_for(service, asker, request.server, request.owner, name)
        return await plugin_tools.run(service, asker, name, request.args or {}, request.timeout, maids, model)
    else:
        try:
            choice = service.chooser.pick(asker, None, request.server, request.owner)
        except (Ambiguous, NotFound):
            if problem := _unknown_everywhere(service, caller, tool):  # Naming a maid would not help then.
                return {"code": Code.INVALID, "text": str(problem), "problem": problem.data}
            raise
    return await _run(service, asker, choice, request, model)


def _is_the_query(service: Service, caller: Caller, tool: str) -> bool:
    """Whether this name means `query_game_context` for every maid, and so commands nobody."""
    if tool == QUERY_CONTEXT:
        return True
    if "query" not in loosen(tool):  # This spares nearly every command the search.
        return False
    meant = service.contexts.tools_meant(tool, service.directory.catalogs(caller))
    return all(isinstance(each, Tool) and each.name == QUERY_CONTEXT for each in meant)


def _plugins_tool(service: Service, asker: Asker, request: methods.Call) -> str | None:
    """The name of the plugin's tool that a call without a maid means, if it means one."""
    catalogs = catalogs_in_reach(service, asker, request.server)
    return plugin_tools.find(service, request.tool, catalogs)


def _unknown_everywhere(service: Service, caller: Caller, tool: str) -> Invalid | None:
    problem = None
    for catalog in service.directory.catalogs(caller):
        try:
            _find(tool, service.contexts.layout(catalog).callable)
            return None
        except Invalid as error:
            problem = problem or error
    return problem


def _find(name: str, catalog: Catalog) -> Tool:
    tool = find_tool(name, catalog)
    # A catalog that lists them must not open a way around the rules of speech.
    if tool.name in (SAY, DECLINE):
        raise Invalid(f"{tool.name} is not a tool; use the method say", argument=None, choices=[])
    return tool


async def _run(
    service: Service,
    asker: Asker,
    choice: Choice,
    request: methods.Call | methods.CallMany,
    model: ModelRequest | None,
) -> CallResult:
    her, name, args, timeout = choice.her, request.tool, request.args or {}, request.timeout
    catalog = service.contexts.layout(her.catalog).callable
    result = service.chooser.result_for(choice, Code.OK, "")
    problem, note = None, ""
    try:
        tool = _find(name, catalog)
        name = tool.name
        when = None if request.when is None or is_at_once(request.when) else parse_when(request.when)
        is_a_plugins = name in service.host.tools and plugin_tools.is_one(service, tool)
        if is_a_plugins and not when:
            return result | await plugin_tools.run(service, asker, name, args, timeout, [her], model, choice)
        checked = check_call(tool, args, None if is_a_plugins else catalog, service.config.aliases)
        ignored = {**(model.ignored if model else {}), **{key: args.get(key) for key in checked.ignored}}
        check_ignored_keys(service.players, asker.caller, choice, ignored, command=name != QUERY_CONTEXT)
        args, note = checked.args, checked.note
        if when and name == QUERY_CONTEXT:
            raise Invalid("A query is answered at once. Leave when out.", argument="when", reason="bad_when")
        if when:
            return await orders.give(service, asker, choice, name, args, when, model)
    except Invalid as error:
        problem = error

    is_command = name != QUERY_CONTEXT  # Whether it goes to the game.
    action = action_for(name)
    service.rights.need(asker, action, her)
    is_steered = action == Action.COMMAND and not problem and service.rights.can_be_steered(asker, her)
    if model and is_steered and not can_be_undone(name, args):
        return model.hold(name, args, [her], result)
    if is_command:
        service.commands.charge(asker.caller)
    if problem:
        if is_command:
            service.commands.refuse(asker, her, name, args, Outcome(Code.INVALID))
        result["code"], result["text"], result["problem"] = Code.INVALID, str(problem), problem.data
    elif is_command:
        usual = service.config.add_on_timeout if is_from_add_on(name) else service.config.timeout
        outcome = await service.commands.send(asker, her, name, args, timeout or usual)
        result["code"], result["text"] = outcome.code, outcome_text(outcome.code, outcome.text, name, args)
        result["args"] = args
        if model and is_steered:
            model.note_done(name, result)
    else:
        result = {**result, **service.contexts.query(her, args["category_id"])}
    if note:
        result["text"] += f"\n{note}"
    return result


async def call_many(
    service: Service, asker: Asker, request: methods.CallMany, model: ModelRequest | None = None
) -> CallManyResult:
    choices = _maids_of(service, asker, request)
    maids = [choice.her for choice in choices]
    handles = Handles(service.chooser, asker.caller, maids)
    names = [handles.of(her) for her in maids]
    is_query = _is_the_query(service, asker.caller, request.tool)
    by_plugin = bool(plugin_tools.find(service, request.tool, [her.catalog for her in maids]))
    results = await run_together(
        [service.chooser.result_for(Choice(her), Code.OK, "") for her in maids],
        [partial(_run, service, asker, choice, request, model) for choice in choices],
    )
    return {"text": summary(names, results, by_plugin, is_query), "results": results}


async def run_together(
    about: Sequence[CallResult], calls: Sequence[Callable[[], Awaitable[CallResult]]]
) -> list[CallResult]:
    """A call that is refused stops no other. Its item of `about` then says whom it was for."""
    results = list(about)

    async def run(number: int, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        try:
            results[number] = await calls[number]()
        except (Forbidden, RateLimited) as error:
            results[number] = about[number] | error_as_result(error)
        except NotFound as error:  # She has left his reach since the call was made.
            results[number] = about[number] | error_as_result(Forbidden(str(error)))

    async with trio.open_nursery() as nursery:
        for number in range(len(calls)):
            await nursery.start(run, number)  # In order, so that a client's rate cuts off the last.
    return results


def _maids_of(service: Service, asker: Asker, request: methods.CallMany) -> list[Choice]:
    if request.maids is None:
        if request.owner is None and asker.chat is None:
            raise Invalid("give at least one of maids, owner and chat")
        fitting = maids_that_fit(service, asker, request.owner, request.server)
        maids = [Choice(her) for her in fitting if not her.is_dead]
    else:
        if not all(name.strip() and len(name) <= methods.MAX_NAME for name in request.maids):
            raise Invalid(f"each name in maids must have from 1 to {methods.MAX_NAME} characters")
        command = not _is_the_query(service, asker.caller, request.tool)
        named = (_named(service, asker, request, name, command) for name in request.maids)
        maids = list({choice.her.key: choice for choice in named if choice}.values())
    if not maids:
        raise NotFound("no living maid fits all that was given", candidates=[])
    if len(maids) > methods.MAX_MAIDS_IN_CALL:
        raise Invalid(f"{len(maids)} maids fit, and one call takes {methods.MAX_MAIDS_IN_CALL} at most")
    return maids


def _named(
    service: Service, asker: Asker, request: methods.CallMany, name: str, command: bool
) -> Choice | None:
    """None for a maid who is not the owner's, since the call is for those who fit all that was given."""
    try:
        return service.chooser.pick(asker, name, request.server, request.owner, command=command)
    except NotFound as error:
        if request.owner is None or "player" in error.data:
            raise
    with suppress(Ambiguous):
        service.chooser.pick(asker, name, request.server, None, command=command)  # Is she anybody's?
    return None


def summary(names: list[str], results: list[CallResult], by_plugin: bool, is_query: bool = False) -> str:
    """Maids with the same outcome share a line."""
    groups: dict[tuple[Code, str], list[str]] = {}
    for name, result in zip(names, results, strict=True):
        groups.setdefault((result["code"], result["text"]), []).append(name)
    if is_query and any(code == Code.OK for code, _ in groups):  # Its texts are lists of lines.
        return "\n".join(f"{', '.join(who)}:\n{text}" for (_, text), who in groups.items())
    acted = sum(result["code"] in ACCEPTED for result in results)
    lines = (
        f"- {', '.join(who)}: {code}: {' '.join(text.splitlines())}" for (code, text), who in groups.items()
    )
    actor = "The tool ran" if by_plugin else "The game acted"
    if any(result["code"] == Code.ORDERED for result in results):
        actor = "It is ordered"
    return "\n".join([f"{actor} for {acted} of {len(results)} maids.", *lines])
