"""She speaks first when her owner logs in, within the rations."""

import trio

from tests.support.bot import bot_stage
from tests.support.rig import ALEX, STEVE
from tests.support.stage import her


async def greeting_stage(nursery, **options):
    maids = {"a": her(), "b": her("Bea", ALEX)}
    stage = await bot_stage(nursery, maids, **{"alerts": "off", "voice": True} | options)
    await stage.bot("bind", chat="group", owner="Alex", voice=True)
    await stage.bot("chat_settings", chat="group", greet=True)
    return stage


async def is_greeted(stage, player=STEVE, **more):
    count, about = len(stage.got), {} if player == STEVE else {"maid": "b", "name": "Bea", "owner": ALEX}
    await stage.event("owner_joined", player_name="Steve" if player == STEVE else "Alex", **about, **more)
    await trio.sleep(1)
    return len(stage.got) > count


async def test_she_greets_him_once_with_his_own_news_since_his_last_login(nursery, autojump_clock):
    stage = await greeting_stage(nursery)
    await stage.bot("introduce", greet_cooldown=0)
    await stage.event("hurt", health=1.0, max_health=20.0)
    assert await is_greeted(stage)
    await stage.event("died", maid="gone", name="Cat")
    await stage.event("died", maid="b", name="Bea", owner=ALEX)
    assert await is_greeted(stage)
    item = stage.got[-1]
    assert (item["kind"], item["text"].splitlines()[1:]) == (
        "greeting",
        ["Since his last login:", "Cat (Steve) died"],
    )
    assert await stage.bot("model_tools", chat="his", item=item["id"], brief=True) == []
    assert (await stage.report(item, text="Welcome back!&&happy&&"))["code"] == "OK"
    await stage.restart(clean=False)
    await stage.report(item, text="Welcome back!")
    await stage.report(stage.got[0], "failed")
    assert (stage.sent("say"), stage.sent("decline")) == ([{"text": "Welcome back!"}], [])


async def test_the_cooldown_and_the_daily_cap_outlast_a_crash(nursery, autojump_clock):
    stage = await greeting_stage(nursery)
    await stage.bot("introduce", greet_cooldown=100, greetings_a_day=3)

    async def after(seconds, *players):
        await stage.stop(clean=False)
        await trio.sleep(seconds)
        await stage.start()
        await stage.follow()
        return [await is_greeted(stage, each) for each in players]

    assert await after(0, STEVE, STEVE) == [True, False]
    assert await after(0, STEVE, ALEX) == [False, True]
    assert await after(100, STEVE, ALEX) == [True, False]
    assert await after(86400, ALEX) == [True]


async def test_no_model_is_called_and_no_ration_used_for_a_greeting_that_cannot_be(nursery, autojump_clock):
    stage = await greeting_stage(nursery, voice=False)
    assert not await is_greeted(stage)
    await stage.bot("bind", chat="group", owner="Steve", voice=True)
    await trio.sleep(100)
    assert not await is_greeted(stage, ago=61)
    stage.stream.cancel()
    assert not await is_greeted(stage)
    await stage.follow()
    assert await is_greeted(stage)


async def test_his_choice_in_private_goes_before_the_groups(nursery, autojump_clock):
    stage = await greeting_stage(nursery)
    await stage.bot("introduce", players={"qq:1": "Steve"}, greet_cooldown=0)
    await stage.bot("turn", chat="steve", message="hi", account="qq:1", private=True)
    assert await is_greeted(stage)
    for in_private in (False, True):
        await stage.bot("chat_settings", chat="steve", greet=in_private)
        await stage.bot("chat_settings", chat="group", greet=not in_private)
        assert (await is_greeted(stage), await is_greeted(stage, ALEX)) == (in_private, not in_private)
