"""MCP hosts start `maidlink mcp` with little more than $HOME and $PATH."""

import os

import pytest

from bridge.app.daemon.daemon import open_daemon
from bridge.base.config.load import load
from bridge.base.system import paths


@pytest.fixture(autouse=True)
def own_folders(folder, monkeypatch):
    (folder / "run").mkdir(mode=0o700)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder / "run"))
    monkeypatch.delenv("RUNTIME_DIRECTORY", raising=False)


def daemon(folder, more=""):
    (file := folder / "maidlink.toml").write_text(f'state_dir = "state"\n{more}')
    return open_daemon(load(file), lambda: 0.0)


async def test_a_client_without_the_runtime_folder_finds_the_users_daemon(folder, monkeypatch):
    socket = f"{folder}/run/maidlink/debug.sock"
    async with daemon(folder):
        (folder / "other").mkdir(mode=0o700)
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder / "other"))
        assert socket not in paths.sockets_to_try()  # Whoever names another folder means another daemon.
        monkeypatch.delenv("XDG_RUNTIME_DIR")
        assert list(paths.sockets_to_try())[-2:] == [socket, paths.SYSTEM_SOCKET]
        with monkeypatch.context() as other_user:
            other_user.setattr(os, "geteuid", lambda: 12345)
            assert socket not in paths.sockets_to_try()
    assert not list((folder / ".local/state/maidlink").iterdir())


async def test_a_daemon_with_a_socket_of_its_own_leaves_no_link(folder):
    async with daemon(folder, '[debug]\nsocket = "s"'):
        assert not (folder / ".local").exists()
