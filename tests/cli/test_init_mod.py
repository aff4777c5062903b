"""`init --mod` and `check --listen`, as far as they need no Java."""

import os
import re
import subprocess
import tomllib

import pytest
from click.testing import CliRunner

from bridge.app.cli import cli
from bridge.base.config.load import load
from bridge.base.errors import ConfigError
from bridge.sim.demo.processes import MAIDLINK, free_port, running


@pytest.fixture
def init(folder):
    def init(*options):
        words = ["init", "--config", str(folder / "maidlink.toml"), "--mod", str(folder / "game"), *options]
        result = CliRunner().invoke(cli, words, catch_exceptions=False)
        text = (folder / "game/config/maidlink.properties").read_text(encoding="utf-8", errors="replace")
        return result.output, load(folder / "maidlink.toml"), dict(re.findall(r"^(\w+) = (.*)", text, re.M))

    return init


def test_it_writes_both_configs_with_one_fresh_token(init, folder, monkeypatch):
    monkeypatch.setenv("MAIDLINK_TOKEN", "another-games")
    (folder / "game/mods").mkdir(parents=True)
    said, daemon, mod = init()
    assert mod == {"url": "ws://127.0.0.1:8767/survival", "token": daemon.servers["survival"].token}
    assert len(mod["token"]) > 40 and mod["token"] not in said and "upload" not in said
    assert str(daemon.listen.address) == "127.0.0.1:8767"
    assert (folder / "game/config/maidlink.properties").stat().st_mode & 0o777 == 0o600
    assert init()[1:] == (daemon, mod)


def test_for_a_rented_host_it_names_the_two_files(init, folder):
    said, daemon, mod = init("--address", "home.example:9000")
    assert (mod["url"], str(daemon.listen.address)) == ("ws://home.example:9000/survival", "0.0.0.0:9000")
    assert re.search(r"upload these two files:\n.*\.jar.*\n.*mods/\n.*maidlink.properties\n.*config/", said)


def test_it_adds_to_both_files_and_loses_nothing(init, folder):
    before = '[listen]\naddress = "0.0.0.0:9000"\n[servers.old]\nurl = "ws://127.0.0.1:8765/maidbridge"'
    (folder / "maidlink.toml").write_text(before, encoding="utf-16")
    (settings := folder / "game/config/maidlink.properties").parent.mkdir(parents=True)
    settings.write_text("Token = earlier\r\ntick_budget_ms = 2\r\n", encoding="utf-8-sig")
    with pytest.raises(ConfigError, match="remove its section"):
        init("--name", "old")
    _, daemon, mod = init()
    assert (folder / "maidlink.toml").read_text(encoding="utf-16").startswith(before)
    token = daemon.servers["survival"].token
    assert mod == {"url": "ws://127.0.0.1:9000/survival", "token": token, "tick_budget_ms": "2"}
    assert "# Token = earlier" in settings.read_text()


@pytest.mark.parametrize("encoding", ["gbk", "big5", "utf-8", "utf-16-le", "utf-16-be", "utf-32-be"])
def test_what_it_adds_is_readable_in_the_files_own_encoding(init, folder, encoding):
    before = "\ufeff" * encoding.startswith("utf") + '# 女僕的設定\n[aliases]\n"泡茶" = "tea"\n'
    (file := folder / "maidlink.toml").write_text(before, encoding=encoding)
    (settings := folder / "game/config/maidlink.properties").parent.mkdir(parents=True)
    settings.write_text(before.partition("[")[0], encoding=encoding)
    _, daemon, _ = init("--name", "生存服")
    assert list(daemon.servers) == ["生存服"]
    CliRunner().invoke(cli, ["init", "--config", str(file), "--nekro"], catch_exceptions=False)
    text = file.read_text(encoding=encoding)
    assert text.startswith(before)
    written = tomllib.loads(text.removeprefix("\ufeff"))
    assert list(written["servers"]) == ["生存服"] and written["http"]["clients"][0]["name"] == "nekro"
    assert "女僕的設定" in settings.read_text(encoding="utf-8" if "utf" in encoding else encoding)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_under_sudo_the_games_user_can_read_it(init, folder):
    (folder / "game").mkdir()
    os.chown(folder / "game", 1234, 1234)
    init()
    assert {path.stat().st_uid for path in (folder / "game").rglob("*")} == {1234}


def test_check_waits_for_a_mod_that_dials_in():
    address = f"127.0.0.1:{free_port()}"
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    with running([*MAIDLINK, "sim", "--dial", f"ws://{address}/s", "--token", "secret"], **quiet):
        result = CliRunner().invoke(cli, ["check", "--listen", address, "--token", "secret"])
    assert result.exit_code == 0 and "hello from maidlink-sim" in result.output, result.output


def test_check_fails_when_no_mod_comes(monkeypatch):
    monkeypatch.setattr("bridge.app.check.listen.DIAL_WITHIN", 0.1)
    result = CliRunner().invoke(cli, ["check", "--listen", "127.0.0.1:0", "--token", "secret"])
    assert result.exit_code == 1 and "no mod dialled" in result.output
    assert CliRunner().invoke(cli, ["check", "--listen", "127.0.0.1:0"]).exit_code == 2
