"""The settings, methods and commands of release 0.2.0 stay. scripts/test-nekro runs this on it too."""

import inspect

import pytest

SETTINGS = {"URL", "TOKEN", "LANGUAGE", "PLAYERS", "OWNER_COMMANDS", "INJECT_TIMEOUT"}
METHODS = {
    "maid_query": ["category", "maid", "page", "owner"],
    "maid_switch_task": ["task", "maid", "entity_id", "owner"],
    "maid_use_tool": ["tool", "arguments", "maid", "owner"],
    "maid_history": ["hours", "maid", "owner"],
    "maid_help": ["page"],
    "maid_wake_plugin": ["name", "turns"],
    "maid_say": ["text", "maid", "reply_to"],
}
COMMANDS = "help status tasks bindings task sit follow schedule list bind unbind alerts voice"


def test_the_settings(nekro):
    assert nekro.settings_at_start.keys() >= SETTINGS


@pytest.mark.parametrize(("method", "parameters"), METHODS.items())
def test_a_method_takes_its_arguments_in_their_order(nekro, method, parameters):
    _, *taken = inspect.signature(nekro.collector.get_method(method)).parameters
    assert taken[: len(parameters)] == parameters


def test_the_commands(nekro):
    from nekro_agent.services.command.registry import command_registry

    assert [name for name in COMMANDS.split() if not command_registry.resolve(f"maid.{name}")] == []
