"""The simulated mod's `/maidlink pair`, `confirm` and `unpair`."""

from collections import deque
from collections.abc import Callable

from bridge.base.text import one_line
from bridge.sim.content import PLAYERS
from bridge.sim.speech import KEPT
from protocol.messages import Pair, PairingAnswer, PairingOutcome, Unpair


class PairingCommands:
    """A command gives None once it is sent, and otherwise why it was not. The answer comes later."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self.links: list[Callable[[Pair | Unpair], None]] = []  # Only those whose mod claims the feature.
        self.answers: deque[PairingAnswer] = deque(maxlen=KEPT)  # What players were told, oldest first.
        self._offered: dict[str, str] = {}  # By player, the code of the offer that he saw last.
        self._report = report

    def pair(self, player: str, typed: str) -> str | None:
        self._offered.pop(player, None)
        return self._send(Pair(player, PLAYERS[player], typed)) if typed else "type the code after it"

    def confirm(self, player: str) -> str | None:
        code = self._offered.pop(player, None)
        return self._send(Pair(player, PLAYERS[player], code, True)) if code else "nothing waits for him"

    def unpair(self, player: str) -> str | None:
        return self._send(Unpair(player))

    def _send(self, message: Pair | Unpair) -> str | None:
        for send in self.links:
            send(message)
        return None if self.links else "no link of a mod that pairs is up"

    def show(self, answer: PairingAnswer) -> None:
        if answer.outcome == PairingOutcome.OFFER and answer.code:
            self._offered[answer.player] = answer.code
        self.answers.append(answer)
        words = filter(None, (answer.outcome, answer.account, answer.nickname))
        self._report(one_line(f"pairing {PLAYERS.get(answer.player)}: {' '.join(words)}"))
