"""What a model does with an owner's rights in a group gets a receipt, or waits for his word."""

import pytest
import trio

from bridge.base.errors import Ambiguous, NotFound
from bridge.chat.confirmations import CONFIRM_WITHIN, MAX_OF_AN_OWNER
from tests.support.rig import CIRNO, REIMU, TLM, game_rig

STEVE_IN_GROUP = {"chat": "group", "player": "Steve"}


@pytest.fixture
async def rig(nursery, autojump_clock, monkeypatch):
    rig = await game_rig(nursery)
    rig.maids = list(rig.game.world.maids.values())
    rig.posts, rig.reimu = [], rig.maids[0]
    monkeypatch.setattr(rig.service.outbox, "post", lambda chat, text: rig.posts.append((chat, text)))
    for owner in ("Steve", "Alex"):
        await rig.ask("bind", chat="group", owner=owner)
    return rig


async def use(rig, tool, asker=STEVE_IN_GROUP, **args):
    return await rig.ask("model_call", tool=tool, args={"maid": REIMU} | args, **asker)


async def test_what_can_be_undone_runs_at_once_with_a_receipt(rig, autojump_clock):
    assert not (await use(rig, "switch_sit", sit=True))["failed"] and rig.reimu.sitting
    assert not (await use(rig, "say", text="my code is 4711"))["failed"]
    assert rig.posts == [
        ("group", f"[In the name of Steve] {REIMU}: sat down"),
        ("group", f"[In the name of Steve] {REIMU}: spoke in the game"),
    ]


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        *(
            ("switch_work_task", {"task_id": task})
            for task in ("打怪", "bow", "danmaku_attack", "feed_animal")
        ),
        ("switch_follow_state", {"follow": "no"}),
    ],
)
async def test_the_rest_waits_for_that_owner_in_that_chat(rig, autojump_clock, tool, args):
    answer = await use(rig, tool, **args)
    [(_, notice)] = rig.posts
    assert answer["failed"] and answer["text"].startswith("UNCONFIRMED") and notice in answer["text"]
    assert REIMU in notice and "/maid ok 1" in notice and not rig.now("status")["commands"]
    for somebody_else in (
        {"chat": "group", "player": "Alex"},
        {"chat": "group"},
        {"chat": "b", "player": "Steve"},
    ):
        with pytest.raises(NotFound):
            await rig.ask("confirm", **somebody_else)
    confirmed = await rig.ask("confirm", **STEVE_IN_GROUP)
    assert confirmed["tool"] == tool and [each["tool"] for each in rig.now("status")["commands"]] == [tool]
    with pytest.raises(NotFound):
        await rig.ask("confirm", **STEVE_IN_GROUP)


async def test_nothing_waits_in_private_or_with_control_or_with_no_chat(rig, autojump_clock):
    await rig.ask("bind", chat="trusting", owner="Steve", access="control")
    for asker in (STEVE_IN_GROUP | {"private": True}, {"chat": "trusting", "player": "Steve"}, {}):
        await use(rig, "switch_work_task", asker, task_id="attack")
        assert rig.reimu.task == TLM + "attack" and not rig.posts
        await rig.switch("idle")


async def test_a_request_never_replaces_another_and_ends_in_two_minutes(rig, autojump_clock):
    await use(rig, "switch_follow_state", follow=False)
    await use(rig, "switch_work_task", task_id="attack")
    with pytest.raises(Ambiguous) as caught:
        await rig.ask("confirm", **STEVE_IN_GROUP)
    assert caught.value.data["numbers"] == [1, 2]
    assert (await rig.ask("confirm", number=1, **STEVE_IN_GROUP))["tool"] == "switch_follow_state"
    await trio.sleep(CONFIRM_WITHIN)
    with pytest.raises(NotFound):
        await rig.ask("confirm", number=2, **STEVE_IN_GROUP)
    assert rig.reimu.task == TLM + "idle"


async def test_it_is_frozen_to_the_maids_of_that_moment(rig, autojump_clock):
    await use(rig, "switch_work_task", maid="all", task_id="attack")
    assert len(rig.posts) == 1
    cirno = next(her for her in rig.maids if her.name == CIRNO)
    cirno.owner, rig.reimu.owner = rig.reimu.owner, cirno.owner
    await trio.sleep(3)
    results = (await rig.ask("confirm", **STEVE_IN_GROUP))["results"]
    assert len(results) == 2 and (results[0]["name"], results[0]["code"]) == (REIMU, "FORBIDDEN")
    assert rig.reimu.task == cirno.task == TLM + "idle"


async def test_only_so_many_wait(rig, autojump_clock):
    for _ in range(MAX_OF_AN_OWNER + 1):
        answer = await use(rig, "switch_work_task", task_id="attack")
    assert answer == {
        "text": "Not sent: too many requests wait for her owner's word already.",
        "failed": True,
    }
    assert len(rig.posts) == MAX_OF_AN_OWNER


async def test_a_stranger_cannot_make_her_speak_through_the_chat_that_has_her_voice(rig, autojump_clock):
    await rig.ask("bind", chat="group", owner="Steve", voice=True)
    assert "only her owner" in (await use(rig, "say", {"chat": "group", "player": "Alex"}, text="hi"))["text"]
    assert (await rig.ask("say", chat="group", maid=REIMU, text="hi"))["code"] == "OK"


async def test_whoever_may_read_her_may_ask_why(rig, autojump_clock):
    assert not (await use(rig, "check_work", {"chat": "group", "account": "qq:9"}))["failed"]
    assert not rig.posts


@pytest.mark.parametrize(
    ("given", "sitting"),
    [
        ("all", 2),
        ("我的所有女仆", 2),
        ("everyone", 2),
        (["灵梦"], 1),
        (["灵梦", "咲夜"], 2),
        ('["灵梦", "咲夜"]', 2),
        ("灵梦、咲夜", 2),
    ],
)
async def test_a_model_can_mean_several_maids(rig, autojump_clock, given, sitting):
    answer = await use(rig, "switch_sit", maid=given, sit=True)
    assert not answer["failed"] and sum(her.sitting for her in rig.maids) == sitting
    assert ("FORBIDDEN" in answer["text"]) == (given == "everyone")


async def test_all_means_nothing_for_an_unknown_speaker(rig, autojump_clock):
    answer = await use(rig, "query_game_context", {"chat": "group"}, maid="all", category_id="equipment")
    assert answer["failed"] and "not known which player" in answer["text"]
