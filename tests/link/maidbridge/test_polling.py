import json
import sys

import msgpack
import pytest
import trio

from bridge.game.link.maidbridge.replies import Summary
from bridge.game.link.maidbridge.state import PolledState
from bridge.game.mirror.records import Departure
from bridge.sim.maidbridge_api import Failure
from protocol.codec import encode
from protocol.messages import Catalog, Maid, Tool
from protocol.shapes import parse_catalog
from tests.support.rig import CIRNO, REIMU, STEVE, game_rig, until


def sent(rig):
    return [json.loads(frame) for frame in rig.ends[-1].sent]


def polls(rig, maid):
    return sum(each["payload"] == {"maid": {"uuid": maid.id}, "category": "status"} for each in sent(rig))


async def test_both_dialects_give_the_same_text(nursery, autojump_clock):
    texts = []
    for dialect in ("native", "maidbridge"):
        rig = await game_rig(nursery, dialect, wait=False)
        rig.world.step = lambda ticks: None
        rig.maids[0].gain("便签: 今天, [浇水]\n", 1)
        await rig.live()
        reads = [await rig.ask("query", maid=REIMU, category=id) for id in ("equipment", "teahouse")]
        reads += [await rig.ask("context", maid=REIMU)]
        texts.append(([read["text"] for read in reads], (await rig.ask("tools", maid=REIMU))[1]))
    assert texts[0] == texts[1] and texts[1][0][1] == "- Tea: cups ready: 0"


async def test_tools_that_cannot_finish_are_not_offered(nursery, autojump_clock):
    names = {tool["name"] for tool in await (await game_rig(nursery, "maidbridge")).ask("tools")}
    assert "teahouse_serve" in names and not names & {"use_skill", "query_minecraft_wiki"}


async def test_it_goes_live_empty_and_learns_labels_later(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge", maids=0)
    await trio.sleep(10)
    assert rig.status()["state"] == "live"
    rig.world.add("Ann", STEVE)
    await until(lambda: rig.status()["maids"])
    assert "world, status not read yet" in (await rig.ask("context", maid="Ann"))["text"]
    await trio.sleep(1.5)
    assert "- Self health: 20.0" in (await rig.ask("context", maid="Ann"))["text"]
    assert "switch_sit" in str(await rig.ask("tools", maid="Ann"))


@pytest.mark.parametrize("in_use", [0, 12, 25])
async def test_25_maids_are_always_fresh_within_the_budget(nursery, autojump_clock, in_use):
    rig = await game_rig(nursery, "maidbridge", maids=25)
    before, started = rig.mod.served, trio.current_time()
    for _ in range(40):
        await trio.sleep(0.25)
        for maid in rig.maids[:in_use]:
            await rig.ask("context", maid=maid.id)
        assert all(maid["fresh"] for maid in await rig.ask("maids"))
    assert rig.mod.served - before <= 100 * (trio.current_time() - started) + 2


async def test_maids_in_use_are_read_every_second_and_others_every_three(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    await rig.ask("bind", chat="c", maid=CIRNO)
    for _ in range(1000):
        await rig.ask("context", maid=REIMU)
    await trio.sleep(15)
    read, other, bound = (polls(rig, maid) for maid in rig.maids)
    assert 12 <= read <= 16 and 12 <= bound <= 16 and 4 <= other <= 6


async def test_over_budget_those_in_use_go_first_and_nobody_starves(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge", maids=20, requests_per_second=20)
    for maid in rig.maids[:4]:
        await rig.ask("bind", chat="c", maid=maid.id)
    await trio.sleep(35)
    maids = await rig.ask("maids")
    assert all(maid["fresh"] for maid in maids[:4]) and all(polls(rig, maid) for maid in rig.maids[4:])
    oldest = max(maids, key=lambda maid: maid["age"])
    assert "has not been read lately" in (await rig.ask("context", maid=oldest["id"]))["text"]


async def test_slow_replies_get_fewer_requests(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge", maids=25)
    rig.ends[0].incoming.delay, before = 0.4, rig.mod.served
    await trio.sleep(20)
    assert 50 < rig.mod.served - before < 20 * 10


async def test_a_stalled_game_is_not_live_and_nothing_piles_up(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.game.stall(30)
    await trio.sleep(29)
    assert rig.status()["state"] == "stale" and len(rig.mod.queue) <= 7
    assert (await rig.switch("farm"))["code"] == "OFFLINE"
    rig.game.cut(0)
    await until(lambda: len(rig.ends) == 2)
    await trio.sleep(0.2)
    assert rig.status()["state"] == "syncing"  # The handshake is answered off the game thread.
    await rig.live()


async def test_an_untamed_maid_breaks_the_list_but_not_the_mirror(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    wild = rig.world.add("wild", None)
    rig.game.cut(0)  # Known maids outlast a new connection too.
    await trio.sleep(10)
    assert [maid["fresh"] for maid in await rig.ask("maids")] == [True] * 3
    assert "untamed maid" in rig.status()["problems"][0] and "tame her" in rig.status()["problems"][0]
    wild.owner = STEVE
    await trio.sleep(14)
    assert (rig.status()["maids"], rig.status()["problems"]) == (4, [])


async def test_with_the_list_broken_it_starts_from_configured_and_saved_uuids(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge", wait=False)
    rig.world.add("wild", None)
    await rig.start(dialect="maidbridge", maids=(rig.maids[0].id,))
    saved = Departure(Maid("saved", STEVE, {}), Catalog(), "unseen", 0, 0, "s")
    rig.service.links["s"].mirror.restore(rig.maids[2].id, saved)
    await rig.live()
    assert [maid["name"] for maid in await rig.ask("maids") if maid["fresh"]] == [REIMU, CIRNO]


async def test_a_failing_key_costs_only_itself(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.mod.api.broken_keys = {"teahouse_cups", "riding"}
    await trio.sleep(10)
    context = await rig.ask("context", maid=REIMU)
    assert context["fresh"] and "Work task" in context["text"] and "riding" not in context["text"]
    assert not (await rig.ask("query", maid=REIMU, category="teahouse"))["fresh"]
    assert len(rig.status()["problems"]) == 2
    rig.mod.api.broken_keys = set()
    await trio.sleep(20)
    assert rig.status()["problems"] == []
    assert (await rig.ask("query", maid=REIMU, category="teahouse"))["fresh"]


async def test_a_failing_category_ages_nobody_and_spares_the_games_log(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge", maids=5)
    rig.mod.api.broken_keys = {"teahouse_cups"}
    await trio.sleep(30)
    assert rig.mod.stack_traces <= 5 + 4  # One for each maid, and a few retries in all.
    await trio.sleep(150)
    assert rig.mod.stack_traces <= 5 + 7 and all(maid["fresh"] for maid in await rig.ask("maids"))
    assert "teahouse_cups" not in (await rig.ask("maid", maid=REIMU))["values"]
    assert "fails to give teahouse" in (await rig.ask("query", maid=REIMU, category="teahouse"))["why"]
    rig.world.remove(rig.maids[0].id, "unloaded")
    await trio.sleep(4)
    assert (await rig.ask("maid", maid=REIMU))["age"] < 8


async def test_a_key_that_fails_for_one_maid_is_a_problem_until_she_leaves(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.mod.api.broken_keys, rig.mod.api.broken_for = {"teahouse_cups"}, {rig.maids[0].id}
    await trio.sleep(10)
    assert len(rig.status()["problems"]) == 1
    assert (await rig.ask("query", maid=CIRNO, category="teahouse"))["fresh"]
    rig.world.remove(rig.maids[0].id, "unloaded")
    await trio.sleep(4)
    assert rig.status()["problems"] == []


@pytest.mark.parametrize("maids", [1, 3])
async def test_a_maid_who_turns_untamed_is_one_problem(nursery, autojump_clock, maids):
    rig = await game_rig(nursery, "maidbridge", maids=maids)
    rig.maids[0].owner = None
    await trio.sleep(10)
    before = rig.mod.stack_traces
    for _ in range(60):
        await trio.sleep(1)
        assert rig.status()["state"] == "live" and len(rig.status()["problems"]) == 1
    assert rig.mod.stack_traces - before <= 8
    her = await rig.ask("maid", maid=REIMU)
    assert her["left_reason"] == "untamed" and "healthy" in her["values"]
    rig.maids[0].owner = STEVE
    await trio.sleep(25)
    assert (await rig.ask("maid", maid=REIMU))["fresh"] and rig.status()["problems"] == []


async def test_a_game_that_is_going_down_does_not_empty_her_values(nursery, autojump_clock):
    def going_down(ask):
        raise Failure("Minecraft 服务器不可用")

    rig = await game_rig(nursery, "maidbridge")
    keys = (await rig.ask("maid", maid=REIMU))["values"].keys()
    rig.mod.api.routes = dict.fromkeys(rig.mod.api.routes, going_down)
    await trio.sleep(10)
    her = await rig.ask("maid", maid=REIMU)
    assert her["values"].keys() == keys and not her["fresh"]


@pytest.mark.parametrize(
    ("number", "read_as"), [(10**20, 1e20), (-(10**400), -sys.float_info.max), (2**63, 2**63)]
)
async def test_a_schema_with_a_huge_number_can_be_stored(nursery, autojump_clock, number, read_as):
    rig = await game_rig(nursery, "maidbridge", wait=False)
    rig.mod.api.tools.append(Tool("big", "Big", {"type": "object", "properties": {"n": {"enum": [number]}}}))
    await rig.live()
    stored = parse_catalog(msgpack.unpackb(encode(rig.service.links["s"].mirror.catalog)))
    assert stored.tools[0].parameters["properties"]["n"]["enum"] == [read_as]


async def test_a_schema_that_fails_costs_only_its_tool_and_is_seldom_asked_for(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge", wait=False)
    rig.mod.api.tools.append(Tool("big", "Big", {"description": "x" * 300_000}))
    await trio.sleep(60)
    assert "the tool big is not offered" in rig.status()["problems"][0]
    assert sum(each["payload"].get("tool_id") == "big" for each in sent(rig)) <= 4
    assert "switch_sit" in str(await rig.ask("tools"))


async def test_missing_is_unloaded_and_only_not_alive_is_dead(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.world.step = lambda ticks: None
    rig.world.remove(rig.maids[0].id, "died")
    rig.maids[1].health = 0
    await trio.sleep(4)
    assert {maid["id"]: maid.get("left_reason") for maid in await rig.ask("maids")} == dict(
        zip([maid.id for maid in rig.maids], ["unloaded", "died", None], strict=True)
    )


async def test_a_request_that_gets_no_reply_frees_its_place(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    for _ in range(8):
        await until(lambda: rig.ends[0].outgoing.queue)
        rig.ends[0].outgoing.queue[0] = (0, "broken")
        await trio.sleep(3)
    await trio.sleep(4)
    assert all(maid["fresh"] for maid in await rig.ask("maids")) and len(rig.ends) == 1


async def test_exposure_switched_off_names_the_cure(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    rig.mod.exposure = False
    await trio.sleep(10)
    assert rig.status()["state"] == "connecting" and "enableMaidApiExposure" in rig.status()["last_error"]


async def test_one_who_leaves_and_returns_before_the_link_is_live_keeps_her_values(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    mirror = rig.service.links["s"].mirror
    her, before = rig.maids[0], await rig.ask("maid", maid=REIMU)
    rig.service.links["s"].stop()
    mirror.connect(polled=True)
    state = PolledState(mirror)
    state.learn_registry(mirror.catalog)
    state.carry_over()
    state.see_only([])
    state.see_only([Summary(her.id, her.name, her.owner, True)])
    state.live = True
    state.publish()
    after = await rig.ask("maid", maid=REIMU)
    assert after["fresh"] and after["values"] == before["values"] and after["age"] >= before["age"]
