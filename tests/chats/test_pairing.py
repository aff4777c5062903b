import logging

import pytest
import trio

from bridge.base.errors import Forbidden, NotFound, RateLimited
from bridge.maids.caller import Caller
from bridge.sim.console import obey
from tests.support.rig import ALEX, STEVE, game_rig
from tests.support.stage import drain, staged

CODE = "K7M2XQ4P"


async def show(stage, code=CODE, player=STEVE, **fields):
    await stage.mod.send("pair", **{"player": player, "player_name": "Steve", "code": code} | fields)


async def is_refused(stage, code, *caller):
    with pytest.raises(NotFound, match="wrong, used or too old") as caught:
        await stage.ask("pair", *caller, code=code)
    return code not in str(caught.value)


@pytest.mark.parametrize("typed", [CODE, "k7m2xq4p", " K7M2-XQ4P ", "Ｋ７Ｍ２ ＸＱ４Ｐ"])
async def test_a_code_works_once(nursery, autojump_clock, typed):
    await show(stage := await staged(nursery))
    assert await stage.ask("pair", code=typed) == {"server": "s", "player": STEVE, "player_name": "Steve"}
    assert await is_refused(stage, typed)


async def test_a_code_ends_after_five_minutes_or_with_the_players_next(nursery, autojump_clock):
    stage = await staged(nursery)
    for code, player in [("AAAAAAAA", STEVE), ("BBBBBBBB", STEVE), ("CCCCCCCC", ALEX), ("short", ALEX)]:
        await show(stage, code, player)
    assert await is_refused(stage, "AAAAAAAA") and await is_refused(stage, "short")
    await trio.sleep(299)
    assert (await stage.ask("pair", code="BBBBBBBB"))["player"] == STEVE
    await trio.sleep(2)
    assert await is_refused(stage, "CCCCCCCC")


async def test_a_client_needs_control_and_must_see_the_player(nursery, autojump_clock):
    await show(stage := await staged(nursery))
    with pytest.raises(Forbidden):
        await stage.ask("pair", Caller("r", control=False), code=CODE)
    assert await is_refused(stage, CODE, Caller("a", owners=frozenset([ALEX])))
    assert await is_refused(stage, CODE, Caller("t", servers=frozenset(["t"])))
    assert await stage.ask("pair", Caller("s", owners=frozenset([STEVE])), code=CODE)


async def test_wrong_tries_slow_only_that_client_and_only_for_a_while(nursery, autojump_clock):
    await show(stage := await staged(nursery))
    bot = Caller("bot")
    for _ in range(100):
        assert await is_refused(stage, "WRONG", bot)
    with pytest.raises(RateLimited):
        await stage.ask("pair", bot, code=CODE)
    assert await is_refused(stage, "WRONG", Caller("other"))
    await trio.sleep(1.5)
    assert await stage.ask("pair", bot, code=CODE)


async def test_a_code_is_never_traced_logged_or_stored(nursery, autojump_clock, caplog):
    caplog.set_level(logging.DEBUG)
    stage = await staged(nursery)
    with await stage.ask("trace", server="s") as trace:
        await show(stage)
        await show(stage, player_name=7)
        frames = str(await drain(trace))
    await stage.ask("pair", code=CODE)
    assert frames.count("'code': '(hidden)'") == 2 and await stage.entries() == []
    assert CODE not in frames + caplog.text + str(await stage.ask("status"))


async def test_the_simulator_pairs(nursery, autojump_clock):
    rig = await game_rig(nursery, "native")
    code = obey(rig.game, "pair alex").removeprefix("pair Alex: ")
    await trio.sleep(0.1)
    assert (await rig.ask("pair", code=code))["player"] == ALEX
