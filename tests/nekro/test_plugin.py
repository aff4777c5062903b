import socket

from conftest import Chat, free_port

REIMU = "博丽灵梦"


def task_of(daemon, maid=REIMU):
    return daemon.ask("maid", maid)["values"]["work_task"].split(":")[1]


def test_an_unbound_chat_gets_nothing_and_can_do_nothing(chat):
    assert "maidlink" not in chat.prompt().runtime_prompt
    assert "not bound" in chat.model("maid_query", "equipment", REIMU)
    assert "not bound" in chat.model("maid_switch_task", "farm", REIMU)
    assert chat.type("/maid.status") == "error: This chat is not bound to any maid."


def test_injection(chat, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    assert chat.type(f"/maid.bind {REIMU}") == f"success: Bound to {REIMU} (read only)."
    prompt = chat.prompt()
    assert "<context>\n- Time: " in prompt.runtime_prompt
    assert "Tasks for maid_switch_task: idle, attack," in prompt.runtime_prompt
    assert "Categories for maid_query: equipment, user," in prompt.runtime_prompt
    assert "switch_sit(sit)" in prompt.runtime_prompt
    assert all(name in prompt.system_prompt for name in ("maid_query", "maid_switch_task", "maid_use_tool"))


def test_a_daemon_plugins_block_does_not_close_nekros(chat):
    chat.type(f"/maid.bind {REIMU} control")
    chat.model("maid_switch_task", "grass")
    chat.prompt()
    chat.model("maid_switch_task", "cocoa")
    text = chat.prompt().runtime_prompt
    assert "changed task from touhou_little_maid:grass to touhou_little_maid:cocoa" in text
    assert text.count("</plugin_runtime_context>") == 1


def test_the_models_methods(chat, daemon):
    chat.type("/maid.bind owner Steve control")
    assert "ambiguous" in chat.model("maid_query", "equipment")
    assert "- Backpack items: " in chat.model("maid_query", "equipment", REIMU)
    assert "琪露诺" not in chat.model("maid_query", "equipment", "nobody")
    assert "Valid choices: world, equipment" in chat.model("maid_query", "pockets", REIMU)
    result = chat.model("maid_switch_task", "melon", REIMU)
    assert result.startswith("OK: Switched to task") and "- Work task: touhou_little_maid:melon" in result
    assert task_of(daemon) == "melon"
    assert "- Sitting: yes" in chat.model("maid_use_tool", "switch_sit", {"sit": True}, REIMU)
    assert "- Is following: yes" in chat.model(
        "maid_use_tool", "switch_follow_state", '{"follow": true}', REIMU
    )
    assert chat.model("maid_use_tool", "teahouse_serve", {"cups": 1}, REIMU).startswith(
        "REJECTED: She has no tea"
    )
    assert chat.model("maid_switch_task", "fly", REIMU).startswith("INVALID: ")
    assert "page=2" in chat.model("maid_help")
    assert "teahouse:brew_tea: Brew tea" in "".join(chat.model("maid_help", page) for page in range(1, 7))


def test_in_a_read_chat_only_her_owner_commands(chat, daemon):
    chat.type(f"/maid.bind {REIMU}")
    chat.settings.PLAYERS = {"10": "Steve", "web:20": "Alex"}
    before = task_of(daemon)
    assert "forbidden" in chat.model("maid_switch_task", "milk")
    for user in ("20", "30"):
        assert chat.type("/maid.task milk", user, False) == "error: Only her owner may command her here."
    assert task_of(daemon) == before
    assert "Switched to task touhou_little_maid:sugar_cane" in chat.type("/maid.task sugar_cane", "10", False)
    assert chat.type("/maid.status", "30", False).startswith(f"success: {REIMU}: task sugar_cane, health ")


def test_commands_for_super_users(chat):
    for line in ("/maid.list", f"/maid.bind {REIMU}", "/maid.unbind"):
        assert chat.type(line, super_user=False).startswith("unauthorized")
    assert "琪露诺 (demo, Alex)" in chat.type("/maid.list")
    assert "Usage: /maid.bind" in chat.type("/maid.bind")
    chat.settings.LANGUAGE = "zh"
    assert chat.type("/maid.bind 主人 Alex 控制") == "success: 已绑定 Alex（可控制）。"
    chat.type(f"/maid.bind {REIMU}")
    assert chat.type("/maid.unbind owner Alex") == "success: 已解除绑定。"
    assert "琪露诺" not in chat.type("/maid.status")
    chat.type("/maid.unbind")
    assert chat.type("/maid.status") == "error: 本聊天还没有绑定女仆。"


def test_with_the_daemon_down_only_a_bound_chat_is_told(chat, nekro):
    chat.type(f"/maid.bind {REIMU} control")
    chat.settings.URL = f"127.0.0.1:{free_port()}"
    assert "state is unavailable" in chat.prompt().runtime_prompt
    assert "unavailable" not in Chat(nekro, "web-stranger").prompt().runtime_prompt
    assert chat.model("maid_switch_task", "farm").startswith("Not done (down)")
    assert "cannot be reached" in chat.type("/maid.status")


def test_a_daemon_that_hangs_or_refuses_the_token(chat):
    chat.type(f"/maid.bind {REIMU}")
    chat.settings.TOKEN = "wrong"
    assert "refused the token" in chat.type("/maid.status")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        chat.settings.URL, chat.settings.INJECT_TIMEOUT = f"127.0.0.1:{silent.getsockname()[1]}", -1
        assert "state is unavailable" in chat.prompt().runtime_prompt
