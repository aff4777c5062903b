import pytest

from bridge.sim.console import obey
from bridge.sim.content import GAMES_CATALOG
from bridge.sim.game import Game
from bridge.sim.world import World
from tests.support.rig import CIRNO


def after_ten_minutes(seed):
    world = World(seed, 8)
    for _ in range(1200):
        world.step(10)
    return {id: world.values(maid) for id, maid in world.maids.items()}, world.left


def test_a_seed_decides_a_world_where_maids_unload_and_die():
    maids, left = after_ten_minutes(1)
    assert (maids, left) == after_ten_minutes(1) != after_ten_minutes(2)
    assert set(left.values()) == {"unloaded", "died"}
    assert all(values.keys() == GAMES_CATALOG.keys for values in maids.values())


async def test_a_revived_maid_has_a_new_uuid():
    game = Game(world := World(1, 3))
    dead = obey(game, f"kill {CIRNO}").split()[-1]
    world.step(600)
    assert dead not in world.maids and CIRNO in [maid.name for maid in world.maids.values()]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("stall nan", "number"),
        ("kill", "name or UUID"),
        ("?", "commands:"),
        (f"revive {CIRNO}", "dead maid"),
        (f"name {CIRNO}", "name tag"),
        ("kill Cirno", "name or UUID"),
        (f"hurt {CIRNO} 0", "above 0"),
        (f"chat {CIRNO}", "owner says"),
        (f"give {CIRNO} Bob", "Steve or Alex"),
    ],
)
async def test_a_bad_line_is_explained(line, says):
    assert says in obey(Game(World()), line)
