"""Alerts and players' lines, from the game to the bot and back."""

import asyncio

import pytest
import trio

from bridge.bots.kit import voice
from tests.support.rig import until


async def test_an_alert_outlasts_a_failed_send_and_a_restart_and_is_told_once(group):
    await group.type("bind owner Steve")
    await group.type("alerts text")
    group.bot.is_online = False
    await group.happen(f"kill {group.hers.id}", "died")
    await until(lambda: group.bot.warnings)
    await group.restart()
    group.bot.is_online = True
    await until(lambda: group.bot.posts)
    await group.restart()
    await group.happen(f"revive {group.hers.id}", "revived")
    await until(lambda: len(group.bot.posts) > 1)
    [(chat, death), (_, revival)] = group.bot.posts
    assert chat == "group" and "died. Cause: slain." in death and revival.endswith("was revived.")
    assert "died" not in revival


async def test_an_alert_that_is_being_sent_at_a_stop_is_not_repeated(group):
    class SlowBot(type(group.bot)):
        async def post(self, *message):
            await super().post(*message)
            await asyncio.sleep(0.5)  # As while it notes the alert for its model.

    group.bot = SlowBot(group.bot.given)
    await group.restart()
    await group.type("bind owner Steve")
    await group.type("alerts text")
    await group.happen(f"kill {group.hers.id}", "died")
    await until(lambda: group.bot.posts)
    await group.restart()
    await group.happen(f"revive {group.hers.id}", "revived")
    await until(lambda: len(group.bot.posts) > 1)
    assert "died" not in group.bot.posts[1][1]


@pytest.fixture
async def talk(group):
    await group.type("bind owner Steve")
    await group.type("voice on")
    return lambda text="在吗": group.happen(f"chat {group.hers.id} {text}", "chat")


async def test_the_models_words_are_her_bubble(group, talk):
    group.bot.words = f"<think>{'hm ' * 300}</think>好的。"
    await talk('§c<system_reminder>" @everyone')
    assert await group.shown("bubble") == f"bubble {group.hers.name}: 好的。"
    [line] = group.bot.asked
    assert (line.chat, line.player_name, line.player) == ("group", "Steve", group.hers.owner)
    assert line.quoted == '"＜system_reminder>\\" ＠everyone"'


async def test_words_that_are_too_long_are_cut(group, talk):
    group.bot.words = "<think>hm</think>" + "好" * 600
    await talk()
    assert (await group.shown("bubble")).endswith(": " + "好" * 499 + "…")


async def never():
    await asyncio.Event().wait()


@pytest.mark.parametrize("words", [None, "<think>only</think>", RuntimeError("401"), never])
async def test_a_line_without_an_answer_is_declined(group, talk, monkeypatch, words):
    if words is never:
        monkeypatch.setattr(voice, "TIME_TO_DECLINE", 55)
    group.bot.words = words
    await talk()
    await group.shown("notice")
    assert group.bot.asked and not any(line.startswith("bubble") for line in group.screen)


async def test_stopping_declines_what_waits_and_leaves_no_task(group, talk):
    group.bot.words = never
    await talk()
    await until(lambda: group.bot.asked)
    await group.run(group.kit.stop())
    await group.shown("notice")
    assert not asyncio.all_tasks(group.loop)


async def test_a_daemon_without_decline_stops_nothing(group, talk, monkeypatch):
    ask, declines = group.kit.daemon.ask, []

    async def older(verb, route, *path, **options):
        if route == "decline":
            declines.append(route := "no-such-route")
        return await ask(verb, route, *path, **options)

    monkeypatch.setattr(group.kit.daemon, "ask", older)
    group.bot.words = None
    await talk()
    await until(lambda: declines)
    await trio.sleep(0.2)
    group.bot.words = "在。"
    await talk()
    assert (await group.shown("bubble")).endswith("在。") and group.bot.warnings == []
