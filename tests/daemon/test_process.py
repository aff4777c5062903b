"""The daemon as systemd sees it."""

import os
import signal
from functools import partial

import pytest
import trio

from bridge.base.client import DaemonError
from tests.support.live import NOBODY, TOKEN, server, start_game, write_config
from tests.support.process import MAIDLINK, daemon_process
from tests.support.rig import REIMU, outcome, until


@pytest.fixture
async def systemd(folder, nursery, monkeypatch):
    """The assignments that reach a real notify socket."""
    heard = []

    async def listen():
        while True:
            heard.extend((await sock.recv(4096)).decode().splitlines())

    with trio.socket.socket(trio.socket.AF_UNIX, trio.socket.SOCK_DGRAM) as sock:
        await sock.bind(str(folder / "notify"))
        monkeypatch.setenv("NOTIFY_SOCKET", str(folder / "notify"))
        monkeypatch.setenv("WATCHDOG_USEC", "150000")
        nursery.start_soon(listen)
        yield heard
        nursery.cancel_scope.cancel()


async def test_ready_with_the_game_down_and_a_watchdog(folder, systemd):
    async with daemon_process(folder, server(f"ws://{NOBODY}")):
        await until(lambda: systemd.count("WATCHDOG=1") > 3 and "STATUS=s: connecting" in systemd)
        assert "READY=1" in systemd


async def test_sighup(folder, nursery, systemd):
    game = await start_game(nursery)

    async def reload(text):
        write_config(folder, text)
        before = systemd.count("READY=1")
        daemon.process.send_signal(signal.SIGHUP)
        await until(lambda: systemd.count("READY=1") > before)
        return (await daemon.ask("status"))["servers"]

    async with daemon_process(folder, server(game.url)) as daemon:
        await until(lambda: "STATUS=s: live" in systemd)
        servers = await reload(server(game.url) + server(game.url, "new") + '[listen]\naddress = "0"')
        assert list(servers) == ["s", "new"] and servers["s"]["counters"]["connects"] == 1
        assert "RELOADING=1" in systemd and "[listen] has changed, but that needs a restart" in daemon.log
        assert list(await reload("[srevers.s]")) == ["s", "new"]
        assert "the old config stays" in daemon.log and "did you mean servers?" in daemon.log
        assert list(await reload(server(game.url, "new"))) == ["new"]
        assert TOKEN not in daemon.log


async def test_reload_tells_its_caller_how_it_went(folder):
    async with daemon_process(folder) as daemon:
        file = write_config(folder, server(f"ws://{NOBODY}") + '[listen]\naddress = "0"')
        done = await trio.run_process([*MAIDLINK, "reload", "--socket", daemon.socket], capture_stdout=True)
        assert done.stdout.decode().splitlines() == [
            f"Reloaded {file}.",
            "[listen] has changed, but that needs a restart.",
        ]
        write_config(folder, "[srevers.s]")
        with pytest.raises(DaemonError, match=r"old config stays.*did you mean servers") as refusal:
            await daemon.ask("reload")
        assert refusal.value.data["kind"] == "config"
        assert list((await daemon.ask("status"))["servers"]) == ["s"]


async def test_sigterm_lets_a_command_finish_and_takes_no_more(folder, nursery, systemd):
    game = await start_game(nursery)
    async with daemon_process(folder, server(game.url)) as daemon, trio.open_nursery() as calls:
        await daemon.live()
        call = partial(daemon.ask, "call", maid=REIMU, tool="switch_work_task", args={"task_id": "farm"})

        async def in_flight():
            assert (await call(timeout=30))["code"] == "OK"

        game.stall(60)
        calls.start_soon(in_flight)
        await until(lambda: game.after_tick[0].__self__._commands._waiting)
        daemon.process.terminate()
        await until(lambda: "STOPPING=1" in systemd)
        assert outcome(await call()) == ("OFFLINE", "Not sent: the bridge is shutting down.")
        game.stall(0)
        assert await daemon.process.wait() == 0
    for line in (
        "s: connecting -> syncing",
        '{"task_id":"touhou_little_maid:farm"}: OK',
        "s: live -> closed",
    ):
        assert line in daemon.log


async def test_a_bad_config_exits_78_with_a_journal_priority(folder):
    with (folder / "log").open("w") as log:
        stat = os.fstat(log.fileno())
        done = await trio.run_process(
            [*MAIDLINK, "run", "--config", write_config(folder, "[oops]")],
            stderr=log,
            env=os.environ | {"JOURNAL_STREAM": f"{stat.st_dev}:{stat.st_ino}"},
            check=False,
        )
    [line] = (folder / "log").read_text().splitlines()
    assert done.returncode == 78 and line.startswith("<3>") and "oops is not a known key" in line
