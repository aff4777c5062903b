"""A new user's `setup` and `run` under Wine, with the jar on its stand-in, which runs on this machine's Java.

scripts/test-windows runs this, and gives it the path of maidlink.exe.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bridge.sim.demo.modhost import HOST_JAR, java_tool
from bridge.sim.demo.processes import free_port, running, running_game, wait_for
from tests.setup.games import make_game

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}


def first_run(maidlink, folder):
    def say(*words):
        done = subprocess.run([*maidlink, *words], cwd=folder, timeout=120, **PIPES)
        return done.stdout.decode("cp936")

    def is_live():
        said = say("status", "--json")
        return said.startswith('{"version"') and json.loads(said)["servers"]["survival"]["state"] == "live"

    game = make_game(folder / "我的 世界" / ".minecraft" / "versions" / "女仆 1.21")
    pasted = '"Z:{}"'.format(str(folder / "我的 世界").replace("/", "\\"))
    print(said := say("setup", pasted, "--address", f"127.0.0.1:{free_port()}"))
    assert "下一步" in said and "女仆 1.21" in said
    java = [java_tool("java"), "-Xmx1g", "-cp", HOST_JAR, "maidlink.host.Host"]
    with running([*maidlink, "run"], cwd=folder, **PIPES), running_game(java, cwd=game) as host:
        host.hear("the server has started", 120)
        wait_for("a live link", is_live, 120)
        print(said := say("call", "灵梦", "switch_work_task", "task_id=farm"))
        assert said.startswith("OK")


if __name__ == "__main__":
    for earlier in Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Local/maidlink"):
        shutil.rmtree(earlier)
    with tempfile.TemporaryDirectory() as name:
        first_run(["wine", sys.argv[1]], Path(name))
