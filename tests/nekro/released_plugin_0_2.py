"""The plugin of release 0.2.0, unchanged, against today's daemon.

Nekro loads its plugins once, so scripts/test-nekro runs this file in a process of its own.
"""

import hashlib
import os
from pathlib import Path

from processes import CIRNO, REIMU, SAKUYA, wait_for

SHA256 = "b2c5b17409c6d66c52b012e27079a67bc1dfcdb10fb8b826f65657bf6a501d61"


def test_it_is_the_released_plugin(nekro):
    files = sorted(Path(os.environ["NEKRO_DATA_DIR"], "plugins/workdir").rglob("*.py"))
    assert hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest() == SHA256


def test_the_model_reads_and_commands(chat, daemon):
    assert chat.type("/maid.bind owner Steve control").startswith("success")
    prompt = chat.prompt().runtime_prompt
    assert REIMU in prompt and SAKUYA in prompt and CIRNO not in prompt
    assert "- Backpack items: " in chat.model("maid_query", "equipment", "灵梦")
    assert "OK" in chat.model("maid_switch_task", "种地", owner="Steve")
    assert daemon.tasks() == {REIMU: "farm", SAKUYA: "farm", CIRNO: "idle"}
    assert "INVALID" in chat.model("maid_switch_task", "fly", "灵梦")
    daemon.game.tell(f"kill {SAKUYA}")
    wait_for(lambda: daemon.get("history", kinds="died")["entries"])
    assert f"{SAKUYA} died" in chat.model("maid_history")


def test_in_a_read_chat_only_her_owner_commands(chat, daemon):
    chat.type("/maid.bind 灵梦")
    chat.settings.PLAYERS = {"10": "Steve", "20": "Alex"}
    assert chat.type("/maid.task milk", "20", False).startswith("error")
    assert chat.type("/maid.task cocoa", "10", False).startswith("success")
    assert daemon.tasks()[REIMU] == "cocoa"


def test_a_death_and_a_revival_are_told(chat, daemon, nekro, monkeypatch):
    monkeypatch.setattr(nekro.module("alerts"), "GATHER_FOR", 0.5)
    monkeypatch.setattr(nekro.module("alerts"), "ONE_MESSAGE_IN", 0.5)
    chat.send("/maid.bind 灵梦")
    chat.send("/maid.alerts text")
    daemon.game.tell(f"kill {REIMU}")
    assert nekro.wait_for(chat.received)[0].startswith(f"{REIMU}（Steve）死了。")
    daemon.game.tell(f"revive {REIMU}")
    assert nekro.wait_for(chat.received) == [f"{REIMU}（Steve）复活了。"]


def test_she_answers_her_owner_in_the_game(chat, daemon):
    chat.send("/maid.bind owner Steve")
    chat.send("/maid.voice on")
    chat.expect('maid_say("好的。")')
    daemon.game.tell(f"chat {REIMU} 在吗")
    assert '"在吗"' in chat.finish().state
    assert wait_for(lambda: daemon.game.said("bubble")) == [f"bubble {REIMU}: 好的。"]
