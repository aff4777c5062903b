"""The mod's side of commands: the hand-over from its network thread to the game thread."""

from collections import deque
from collections.abc import Callable, Iterator

from protocol.codes import Code
from protocol.limits import MAX_COMMANDS
from protocol.messages import Command, Result


class CommandQueue:
    """One for each connection, and dropped with it: that discards its unstarted commands."""

    def __init__(self) -> None:
        self._waiting: deque[Command] = deque()

    def put(self, command: Command) -> Result | None:
        """Queue a command, or give the refusal to send."""
        if len(self._waiting) >= MAX_COMMANDS:
            return Result(command.id, Code.REJECTED, "Too many commands are waiting for the game")
        self._waiting.append(command)
        return None

    def run(self, clock_ms: Callable[[], int], perform: Callable[[Command], Result]) -> Iterator[Result]:
        """Run what waits, in order. Flush the maid's new state before sending each result."""
        while self._waiting:
            command = self._waiting.popleft()
            # The clock is read for each command, because the one before may have taken long.
            if clock_ms() > command.deadline:
                yield Result(command.id, Code.EXPIRED)
                continue
            try:
                result = perform(command)
            except Exception as error:  # It started, so nobody can say that nothing changed.
                result = Result(command.id, Code.UNKNOWN, f"The command failed after it started: {error}")
            yield result
