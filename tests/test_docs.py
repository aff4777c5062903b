"""Holds the manual to the code. The plugin guide's examples run in tests/plugins."""

import json
import re
import shlex
from pathlib import Path

import click
import msgpack
import pytest

from bridge.app.cli import cli
from bridge.base.config.load import load
from bridge.base.methods import METHODS
from protocol.codec import decode_from_daemon, decode_from_mod
from protocol.receiver import Gap, Receiver

ROOT = Path(__file__).parents[1]
PAGES = {
    file: file.read_text(encoding="utf-8")
    for file in [*ROOT.glob("README*.md"), ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md")]
}
every_page = pytest.mark.parametrize("file", sorted(PAGES), ids=lambda file: str(file.relative_to(ROOT)))


def page(name):
    return PAGES[ROOT / "docs" / name]


def fenced(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(file):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[file]):
        target = (file.parent / path).resolve() if path else file
        assert target.exists(), path
        assert not anchor or anchor in anchors(PAGES[target]), (path, anchor)


@every_page
def test_commands_have_the_options_that_are_shown(file):
    shell = "".join(fenced(PAGES[file], "(?:sh|console)"))
    for line in re.findall(r"^ *(?:\$ |sudo |uvx --offline )?maidlink (.*)", shell, re.MULTILINE):
        command, words = cli, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        assert command, line
        options = {name for param in command.params for name in param.opts}
        assert {word for word in words if word.startswith("--")} <= options, line


@pytest.mark.parametrize("text", [each for file in sorted(PAGES) for each in fenced(PAGES[file], "toml")])
def test_configs_can_be_pasted(text, folder):
    file = folder / "maidlink.toml"
    file.write_text(f'{text}\n[servers.mine]\nurl = "ws://127.0.0.1:8765/maidbridge"', encoding="utf-8")
    assert "mine" in load(file).servers


def test_the_protocols_frames_make_a_conversation():
    text = "".join(fenced(page("contributing/protocol.md"), "json"))
    receiver, commands = Receiver(0), []
    for frame in map(json.loads, re.split(r"\n(?=\{)", text)):
        if "at" in frame:
            message, at = decode_from_mod(msgpack.packb(frame))
            assert not isinstance(receiver.receive(message, at, at / 1000 - 5), Gap)
        else:
            commands.append(type(decode_from_daemon(msgpack.packb(frame))).__name__)
    assert ([maid.name for maid in receiver.maids.values()], receiver.flaws) == (["琪露诺"], {})
    assert commands == ["Resync", "Command", "Ack", "Ack", "PairingAnswer"]


def test_every_method_is_described_with_its_routes():
    table = page("api/methods.md").partition("| method | [route]")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| `(\w+)` \|([^|]*)", table, re.MULTILINE)
    assert {name: re.findall(r"`(\w+) (\S+)`", routes) for name, routes in rows} == {
        name: [(route.verb, route.path) for route in method.routes] for name, method in METHODS.items()
    }


def test_every_guarantee_names_a_test_that_exists():
    code = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("tests/**/test_*.py"))
    named = set(re.findall(r"`(test_\w+)`", page("contributing/guarantees.md")))
    assert named and named <= set(re.findall(r"def (test_\w+)", code))


def test_the_architecture_names_real_files():
    text = page("contributing/architecture.md").partition("## Why it is built")[0]
    for path in re.findall(r"`(\w+/[\w/.]*)`", text):
        assert any((ROOT / top / path).exists() for top in ("", "bridge", "bridge/bots")), path
