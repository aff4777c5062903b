"""What players see of a maid's speech, and the lines that wait for an answer from the daemon."""

from collections import deque
from collections.abc import Callable

from attrs import define, frozen

from bridge.base.text import one_line
from bridge.sim.maid import SimMaid
from protocol.codes import Code
from protocol.limits import MAX_SPEECH_LENGTH, REPLY_WITHIN

KEPT = 256  # Of bubbles, and of notices.
# Why a player gets no answer, besides the reasons that the daemon gives.
LINK_DOWN = "link_down"
TIMED_OUT = "timed_out"

Answer = tuple[Code, str | None]


@frozen
class Bubble:
    maid: str
    name: str
    text: str


@frozen
class Notice:
    """The player is told that his line to a maid gets no answer."""

    maid: str
    player: str
    reason: str


class Screen:
    """The newest bubbles and notices, oldest first."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self.bubbles: deque[Bubble] = deque(maxlen=KEPT)
        self.notices: deque[Notice] = deque(maxlen=KEPT)
        self._report = report

    def show_bubble(self, maid: SimMaid, text: str) -> None:
        self.bubbles.append(Bubble(maid.id, maid.name, text))
        self._report(f"bubble {one_line(maid.name)}: {one_line(text)}")

    def show_notice(self, maid: str, player: str, reason: str) -> None:
        self.notices.append(Notice(maid, player, reason))
        self._report(f"notice to her owner: no answer ({one_line(reason)})")


@define
class _Line:
    maid: str
    player: str
    spoken_ms: int
    answered: bool = False


class Speech:
    """A native mod's rules for `maidlink:say` and `maidlink:decline`. One for each run of the game."""

    def __init__(self, screen: Screen, clock_ms: Callable[[], int]) -> None:
        self._screen, self._clock_ms = screen, clock_ms
        self._lines: dict[int, _Line] = {}  # By the `n` of their events, oldest first.

    def hear(self, n: int, maid: str, player: str) -> None:
        self._lines[n] = _Line(maid, player, self._clock_ms())

    def expire(self) -> None:
        too_old = self._clock_ms() - REPLY_WITHIN * 1000
        for n, line in list(self._lines.items()):
            if line.spoken_ms >= too_old:
                break
            del self._lines[n]
            if not line.answered:
                self._screen.show_notice(line.maid, line.player, TIMED_OUT)

    def say(self, maid: SimMaid | None, text: object, reply_to: object) -> Answer:
        if not isinstance(text, str) or not text.strip():
            return Code.REJECTED, "text must be a string that is not blank"
        if len(text) > MAX_SPEECH_LENGTH:
            return Code.REJECTED, f"The text has {len(text)} characters, and the limit is {MAX_SPEECH_LENGTH}"
        if maid is None:
            return Code.REJECTED, "That maid is not loaded"
        if reply_to is not None and not isinstance(answer := self._take(maid.id, reply_to), _Line):
            return answer
        self._screen.show_bubble(maid, text)
        return Code.OK, None

    def decline(self, maid: str, reply_to: object, reason: object) -> Answer:
        if not isinstance(line := self._take(maid, reply_to), _Line):
            return line
        self._screen.show_notice(maid, line.player, str(reason)[:64])
        return Code.OK, None

    def _take(self, maid: str, reply_to: object) -> _Line | Answer:
        """Mark a line as answered and give it, or give the refusal."""
        self.expire()
        line = self._lines.get(reply_to) if type(reply_to) is int else None
        if line is None or line.maid != maid:
            return Code.EXPIRED, f"No such line was spoken to her in the last {REPLY_WITHIN:.0f} s"
        if line.answered:
            return Code.REJECTED, "That line has been answered"
        line.answered = True
        return line
