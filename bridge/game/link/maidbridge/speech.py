"""Speech through MaidBridge, made to look like a native mod's: `chat` events, `SAY` and `DECLINE`."""

import math
import secrets
from collections.abc import Awaitable, Callable, Mapping
from itertools import count
from typing import Any

import trio
from attrs import define

from bridge.base.errors import LinkError
from bridge.base.events import GameEvent
from bridge.base.text import one_line
from bridge.game.link.maidbridge import results
from bridge.game.link.maidbridge.claim import Claim
from bridge.game.link.maidbridge.claims import Claims
from bridge.game.link.maidbridge.problems import Problems
from bridge.game.link.maidbridge.refusals import NO_SUCH_TURN, BadReply, Refusal
from bridge.game.link.maidbridge.replies import Settings, Turn
from bridge.game.link.session import Connection, Outcome
from protocol.codes import Code
from protocol.limits import MAX_SPEECH_LENGTH, MAX_WORD_LENGTH, REPLY_WITHIN
from protocol.messages import CHAT, SAY

FOLLOW_EVERY = 0.5
# The mod's settings change without notice, and only a handshake shows them. Each adds a line to its log.
SETTINGS_EVERY = 60.0
OVERFLOW_SHOWN_FOR = 120.0
MAX_LINES = 1024
_OVERFLOW = (
    "MaidBridge has dropped what a player said, because too many lines were waiting; lines to maids "
    "without a voice count too. Raise maxPendingMaidAgentTurns in config/maidbridge-common.toml"
)
_EXPIRED = Outcome(Code.EXPIRED, "Not said: the game no longer waits for an answer to that line.")
_NOT_IN_TIME = Outcome(Code.BUSY, "Not said: the game did not answer in time.")
_UNPROVED = Outcome(
    Code.UNKNOWN,
    "The game has not confirmed it. This mod cannot cancel, so she may have said it, or still may.",
)


@define
class _Line:
    claim: Claim
    turn_id: str
    heard_at: float
    answered: bool = False


@define
class _Progress:
    """What is true of a command if its time runs out now."""

    outcome: Outcome = _NOT_IN_TIME


class Speech:
    def __init__(
        self,
        connection: Connection,
        nursery: trio.Nursery,
        problems: Problems,
        settings: Settings,
        read_settings: Callable[[], Awaitable[Settings]],
    ) -> None:
        self.run_id = f"maidbridge-{secrets.token_hex(8)}"  # Lines do not outlast their connection.
        self._mirror, self._problems = connection.mirror, problems
        self._settings, self._read_settings = settings, read_settings
        self._claims = Claims(
            nursery, self._mirror, problems, lambda uuid: Claim(uuid, connection, self._hear, self._overflow)
        )
        self._numbers = count(1)
        self._lines: dict[int, _Line] = {}  # By the `n` of their events, oldest first.
        self._overflowed_at = -math.inf

    async def run(self) -> None:
        settings_due = trio.current_time() + SETTINGS_EVERY
        while True:
            await trio.sleep(FOLLOW_EVERY)
            self._expire_lines()
            self._claims.follow(voiced := self._mirror.voiced())
            if voiced and trio.current_time() >= settings_due:
                self._settings = await self._read_settings()
                settings_due = trio.current_time() + SETTINGS_EVERY
            # Without a voice nobody has asked for speech, and these settings are best left off.
            off = self._settings.off_for_speech() if voiced else []
            self._problems.set("speech settings", "; ".join(off) or None)
            overflowing = trio.current_time() < self._overflowed_at + OVERFLOW_SHOWN_FOR
            self._problems.set("overflow", _OVERFLOW if overflowing else None)

    # What players say.

    def _hear(self, claim: Claim, turn: Turn, waited: bool) -> None:
        mirror = self._mirror
        if (maid := mirror.maids.get(claim.uuid)) is None or claim.uuid not in mirror.voiced():
            claim.close_turn(turn.id)
            return
        self._lines[n := next(self._numbers)] = _Line(claim, turn.id, trio.current_time())
        self._expire_lines()
        data = turn.data | {"undated": True} if waited else turn.data
        name, now = maid.name[:MAX_WORD_LENGTH], mirror.events.now()
        mirror.events.publish(
            GameEvent(mirror.server, now, claim.uuid, maid.owner, name, self.run_id, n, CHAT, data)
        )

    def _overflow(self) -> None:
        self._overflowed_at = trio.current_time()

    def _expire_lines(self) -> None:
        while self._lines:
            n, line = next(iter(self._lines.items()))
            if len(self._lines) <= MAX_LINES and trio.current_time() <= line.heard_at + REPLY_WITHIN:
                return
            del self._lines[n]
            if not line.answered:
                line.claim.close_turn(line.turn_id)

    # What she says.

    async def command(self, uuid: str, tool: str, args: Mapping[str, Any], timeout: float) -> Outcome:
        """`SAY` or `DECLINE`."""
        text = None
        if tool == SAY:
            given = str(args.get("text") or "")
            if len(given) > MAX_SPEECH_LENGTH:
                limit = f"the text has {len(given)} characters, and the limit is {MAX_SPEECH_LENGTH}"
                return Outcome(Code.REJECTED, f"Not said: {limit}.")
            # The mod passes line breaks and colour codes on, and with them a text could pose as a player's.
            if not (text := one_line(given).strip()):
                return Outcome(Code.REJECTED, "Not said: the text is blank.")
        progress = _Progress()
        with trio.move_on_after(timeout):
            try:
                if text and args.get("reply_to") is None:
                    return await self._say_unasked(uuid, text, progress)
                return await self._reply(uuid, args.get("reply_to", 0), text, progress)
            except (LinkError, BadReply) as error:
                return Outcome(Code.OFFLINE, f"Not said: {error}.")
            except Refusal as refusal:
                return Outcome(Code.REJECTED, f"Not said: {refusal}.")
        return progress.outcome

    async def _say_unasked(self, uuid: str, text: str, progress: _Progress) -> Outcome:
        # Asked afresh, since outside the agent mode the cue would go to the game's own model as her owner's.
        self._settings = await self._read_settings()
        if off := self._settings.off_for_speech():
            return Outcome(Code.INVALID, f"Not said: {'; '.join(off)}.")
        async with self._claims.held(uuid) as claim:
            return await self._answer(claim, await claim.open_turn(), text, progress)

    async def _reply(self, uuid: str, n: int, text: str | None, progress: _Progress) -> Outcome:
        self._expire_lines()
        line = self._lines.get(n)
        if line is None or line.claim.uuid != uuid:
            return _EXPIRED
        if line.answered:
            return Outcome(Code.REJECTED, "Not said: that line has been answered.")
        if line.claim.ended:  # The mod drops the turns that it gave to a connection when that ends.
            return _EXPIRED
        line.answered = True
        outcome = await self._answer(line.claim, line.turn_id, text, progress)
        line.answered = outcome.code != Code.REJECTED
        return outcome

    async def _answer(self, claim: Claim, turn_id: str, text: str | None, progress: _Progress) -> Outcome:
        maid = self._mirror.maids.get(claim.uuid)
        progress.outcome = _UNPROVED
        try:
            await claim.answer(turn_id, one_line(maid.name if maid else "", 64).strip() or "Maid", text)
        except BadReply:
            return _UNPROVED
        except Refusal as refusal:
            return _EXPIRED if refusal.text.startswith(NO_SUCH_TURN) else results.refused(refusal)
        return Outcome(Code.OK)
