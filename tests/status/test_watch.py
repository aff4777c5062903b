"""The fields of what a watcher gets."""

from tests.support.rig import CATALOG, STEVE, maid, script_rig
from tests.support.stage import drain


async def test_each_event_names_its_server_and_its_maid(nursery, autojump_clock):
    rig = await script_rig(nursery)
    with await rig.ask("watch") as watch:
        await rig.mod.send("catalog", **CATALOG | {"tasks": []})
        await rig.mod.send("snapshot", seq=2, tick=0, maids={"b": maid("Bea")}, last=True)
        gone = {"name": "Ann", "reason": "unloaded", "seen": False}
        assert await drain(watch) == [
            {"type": "catalog", "server": "s", "data": {}},
            {"type": "arrival", "server": "s", "maid": "b", "data": {"name": "Bea", "owner": STEVE}},
            {"type": "departure", "server": "s", "maid": "a", "data": gone},
        ]
