"""Faults on demand: lines on standard input, and two signals."""

import os
import signal
from collections.abc import AsyncIterator
from contextlib import suppress

import trio

from bridge.sim.content import PLAYERS
from bridge.sim.game import Game
from bridge.text import name_key

DEFAULT_SECONDS = 5.0
FAULT_SIGNALS: dict[int, str] = {signal.SIGUSR1: "stall", signal.SIGUSR2: "cut"}
HELP = "stall [SECONDS], cut [SECONDS], unload MAID, kill MAID, hurt MAID, untamed, tame"


def obey(game: Game, line: str) -> str:
    """Carry out one line, and say what happened."""
    verb, _, rest = line.strip().partition(" ")
    world = game.world
    if verb in ("stall", "cut"):
        with suppress(ValueError):
            if 0 <= (seconds := float(rest or DEFAULT_SECONDS)) < 1e6:
                (game.stall if verb == "stall" else game.cut)(seconds)
                return f"{verb} for {seconds:g} s"
        return f"{verb} takes a number of seconds"
    if verb in ("unload", "kill", "hurt"):
        for maid in world.maids.values():
            if rest and (name_key(maid.name) == name_key(rest) or maid.id.startswith(rest)):
                if verb == "hurt":
                    maid.health = 3.0
                else:
                    world.remove(maid.id, "died" if verb == "kill" else "unloaded")
                return f"{verb} {maid.id}"
        return f"{verb} takes the name or UUID of a loaded maid"
    if verb == "untamed":
        return f"an untamed maid appears: {world.add('露米娅', None).id}"
    if verb == "tame":
        for maid in world.maids.values():
            maid.owner = maid.owner or next(iter(PLAYERS))
        return "every maid is tamed"
    return f"commands: {HELP}"


async def read_input(game: Game) -> None:
    # A job in the background would be stopped for reading the terminal. This makes it an error.
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    pending = b""
    with suppress(OSError):
        while data := await trio.to_thread.run_sync(os.read, 0, 4096, abandon_on_cancel=True):
            *lines, pending = (pending[-4096:] + data).split(b"\n")
            for line in lines:
                game.report(obey(game, line.decode(errors="replace")))


async def read_signals(game: Game, signals: AsyncIterator[int]) -> None:
    """Returns at any signal but the two faults."""
    while (number := await anext(signals)) in FAULT_SIGNALS:
        game.report(obey(game, FAULT_SIGNALS[number]))
