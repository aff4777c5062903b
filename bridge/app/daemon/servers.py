"""Keeps one running link for each server in the config."""

from collections.abc import Iterable
from random import Random

import trio

from bridge.base.config.settings import ServerConfig
from bridge.base.system.clock import Clock
from bridge.game.link.link import Link
from bridge.game.mirror.mirror import Mirror
from bridge.game.transport.dial import Dialer
from bridge.handlers.service import Service


class Servers:
    def __init__(
        self, service: Service, nursery: trio.Nursery, dial: Dialer, clock: Clock, random: Random
    ) -> None:
        self._service, self._nursery = service, nursery
        self._dial, self._clock, self._random = dial, clock, random
        self._mirrors: dict[str, Mirror] = {}

    async def restore(self, names: Iterable[str]) -> None:
        """Make the mirrors that are missing, with what the store has of their servers."""
        service = self._service
        for name in names:
            if name not in self._mirrors:
                mirror = Mirror(name, self._clock, service.events, service.bindings.bound)
                await service.journal.attach(mirror)
                self._mirrors[name] = mirror

    async def apply(self, servers: dict[str, ServerConfig]) -> None:
        """An unchanged server keeps its link; a changed one keeps its mirror."""
        links = self._service.links
        try:
            await self.restore(servers)  # What can fail comes first, so that a failure changes nothing.
        except BaseException:
            self._drop_unused_mirrors()
            raise
        removed = [links.pop(name) for name in list(links) if name not in servers]
        for link in removed:
            link.stop()
        for name, config in servers.items():
            if old := links.get(name):
                if old.config == config:
                    continue
                old.stop()
            links[name] = link = Link(config, self._mirrors[name], self._dial, self._random)
            self._nursery.start_soon(link.run)
        if removed:
            await self._service.journal.save_everything()
            self._drop_unused_mirrors()

    def _drop_unused_mirrors(self) -> None:
        for name in self._mirrors.keys() - self._service.links.keys():
            del self._mirrors[name]
            self._service.journal.detach(name)

    def stop(self) -> None:
        for link in self._service.links.values():
            link.stop()
