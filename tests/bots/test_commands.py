"""What people type. tests/nekro has the commands that were Nekro's first."""

from bridge.bots.kit import COMMANDS
from tests.bots.conftest import STEVES, STRANGERS
from tests.support.rig import until


async def test_only_admins_run_theirs_and_an_unknown_name_gets_the_help(group):
    for name in ("list", "bind owner Steve", "unbind", "alerts text", "voice on", "greet on"):
        assert await group.type(name, STRANGERS) == "Only the bot's admins may use that command."
    assert await group.type("fly") == await group.type("ＨＥＬＰ") == await group.type("")


async def test_with_the_daemon_down_every_command_has_a_reply(group):
    await group.type("bind owner Steve")
    group.bot.given["url"] = "127.0.0.1:0"
    for name in COMMANDS.keys() - {"help", "unpair", "alerts", "greet", "voice"}:
        assert await group.type(f"{name} ABCD2345") == "maidlink cannot be reached. Try again later."


async def test_a_stranger_moves_nobody_and_is_told_how_to_pair(group):
    await group.type("bind owner Steve")
    reply = await group.type(f"task farm {group.hers.name}", STRANGERS)
    assert reply.startswith("Only her owner") and "/maidlink pair in the game, then /maid pair CODE" in reply
    group.bot.given["players"] = {f"qq:{STEVES}": "Steve"}
    assert "switched to Farm" in await group.type("task farm all", STEVES)


async def test_a_chat_is_told_of_a_voice_that_moved_and_a_binding_that_lapsed(group):
    for chat in ("other", "group"):
        await group.type("bind owner Steve", chat=chat)
        reply = await group.type("voice on", chat=chat)
        assert reply.endswith("Until now another chat did.") == (chat == "group")
    assert await group.type("voice", chat="other") == "Voice is off."
    assert "another chat answers" in await group.type("bindings", chat="other")
    await group.type(f"bind {group.alexs.id} control")
    group.alexs.owner = group.hers.owner
    await until(lambda: any(row["lapsed"] for row in group.live.now("bindings")))
    assert "read only, her owner has changed" in await group.type("bindings")


async def test_where_she_is_and_where_she_died(group):
    her = group.hers
    group.game.world.step = lambda ticks: None  # She stands still, so that there is one place to equal.
    her.x, her.z = 100, -200
    await until(lambda: group.live.now("maid", maid=her.id)["values"]["self_position"] == "100, 64, -200")
    await group.type("bind owner Steve")
    assert await group.type(f"where {her.name}") == f"{her.name} (Steve): the Overworld 100, 64, -200"
    assert len((await group.type("where", STRANGERS)).splitlines()) == 2
    assert await group.type(f"where {group.alexs.name}") == "This chat is not bound to that maid."
    x, y, z = (await group.happen(f"kill {her.id}", "died"))["data"]["position"]
    reply = await group.type(f"where {her.name}")
    assert reply.startswith(f"{her.name} (Steve): dead (") and f"Place: the Overworld {x}, {y}, {z}." in reply


async def test_history_is_the_chats_own_and_in_its_language(group):
    her = group.hers
    await group.type("bind owner Steve")
    assert await group.type("history 2天") == "Nothing was recorded in the last 48 h."
    await group.happen(f"kill {group.alexs.id}", "died")
    await group.happen(f"hurt {her.id} 2", "hurt")
    await group.happen(f"kill {her.id}", "died")
    group.bot.given["language"] = "zh"
    for line in ("history", f"history {her.name} 8h"):
        hurt, died = (await group.type(line, STRANGERS)).splitlines()
        assert f"{her.name}（Steve）受了重伤" in hurt and f"{her.name}（Steve）死了。死因：被杀死" in died
