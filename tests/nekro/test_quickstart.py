"""The chat steps of docs/quickstart.zh.md, read from the page and sent as they stand."""

import re

import pytest
from inside_nekro import ADMIN, ALEX, STEVE
from processes import REIMU, ROOT, wait_for

ACCOUNTS = {"管理员": ADMIN, "Steve": STEVE, "Alex": ALEX}
# What the scripted model does for each sentence on the page, and what it must have read by then.
SENTENCES = {
    "灵梦在干什么？": ([], f"- Maid: {REIMU}\n- Owner: Steve"),
    "让我的女仆都去种地": (['maid_switch_task("种地", "all")'], "acted for 2 of 2 maids"),
}
STEP = re.compile(r"^(管理员|Steve|Alex)> (.+)\n(?:机器人> (.+(?:\n {8}.+)*))?", re.MULTILINE)


@pytest.mark.parametrize("dialect", ["native", "mod"])
def test_the_chat_steps(chat, daemon):
    page = (ROOT / "docs/quickstart.zh.md").read_text(encoding="utf-8")
    steps = STEP.findall(page)
    assert sum(bool(reply) for _, _, reply in steps) == page.count("\n机器人> ") > 5
    assert set(re.findall(r"（`([A-Z_]+)`）", page)) <= set(chat.settings.model_dump())
    chat.settings.OWNER_COMMANDS = True
    for who, text, reply in steps:
        if text.startswith("/"):
            lines = chat.send(text, ACCOUNTS[who]).splitlines()
            assert sorted(lines) == sorted(line.strip() for line in reply.splitlines()), text
        else:
            calls, read = SENTENCES[sentence := text.removeprefix("@机器人 ")]
            assert read in chat.ask(sentence, *calls, user=ACCOUNTS[who]).prompts[-1]
    wait_for(lambda: set(daemon.tasks().values()) == {"farm"})
