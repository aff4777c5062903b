"""`maidlink sim` as a process."""

from contextlib import suppress
from random import Random

import trio

from bridge.base.config.address import Address
from bridge.base.config.settings import ServerConfig
from bridge.base.dialects import DIALECTS
from bridge.base.system.signals import USER, signals_until_stop
from bridge.game.transport.accept import bound_address, open_listeners
from bridge.sim.console import HELP, obey, read_input
from bridge.sim.game import Game
from bridge.sim.network import SERVERS, keep_dialling


async def run_sim(game: Game, address: Address, link: ServerConfig) -> None:
    """Dial `link.url`, or with none, listen on `address`."""
    game.report = _report
    with signals_until_stop(dict(zip(USER, ("stall", "cut"), strict=False))) as faults:
        async with trio.open_nursery() as nursery:
            if link.url:
                nursery.start_soon(keep_dialling, game, link, Random())
            else:
                listeners = await open_listeners(address)
                nursery.start_soon(SERVERS[link.dialect], game, listeners, link.token)
                _report(f"listening on ws://{bound_address(listeners)}{DIALECTS[link.dialect].path}")
            _report(f"{len(game.world.maids)} maids; type: {HELP}")
            nursery.start_soon(game.run)
            nursery.start_soon(read_input, game)
            async for fault in faults:
                _report(obey(game, fault))
            nursery.cancel_scope.cancel()


def _report(line: str) -> None:
    with suppress(OSError):  # The game goes on when nobody is reading.
        print(line, flush=True)
