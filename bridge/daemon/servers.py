"""Keeps one running link for each server in the config."""

from random import Random

import trio

from bridge.clock import Clock
from bridge.config.settings import ServerConfig
from bridge.link.link import Link
from bridge.mirror.mirror import Mirror
from bridge.service.service import Service
from bridge.transport.dial import Dialer


class Servers:
    def __init__(
        self, service: Service, nursery: trio.Nursery, dial: Dialer, clock: Clock, random: Random
    ) -> None:
        self._service, self._nursery = service, nursery
        self._dial, self._clock, self._random = dial, clock, random

    async def apply(self, servers: dict[str, ServerConfig]) -> None:
        """An unchanged server keeps its link; a changed one keeps its mirror."""
        service, links = self._service, self._service.links
        # What can fail comes first, so that a failure changes nothing.
        mirrors = {name: link.mirror for name, link in links.items()}
        for name in servers:
            if name not in mirrors:
                mirrors[name] = Mirror(name, self._clock, service.events, service.chats.bound)
                await service.keeper.restore(mirrors[name])

        removed = [links.pop(name) for name in list(links) if name not in servers]
        for link in removed:
            link.stop()
        for name, config in servers.items():
            if old := links.get(name):
                if old.config == config:
                    continue
                old.stop()
            links[name] = link = Link(config, mirrors[name], self._dial, self._random)
            self._nursery.start_soon(link.run)
        await service.keeper.save_all([link.mirror for link in removed])

    def stop(self) -> None:
        for link in self._service.links.values():
            link.stop()
