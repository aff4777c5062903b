"""A new user's `setup`, next login and removal under Wine. The jar's stand-in runs on this machine's Java.

scripts/test-windows runs this, and gives it the folder with its Python, uv and wheels.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from bridge.sim.demo.modhost import HOST_JAR, java_tool
from bridge.sim.demo.processes import free_port, running_game, wait_for
from tests.setup.games import make_game

ROOT = Path(__file__).parents[2]
OWN_FOLDER = "drive_c/users/*/AppData/Local/maidlink"
RUN_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}


def first_run(kept, folder):
    uv, download = kept / "python/Lib/site-packages/bin/uv.exe", folder / "download"
    env = os.environ | {
        "UV_TOOL_DIR": f"Z:{folder}/工 具",
        "UV_TOOL_BIN_DIR": f"Z:{folder}/bin",
        "UV_CACHE_DIR": f"Z:{folder}/cache",
        "WINEPATH": f"Z:{kept}/python",
        "UV_FIND_LINKS": f"Z:{kept}/wheels",
        "UV": "",  # This machine's own would change this machine's PATH.
        "UV_OFFLINE": "1",
    }

    def run(*words, cwd=folder):
        """It does not wait for the pipe to close, since under Wine the daemon inherits that."""
        with subprocess.Popen(["wine", *words], cwd=cwd, env=env, **PIPES) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(120)
            process.kill()
            os.set_blocking(process.stdout.fileno(), False)
            return (process.stdout.read() or b"").decode("cp936", "replace")

    def say(*words):
        return run(folder / "bin/maidlink.exe", *words)

    def install(*options):
        for name in ("bridge", "protocol"):
            shutil.copytree(ROOT / name, download / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, download)
        assert "Installed 1 executable" in (
            said := run(uv, "tool", "install", ".[mcp]", *options, cwd=download)
        ), said

    def is_live():
        said = say("status", "--json")
        return said.startswith('{"version"') and json.loads(said)["servers"]["survival"]["state"] == "live"

    def entry():
        return re.search(r"REG_SZ +(.*\S)", run("reg", "query", RUN_KEY, "/v", "maidlink"))

    game = make_game(folder / "我的 世界" / ".minecraft" / "versions" / "女仆 1.21")
    pasted = '"Z:{}"'.format(str(folder / "我的 世界").replace("/", "\\"))
    install()
    setup = ("setup", pasted, "--address", f"127.0.0.1:{free_port()}", "--start")
    print(said := run(uv.with_name("uvx.exe"), "--offline", "maidlink", *setup, cwd=download))
    shutil.rmtree(download)
    assert "新开的终端" in said and folder.name in run("reg", "query", r"HKCU\Environment", "/v", "PATH")
    assert "女仆 1.21" in said and "下一步：请启动游戏" in said
    java = [java_tool("java"), "-Xmx1g", "-cp", HOST_JAR, "maidlink.host.Host"]
    with running_game(java, cwd=game) as host:
        host.hear("the server has started", 120)
        wait_for("a live link", is_live, 120)
        print(said := say("call", "灵梦", "switch_work_task", "task_id=farm"))
        assert said.startswith("OK")

        assert "已停止" in say("stop") and not is_live()
        install("--reinstall")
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
        first_run(Path(sys.argv[1]), Path(name))
