"""She speaks first when her owner logs in."""

import trio

from tests.support.rig import until


async def greeted_by_a_login(group, player="Steve"):
    """A line comes after the login, so by its answer the login has been handled."""
    group.bot.asked.clear()
    await group.happen(f"join {player}", "owner_joined")
    await group.happen(f"chat {group.alexs.id} 在吗", "chat")
    await until(lambda: any(hasattr(each, "text") for each in group.bot.asked))
    await trio.sleep(0.5)
    return [each for each in group.bot.asked if hasattr(each, "news")]


async def test_she_greets_him_with_the_news_since_his_last_login(group):
    for line in ("bind owner Steve", "bind owner Alex", "voice on"):
        await group.type(line)
    assert await group.type("greet") == "Greetings are off."
    await group.happen(f"hurt {group.hers.id} 2", "hurt")
    await trio.sleep(1)
    assert await greeted_by_a_login(group) == []
    assert (await group.type("greet on")).startswith("Greetings are on")
    await group.happen(f"hurt {group.alexs.id} 2", "hurt")
    await group.happen(f"kill {group.hers.id}", "died")
    group.bot.words = "欢迎回来。"
    group.bot.asked.clear()
    await group.happen("join Steve", "owner_joined")
    await until(lambda: group.bot.asked)
    [greeting] = group.bot.asked
    assert f"{group.hers.name} died" in greeting.news and "hurt" not in greeting.news
    assert await group.shown(f"bubble {greeting.name}") == f"bubble {greeting.name}: 欢迎回来。"


async def test_the_cooldown_and_the_daily_cap_outlast_a_restart(group):
    group.bot.given["greetings_a_day"] = 2
    await group.type("bind owner Steve")
    await group.type("bind owner Alex")
    assert (await group.type("greet on")).endswith("They also need /maid voice on.")
    await group.type("voice on")
    await group.happen("join Steve", "owner_joined")
    await until(lambda: group.bot.asked)
    await group.restart()
    assert await greeted_by_a_login(group) == []
    group.bot.given["greet_cooldown"] = 0
    group.bot.asked.clear()
    await group.happen("join Steve", "owner_joined")
    await until(lambda: group.bot.asked)
    await group.type("greet off")
    await group.type("greet on")
    assert await greeted_by_a_login(group, "Alex") == []


async def test_a_chat_without_her_voice_calls_no_model(group):
    for line in ("bind owner Alex", "voice on", "bind owner Steve control", "greet on"):
        await group.type(line)
    assert await greeted_by_a_login(group) == []
