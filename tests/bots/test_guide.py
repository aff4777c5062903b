"""The chat steps of the Chinese guide, read from the page and sent as they stand."""

import re

from tests.bots.conftest import ADMIN, ALEXS, STEVES
from tests.bots.test_pairing import code_of
from tests.test_docs import page

ACCOUNTS = {"管理员": ADMIN, "Steve": STEVES, "Alex": ALEXS}
STEP = re.compile(r"^(管理员|Steve|Alex)> /maid (.+)\n机器人> (.+(?:\n {8}.+)*)", re.MULTILINE)


async def test_the_chat_steps(group):
    group.bot.given["language"] = "zh"
    steps = STEP.findall(text := page("quickstart.zh.md"))
    assert len(steps) == text.count("\n机器人> ") > 5
    for who, line, reply in steps:
        typed = line.replace("配对码", await code_of(group, who)) if "配对码" in line else line
        got = (await group.type(typed, ACCOUNTS[who])).replace(group.bot.command_prefix, "/maid ")
        assert got.splitlines() == [each.strip() for each in reply.splitlines()], line
