"""A bot's chats on the simulator. Steve has Reimu and Sakuya, and Alex has Cirno."""

import re

import pytest
import trio
from attrs import evolve

from bridge.base.config.settings import HttpClient
from bridge.chat.commands.line import MENTION
from bridge.sim.console import obey
from tests.support.rig import CIRNO, REIMU, SAKUYA, game_rig

ADMIN, STEVES, ALEXS, STRANGERS = "qq:1", "qq:2", "qq:3", "qq:4"
NICKNAMES = {ADMIN: "管理员", STEVES: "小王", ALEXS: "小李", STRANGERS: "路人"}


class Group:
    def __init__(self, rig):
        self.rig, self.language = rig, "en"
        client = HttpClient(
            name="bot", token="t" * 32, access="control", commands_per_second=1000, burst=1000
        )
        rig.service.configure(evolve(rig.service.config, clients=(client,)))
        self.caller = rig.service.caller(client)
        by_name = {her.name: her for her in rig.maids}
        self.reimu, self.sakuya, self.cirno = by_name[REIMU], by_name[SAKUYA], by_name[CIRNO]

    def list_players(self):
        self.rig.service.pairings.set_listed("bot/", {STEVES: "Steve", ALEXS: "Alex"})

    async def send(self, line, account=ADMIN, *, chat="group", private=False, mentions=(), **more):
        """`@` in the line stands for each of the accounts in `mentions`."""
        return await self.rig.ask(
            "chat_command",
            self.caller,
            line=line.replace("@", MENTION) if mentions else line,
            chat=f"private-{account}" if private else chat,
            account=account,
            nickname=NICKNAMES[account],
            private=private,
            admin=account == ADMIN,
            mentions=[{"account": each, "nickname": NICKNAMES[each]} for each in mentions],
            language=self.language,
            **more,
        )

    async def type(self, *args, **options):
        reply = await self.send(*args, **options)
        await trio.sleep(0.5)  # What the game has changed reaches the mirror.
        return reply["text"]

    async def happen(self, line):
        said = obey(self.rig.game, line)
        await trio.sleep(5)
        return said

    async def pair(self, account, player, **options):
        await self.enter_code(player, await self.type(f"pair {player}", account, **options))

    async def enter_code(self, player, reply):
        code = re.search(r"\d{6}", reply)[0]
        await self.happen(f"pair {player} {code}")
        await self.happen(f"confirm {player}")


@pytest.fixture
async def unpaired(nursery):
    return Group(await game_rig(nursery))


@pytest.fixture
async def group(unpaired):
    """Both players are known, and the chat is bound to both."""
    unpaired.list_players()
    await unpaired.type("bind owner Steve")
    await unpaired.type("bind owner Alex")
    return unpaired
