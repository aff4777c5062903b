"""A connection that holds one maid's chat. MaidBridge calls each line that awaits an answer a turn."""

import secrets
from collections.abc import Callable
from contextlib import suppress

import trio

from bridge.base.errors import LinkError, first_leaf
from bridge.base.text import hide_token
from bridge.game.link.maidbridge import replies
from bridge.game.link.maidbridge.channel import Channel, Request
from bridge.game.link.maidbridge.refusals import AGENT_MODE_IS_OFF, NO_SUCH_TURN, BadReply, Refusal
from bridge.game.link.maidbridge.replies import Payload, Turn
from bridge.game.link.session import Connection

# A claim by the same name replaces the holder's. So this process can replace its own dead connections,
# and two daemons do not take a maid from each other in turns.
CLIENT_NAME = f"maidlink-{secrets.token_hex(3)}"
# To speak unasked we must open a turn ourselves, and its text enters her history in the game.
CUE = "(she speaks of her own accord)"
MAX_BACKLOG = 256
PROOF_DUE_WITHIN = 0.5
_REQUEST = "maid.agent.turn.request"
_COMPLETE = "maid.agent.turn.complete"
_SPOKEN = "maid.message.out"


class Claim:
    def __init__(
        self,
        uuid: str,
        connection: Connection,
        on_turn: Callable[["Claim", Turn, bool], None],
        on_overflow: Callable[[], None],
    ) -> None:
        """`on_turn` is also told whether the line had been waiting, for a time that the mod does not give."""
        self.uuid = uuid
        self.settled = trio.Event()  # The claim has been granted, or has ended.
        self.ended = False
        self.failure: str | None = None
        self._connection, self._on_turn, self._on_overflow = connection, on_turn, on_overflow
        self._channel: Channel | None = None
        self._holding = trio.CancelScope()
        self._announces_speech = False
        self._backlog: list[Turn] | None = []
        self._own_turns: set[str] = set()
        self._unproved: dict[str, Request] = {}  # Completions, by their turn.

    async def run(self) -> None:
        """Hold her until `release`, or until that fails."""
        connection = self._connection
        try:
            async with connection.dial(connection.config) as wire:
                self._channel = channel = Channel(wire, connection.on_frame, self._receive)
                with self._holding:
                    async with trio.open_nursery() as nursery:
                        nursery.start_soon(channel.run)
                        await self._begin(channel)
                await wire.close(1000, "the claim is over")
        except* LinkError as group:
            self.failure = hide_token(str(first_leaf(group)), connection.config.token)
        finally:
            self.ended = True
            self.settled.set()
            if self._channel:
                self._channel.give_up()

    def release(self) -> None:
        self.ended = True
        self._holding.cancel()

    async def _begin(self, channel: Channel) -> None:
        hello = {
            "client_name": CLIENT_NAME,
            "roles": ["agent", "message", "maid_api_query"],
            "subscriptions": ["maid.agent.*", _SPOKEN],
            "maid": {"uuid": self.uuid},
        }
        self._announces_speech = (await channel.handshake(hello)).message_bridge
        self.settled.set()
        # The turns that were waiting come right after the handshake, newest first. Any reply marks their end.
        with suppress(Refusal, BadReply):
            await channel.query("maid", {"maid": {"uuid": self.uuid}})
        backlog, self._backlog = self._backlog or [], None
        for turn in reversed(backlog):
            self._on_turn(self, turn, True)

    def _receive(self, kind: str, payload: Payload) -> None:
        """Raises `BadReply`."""
        assert self._channel is not None
        if kind == _SPOKEN:
            if request := self._unproved.get(str(payload.get("turn_id"))):
                self._channel.settle(request, payload)
        elif kind == "maid.agent.turn.rejected":
            if self._backlog is None:  # Else it is an old one, which the mod has kept for whoever came next.
                self._on_overflow()
        elif kind == _REQUEST and (turn := replies.turn(payload)).maid == self.uuid:
            if turn.injected:  # No player spoke it, whatever it says of its speaker.
                if turn.id not in self._own_turns:
                    self.close_turn(turn.id)
            elif self._backlog is None:
                self._on_turn(self, turn, False)
            elif len(self._backlog) < MAX_BACKLOG:
                self._backlog.append(turn)

    async def open_turn(self) -> str:
        """Gives a turn to answer. If it raises `Refusal`, `BadReply` or `LinkError`, nothing is said."""
        turn_id = f"maidlink-{secrets.token_hex(8)}"
        ask = {"turn_id": turn_id, "text": CUE, "client_info": {"name": "maidlink"}}
        self._own_turns.add(turn_id)
        try:
            channel, request = self._send("maid.message.in", ask)
            if (await channel.reply(request)).get("routed") != _REQUEST:
                raise BadReply(AGENT_MODE_IS_OFF)
        finally:
            self._own_turns.discard(turn_id)  # The mod sends the turn itself before its reply.
        return turn_id

    def close_turn(self, turn_id: str) -> None:
        """Free the turn's place in the game's queue, if that is still possible. Players see nothing."""
        with suppress(LinkError):
            channel, request = self._send(_COMPLETE, {"turn_id": turn_id, "outcome": "no_reply"})
            channel.settle(request, {})

    async def answer(self, turn_id: str, name: str, text: str | None) -> None:
        """Have her say the text, or with None, nothing. Returns only once that is proved to have happened.

        Raises `Refusal`, `BadReply`, or `LinkError` if nothing was sent.
        """
        ask: Payload = {"turn_id": turn_id, "outcome": "no_reply"}
        if text is not None:  # Without `agent`, her owner would read our name in front of her words.
            ask |= {"outcome": "reply", "reply": {"text": text}, "agent": {"name": name}}
        channel, request = self._send(_COMPLETE, ask)
        self._unproved[turn_id] = request
        try:
            # The mod announces her words only while its message bridge is on.
            with trio.move_on_after(PROOF_DUE_WITHIN if self._announces_speech and text else 0):
                await request.over.wait()
            if request.reply is None and not self.ended:
                await self._prove(request)
            await channel.reply(request)
        finally:
            del self._unproved[turn_id]
            channel.settle(request, None)

    async def _prove(self, completion: Request) -> None:
        """Success has no reply. But her completions run in order, so the failure of a later one proves it.

        That failure costs a stack trace in the game's log, which is why it is the second choice.
        """
        with suppress(BadReply, LinkError):
            channel, later = self._send(
                _COMPLETE, {"turn_id": "maidlink-no-such-turn", "outcome": "no_reply"}
            )
            try:
                await channel.reply(later)
            except Refusal as refusal:
                # Any other error, such as a full queue, is given before the game thread has got that far.
                if refusal.text.startswith(NO_SUCH_TURN):
                    channel.settle(completion, {})

    def _send(self, kind: str, ask: Payload) -> tuple[Channel, Request]:
        if self.ended or self._channel is None:
            raise LinkError(self.failure or "her chat's connection has ended")
        return self._channel, self._channel.send(kind, ask | {"maid": {"uuid": self.uuid}})
