"""`setup`, `start` and `stop` as processes, for a user whose systemd is a stand-in."""

import json
import os
import pty
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from bridge.app.daemon.daemon import SAVE_WITHIN
from bridge.app.setup.running import STOP_WITHIN
from bridge.base.methods import MAX_TIMEOUT
from bridge.base.store.database import WAIT_FOR_LOCK
from bridge.game.transport.wire import CLOSE_TIMEOUT
from bridge.plugins.shutdown import GRACE
from bridge.sim.demo.processes import MAIDLINK, free_port
from tests.setup.games import make_game
from tests.setup.test_bots import astrbot_in, settings
from tests.support.systemctl import main_pid, put_on_the_path

ROOT = Path(__file__).parents[2]


class User:
    def __init__(self, home):
        self.home, self.env, self.mood = home, put_on_the_path(home), home / "systemd-mood"
        self.game, self.unit = make_game(home / "游戏"), home / ".config/systemd/user/maidlink.service"
        self.config = home / ".config/maidlink/maidlink.toml"

    def types(self, *words, fails=False, stdin=subprocess.DEVNULL):
        options = {"env": self.env, "cwd": self.home, "stdin": stdin, "text": True, "timeout": 100}
        done = subprocess.run([*MAIDLINK, *map(str, words)], capture_output=True, **options)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr

    def answers(self, *lines):
        keyboard, terminal = pty.openpty()
        with open(keyboard, "wb", buffering=0) as keys, open(terminal) as stdin:
            keys.write("".join(f"{line}\n" for line in lines).encode())
            return self.types("setup", stdin=stdin)

    def sets_up(self, *words, **options):
        return self.types("setup", self.game, "--address", f"127.0.0.1:{free_port()}", *words, **options)

    @property
    def pid(self):
        return main_pid(self.home)


@pytest.fixture
def user(folder):
    yield (user := User(folder))
    if user.pid:
        os.kill(user.pid, signal.SIGKILL)


def test_three_answers_lead_to_a_daemon_that_starts_at_each_login(user):
    data = astrbot_in(user.home / ".astrbot/data")
    said = user.answers(user.game, "", "")
    assert f"Found AstrBot in {data}" in said and settings(data)["language"] == "en"
    assert user.pid and (user.mood / "enabled").exists() and (user.mood / "linger").exists()
    assert "wait  no game has dialled in yet" in said and "the bot astrbot is not connected" in said
    assert said.count("Next:") == 1 and said.splitlines()[-1].startswith("Next: start the game")
    check = user.types("check", fails=True)
    assert check in said

    user.env["LC_ALL"] = "zh_CN.UTF-8"
    assert "请启动游戏" in user.types("check", fails=True) and "未连接" in user.types("status")
    assert "--for-good" in user.types("stop") and not user.pid and (user.mood / "enabled").exists()
    user.types("start")
    assert "已停止" in user.types("stop", "--for-good")
    assert not (user.pid or user.unit.exists() or (user.mood / "enabled").exists())
    assert "没有在运行" in user.types("stop")


def test_a_later_setup_reloads_or_restarts_as_it_needs(user):
    assert user.sets_up().endswith("Next: start the daemon with: maidlink start\n")
    assert not (user.pid or user.unit.exists())
    user.types("setup", user.game, "--start")
    first = user.pid
    user.types("setup", make_game(user.home / "second"))
    assert user.pid == first and list(json.loads(user.types("status", "--json"))["servers"])[1] == "second"
    assert "Next: restart the running daemon" in user.sets_up("--no-start") and user.pid == first
    user.types("setup", user.game, "--address", address := f"127.0.0.1:{free_port()}")
    assert user.pid not in (None, first) and f"listen: {address}" in user.types("status")


def test_the_units_reload_fails_on_a_bad_config_and_stop_does_not(user):
    user.env["XDG_STATE_HOME"] = str(state := user.home / "状态 100%")
    config = ("--config", file := user.home / "a $b 50%/m.toml")
    user.sets_up("--start", *config)
    assert (state / "maidlink/maidlink.db").exists()
    reload = ["systemctl", "--user", "reload", "maidlink"]
    assert subprocess.run(reload, env=user.env).returncode == 0
    assert "another config" in user.sets_up("--start", fails=True)
    file.write_text("nonsense")
    assert subprocess.run(reload, env=user.env).returncode == 1 and user.pid
    user.types("stop", *config)
    assert not user.pid
    if analyze := shutil.which("systemd-analyze"):
        done = subprocess.run([analyze, "--user", "verify", user.unit], env=user.env, capture_output=True)
        assert done.returncode == 0 and b"maidlink" not in done.stderr, done.stderr


@pytest.mark.parametrize("lacks", ["systemd-mood/no-bus", "bin/systemctl"])
def test_without_a_users_systemd_it_names_run(user, lacks):
    (user.home / lacks).unlink() if lacks.startswith("bin") else (user.home / lacks).touch()
    assert "Run  maidlink run  and" in user.answers(user.game, "", "y").splitlines()[-1]
    assert "Run  maidlink run  and" in user.types("start", fails=True) and not user.unit.exists()


def test_a_start_that_fails_says_why(user):
    (user.mood / "no-polkit").touch()
    user.sets_up()
    port = int(re.search(r'address = "127.0.0.1:(\d+)', user.config.read_text())[1])
    with socket.create_server(("127.0.0.1", port)):
        assert "--address 127.0.0.1:ANOTHER_PORT" in user.types("run", fails=True)
        cure = re.search(r"--address \S+\d", user.types("start", fails=True))[0].split()
        assert "sudo loginctl enable-linger" in user.types("setup", *cure, "--start") and user.pid
    user.types("stop")
    (user.home / ".local/state/maidlink/maidlink.db").write_text("no store" * 1000)
    said = user.types("start", fails=True)
    assert "did not start" in said and "maidlink.db" in said and "journalctl --user" in said


def test_a_daemon_in_a_window_makes_way(user):
    user.sets_up()
    with subprocess.Popen([*MAIDLINK, "run"], env=user.env, cwd=user.home, stderr=subprocess.PIPE) as run:
        try:
            assert any(b"is ready" in line for line in run.stderr)
            user.types("start")
            assert run.wait(20) == 0 and user.pid
        finally:
            run.kill()


@pytest.mark.parametrize("unit", ["systemd/maidlink.service", "bridge/base/system/user.service"])
def test_a_unit_waits_for_the_longest_clean_stop(unit):
    seconds = int(re.search(r"TimeoutStopSec=(\d+)", (ROOT / unit).read_text())[1])
    assert seconds == STOP_WITHIN > MAX_TIMEOUT + SAVE_WITHIN + CLOSE_TIMEOUT + WAIT_FOR_LOCK + GRACE
