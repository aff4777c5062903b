"""The jar tells of every revival, by a mark that the game saves with her."""

import pytest

from bridge.sim.demo.modhost import mod_host
from bridge.sim.demo.processes import wait_for
from tests.mod.support import dump, logged, on_both_loaders, peer_and_host

WAYS = ["revive", "altar"]


def seen(peer, id):
    return wait_for("her arrival", lambda: peer.maids.get(id))


def stop(host):
    host.tell("stop")
    assert host.process.wait(30) == 0


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("end", ["kill", "erase"])
def test_she_comes_back_without_her_name_tag_and_with_her_old_uuid(linked, end, way):
    peer, host = linked
    assert "revivals" in peer.all("hello")[0]["features"]
    host.tell("rename 灵梦 小红")
    dead = host.tell(f"{end} 小红")
    maid = seen(peer, host.tell(f"{way} 小红"))
    assert (maid["name"], maid["was"]) == ("博丽灵梦", dead)


@on_both_loaders
def test_a_slab_a_chunk_and_a_portal_are_no_revival_and_forget_none(linked):
    peer, host = linked
    dead = host.tell("kill 灵梦")
    revived, other = host.tell("altar 灵梦"), peer.id_of("咲夜")
    for id in (revived, other):
        for verb in ("slab", "load", "unload", "load", "portal"):
            host.tell(f"{verb} {id}")
        wait_for("the Nether", lambda id=id: seen(peer, id)["values"]["dimension"] == "Nether")
    assert peer.maids[revived]["was"] == dead and "earlier" not in peer.maids[revived]
    assert not peer.maids[other].keys() & {"was", "earlier"}


@on_both_loaders
def test_of_namesakes_each_is_linked_to_herself(linked):
    peer, host = linked
    dead = [host.tell("spawn touhou_little_maid:rumia") for _ in range(20)]
    for id in dead:
        host.tell(f"kill {id}")
    revived = {host.tell(f"altar {id}"): id for id in reversed(dead)}
    assert {id: seen(peer, id)["was"] for id in revived} == revived
    assert "was" not in seen(peer, host.tell("spawn touhou_little_maid:rumia"))


def test_lives_that_no_scan_saw_are_in_her_events_and_the_last_16_are_kept(linked):
    peer, host = linked
    first = peer.id_of("灵梦")
    host.tell("stall 0.5" + "\nkill 灵梦\naltar 灵梦" * 18)  # All of it happens within one tick.
    deaths = peer.events(18)
    lives = [each["maid"] for each in deaths]
    assert lives[0] == first and len(set(lives)) == 18
    assert [each.get("was") for each in deaths] == [None, *lives[:-1]]
    assert deaths[2]["earlier"] == [lives[1], first]
    last = wait_for("her last life", lambda: next((m for m in peer.maids.values() if "was" in m), None))
    assert last["earlier"] == lives[::-1][:16]


@pytest.mark.parametrize("way", WAYS)
def test_the_mark_outlives_the_process_in_her_film_and_on_a_maid_who_loads_with_the_world(folder, way):
    with mod_host(folder) as host:  # No daemon is set up, so nothing reads the maids.
        dead, earlier = host.tell("erase 灵梦"), host.tell("kill 咲夜")
        living = host.tell("altar 咲夜")
        stop(host)
    with peer_and_host(folder) as (peer, host):
        assert peer.maids[living]["was"] == earlier
        assert seen(peer, host.tell(f"{way} 灵梦"))["was"] == dead


@pytest.mark.parametrize("how", ["fields", "flat"])
def test_a_spoilt_mark_fails_neither_her_load_nor_her_save_and_a_shrine_still_tells(linked, how):
    peer, host = linked
    dead = [host.tell(f"kill {name}") for name in ("灵梦", "咲夜")]
    assert [host.tell(f"film {id} {how}") for id in dead] == ["1", "1"]
    revived = [host.tell(f"{way} {id}") for way, id in zip(WAYS, dead, strict=True)]
    assert [seen(peer, id).get("was") for id in revived] == [dead[0], None]
    host.tell("restart 0")
    host.hear("the server has started")
    assert dump(host)["maids"].keys() >= set(revived)


def test_a_marked_world_opens_without_the_mod(folder):
    with mod_host(folder) as host:
        host.tell("kill 灵梦")
        stop(host)
    with mod_host(folder, with_mod=False) as host:
        host.tell("altar 灵梦")
        assert len(dump(host)["maids"]) == 5 and not logged(host, "loaded ")
        assert host.tell(f"film {host.tell('kill 灵梦')}") == "0"
