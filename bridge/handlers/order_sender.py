"""Sends an order that is due as its giver's request, so its arguments and his rights are judged anew."""

from typing import Any

from attrs import evolve

from bridge.base import methods
from bridge.base.errors import Forbidden, MaidlinkError, NotFound
from bridge.base.methods import CallResult
from bridge.handlers.calls import call
from bridge.handlers.orders import action_for
from bridge.handlers.say import say
from bridge.handlers.service import Service
from bridge.maids.caller import SOCKET
from bridge.maids.tools.outcomes import error_as_result
from bridge.orders.book import Order
from protocol.messages import SAY


async def send_order(service: Service, order: Order) -> CallResult:
    giver = order.giver
    params: dict[str, Any] = {"maid": order.maid, "server": order.server, "chat": giver.chat}
    params |= {
        "player": None if giver.account else giver.player,
        "account": giver.account,
        "private": giver.private,
    }
    request = methods.Call(tool=order.tool, args=order.args, **params)
    try:
        if not (caller := service.client_of(giver.client) if giver.client else SOCKET):
            raise Forbidden("its client has left the config")
        # It was charged when it was given. Charged again, a dawn would use up the rate of a whole bot.
        asker = service.askers.of(evolve(caller, commands_per_second=None), request)
        her = service.chooser.pick(asker, order.maid, order.server, None).her
        service.rights.need(asker, action_for(order.tool), her)  # To have her voice is not enough.
        if order.tool == SAY:
            return await say(service, asker, methods.Say(text=order.args["text"], **params))
        return await call(service, asker, request)
    except (Forbidden, NotFound):
        # Their words may name other maids, and every reader of her entries gets these.
        return error_as_result(Forbidden("its giver may no longer order this"))
    except MaidlinkError as error:
        return error_as_result(error)
