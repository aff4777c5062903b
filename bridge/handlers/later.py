"""Runs what has waited, for its time or its owner's word. Its arguments and his rights are judged anew."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from bridge.access.rights import action_for
from bridge.base import methods
from bridge.base.errors import Forbidden, MaidlinkError, NotFound
from bridge.base.methods import CallResult
from bridge.chat.confirmations import Held
from bridge.handlers import plugin_tools
from bridge.handlers.calls import call
from bridge.handlers.say import say
from bridge.handlers.service import Service
from bridge.maids.asker import Asker
from bridge.maids.caller import SOCKET
from bridge.maids.tools.outcomes import error_as_result
from bridge.orders.book import Order
from protocol.messages import SAY


async def send_order(service: Service, order: Order) -> CallResult:
    giver = order.giver
    player = None if giver.account else giver.player
    request = methods.Call(
        tool=order.tool, chat=giver.chat, player=player, account=giver.account, private=giver.private
    )
    try:
        if not (caller := service.client_of(giver.client) if giver.client else SOCKET):
            raise Forbidden("its client has left the config")
        # It was charged when it was given. Charged again, a dawn would use up the rate of a whole bot.
        asker = service.askers.of(evolve(caller, commands_per_second=None), request)
        her = service.chooser.pick(asker, order.maid, order.server, None).her
        service.rights.need(asker, action_for(order.tool), her)  # To have her voice is not enough.
        return await _run(service, asker, order.tool, order.args, maid=order.maid, server=order.server)
    except (Forbidden, NotFound):
        # Their words may name other maids, and every reader of her entries gets these.
        return error_as_result(Forbidden("its giver may no longer order this"))
    except MaidlinkError as error:
        return error_as_result(error)


async def run_held(service: Service, owner: Asker, held: Held) -> CallResult:
    if "id" in (about := held.result):
        params = {"maid": about["id"], "server": about["server"], "when": about.get("when")}
        return await _run(service, owner, held.tool, held.args, **params)
    # It is a plugin's tool, and gets those of the same maids whom he may still command.
    his = plugin_tools.maids_for(service, owner, None, None, held.tool)
    if not (maids := [her for her in his if her.key in held.names]):
        raise Forbidden(f"only a maid's owner may run {held.tool}", reason="not_owner")
    return await plugin_tools.run(service, owner, held.tool, held.args, None, maids)


async def _run(
    service: Service, asker: Asker, tool: str, args: Mapping[str, Any], **params: Any
) -> CallResult:
    if tool == SAY:
        return await say(service, asker, methods.Say(text=args["text"], **params))
    return await call(service, asker, methods.Call(tool=tool, args=dict(args), **params))
