"""From a request to its method's code. Both functions raise only `MaidlinkError`."""

import logging
from collections.abc import Mapping
from functools import partial
from types import CoroutineType
from typing import Any, TypeVar

from bridge.base import methods
from bridge.base.errors import MaidlinkError
from bridge.base.methods import METHODS
from bridge.base.methods.declare import Method
from bridge.handlers import (
    bind,
    bots,
    calls,
    confirm,
    forget,
    journal,
    listing,
    maids,
    model,
    orders,
    outbox,
    pair,
    report,
    say,
    status,
    turn,
)
from bridge.handlers.chat_command import chat_command
from bridge.handlers.later import send_order
from bridge.handlers.service import Service
from bridge.maids.caller import Caller

log = logging.getLogger(__name__)

R = TypeVar("R")

HANDLERS = dict(
    [
        methods.Maids.handled_by(maids.list_maids),
        methods.Roster.handled_by(maids.get_roster),
        methods.OneMaid.handled_by(maids.one_maid),
        methods.Context.handled_by(maids.get_context),
        methods.Query.handled_by(maids.query),
        methods.Tools.handled_by(listing.list_tools),
        methods.Call.handled_by(calls.call),
        methods.CallMany.handled_by(calls.call_many),
        methods.ModelTools.handled_by(model.model_tools),
        methods.ModelCall.handled_by(model.model_call),
        methods.Orders.handled_by(orders.list_orders),
        methods.Cancel.handled_by(orders.cancel),
        methods.Confirm.handled_by(confirm.confirm),
        methods.Pair.handled_by(pair.pair),
        methods.Unpair.handled_by(pair.unpair),
        methods.Pairings.handled_by(pair.list_pairings),
        methods.Bind.handled_by(bind.bind),
        methods.Unbind.handled_by(bind.unbind),
        methods.Bindings.handled_by(bind.list_bindings),
        methods.ChatCommand.handled_by(lambda *given: chat_command(perform, *given)),
        methods.Say.handled_by(say.say),
        methods.Decline.handled_by(say.decline),
        methods.Turn.handled_by(turn.turn),
        methods.Wake.handled_by(turn.wake),
        methods.History.handled_by(journal.get_history),
        methods.Report.handled_by(report.report),
        methods.Forget.handled_by(forget.forget),
        methods.Tail.handled_by(journal.tail),
        methods.Introduce.handled_by(bots.introduce),
        methods.ChatSettings.handled_by(bots.chat_settings),
        methods.Outbox.handled_by(outbox.follow),
        methods.Delivered.handled_by(outbox.delivered),
        methods.Retold.handled_by(outbox.retold),
        methods.Help.handled_by(status.list_methods),
        methods.Status.handled_by(status.get_status),
        methods.Resync.handled_by(status.resync),
        methods.Stop.handled_by(status.stop),
        methods.Reload.handled_by(status.reload),
        methods.Plugins.handled_by(status.list_plugins),
        methods.Watch.handled_by(status.watch),
        methods.Trace.handled_by(status.trace),
    ]
)


async def perform(service: Service, caller: Caller, request: Method[R]) -> R:
    """Run a request whose params are known to be sound."""
    try:
        started = HANDLERS[type(request)](service, service.askers.of(caller, request), request)
        result: R = await started if type(started) is CoroutineType else started
    except MaidlinkError as error:
        service.chats.explain(error, caller, getattr(request, "chat", None))
        raise
    except Exception as error:
        log.exception("internal error in %s", request.name)
        raise MaidlinkError(f"internal error in {request.name}; the daemon's log has more") from error
    return result


async def run_service(service: Service) -> None:
    """All the work that no request starts. Begin it once every server's maids have been restored."""
    await service.run(partial(send_order, service))


async def dispatch(service: Service, caller: Caller, method: str, params: Mapping[str, Any]) -> Any:
    """Check params from outside against a method in `METHODS`, and run it."""
    return await perform(service, caller, METHODS[method].parse(params))
