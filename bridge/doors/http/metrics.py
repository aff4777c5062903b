"""Prometheus metrics. No label names a maid, so their number does not grow with the game."""

from collections.abc import Iterator
from typing import Any, get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from bridge.base import methods
from bridge.base.events import CommandEnded
from bridge.base.methods import LinkState
from bridge.handlers.dispatch import perform
from bridge.handlers.service import Service
from bridge.maids.caller import Caller

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_GAUGES = {
    "age": ("data_age_seconds", "How long ago the mirror was last known to be the game's"),
    "maids": ("maids", "Maids present"),
    "tick_rate": ("ticks_per_second", "The game's tick rate"),
}
_COUNTERS = {
    "connects": "Connections opened",
    "errors": "Connections that failed or ended in an error",
    "snapshots": "Snapshots applied",
    "deltas": "Deltas applied",
    "gaps": "Times that the mirror fell out of step",
    "resyncs": "Snapshots asked for",
}
_BUCKETS = (0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60)


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service
        self._servers: dict[str, Any] = {}
        self._registry = registry = CollectorRegistry()
        registry.register(self)
        self._commands = Counter("maidlink_commands", "Commands", ["server", "outcome"], registry=registry)
        self._durations = Histogram(
            "maidlink_command_duration_seconds",
            "Time to an outcome",
            ["server"],
            registry=registry,
            buckets=_BUCKETS,
        )
        service.events.listen(CommandEnded, self._count)

    def _count(self, record: CommandEnded) -> None:
        self._commands.labels(record.server, record.code).inc()
        self._durations.labels(record.server).observe(record.seconds)

    async def render(self, caller: Caller) -> bytes:
        caller.need_all()
        self._servers = (await perform(self._service, caller, methods.Status()))["servers"]
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        servers = self._servers.items()
        states = GaugeMetricFamily(
            "maidlink_link_state", "1 for the link's state", labels=["server", "state"]
        )
        for name, server in servers:
            for state in get_args(LinkState):
                states.add_metric([name, state], server["state"] == state)
        yield states
        for key, (metric, about) in _GAUGES.items():
            gauge = GaugeMetricFamily(f"maidlink_{metric}", about, labels=["server"])
            for name, server in servers:
                if server[key] is not None:
                    gauge.add_metric([name], server[key])
            yield gauge
        for key, about in _COUNTERS.items():
            counter = CounterMetricFamily(f"maidlink_{key}", about, labels=["server"])
            for name, server in servers:
                counter.add_metric([name], server["counters"][key])
            yield counter
