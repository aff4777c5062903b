"""Waits for a mod to dial in, and checks it."""

from functools import partial

import trio
from websockets.http11 import Request

from bridge.app.check.endpoint import CHECKS, in_words
from bridge.app.check.report import Report
from bridge.base.config.address import Address
from bridge.base.config.tls import ServerTls
from bridge.base.dialects import NATIVE
from bridge.base.errors import LinkError, Unavailable, first_leaf
from bridge.base.text import hide_token
from bridge.game.transport.accept import (
    Dialled,
    authorization,
    bearer_is,
    bound_address,
    open_listeners,
    serve_websockets,
)
from bridge.game.transport.wire import Wire
from protocol.errors import ProtocolError
from protocol.limits import CLOSE_GOING_AWAY

DIAL_WITHIN = 60.0


async def check_dialler(address: Address, token: str, tls: ServerTls | None, report: Report) -> None:
    try:
        listeners = await open_listeners(address)
    except Unavailable as error:
        report.add("FAIL", f"{error}. If the daemon listens there, stop it for this check")
        return
    report.show(f"Waiting {DIAL_WITHIN:.0f} s for a mod to dial {bound_address(listeners)} ...")
    refused = False
    dialled = trio.Event()

    def admit(request: Request) -> bool:
        nonlocal refused
        right = bearer_is(authorization(request), token)
        if not right and not refused:
            refused = True
            report.add("warn", "a mod dialled with another token, and got HTTP 401")
        return right and not dialled.is_set()

    async def test(wire: Wire, how: Dialled) -> None:
        if dialled.is_set():  # Two handshakes overlapped.
            return
        dialled.set()
        path = hide_token(how.request.path.partition("?")[0], token)
        report.add("ok", f"a mod dialled {path} with the token")
        try:
            await CHECKS[NATIVE.name](wire, report).run()
            await wire.close(CLOSE_GOING_AWAY, "the check is over")
        except* (LinkError, ProtocolError) as group:
            report.add("FAIL", in_words(first_leaf(group), token))
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(partial(serve_websockets, listeners, test, admit, tls=tls))
        with trio.move_on_after(DIAL_WITHIN):
            await dialled.wait()
        if not dialled.is_set():
            report.add(
                "FAIL",
                "no mod dialled with this token; start the game, and see what its log says of the link",
            )
            nursery.cancel_scope.cancel()
