import os
import socket
import subprocess
import sys

import trio
from click.shell_completion import ShellComplete

from bridge.app.cli import cli, completion
from tests.support.live import live_daemon, server, start_game
from tests.support.process import MAIDLINK
from tests.support.rig import REIMU


def offered(line):
    *words, incomplete = line.split(" ")
    return [each.value for each in ShellComplete(cli, {}, "maidlink", "").get_completions(words, incomplete)]


async def test_it_offers_what_the_daemon_knows(folder, nursery, monkeypatch):
    monkeypatch.setenv("MAIDLINK_SOCKET", str(folder / "s"))
    game = await start_game(nursery)
    game.maids[1].name, game.maids[2].name = "女仆 2 号", "$(touch x)"
    maids = sorted([REIMU, "女仆2号", game.maids[2].id])
    async with live_daemon(folder, server(game.url)) as live:
        await live.live()
        await live.ask("bind", chat="group-1", owner="Steve")
        for line, expected in {
            "context ": maids,
            "call ": maids,
            "say hi --maid 博": [REIMU],
            "call switch_w": ["switch_work_task"],
            f"call {REIMU} switch_w": ["switch_work_task"],
            f"call {REIMU} switch_work_task task_id=fa": ["task_id=farm"],
            f"call {REIMU} switch_work_task task_id = fa": ["farm"],  # As bash splits it.
            "call switch_sit sit =": ["false", "true"],
            "call switch_work_task task_id=farm ": ["entity_id="],
            "call_many switch_sit ": ["sit=false", "sit=true"],
            "call_many switch_sit --owner s": ["Steve"],
            f"query {REIMU} eq": ["equipment"],
            "turn ": ["group-1"],
            "resync ": ["s"],
            "history --kinds died,h": ["died,hurt"],
            f"call {REIMU} no_such_tool ": [],
        }.items():
            assert await trio.to_thread.run_sync(offered, line) == expected, line
        for name in maids:
            assert (await live.switch("farm", name))["code"] == "OK"


def test_it_is_quiet_with_no_daemon_and_gives_up_on_one_that_hangs(folder, monkeypatch):
    monkeypatch.setenv("MAIDLINK_SOCKET", str(folder / "s"))
    env = {"_MAIDLINK_COMPLETE": "bash_complete", "COMP_WORDS": "maidlink context ", "COMP_CWORD": "2"}
    done = subprocess.run(MAIDLINK, env=os.environ | env, capture_output=True)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"", b"")
    monkeypatch.setattr(completion, "PATIENCE", 0.05)
    with socket.socket(socket.AF_UNIX) as silent:
        silent.bind(str(folder / "s"))
        silent.listen()
        assert offered("context ") == []


def test_an_ordinary_command_does_not_import_it():
    command = [sys.executable, "-X", "importtime", "-m", "bridge", "call", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True).stderr
    assert "bridge.base.client" in imported and "completion" not in imported
