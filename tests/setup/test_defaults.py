"""The ports, the language and the owners that `setup` chooses."""

import os
import socket
import sys

import pytest

from bridge.app.setup import bots, link, ports
from bridge.app.setup.ports import is_taken
from bridge.base.config.address import Address
from bridge.base.config.load import load
from bridge.sim.demo.processes import free_port
from tests.setup.games import make_game
from tests.setup.test_bots import PLUGIN, SETTINGS, astrbot_in, write
from tests.setup.test_bots import settings as bot_settings
from tests.setup.test_setup import refusal, settings


@pytest.fixture
def taken(setup, monkeypatch):
    monkeypatch.setattr(ports, "is_taken", is_taken)
    with socket.create_server(("127.0.0.1", 0)) as held:
        yield held.getsockname()[1]


def test_a_first_setup_picks_free_ports(setup, folder, config, taken, monkeypatch):
    monkeypatch.setattr(link, "USUAL_ADDRESS", Address("127.0.0.1", taken))
    setup(game := make_game(folder / "game"))
    address = load(config).listen.address
    assert address.port > taken and settings(game)["url"] == f"ws://{address}/survival"
    config.unlink()
    monkeypatch.setattr(bots, "BOT_PORT", taken)
    setup("--astrbot", data := astrbot_in(folder / "data"))
    address = load(config).http.address
    assert address.port > taken and bot_settings(data)["url"] == f"http://{address}"


def test_another_port_moves_the_daemon_with_the_peer(setup, folder, config, taken):
    setup(game := make_game(folder / "game"), "--astrbot", data := astrbot_in(folder / "data"))
    assert "in use or reserved" in refusal(setup, folder, game, "--address", f"127.0.0.1:{taken}")
    setup("--address", address := f"127.0.0.1:{free_port()}")
    assert str(load(config).listen.address) == address and settings(game)["url"] == f"ws://{address}/survival"
    setup("--astrbot", data, "--address", bots_address := f"127.0.0.1:{free_port()}")
    assert bot_settings(data)["url"] == f"http://{load(config).http.address}" == f"http://{bots_address}"
    setup(game, "--address", "tunnel.example:9000")
    assert str(load(config).listen.address) == address and list(load(config).servers) == ["survival"]


def test_what_was_set_up_in_chinese_stays_so(setup, folder):
    words = make_game(game := folder / "game"), "--astrbot", (data := astrbot_in(folder / "data"))
    setup(*words, env={"LC_ALL": "zh_CN.UTF-8"})
    setup(*words)
    assert "language" not in settings(game) | bot_settings(data)


def test_the_path_is_changed_only_under_uvx(setup, folder, monkeypatch):
    monkeypatch.setattr("sys.prefix", str(folder))
    write(folder / "uv-receipt.toml", "")
    write(uv := folder / "uv", f'#!/bin/sh\necho "$@" >{folder}/asked')
    uv.chmod(0o755)
    setup(game := make_game(folder / "game"), env={"UV": str(uv), "PATH": "/usr/bin"})
    assert not (folder / "asked").exists()
    assert "each new terminal" in setup(game, env={"UV": str(uv), "PATH": os.path.dirname(sys.executable)})
    assert (folder / "asked").read_text() == "tool update-shell\n"


@pytest.mark.skipif(os.name == "nt" or os.geteuid(), reason="only root can give a file away")
def test_what_root_makes_belongs_to_the_folders_owner(setup, folder):
    game, data = make_game(folder / "his/game"), astrbot_in(folder / "his/data")
    write(folder / "his/nekro/configs/nekro-agent.yaml", "")
    for path in (folder / "his").rglob("*"):
        os.chown(path, 1234, 1235)
    write(data / PLUGIN / "main.py", "An earlier `sudo` left this.")
    write(roots := folder / "roots/secret", "")
    (data / PLUGIN / "link").symlink_to(roots.parent)
    (data / PLUGIN / "hard").hardlink_to(roots)
    setup(game, "--astrbot", data, "--nekro", folder / "his/nekro")
    others = {path.name for path in (folder / "his").rglob("*") if path.lstat().st_uid != 1234}
    assert others == {"link", "hard"} and roots.stat().st_uid == roots.parent.stat().st_uid == 0
    assert (data / SETTINGS).stat().st_gid == 1235
