"""Diagnoses a native mod, by what it sends unasked."""

from collections.abc import Callable

import trio

from bridge.app.check.report import Report
from bridge.game.transport.wire import Wire
from protocol.codec import decode_from_mod
from protocol.errors import ProtocolError
from protocol.limits import CHUNK_DUE_WITHIN
from protocol.messages import FromMod
from protocol.receiver import Gap, Receiver, Synced


class NativeCheck:
    """It acknowledges no event, since the mod would then forget it before a daemon has it."""

    @staticmethod
    async def greet(wire: Wire) -> None:
        """Nothing is left to do: the upgrade has proved both the dialect and the token."""

    def __init__(self, wire: Wire, report: Report) -> None:
        self.wire, self.report = wire, report
        self.receiver = Receiver(trio.current_time())
        self.snapshots = 0

    async def run(self) -> None:
        """Raises `ProtocolError` at a frame that breaks a rule."""
        if not await self.until(lambda: self.snapshots, CHUNK_DUE_WITHIN):
            raise ProtocolError("hello, catalog and snapshot must come unasked, within 10 s")
        catalog = self.receiver.catalog
        self.report.add(
            "ok",
            f"hello from {self.receiver.mod}, then a catalog ({len(catalog.categories)} categories, "
            f"{len(catalog.tasks)} tasks) and a snapshot ({len(self.receiver.maids)} maids)",
        )
        self.report.name_unportable_tools(catalog)
        await self.look_closer()
        flaws = "; ".join(f"the key {key} {flaw}" for key, flaw in self.receiver.flaws.items())
        self.report.judge(not flaws, "every frame and value was within the limits", flaws)

    async def look_closer(self) -> None:
        """The conformance test does its part here."""

    async def until(self, done: Callable[[], object], seconds: float) -> bool:
        with trio.move_on_after(seconds):
            while not done():
                if decoded := decode_from_mod(await self.wire.recv()):
                    self.receive(*decoded)
        return bool(done())

    def receive(self, message: FromMod, at: int) -> None:
        """Stricter than the daemon, which would just ask for a new snapshot."""
        outcome = self.receiver.receive(message, at, trio.current_time())
        if isinstance(outcome, Gap):
            raise ProtocolError(outcome.reason)
        self.snapshots += isinstance(outcome, Synced)
