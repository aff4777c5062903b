"""The daemon's life in the order that it happens: start, reloads, stop."""

import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from random import Random

import trio

from bridge import __version__
from bridge.app.daemon.commandlog import log_command
from bridge.app.daemon.logs import LogHandler, set_up_logging
from bridge.app.daemon.servers import Servers
from bridge.base.config.keys import reloaded
from bridge.base.config.load import load
from bridge.base.config.settings import Config
from bridge.base.config.tls import server_tls
from bridge.base.errors import MaidlinkError, first_leaf
from bridge.base.events import CommandEnded
from bridge.base.methods import ReloadResult
from bridge.base.store.database import Database
from bridge.base.supervise import supervised
from bridge.base.system.clock import Clock, system_clock
from bridge.base.system.listener import open_debug_listener
from bridge.base.system.paths import linked_from_home
from bridge.base.system.signals import RELOAD, signals_until_stop
from bridge.base.system.systemd import feed_watchdog, notify, report_status
from bridge.base.system.threads import Resolver, in_thread
from bridge.doors.debug import serve_debug
from bridge.game.link.listen import listen
from bridge.game.transport.accept import bound_address, open_listeners
from bridge.game.transport.dial import dial
from bridge.handlers.dispatch import run_service
from bridge.handlers.plugin_hooks import run_hooks
from bridge.handlers.plugin_requests import serve_plugins
from bridge.handlers.service import Service
from bridge.plugins.shutdown import exit_despite_plugins

log = logging.getLogger(__name__)

PORT_CURE = (
    "Change that address in the config, or run maidlink setup for the game or the bot that dials it, "
    "with --address 127.0.0.1:ANOTHER_PORT"
)
SAVE_WITHIN = 20.0
LAST_REPLIES = 0.05  # Seconds for the last outcomes to reach their callers.


class Daemon:
    def __init__(self, service: Service, servers: Servers) -> None:
        self.service, self._servers = service, servers

    async def reconfigure(self, new: Config) -> list[str]:
        """Gives the keys whose change must wait for a restart."""
        config, waiting = reloaded(self.service.config, new)
        await self._servers.apply(config.servers)
        self.service.configure(config)
        await self.service.players.refresh()
        for key in waiting:
            log.warning("%s has changed, but that needs a restart; the old setting stays until then", key)
        return list(waiting)

    def describe(self) -> str:
        mirrors = [link.mirror for link in self.service.links.values()]
        return "; ".join(f"{each.server}: {each.state()}" for each in mirrors) or "no servers"


@asynccontextmanager
async def open_daemon(config: Config, clock: Clock) -> AsyncIterator[Daemon]:
    """Inside the block, every socket accepts. Leaving it normally is the clean stop."""
    trio.socket.set_custom_hostname_resolver(Resolver())
    service = Service(config, database := Database(config.state_dir))
    service.events.listen(CommandEnded, log_command)
    with open_debug_listener(config.socket) as debug_listener, linked_from_home(str(config.socket)):
        try:
            await database.open()
            await service.load()
            service.host.load(config.plugins, database)
            async with trio.open_nursery() as nursery:
                servers = Servers(service, nursery, dial, clock, Random())
                await servers.restore(config.servers)
                await nursery.start(serve_plugins, service)
                await nursery.start(run_hooks, service)  # Before the journal's writer, so they miss nothing.
                nursery.start_soon(run_service, service)
                await servers.apply(config.servers)
                if config.listen:
                    listeners = await open_listeners(config.listen.address)
                    service.addresses["listen"] = str(bound_address(listeners))
                    nursery.start_soon(listen, listeners, service.links, server_tls(config.listen))
                if config.http:
                    from bridge.doors.http.server import serve_http

                    await nursery.start(serve_http, service, config.http)
                nursery.start_soon(serve_debug, debug_listener, service)

                yield Daemon(service, servers)

                await service.commands.drain()
                servers.stop()  # Each connection's goodbye is shielded from the cancel below.
                with trio.move_on_after(SAVE_WITHIN):
                    await service.save()
                await trio.sleep(LAST_REPLIES)
                nursery.cancel_scope.cancel()
        finally:
            await database.close()


def run_daemon(file: Path, log_file: Path | None = None) -> int:
    """Run until told to stop, and give the exit status."""
    handler = set_up_logging(log_file)

    async def main() -> None:
        with signals_until_stop(dict.fromkeys(RELOAD)) as hangups:
            config = _load(file)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(supervised, "the summary of repeated log lines", handler.keep_summarising)
                nursery.start_soon(supervised, "the feeding of the watchdog", feed_watchdog)
                async with open_daemon(config, system_clock()) as daemon:
                    daemon.service.config_file = str(file.absolute())
                    log.info("maidlink %s is ready; its debug socket is %s", __version__, config.socket)
                    notify("READY=1")
                    nursery.start_soon(
                        supervised, "the status for systemd", partial(report_status, daemon.describe)
                    )
                    daemon.service.reload = partial(_reload, daemon, file, handler, turn := trio.Lock())
                    async for _ in hangups:
                        with suppress(MaidlinkError):  # The log has it.
                            await daemon.service.reload()
                    await turn.acquire()  # No reload may start a link once they are being stopped.
                    notify("STOPPING=1")
                    log.info("stopping")
                nursery.cancel_scope.cancel()

    return trio.run(exit_despite_plugins, partial(_exit_status, main))


async def _exit_status(main: Callable[[], Awaitable[None]]) -> int:
    try:
        await main()
    except Exception as outer:
        if not isinstance(error := first_leaf(outer), MaidlinkError):
            log.exception("internal error")
            return 1
        text = f"{error}. {PORT_CURE}" if "errno" in error.data else str(error)
        log.error("%s", text)
        notify(f"STATUS={text}")
        return error.exit_status
    return 0


def _load(file: Path) -> Config:
    config = load(file)
    for warning in config.warnings:
        log.warning("%s", warning)
    return config


async def _reload(daemon: Daemon, file: Path, handler: LogHandler, turn: trio.Lock) -> ReloadResult:
    async with turn:
        handler.forget()  # Whoever asks for a reload should see its errors again.
        notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
        try:
            with trio.CancelScope(shield=True):  # A client that hangs up must not leave it half done.
                config = await in_thread(_load, file)
                waiting = await daemon.reconfigure(config)
        except MaidlinkError as error:
            log.error("%s", refusal := f"not reloaded, so the old config stays: {error}")
            raise MaidlinkError(refusal, **error.data) from None
        except Exception:
            log.exception("internal error in a reload")
            raise MaidlinkError("internal error in a reload; the daemon's log has more") from None
        finally:
            notify("READY=1")
    log.info("reloaded %s", file)
    return {"file": str(file.absolute()), "warnings": list(config.warnings), "needs_restart": waiting}
