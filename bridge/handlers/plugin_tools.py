"""Plugins' tools: which are offered, who may run one, and what its caller is told.

A tool is given only maids for whom its caller has the right that the tool needs.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import islice
from typing import Any

from bridge.access.rights import Action
from bridge.base.errors import Forbidden, Invalid
from bridge.base.methods import CallResult
from bridge.base.text import cut, defuse
from bridge.chat.confirmations import ModelRequest
from bridge.game.link.session import Outcome
from bridge.game.schemas.arguments import check_call
from bridge.handlers.maids import maids_that_fit
from bridge.handlers.service import Service
from bridge.maids.asker import Asker
from bridge.maids.chooser import Choice
from bridge.maids.directory import MaidRecord
from bridge.maids.tools.ignored_keys import check_ignored_keys
from bridge.plugins import AgentCtx
from bridge.plugins.runner import PluginFailed
from protocol.codes import Code
from protocol.messages import Catalog, Tool

MAX_MAIDS = 100
MAX_TEXT = 8000
NO_GAME = Catalog()


def is_one(service: Service, tool: Tool) -> bool:
    """Whether a tool from a layout's catalog is a plugin's."""
    added = service.host.tools.get(tool.name)
    return added is not None and added[1].declared is tool


def find(service: Service, given: str, catalogs: Sequence[Catalog]) -> str | None:
    """The name of the plugin's tool that is meant, unless one of these games has a tool that fits."""
    if not service.host.tools:
        return None
    name = None
    for tool in service.contexts.tools_meant(given, catalogs or [NO_GAME]):
        if isinstance(tool, Invalid) or not is_one(service, tool):
            return None
        name = tool.name
    return name


def maids_for(
    service: Service, asker: Asker, server: str | None, of: str | None, name: str
) -> list[MaidRecord]:
    """The maids that a tool gets when none is named. Raises `Forbidden` if the asker may not run it."""
    caller, is_command = asker.caller, not service.host.tools[name][1].read_only
    if is_command:
        caller.need_control()
    maids: Iterable[MaidRecord] = maids_that_fit(service, asker, of, server)
    if is_command:
        maids = (her for her in maids if service.rights.may(asker, Action.COMMAND, her))
    found = list(islice(maids, MAX_MAIDS))
    if found or not is_command or _commands_everyone(service, asker):
        return found
    if asker.chat_key is None or asker.item:
        raise Forbidden(f"only a maid's owner may run {name}", reason="not_owner")
    if not service.bindings.of_chat(asker.chat_key):
        raise Forbidden(f"this chat is not bound to any maid, so it may not run {name}", reason="not_bound")
    problem = f"this chat has read access only, so only the owner of one of its maids may run {name}"
    raise Forbidden(problem, reason="not_owner")


def _commands_everyone(service: Service, asker: Asker) -> bool:
    """Such an asker may run a tool even while there is no maid to give it."""
    if asker.chat_key is None or asker.item:
        return not asker.is_somebody
    return any(each.access == "control" for each in service.bindings.of_chat(asker.chat_key).values())


async def run(
    service: Service,
    asker: Asker,
    name: str,
    args: Mapping[str, Any],
    timeout: float | None,
    maids: Sequence[MaidRecord],
    model: ModelRequest | None = None,
    choice: Choice | None = None,
) -> CallResult:
    """`maids` are from `maids_for`, or else just the one of `choice`."""
    named = choice.her if choice else None
    runner, tool = service.host.tools[name]
    if named:
        service.rights.need(asker, Action.READ if tool.read_only else Action.COMMAND, named)
    if not tool.read_only:
        service.commands.charge(asker.caller)
    try:
        checked = check_call(tool.declared, args, None, service.config.aliases)
        ignored = {**(model.ignored if model else {}), **{key: args.get(key) for key in checked.ignored}}
        for each in [choice] if choice else () if tool.read_only else map(Choice, maids):
            check_ignored_keys(service.players, asker.caller, each, ignored, command=not tool.read_only)
    except Invalid as problem:
        if named and not tool.read_only:
            service.commands.refuse(asker, named, name, args, Outcome(Code.INVALID))
        return {"code": Code.INVALID, "text": str(problem), "problem": problem.data}
    if model and not tool.read_only and any(service.rights.can_be_steered(asker, her) for her in maids):
        about = (
            service.chooser.result_for(choice, Code.OK, "") if choice else CallResult(code=Code.OK, text="")
        )
        return model.hold(name, checked.args, maids, about)
    chat_key = asker.caller.chat_prefix + (asker.chat or "")
    ctx = AgentCtx(chat_key, tuple(map(service.contexts.for_plugins, maids)))

    async def work() -> Outcome:
        # The function gets its own copy, since the arguments are also recorded and returned.
        function = partial(tool.function, ctx, **deepcopy(checked.args))
        seconds, hold = timeout or service.config.timeout, service.config.plugins.timeout
        try:
            text = await runner.run_for_text(f"tool {name}", function, seconds, hold)
        except PluginFailed as failure:
            # Its own text may name the plugin's files and secrets, so only the admin gets that.
            if not failure.started:
                return Outcome(Code.BUSY, "Not run: too many earlier calls of this plugin have not ended.")
            effect = "" if tool.read_only else " It may have done some or all of its work."
            return Outcome(
                Code.UNKNOWN, f"The tool failed or took too long; the bridge's log says why.{effect}"
            )
        return Outcome(Code.OK, defuse(cut(text, MAX_TEXT)) if text.strip() else "Done")

    outcome = await (
        work() if tool.read_only else service.commands.run_here(asker, named, name, checked.args, work)
    )
    text = "\n".join(filter(None, [outcome.text, checked.note]))
    return {"code": outcome.code, "text": text, "args": checked.args}
