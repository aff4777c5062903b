import pytest
import trio

from bridge.base.errors import Ambiguous, NotFound
from bridge.game.mirror import departed
from tests.support.rig import CATALOG, maid, script_rig


async def test_silence_makes_state_old_and_a_frame_makes_it_live(nursery, autojump_clock):
    rig = await script_rig(nursery)
    assert await rig.ask("context", maid="Ann") == {
        "text": "<context>\n- Health: 20\n</context>",
        "fresh": True,
        "age": pytest.approx(0, abs=0.05),
    }
    await trio.sleep(4)
    old = await rig.ask("context", maid="Ann")
    assert not old["fresh"] and rig.status()["state"] == "stale"
    assert old["text"].splitlines()[1:3] == [
        "- Health: 20",
        "- Data status: not live; the game is not being heard. The lines above are 4 s old.",
    ]
    await rig.mod.send("heartbeat", seq=1, tick=0)
    assert (await rig.ask("context", maid="Ann"))["fresh"]


async def test_ages_count_a_suspend(nursery, autojump_clock):
    slept = [0]
    rig = await script_rig(nursery, clock=lambda: trio.current_time() + slept[0])
    slept[0] = 8 * 3600
    assert "8 h old" in (await rig.ask("context", maid="Ann"))["text"]


async def test_a_paused_game_is_fresh_and_shown(nursery, autojump_clock):
    rig = await script_rig(nursery)
    for tick, paused in [(20, False), (40, False), (40, True)]:
        await trio.sleep(0.98)
        await rig.mod.send("heartbeat", seq=1, tick=tick)
        assert (rig.status()["state"], rig.status()["paused"]) == ("live", paused)
        assert paused or rig.status()["tick_rate"] == pytest.approx(20, abs=1)


async def test_a_sampled_category_is_as_old_as_its_interval(nursery, autojump_clock):
    status, bag = CATALOG["categories"]
    rig = await script_rig(nursery, catalog=CATALOG | {"categories": [status, bag | {"interval_ms": 5000}]})
    assert (await rig.ask("query", maid="a", category="bag"))["age"] == pytest.approx(5, abs=0.1)


async def test_a_departed_maid_keeps_her_state_and_her_catalog(nursery, autojump_clock):
    rig = await script_rig(nursery, {"a": maid(), "b": maid("Bea")})
    await rig.mod.send("delta", seq=2, tick=1, set={"a": {"hp": "0"}}, remove={"a": "died"})
    await rig.mod.sync({}, catalog={"categories": [], "tasks": [], "tools": []})
    assert "- Health: 0\n- Data status: not live; she died." in (await rig.ask("context", maid="Ann"))["text"]
    assert [(each["present"], each["left_reason"]) for each in await rig.ask("maids")] == [
        (False, "died"),
        (False, "unloaded"),
    ]
    assert rig.status()["maids"] == 0


async def test_the_oldest_departed_go_first_unless_bound(nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr(departed, "MAX_DEPARTED", 2)
    rig = await script_rig(nursery, {id: maid(id * 2) for id in "wxyz"})
    await rig.ask("bind", chat="c", maid="w")
    await rig.mod.send("delta", seq=2, tick=1, remove=dict.fromkeys("wxyz", "unloaded"))
    assert [each["id"] for each in await rig.ask("maids")] == ["w", "z"]
    assert set(rig.service.links["s"].mirror.index.by_name) == {"ww", "zz"}


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("12ab", "12ab"),
        ("12A", "12ab"),
        ("s/3", "34ef"),
        (" ANN ", "12ab"),
        ("s/ａｎｎ", "12ab"),
        ("s/酒狐", "12cd"),
    ],
)
async def test_names_resolve(nursery, autojump_clock, name, id):
    rig = await script_rig(nursery, {"12ab": maid(), "12cd": maid("§d酒狐"), "34ef": maid("a/b")})
    assert (await rig.ask("maid", maid=name))["id"] == id


async def test_twins_renames_and_strangers(nursery, autojump_clock):
    rig = await script_rig(nursery, {"1": maid(), "2": maid()})
    with pytest.raises(Ambiguous) as caught:
        await rig.ask("maid", maid="Ann")
    assert [each["id"] for each in caught.value.data["candidates"]] == ["1", "2"]
    await rig.mod.send("delta", seq=2, tick=1, remove={"1": "died"})
    assert (await rig.ask("maid", maid="Ann"))["id"] == "2"
    await rig.mod.send("delta", seq=3, tick=2, add={"2": maid("a/b")})
    assert [(await rig.ask("maid", maid=name))["id"] for name in ("Ann", "a/b")] == ["1", "2"]
    for name in ("Zed", " ", "s/", "other/Ann"):
        with pytest.raises(NotFound, match=r"known maids: a/b \(owner Steve, present, s/2\)"):
            await rig.ask("maid", maid=name)


async def test_a_snapshot_in_chunks_is_found_whole_or_not_at_all(nursery, autojump_clock):
    rig = await script_rig(nursery)

    async def names(owner="Steve"):
        return sorted(each["name"] for each in await rig.ask("maids", owner=owner))

    await rig.mod.send("catalog", **CATALOG)
    await rig.mod.send("snapshot", seq=2, tick=0, maids={"x": maid("Dropped")}, last=False)
    await rig.mod.send("catalog", **CATALOG)
    await rig.mod.send(
        "snapshot", seq=3, tick=0, maids={"b": maid("Old"), "c": maid(), "d": maid("Old")}, last=False
    )
    await rig.mod.send("snapshot", seq=4, tick=0, maids={"b": maid("Bea"), "a": maid()}, last=False)
    assert await names() == ["Ann"]
    await rig.mod.send("snapshot", seq=5, tick=0, maids={"d": maid("Dot")}, last=True)
    assert await names() == ["Ann", "Ann", "Bea", "Dot"]
    assert set(rig.service.links["s"].mirror.index.by_name) == {"ann", "bea", "dot"}
