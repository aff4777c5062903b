"""Puts the simulated game on real websockets: listening, or dialling the daemon."""

from random import Random

import trio
from websockets.http11 import Request

from bridge.base.config.settings import ServerConfig
from bridge.base.dialects import MAIDBRIDGE, NATIVE
from bridge.base.errors import LinkError
from bridge.game.transport.accept import Dialled, authorization, bearer_is, serve_websockets
from bridge.game.transport.backoff import Backoff
from bridge.game.transport.dial import dial
from bridge.game.transport.wire import Wire
from bridge.sim.game import Game
from bridge.sim.maidbridge import MaidBridge
from bridge.sim.native import NativeMod
from protocol.limits import CLOSE_REPLACED, REDIAL_AFTER_REPLACED
from protocol.messages import FEATURE_SPEECH


def has_token(request: Request, token: str | None) -> bool:
    return not token or bearer_is(authorization(request), token)


async def serve_native(game: Game, listeners: list[trio.SocketListener], token: str | None) -> None:
    async def handle(wire: Wire, dialled: Dialled) -> None:
        await NativeMod(game, wire).run()

    await serve_websockets(listeners, handle, lambda request: has_token(request, token))


async def serve_maidbridge(mod: MaidBridge, listeners: list[trio.SocketListener], token: str | None) -> None:
    async def handle(wire: Wire, dialled: Dialled) -> None:
        # The real mod upgrades first, and gives this same close for a wrong token and a wrong path.
        if dialled.request.path == MAIDBRIDGE.path and has_token(dialled.request, token):
            await mod.serve(wire)
        else:
            await wire.close(1008, "MaidBridge WebSocket 未授权")

    await serve_websockets(listeners, handle, native=False)


async def _run_maidbridge(game: Game, listeners: list[trio.SocketListener], token: str | None) -> None:
    async with trio.open_nursery() as nursery:
        nursery.start_soon((mod := MaidBridge(game)).run)
        if FEATURE_SPEECH in game.features:
            mod.enable_chat()
        await serve_maidbridge(mod, listeners, token)


SERVERS = {NATIVE.name: serve_native, MAIDBRIDGE.name: _run_maidbridge}


async def keep_dialling(game: Game, daemon: ServerConfig, random: Random) -> None:
    backoff = Backoff(random)
    while True:
        started, close_code = trio.current_time(), None
        try:
            with game.connection():
                async with dial(daemon) as wire:
                    game.report(f"connected to {daemon.url}")
                    close_code = await NativeMod(game, wire).run()
        except LinkError as error:
            game.report(str(error))
        delay = backoff.next_delay(trio.current_time() - started)
        await trio.sleep(REDIAL_AFTER_REPLACED if close_code == CLOSE_REPLACED else delay)
