"""A new user's `setup`, next login and removal under Wine. The jar's stand-in runs on this machine's Java.

scripts/test-windows runs this, and gives it the path of maidlink.exe.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bridge.sim.demo.modhost import HOST_JAR, java_tool
from bridge.sim.demo.processes import free_port, running_game, wait_for
from tests.setup.games import make_game

OWN_FOLDER = "drive_c/users/*/AppData/Local/maidlink"
RUN_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}


def first_run(maidlink, folder):
    def run(*words):
        """It does not wait for the pipe to close, since under Wine the daemon inherits that."""
        with subprocess.Popen(["wine", *words], cwd=folder, **PIPES) as process:
            process.wait(200)
            os.set_blocking(process.stdout.fileno(), False)
            return (process.stdout.read() or b"").decode("cp936")

    def say(*words):
        return run(*maidlink, *words)

    def is_live():
        said = say("status", "--json")
        return said.startswith('{"version"') and json.loads(said)["servers"]["survival"]["state"] == "live"

    def entry():
        return re.search(r"REG_SZ +(.*\S)", run("reg", "query", RUN_KEY, "/v", "maidlink"))

    game = make_game(folder / "我的 世界" / ".minecraft" / "versions" / "女仆 1.21")
    pasted = '"Z:{}"'.format(str(folder / "我的 世界").replace("/", "\\"))
    print(said := say("setup", pasted, "--address", f"127.0.0.1:{free_port()}", "--start"))
    assert "女仆 1.21" in said and "下一步：请启动游戏" in said
    java = [java_tool("java"), "-Xmx1g", "-cp", HOST_JAR, "maidlink.host.Host"]
    with running_game(java, cwd=game) as host:
        host.hear("the server has started", 120)
        wait_for("a live link", is_live, 120)
        print(said := say("call", "灵梦", "switch_work_task", "task_id=farm"))
        assert said.startswith("OK")

        assert "已停止" in say("stop") and not is_live()
        print("At a login:", line := entry()[1])
        run(*(each.strip('"') for each in shlex.split(line, posix=False)))
        wait_for("a live link after a login", is_live, 120)

    (folder / "bot/data").mkdir(parents=True)
    (folder / "bot/data/cmd_config.json").write_text("{}")
    print(said := say("setup", "--astrbot", "bot", "--address", f"127.0.0.1:{free_port()}"))
    assert "机器人 astrbot 没有连接" in said  # So it was restarted, and listens for HTTP.
    assert "已停止" in say("stop", "--for-good") and not entry()
    [log] = Path(os.environ["WINEPREFIX"]).glob(f"{OWN_FOLDER}/maidlink.log")
    assert log.read_text("utf-8").count("stopping") == 3 and "灵梦" in log.read_text("utf-8")


if __name__ == "__main__":
    for earlier in Path(os.environ["WINEPREFIX"]).glob(OWN_FOLDER):
        shutil.rmtree(earlier)
    with tempfile.TemporaryDirectory() as name:
        first_run(sys.argv[1:], Path(name))
