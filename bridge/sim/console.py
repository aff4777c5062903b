"""Faults and events on demand: lines on standard input."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress

import trio

from bridge.base.system import terminal
from bridge.base.text import name_key
from bridge.sim.content import PLAYERS, USES
from bridge.sim.game import Game
from bridge.sim.maid import MAX_HEALTH, SimMaid
from bridge.sim.world import World
from protocol.messages import REMOVED

DEFAULT_SECONDS = 5.0
# The reason of each way to leave, and after how many seconds she is back.
DEPARTURES = {
    "unload": ("unloaded", 30.0),
    "kill": ("died", 30.0),
    "slab": ("stored", math.inf),
    "vanish": (REMOVED, math.inf),
}
HELP = (
    "stall [SECONDS], cut [SECONDS], restart [SECONDS], stop [SECONDS], open SEED, "
    "unload MAID, slab MAID, vanish MAID, load MAID, kill MAID, revive MAID [altar], "
    "gather MAID ITEM [COUNT], empty MAID, wear MAID [USES], "
    "hurt MAID [HEALTH], chat MAID TEXT, name MAID TEXT, give MAID PLAYER, untamed, tame, "
    "join PLAYER, leave PLAYER, pair PLAYER CODE, confirm PLAYER, unpair PLAYER"
)


def obey(game: Game, line: str) -> str:
    """Carry out one line, and say what happened."""
    verb, _, rest = line.strip().partition(" ")
    world = game.world
    faults: dict[str, Callable[[float], None]] = {
        "stall": game.stall,
        "cut": game.cut,
        "restart": game.restart,
        "stop": game.stop,
    }
    if verb in faults:
        if not 0 <= (seconds := _number(rest, DEFAULT_SECONDS)) < 1e6:
            return f"{verb} takes a number of seconds"
        faults[verb](seconds)
        return f"{verb} for {seconds:g} s"
    if verb == "open":
        if not (rest.isdecimal() and len(rest) < 20):
            return "open takes the seed of a world, such as 2"
        game.open(World(int(rest)))
        return f"open {game.world.id}"
    if verb == "revive":
        maid, more = _named(world.dead(), rest)
        if maid is None or more not in ("", "altar"):
            return "revive takes the name or UUID of a dead maid, and then altar or nothing"
        return f"revive {world.revive(maid.id, at_altar=bool(more)).id}"
    if verb == "load":
        maid, more = _named(world.away(), rest)
        if maid is None or more:
            return "load takes the name or UUID of a maid who has left alive"
        return f"load {world.revive(maid.id).id}"
    if verb in (*DEPARTURES, "hurt", "chat", "name", "give", "gather", "empty", "wear"):
        maid, more = _named(list(world.maids.values()), rest)
        if maid is None or (more and verb in (*DEPARTURES, "empty")):
            return f"{verb} takes the name or UUID of a loaded maid"
        return _do_to_maid(game, verb, maid, more) or f"{verb} {maid.id}"
    if verb in ("join", "leave", "pair", "confirm", "unpair"):
        return _as_player(game, verb, rest)
    if verb == "untamed":
        return f"an untamed maid appears: {world.add('露米娅', None).id}"
    if verb == "tame":
        for maid in world.maids.values():
            maid.owner = maid.owner or next(iter(PLAYERS))
        return "every maid is tamed"
    return f"commands: {HELP}"


def _as_player(game: Game, verb: str, rest: str) -> str:
    name, _, code = rest.strip().partition(" ")
    if (player := _player(name)) is None:
        return f"{verb} takes {' or '.join(PLAYERS.values())}"
    refusal = None
    if verb == "join":
        game.world.join(player)
    elif verb == "leave":
        game.world.offline.add(player)
    elif verb == "pair":
        refusal = game.pairing.pair(player, code)
    else:
        refusal = game.pairing.confirm(player) if verb == "confirm" else game.pairing.unpair(player)
    return f"{verb} {PLAYERS[player]}" + (f": {refusal}" if refusal else "")


def _player(name: str) -> str | None:
    return next((id for id, each in PLAYERS.items() if name_key(each) == name_key(name)), None)


def _do_to_maid(game: Game, verb: str, maid: SimMaid, argument: str) -> str | None:
    """Gives what is wrong with the argument, if anything."""
    if verb == "hurt":
        if not 0 < (health := _number(argument, 3.0)) <= MAX_HEALTH:
            return f"hurt takes a health above 0 and up to {MAX_HEALTH:g}"
        game.world.hurt(maid.id, health)
    elif verb == "chat":
        if not argument or maid.owner is None:
            return "chat takes a tamed maid, and then what her owner says"
        game.chat(maid.id, argument)
    elif verb == "name":
        if not argument:
            return "name takes a maid, and then the text of her name tag"
        maid.tag = argument
    elif verb == "give":
        if (owner := _player(argument)) is None:
            return f"give takes a maid, and then {' or '.join(PLAYERS.values())}"
        maid.owner = owner
    elif verb == "gather":
        item, _, number = argument.removeprefix("minecraft:").partition(" ")
        if not item or not 1 <= (count := _number(number, 1)) < 1e6:
            return "gather takes a maid, an item's id such as wheat, and a count"
        game.world.gather(maid, item if ":" in item else item.replace("_", " ").title(), int(count))
    elif verb == "empty":
        maid.backpack.clear()
    elif verb == "wear":
        if maid.hand not in USES or not (uses := _number(argument, math.inf)) >= 1:
            return "wear takes a maid who holds a tool, as after a switch to attack, and a number of uses"
        game.world.wear(maid, uses)
    else:
        game.world.remove(maid.id, *DEPARTURES[verb])
    return None


def _named(maids: list[SimMaid], text: str) -> tuple[SimMaid | None, str]:
    """The maid whose UUID, or name as a player sees it, starts the text, and the rest of it."""
    words = text.split()
    for count in range(len(words), 0, -1):
        name = " ".join(words[:count])
        for maid in maids:
            if name_key(maid.name) == name_key(name) or maid.id.startswith(name):
                return maid, " ".join(words[count:])
    return None, ""


def _number(text: str, default: float) -> float:
    try:
        return float(text or default)
    except ValueError:
        return math.nan


async def read_input(game: Game) -> None:
    terminal.fail_reads_in_background()
    pending = b""
    with suppress(OSError):
        while data := await trio.to_thread.run_sync(terminal.read_input, abandon_on_cancel=True):
            *lines, pending = (pending[-4096:] + data).split(b"\n")
            for line in lines:
                game.report(obey(game, line.decode(sys.stdin.encoding, "replace").rstrip("\r")))
