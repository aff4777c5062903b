"""Answers what players type in the game: `/maidlink pair CODE`, `confirm` and `unpair`."""

import logging
from collections.abc import Callable
from uuid import UUID

import trio

from bridge.access.pairing_codes import PairingCodes, Request
from bridge.access.pairings import Pairing, Pairings, platform_of
from bridge.base.errors import MaidlinkError
from bridge.base.events import Events, PairingTyped
from bridge.base.text import one_line
from bridge.base.words import plain
from bridge.chat.pairing_effects import PairingEffects
from bridge.maids.caller import SOCKET, Caller
from protocol.messages import Pair, PairingAnswer, PairingOutcome

log = logging.getLogger(__name__)

MAX_WAITING = 256


def is_verified(player: str) -> bool:
    """Whether a login server has vouched for him. An offline server makes a UUID of version 3 of any name."""
    try:
        return UUID(player).version == 4
    except ValueError:
        return False


class PairingDesk:
    def __init__(
        self,
        events: Events,
        pairings: Pairings,
        effects: PairingEffects,
        client_of: Callable[[str], Caller | None],
    ) -> None:
        self.codes = PairingCodes()
        self._pairings, self._effects, self._client_of = pairings, effects, client_of
        self._queue, self._waiting = trio.open_memory_channel[PairingTyped](MAX_WAITING)
        events.listen(PairingTyped, self._accept)

    def _accept(self, typed: PairingTyped) -> None:
        try:
            self._queue.send_nowait(typed)
        except trio.WouldBlock:
            typed.answer(PairingAnswer(typed.frame.player, PairingOutcome.FAILED))

    async def run(self) -> None:
        """One at a time, so that nothing changes between a check and its write."""
        async for typed in self._waiting:
            answer = PairingAnswer(typed.frame.player, PairingOutcome.FAILED)
            try:
                if isinstance(typed.frame, Pair):
                    answer = await self._pair(typed.server, typed.world, typed.frame)
                else:
                    answer = await self._unpair(typed.server, typed.frame.player)
            except MaidlinkError as error:
                log.warning("%s: a pairing could not be changed: %s", typed.server, one_line(str(error)))
            finally:
                typed.answer(answer)

    def _is_seen(self, prefix: str, server: str, player: str) -> bool:
        client = self._client_of(prefix) if prefix else SOCKET
        return client is not None and client.sees(server, player)

    async def _pair(self, server: str, world: str, frame: Pair) -> PairingAnswer:
        player = frame.player.lower()
        if not self.codes.may_try((world, player)):
            return PairingAnswer(frame.player, PairingOutcome.TOO_MANY_TRIES)
        request = self.codes.find(frame.code)
        if not (request and self._is_seen(request.prefix, server, player)):
            outcome = PairingOutcome.WRONG_CODE
        elif not request.is_for(player, frame.player_name):
            outcome = PairingOutcome.OTHER_PLAYER
        elif frame.confirmed and request.offered_to != (world, player):
            outcome = PairingOutcome.WRONG_CODE
        else:
            return await self._go_on(request, server, world, frame)
        self.codes.note_wrong_try((world, player))
        return PairingAnswer(frame.player, outcome)

    async def _go_on(self, request: Request, server: str, world: str, frame: Pair) -> PairingAnswer:
        player = frame.player.lower()
        for each in self._pairings:
            is_his = (each.prefix, each.player) == (request.prefix, player)
            if is_his and each.platform == platform_of(request.account) and each.account != request.account:
                return PairingAnswer(frame.player, PairingOutcome.TAKEN, None, each.account, each.nickname)
        outcome = PairingOutcome.PAIRED if frame.confirmed else PairingOutcome.OFFER
        request.offered_to = world, player
        if frame.confirmed:
            self.codes.remove(request)
            whose = request.prefix, request.account, world, request.chat
            await self._effects.pair(
                Pairing(*whose, player, plain(frame.player_name), request.nickname), server
            )
        return PairingAnswer(frame.player, outcome, request.code, request.account, request.nickname)

    async def _unpair(self, server: str, player: str) -> PairingAnswer:
        """In every world, since an account that stayed in one would keep his next from pairing."""
        uuid = player.lower()
        his = [
            each
            for each in self._pairings
            if each.player == uuid and self._is_seen(each.prefix, server, uuid)
        ]
        if not his:
            return PairingAnswer(player, PairingOutcome.NOT_PAIRED)
        if not is_verified(uuid):
            return PairingAnswer(player, PairingOutcome.UNVERIFIED)
        await self._effects.unpair(his)
        self._effects.tell_unpaired(his)
        accounts = plain(", ".join(dict.fromkeys(each.account for each in his)), 200)
        return PairingAnswer(player, PairingOutcome.UNPAIRED, account=accounts)
