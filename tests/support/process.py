"""The `maidlink` command as a process of its own."""

import sys
from contextlib import asynccontextmanager

import trio

from bridge.base.client import Client
from bridge.base.errors import MaidlinkError
from tests.support.live import write_config

MAIDLINK = [sys.executable, "-m", "bridge"]


class DaemonProcess:
    def __init__(self, process, folder):
        self.process, self.folder, self.socket = process, folder, str(folder / "s")

    @property
    def log(self):
        return (self.folder / "log").read_text()

    async def ask(self, method, **params):
        def ask():
            with Client(self.socket) as client:
                return client.ask(method, **params)

        return await trio.to_thread.run_sync(ask)

    async def until(self, holds):
        with trio.fail_after(40):
            while True:
                assert self.process.returncode is None, self.log
                try:
                    if holds(await self.ask("status")):
                        return
                except MaidlinkError:
                    pass
                await trio.sleep(0.03)

    async def live(self):
        await self.until(lambda status: status["servers"]["s"]["state"] == "live")


@asynccontextmanager
async def daemon_process(folder, text=""):
    """It is killed on the way out."""
    with (folder / "log").open("w") as log:
        command = [*MAIDLINK, "run", "--config", str(write_config(folder, text))]
        process = await trio.lowlevel.open_process(command, stderr=log)
    try:
        await (daemon := DaemonProcess(process, folder)).until(lambda status: True)
        yield daemon
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()
