"""The simulated MaidBridge's chat: claims on maids, and the turns that a claimant answers."""

import uuid
from collections import deque
from contextlib import suppress
from itertools import count

import trio
from attrs import define

from bridge.sim.content import PLAYERS
from bridge.sim.game import Game
from bridge.sim.maid import SimMaid
from bridge.sim.maidbridge_api import Failure, Payload, find_maid, uuid_in
from bridge.sim.maidbridge_client import Client

REQUEST = "maid.agent.turn.request"
MAX_TEXT_UNITS = 1024  # Of UTF-16.
MAX_UNHEARD = 512


@define(eq=False)
class _Turn:
    request: Payload
    lapses_at: float
    delivered_to: Client | None = None


class Chat:
    def __init__(self, game: Game) -> None:
        # The mod's settings, at their defaults. They can change at any time, and nobody is told.
        self.agent_mode = False
        self.message_bridge = False
        self.multiplayer = False
        self.turn_seconds = 120.0
        self.max_turns = 256

        self.clients: list[Client] = []
        self.claims: dict[str, Client] = {}
        self.turns: dict[tuple[str, str], _Turn] = {}  # By maid and turn id, oldest first.
        self.sent_to_own_ai: deque[str] = deque(maxlen=MAX_UNHEARD)  # What the game's own model was asked.
        self._unheard: deque[tuple[str, Payload]] = deque(maxlen=MAX_UNHEARD)
        self._game = game
        self._numbers = count(1)

    # On a socket's thread.

    def claim(self, client: Client, frame_id: str, hello: Payload) -> None:
        try:
            maid = str(uuid.UUID(uuid_in(hello)))
        except ValueError:
            raise Failure("maid.uuid 不是有效 UUID，无法接管女仆聊天") from None
        holder = self.claims.get(maid, client)
        if holder is not client:
            if holder.hello_id != frame_id and holder.hello.get("client_name") != hello.get("client_name"):
                raise Failure("已有另一个活动 agent 客户端连接")
            self.forget(holder)
            holder.close("活动接管客户端已被新连接替换")
        self.claims[maid] = client

    def catch_up(self, client: Client) -> None:
        """Right after a handshake: the turns that nobody has been given, newest first, and other events."""
        self._lapse()
        for (maid, _), turn in reversed(self.turns.items()):
            if turn.delivered_to is None:
                self._deliver(maid, turn)
        for kind, payload in [each for each in self._unheard if client.hears(each[0])]:
            self._unheard.remove((kind, payload))
            client.send(kind, payload)

    def forget(self, client: Client) -> None:
        self.claims = {maid: each for maid, each in self.claims.items() if each is not client}
        self.turns = {key: turn for key, turn in self.turns.items() if turn.delivered_to is not client}
        with suppress(ValueError):
            self.clients.remove(client)

    def check_message(self, ask: Payload) -> None:
        _check_text(ask.get("text"), "payload.text")
        if not self.message_bridge:
            raise Failure("女仆消息桥接未启用")

    def check_completion(self, client: Client, ask: Payload) -> None:
        if self.claims.get(uuid_in(ask).lower()) is not client:
            raise Failure("maid.agent.turn.complete 需要当前活动 agent 会话")
        if ask.get("outcome") not in ("reply", "no_reply"):
            raise Failure(f"不支持的 maid.agent.turn.complete outcome：{ask.get('outcome')}")
        if ask["outcome"] == "reply":
            _check_text(_part(ask, "reply").get("text"), "reply.text")

    # On the game thread.

    def hear(self, maid: SimMaid, text: str, player: str | None = None) -> bool:
        """A player speaks to her: her owner, unless another is given. False leaves it to the game."""
        player = player or maid.owner
        if self.agent_mode and player and (self.multiplayer or player == maid.owner):
            speaker = {"language": "zh_cn", "name": PLAYERS.get(player, "Player"), "uuid": player}
            number = next(self._numbers)
            with suppress(Failure):  # The player sees nothing of it.
                self._open(maid, f"maid-agent-turn-{number}", f"maid-agent-request-{number}", speaker, text)
        return self.agent_mode

    def inject(self, frame_id: str, ask: Payload) -> Payload:
        maid = self._living(ask)
        speaker: Payload = (
            {"language": "en_us", "name": "MaidBridge"} | _part(ask, "client_info") | {"description": []}
        )
        turn_id = str(ask.get("turn_id") or frame_id)
        reply = {
            "accepted_at_ms": self._game.clock_ms(),
            "maid": {"uuid": maid.id, "name": maid.untranslated_name},
        }
        reply |= {"turn_id": turn_id, "client": speaker}
        if not self.agent_mode:
            self.sent_to_own_ai.append(ask["text"])
            return reply | {"routed": "maid.message.in", "owner": {"uuid": maid.owner}}
        self._open(maid, turn_id, frame_id, speaker, ask["text"])
        return reply | {"routed": REQUEST, "request_id": frame_id, "native_ai_chat_cancelled": True}

    def complete(self, client: Client, ask: Payload) -> None:
        """Success has no reply. Actions in a completion are not simulated, since the daemon sends none."""
        self._lapse()
        key = uuid_in(ask), str(ask.get("turn_id"))
        if key not in self.turns:
            raise Failure(f"没有待处理的外部女仆轮次 turn_id={key[1]}")
        if ask["outcome"] == "no_reply":
            del self.turns[key]
            return
        try:
            maid = self._living(ask)
        except Failure as failure:
            raise Failure(f"maid.agent.turn.complete 处理失败 turn_id={key[1]}：{failure}") from None
        request, text = self.turns.pop(key).request, ask["reply"]["text"]
        self._game.screen.show_bubble(maid, text)
        if self.message_bridge:
            spoken = {
                "maid": {"uuid": maid.id, "name": maid.untranslated_name},
                "turn_id": key[1],
                "agent": {"name": _part(ask, "agent").get("name") or client.hello.get("client_name")},
                "chat_text": text,
                "message_kind": "external_agent_final",
                "client": request["speaker"],
            }
            nothing_else = {"actions_applied": 0, "actions": [], "tts_site_id": ""}
            no_voice = {"tts_requested": False, "tts_dispatched": False}
            self._broadcast("maid.message.out", spoken | nothing_else | no_voice)

    def _living(self, ask: Payload) -> SimMaid:
        maid = find_maid(self._game.world, ask)
        if maid.health <= 0:
            raise Failure("女仆不处于存活状态")
        return maid

    def _open(self, maid: SimMaid, turn_id: str, request_id: str, speaker: Payload, text: str) -> None:
        self._lapse()
        names = dict.fromkeys(("name", "display_name"), maid.untranslated_name)
        names |= {"custom_name": maid.tag} if maid.tag else {}
        her = {"uuid": maid.id, "model_id": maid.model.id, "model_name": maid.model.key} | names
        line = {"turn_id": turn_id, "request_id": request_id, "maid": her, "speaker": speaker}
        line["message"] = {"text": text}
        if (maid.id, turn_id) in self.turns:
            raise Failure("外部女仆 agent 轮次被拒绝：maid_external_turn_duplicate_pending")
        if len(self.turns) >= self.max_turns:
            self._broadcast("maid.agent.turn.rejected", {"reason": "maid_external_turn_queue_full"} | line)
            raise Failure("外部女仆 agent 轮次被拒绝：maid_external_turn_queue_full")
        # The real request has 12 KB in these four, of which the daemon reads nothing.
        request: Payload = line | {"state": {}, "action_context": {}, "actions": [], "tools": []}
        self.turns[maid.id, turn_id] = turn = _Turn(request, trio.current_time() + self.turn_seconds)
        self._deliver(maid.id, turn)

    def _deliver(self, maid: str, turn: _Turn) -> None:
        # A connection that has claimed a second maid still holds the first, but no longer hears her.
        if (client := self.claims.get(maid)) and uuid_in(client.hello).lower() == maid:
            turn.delivered_to = client
            client.send(REQUEST, turn.request)

    def _broadcast(self, kind: str, payload: Payload) -> None:
        hearers = [client for client in self.clients if client.hears(kind)]
        for client in hearers:
            client.send(kind, payload)
        if not hearers:
            self._unheard.append((kind, payload))

    def _lapse(self) -> None:
        self.turns = {key: turn for key, turn in self.turns.items() if turn.lapses_at > trio.current_time()}


def _part(ask: Payload, name: str) -> Payload:
    return part if isinstance(part := ask.get(name), dict) else {}


def _check_text(text: object, field: str) -> None:
    if not isinstance(text, str) or not text.strip():
        raise Failure(f"{field} 必须是非空字符串")
    if len(text.encode("utf-16-le")) > 2 * MAX_TEXT_UNITS:
        raise Failure(f"{field} 超过 maxInboundBridgeTextCharacters")
