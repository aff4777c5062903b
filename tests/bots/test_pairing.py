"""From a code in the game to an account's player, and back."""

import asyncio

from bridge.bots.kit import Sender, pairing, run_command
from bridge.sim.console import obey
from tests.bots.conftest import ALEXS, STEVES, STRANGERS
from tests.support.rig import STEVE


async def code_of(group, player):
    code = obey(group.game, f"pair {player}").split()[-1]
    await group.live.ask(
        "call", maid=group.hers.id, tool="switch_sit", args={"sit": False}
    )  # It comes after.
    return code


async def pair(group, player="Steve", account=STEVES, chat="group"):
    return await group.type(f"pair {await code_of(group, player)}", account, chat)


async def bound(group, chat="bot/group"):
    return {row["name"]: (row["access"], row["voice"]) for row in await group.live.ask("bindings", chat=chat)}


async def player_of(group, account):
    return await group.run(group.kit.pairing.player_of("qq", account))


async def test_he_pairs_commands_his_maids_and_unpairs(group):
    code = await code_of(group, "Steve")
    reply = await group.type(f"pair “{code[:4].lower()}　{code[4:]}”", STEVES)
    assert reply.startswith("Paired: you are the player Steve.\nYour maids are bound")
    assert await bound(group) == {"Steve": ("read", False)}
    assert (await group.type(f"pair {code}", STRANGERS)).startswith("That code is wrong, used")
    await group.restart()
    assert "switched to Farm" in await group.type("task farm all", STEVES)
    assert await group.run(group.kit.pairing.player_of("discord", STEVES)) is None
    assert code not in str(group.bot.store) + str(group.bot.warnings)
    assert await group.type("unpair", STRANGERS) == "You are not paired."
    await pair(group, chat="private")
    assert await group.type("unpair", STEVES) == "You are no longer paired with the player Steve."
    assert await group.live.ask("bindings") == [] and await player_of(group, STEVES) is None


async def test_without_bind_on_pair_nothing_is_bound(group):
    group.bot.given["bind_on_pair"] = False
    assert (await pair(group)).endswith("An admin can bind your maids to this chat.")
    assert await bound(group) == {} and await player_of(group, STEVES) == STEVE


async def test_pairing_lowers_nothing_and_unpair_leaves_what_an_admin_made(group):
    await group.type("bind owner Steve control")
    await pair(group)
    await pair(group, "Alex", ALEXS)
    await group.type("bind owner alex")
    await pair(group, chat="raised")
    await group.live.ask("bind", chat="bot/raised", owner="Steve", access="control")
    for account in (STEVES, ALEXS):
        await group.type("unpair", account)
    assert await bound(group) == {"Steve": ("control", False), "Alex": ("read", False)}
    assert await bound(group, "bot/raised") == {"Steve": ("control", False)}


async def test_he_gets_the_voice_of_a_chat_that_has_it_on(group):
    for line in ("bind owner Alex", "voice on", "bind owner Steve control"):
        await group.type(line)
    assert "choose the site maidlink" in await pair(group)
    assert (await bound(group))["Steve"] == ("control", True)
    await group.type("unpair", STEVES)
    assert await bound(group) == {"Alex": ("read", True), "Steve": ("control", False)}


async def test_the_voice_is_not_taken_from_another_chat(group):
    await group.live.ask("bind", chat="another client's", owner="Steve", voice=True)
    await group.type("bind owner Alex")
    await group.type("voice on")
    assert "Another chat goes on answering" in await pair(group)
    assert (await bound(group))["Steve"] == ("read", False)
    assert (await group.happen(f"chat {group.hers.id} 在吗", "chat"))["chats"] == ["another client's"]


async def test_a_new_pair_replaces_the_accounts_and_the_players_old_one(group):
    await pair(group, account=STRANGERS)  # He overheard the code.
    assert "The account that was this player is unpaired." in await pair(group)
    assert await player_of(group, STRANGERS) is None
    await pair(group, "Alex", STEVES)
    assert await bound(group) == {"Alex": ("read", False)}


async def test_the_config_goes_before_pairing(group):
    group.bot.given["players"] = {STEVES: "Alex"}
    assert (await pair(group)).endswith("you are the player Alex, and that goes first.")
    assert await player_of(group, STEVES) == "Alex"


async def test_wrong_tries_lock_out_only_that_account_and_only_for_a_while(group, monkeypatch):
    async def guess():
        sender = Sender("group", "qq", STRANGERS)
        return await asyncio.gather(*(run_command(group.kit, "pair", sender, "AAAAAAAA") for _ in range(20)))

    for typed in ("", "CODE", "配对码配对码配对"):
        assert (await group.type(f"pair {typed}", STRANGERS)).startswith("Type /maidlink pair")
    replies = [reply.text for reply in await group.run(guess())]
    assert replies.count("Too many wrong codes. Try again in 10 min.") == 20 - pairing.WRONG_TRIES
    assert (await pair(group, "Alex", STRANGERS, "private")).startswith("Too many")
    assert (await pair(group)).startswith("Paired")
    monkeypatch.setattr(pairing, "TRIES_COUNT_FOR", 0)
    assert (await pair(group, "Alex", STRANGERS)).startswith("Paired")


async def test_unpair_with_the_daemon_down_can_be_repeated(group):
    await pair(group)
    url, group.bot.given["url"] = group.bot.given["url"], "127.0.0.1:0"
    assert (await group.type("unpair", STEVES)).startswith("maidlink cannot be reached")
    group.bot.given["url"] = url
    await group.type("unpair", STEVES)
    assert await bound(group) == {}


async def test_the_placeholder_may_be_typed_along_with_the_code(group):
    for placeholder in ("配对码 ", "配对码：", "配对码", "CODE "):
        reply = await group.type(f"pair {placeholder}{await code_of(group, 'Steve')}", STEVES)
        assert reply.startswith("Paired")
