import asyncio
import signal
import subprocess
import threading
import time
from functools import partial

import pytest
import trio
import trio.testing

from bridge.base.system.threads import Resolver, in_thread
from bridge.plugins import Plugin, PluginError, loader, runner
from bridge.plugins.runner import MAX_STUCK, PluginFailed, Runner
from bridge.plugins.store import MAX_STORE_REQUESTS
from tests.plugins.test_plugins import HEAD, injector
from tests.support.live import NOBODY, server, write_config
from tests.support.process import MAIDLINK, daemon_process
from tests.support.rig import until


@pytest.fixture
def plugin():
    return Runner(__file__, Plugin("P", "p"))


async def fine():
    return "fine"


async def failure(plugin, function, timeout=30):
    with pytest.raises(PluginFailed) as caught:
        await plugin.run("hook", function, timeout)
    return caught.value


class Unprintable(Exception):
    def __str__(self):
        raise SystemExit


@pytest.mark.parametrize(
    "error",
    [
        *(asyncio.CancelledError, SystemExit, KeyboardInterrupt, GeneratorExit, Unprintable),
        partial(BaseExceptionGroup, "", [SystemExit()]),
    ],
)
async def test_nothing_that_a_plugin_raises_gets_out(plugin, error):
    async def raises():
        await trio.sleep(0)
        raise error()

    def getter(maid):
        raise error()

    assert "test_isolation.py, line" in str(await failure(plugin, raises))
    assert plugin.read("k", getter, None) is None and plugin.failures == 2
    assert await plugin.run("hook", fine, 30) == "fine"


async def test_shielded_calls_are_left_behind_up_to_a_bound(plugin, autojump_clock):
    release = trio.Event()

    async def shielded():
        with trio.CancelScope(shield=True), trio.move_on_after(1000):
            await release.wait()

    for _ in range(MAX_STUCK):
        assert "overran" in str(await failure(plugin, shielded, 1))
    assert trio.current_time() == MAX_STUCK == plugin.stuck
    assert not (await failure(plugin, fine)).started
    release.set()
    await trio.testing.wait_all_tasks_blocked()
    assert plugin.stuck == 0 and await plugin.run("hook", fine, 1) == "fine"


async def test_a_caller_that_is_cancelled_cancels_the_call(plugin, autojump_clock):
    ended = []

    async def waits():
        try:
            await trio.sleep_forever()
        finally:
            ended.append(trio.current_time())

    with trio.move_on_after(1):
        await plugin.run("hook", waits, 30)
    await trio.testing.wait_all_tasks_blocked()
    assert ended == [1] and plugin.stuck == plugin.failures == 0


async def test_a_plugins_threads_are_bounded_and_are_not_the_daemons(plugin, nursery):
    release, threads = threading.Event(), []

    def blocks():
        threads.append(1)
        release.wait(60)

    async def fans_out():
        async with trio.open_nursery() as children:
            for _ in range(100):
                children.start_soon(trio.to_thread.run_sync, blocks)

    try:
        nursery.start_soon(plugin.run, "hook", fans_out, 60)
        await until(lambda: len(threads) >= 40)
        with trio.fail_after(30):
            assert await in_thread(int) == 0
            assert await Resolver().getaddrinfo("localhost", 80)
        assert len(threads) == 40
    finally:
        release.set()
    await until(lambda: len(threads) == 100)


async def test_a_plugin_cannot_fill_the_stores_queue(plugin, nursery):
    asked = []

    class SlowDisk:
        async def read(self, work):
            asked.append(work)
            await trio.sleep_forever()

    plugin.plugin.store._database = SlowDisk()
    for _ in range(100):
        nursery.start_soon(plugin.plugin.store.get)
    await trio.testing.wait_all_tasks_blocked()
    assert len(asked) == MAX_STORE_REQUESTS


async def test_code_that_holds_the_loop_is_interrupted(plugin, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(runner, "INTERRUPT_AFTER", 0.2)
    monkeypatch.setattr(loader, "LOAD_SECONDS", 0.5)

    async def spins():
        end = time.monotonic() + 30
        while time.monotonic() < end:
            pass

    async def spins_in_a_task_of_its_own():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(spins)

    for function in (spins, spins_in_a_task_of_its_own):
        with pytest.raises(PluginFailed, match="it was stopped"):
            await plugin.run("hook", function, 60, hold=0.05)
    assert "the hook blocked the event loop" in caplog.text
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
    assert plugin.read("k", lambda maid: time.sleep(30), None) is None and "stopped" in plugin.last_error
    (file := tmp_path / "p.py").write_text("import time\ntime.sleep(30)")
    with pytest.raises(PluginError, match="line 2: it was stopped"):
        loader.load_plugin(str(file))


STUCK = injector("await trio.to_thread.run_sync(time.sleep, 600)") + (
    "import atexit, threading\n"
    "atexit.register(time.sleep, 600)\n"
    "threading.Thread(target=time.sleep, args=[600]).start()\n"
)


async def test_a_reload_and_a_stop_work_after_45_stuck_turns(folder):
    (folder / "p.py").write_text(STUCK)
    config = '[plugins]\nload = ["p.py"]\n'
    async with daemon_process(folder, config) as daemon:
        with trio.fail_after(60):
            async with trio.open_nursery() as turns:
                for _ in range(45):
                    turns.start_soon(partial(daemon.ask, "turn", chat="c", message="hi"))
            assert (await daemon.ask("plugins"))[0]["stuck"] > 0
            write_config(folder, server(f"ws://{NOBODY}", "new") + config)
            daemon.process.send_signal(signal.SIGHUP)
            await daemon.until(lambda status: "new" in status["servers"])
            daemon.process.terminate()
            assert await daemon.process.wait() == 0 and "exiting without it" in daemon.log


def test_config_check_names_each_plugin_that_cannot_load(folder):
    def check(**plugins):
        for name, code in plugins.items():
            (folder / f"{name}.py").write_text(code)
        file = write_config(folder, f"[plugins]\nload = {[f'{name}.py' for name in plugins]}")
        command = [*MAIDLINK, "config", "check", "--config", file]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    done = check(a=STUCK + "print('noise')")
    assert done.returncode == 0 and "is valid" in done.stdout and "noise" not in done.stdout
    done = check(b=HEAD + "import missing", c="import os\nos._exit(3)")
    assert done.returncode == 78 and "is valid" not in done.stdout
    assert "b.py, line 4: ModuleNotFoundError" in done.stderr
    assert "c.py cannot load: loading it ends the whole process" in done.stderr
