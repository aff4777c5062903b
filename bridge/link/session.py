"""What a link asks of a dialect, for the life of one connection."""

from collections.abc import Mapping
from typing import Any, Protocol

from attrs import frozen

# Outcomes of a command that was never sent. The others are `protocol.messages.Code`.
INVALID = "INVALID"
OFFLINE = "OFFLINE"
BUSY = "BUSY"


@frozen
class Outcome:
    code: str
    text: str | None = None  # None leaves the words to `bridge.agent.outcomes`.


class Session(Protocol):
    async def run(self) -> None:
        """Feed the mirror until the connection fails, with `LinkError` or `ProtocolError`."""

    async def command(self, uuid: str, tool: str, args: Mapping[str, Any], timeout: float) -> Outcome:
        """Return within `timeout`, even if `run` has ended meanwhile. Send before any checkpoint."""

    def resync(self) -> None:
        """Get the catalog and the state afresh."""

    def problems(self) -> list[str]:
        """What is wrong although the link is up, for `status`."""
