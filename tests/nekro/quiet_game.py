"""`maidlink sim` with no mishaps by chance, and maids of the test's choosing. It runs in maidlink's Python.

The arguments are the dialect, and a JSON list of [name, owner's name].
"""

import json
import sys

import trio

from bridge.base.config.address import Address
from bridge.base.config.settings import ServerConfig
from bridge.sim.content import PLAYERS
from bridge.sim.game import Game
from bridge.sim.main import run_sim
from bridge.sim.world import World


class TaggedWorld(World):
    """MaidBridge gives a key for a maid without a name tag, so owners put one on, also after a revival."""

    def add(self, name, owner):
        super().add(name, owner).tag = name

    def revive(self, id, at_altar=False):
        tag = next((maid.tag for maid in self.dead() if maid.id == id), None)
        maid = super().revive(id, at_altar)
        maid.tag = maid.tag or tag
        return maid


world = (TaggedWorld if sys.argv[1] == "maidbridge" else World)(maids=0, mishaps_a_minute=0)
uuids = {name: uuid for uuid, name in PLAYERS.items()}
for name, owner in json.loads(sys.argv[2]):
    if owner not in uuids:
        uuids[owner] = f"00000000-0000-4000-8000-{len(uuids) + 1:012}"
        PLAYERS[uuids[owner]] = owner
    world.add(name, uuids[owner])
trio.run(run_sim, Game(world), Address("127.0.0.1", 0), ServerConfig("daemon", None, None, sys.argv[1]))
