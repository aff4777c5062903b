"""Sends an order that is due as its giver's request, so its arguments and his rights are judged anew."""

from typing import Any

from bridge.base import methods
from bridge.base.errors import Forbidden, Invalid, MaidlinkError, NotFound, RateLimited
from bridge.base.methods.results import CallResult
from bridge.handlers.calls import call
from bridge.handlers.orders import action_for
from bridge.handlers.say import say
from bridge.handlers.service import Service
from bridge.maids.caller import SOCKET
from bridge.orders.book import Order
from protocol.codes import Code
from protocol.messages import SAY


async def send_order(service: Service, order: Order) -> CallResult:
    giver = order.giver
    params: dict[str, Any] = {"maid": order.maid, "server": order.server, "chat": giver.chat}
    params |= {"player": giver.player, "account": giver.account, "private": giver.private}
    request = methods.Call(tool=order.tool, args=order.args, **params)
    try:
        if not (caller := service.client_of(giver.client) if giver.client else SOCKET):
            raise Forbidden("its client has left the config")
        asker = service.askers.of(caller, request)
        her = service.chooser.pick(asker, order.maid, order.server, None).her
        service.rights.need(asker, action_for(order.tool), her)  # To have her voice is not enough.
        if order.tool == SAY:
            return await say(service, asker, methods.Say(text=order.args["text"], **params))
        return await call(service, asker, request)
    except MaidlinkError as error:
        codes = {
            RateLimited: Code.BUSY,
            Forbidden: Code.FORBIDDEN,
            NotFound: Code.FORBIDDEN,
            Invalid: Code.INVALID,
        }
        return {"code": codes.get(type(error), Code.UNKNOWN), "text": f"Not sent: {error}."}
