"""What a link asks of a dialect, for the life of one connection."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from attrs import frozen

from bridge.base.config.settings import ServerConfig
from bridge.game.mirror.mirror import Mirror
from bridge.game.transport.dial import Dialer
from bridge.game.transport.wire import Wire
from protocol.codes import Code
from protocol.limits import MAX_COMMANDS


@frozen
class Outcome:
    code: Code
    text: str | None = None  # None leaves the words to `bridge.maids.tools.outcomes`.


TOO_MANY = Outcome(Code.BUSY, f"Not sent: {MAX_COMMANDS} commands are already waiting for the game.")


def never_sent(*, link_ended: bool) -> Outcome:
    """For a command that got no further than the writer's queue."""
    if link_ended:
        return Outcome(Code.OFFLINE, "Not sent: the link to the game went down.")
    return Outcome(Code.BUSY, "Not sent: the game is not reading its link.")


@frozen
class Connection:
    """What a link gives a new session."""

    wire: Wire
    mirror: Mirror
    config: ServerConfig
    dial: Dialer  # For a dialect that needs further connections.
    on_frame: Callable[[str, bytes | str], None]  # Is told "in" or "out", and the frame.


class Session(Protocol):
    async def run(self) -> None:
        """Feed the mirror until the connection fails, with `LinkError` or `ProtocolError`."""

    async def command(self, uuid: str, tool: str, args: Mapping[str, Any], timeout: float) -> Outcome:
        """Return within `timeout`, even if `run` has ended meanwhile. Send before any checkpoint."""

    def resync(self) -> None:
        """Get the catalog and the state afresh."""

    def event_run(self) -> str | None:
        """The `run` of the events that this connection publishes. Only its lines can be answered."""

    def acknowledge(self, run: str, n: int) -> None:
        """Tell the game that this run's events up to `n` are on disk, if this connection brings that run."""

    def cannot_speak(self) -> str | None:
        """Why `command` would not take `SAY` and `DECLINE`, as a clause for the caller. None if it would."""

    def problems(self) -> list[str]:
        """What is wrong although the link is up, for `status`."""
