"""The plugin of release 0.1.0, unchanged, against today's daemon.

Nekro loads its plugins once, so scripts/test-nekro runs this file in a process of its own.
"""

import hashlib
import os
from pathlib import Path

SHA256 = "f28bc5012bfe51d8882a2576cdee833163f06272d563f6238df4b78451838a60"
REIMU = "博丽灵梦"


def test_it_is_the_released_plugin(nekro):
    loaded = Path(os.environ["NEKRO_DATA_DIR"], "plugins/workdir/maidlink.py").read_bytes()
    assert hashlib.sha256(loaded).hexdigest() == SHA256


def test_the_prompt_has_her_state_and_the_choices(chat):
    assert "maidlink" not in chat.prompt().runtime_prompt
    assert chat.type(f"/maid.bind {REIMU}").startswith("success")
    prompt = chat.prompt().runtime_prompt
    for part in ("<context>", "- Work task: ", "maid_switch_task: idle, attack,", "switch_sit(sit)"):
        assert part in prompt
    assert "Categories for maid_query: equipment," in prompt


def test_the_model_reads_and_commands(chat):
    chat.type("/maid.bind owner Steve control")
    assert "- Backpack items: " in chat.model("maid_query", "equipment", REIMU)
    result = chat.model("maid_switch_task", "melon", REIMU)
    assert result.startswith("OK: ") and "- Work task: touhou_little_maid:melon" in result
    assert "- Sitting: yes" in chat.model("maid_use_tool", "switch_sit", {"sit": True}, REIMU)
    assert chat.model("maid_switch_task", "fly", REIMU).startswith("INVALID: ")
    assert "teahouse:brew_tea: Brew tea" in "".join(chat.model("maid_help", page) for page in range(1, 10))


def test_in_a_read_chat_it_tells_her_owner_from_others(chat):
    """It knows this refusal by the kind `forbidden` and the word "owner" in the daemon's message."""
    chat.type(f"/maid.bind {REIMU}")
    chat.settings.PLAYERS = {"10": "Steve", "20": "Alex"}
    for user in ("20", "30"):
        assert chat.type("/maid.task milk", user, False) == "error: Only her owner may command her here."
    assert chat.type("/maid.task cocoa", "10", False).startswith("success")
    assert chat.type("/maid.status", "30", False).startswith(f"success: {REIMU}: task cocoa, health ")


def test_listing_unbinding_and_a_wrong_token(chat):
    assert "琪露诺 (demo, Alex)" in chat.type("/maid.list")
    chat.type("/maid.bind owner Alex")
    chat.type(f"/maid.bind {REIMU}")
    assert chat.type("/maid.unbind").startswith("success")
    assert chat.type("/maid.status") == "error: This chat is not bound to any maid."
    chat.settings.TOKEN = "wrong"
    assert "refused the token" in chat.type("/maid.status")
