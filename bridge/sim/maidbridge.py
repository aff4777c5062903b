"""The simulated game behind MaidBridge's protocol: its socket threads, and its queues."""

import json
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count

import trio

from bridge.errors import Invalid, LinkError
from bridge.jsontext import loads
from bridge.sim.game import Game
from bridge.sim.maidbridge_api import Api, Failure, Payload
from bridge.transport.outbox import Outbox
from bridge.transport.wire import Wire

MAX_WAITING_CALLS = 64  # For each maid.
MAX_QUEUED = 100_000  # The real mod has no limit on queries.
_RESPONSE = "maid.api.response"
_OFF = (
    "ai_chain_capture server_chat maid_message_bridge external_agent_emoji",
    "external_maid_agent_turns",
    "external_server_chat_messages server_chat_maid_presentation",
    "maid_agent_turn_request raw_ai_trace direct_llm_override maid_agent_turn_complete "
    "native_ai_chat_intercept",
)


class MaidBridge:
    """One for the game. Its queues outlive connections: nothing that was asked is ever cancelled."""

    def __init__(self, game: Game) -> None:
        self.api = Api(game.world)
        self.exposure = self.actions = True
        self.served = 0  # Requests that ran on the game thread.
        self.queue: deque[Callable[[], None]] = deque()
        self._game = game
        self._calls: dict[str, deque[Callable[[], None]]] = {}
        self._game_thread = trio.lowlevel.ParkingLot()
        self._ids = count(1)

    async def run(self) -> None:
        """The game thread, between ticks."""
        while True:
            if not self.queue:
                await self._game_thread.park()
            await self._game.unstalled()
            while self.queue:
                self.served += 1
                self.queue.popleft()()

    async def serve(self, wire: Wire) -> None:
        outbox, roles = Outbox(wire, MAX_QUEUED), None
        try:
            with self._game.connection():
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(outbox.run)
                    while True:
                        if frame := _parse(await wire.recv()):  # Other frames get no reply at all.
                            roles = self._receive(frame, roles, partial(self._reply, outbox, frame))
        except* LinkError:
            pass

    def _receive(
        self, frame: Payload, roles: list[str] | None, reply: Callable[..., None]
    ) -> list[str] | None:
        kind, payload = frame["type"], frame.get("payload")
        payload = payload if isinstance(payload, dict) else {}
        is_call = kind.startswith("maid.api.call.")
        if kind == "bridge.session.initialize":
            reply("bridge.session.ready", self._ready())
            return payload["roles"] if isinstance(payload.get("roles"), list) else []
        if roles is None:
            reply("bridge.error", {"error": "数据帧之前必须先完成 bridge.session.initialize"})
        elif kind not in self.api.routes:
            reply("bridge.error", {"error": f"不支持的 MaidBridge 入站帧类型：{kind}"})
        elif ("maid_api_call" if is_call else "maid_api_query") not in roles:
            reply("bridge.error", _failed("client 角色不允许发送此 MaidBridge 帧"))
        elif not self.exposure:
            reply("bridge.error", _failed("Maid API 暴露未启用"))
        elif is_call and not self.actions:
            reply("bridge.error", _failed(f"{kind} 已禁用"))
        elif is_call:
            self._queue_call(kind, payload, reply)
        else:
            self._submit(partial(self._answer, kind, payload, reply))
        return roles

    def _queue_call(self, kind: str, payload: Payload, reply: Callable[..., None]) -> None:
        """A maid's calls reach the game thread one at a time, so queries overtake them."""
        uuid = str(payload["maid"].get("uuid")) if isinstance(payload.get("maid"), dict) else ""
        calls = self._calls.setdefault(uuid, deque())
        if len(calls) > MAX_WAITING_CALLS:
            reply("bridge.error", _failed(f"女仆操作队列已满，key=uuid:{uuid}"))
            return

        def run() -> None:
            self._answer(kind, payload, reply)
            self._game.report(f"command {kind.rpartition('.')[2]} ran")
            calls.popleft()
            if calls:
                self._submit(calls[0])
            else:
                del self._calls[uuid]

        calls.append(run)
        if len(calls) == 1:
            self._submit(run)

    def _submit(self, work: Callable[[], None]) -> None:
        if len(self.queue) >= MAX_QUEUED:
            raise LinkError("too many requests are waiting")
        self.queue.append(work)
        self._game_thread.unpark()

    def _answer(self, kind: str, payload: Payload, reply: Callable[..., None]) -> None:
        try:
            reply(_RESPONSE, self.api.routes[kind](payload) | {"request_type": kind})
        except Failure as failure:
            reply("bridge.error", _failed(str(failure)))

    def _reply(self, outbox: Outbox, request: Payload, kind: str, payload: Payload) -> None:
        id = f"00000000-0000-4000-8000-{next(self._ids):012}"
        frame = {
            "protocol": "maidbridge.maid",
            "type": kind,
            "id": id,
            "trace_id": request.get("trace_id") or f"trace-{id}",
            "direction": "java_to_client",
            "source_endpoint": "maidbridge-java",
            "target_endpoint": "external-agent",
            "payload": payload,
            "reply_to": request["id"],
        }
        with suppress(LinkError):
            outbox.put(json.dumps(frame, ensure_ascii=False, separators=(",", ":")))

    def _ready(self) -> Payload:
        everywhere, turns, features, capabilities = (dict.fromkeys(names.split(), False) for names in _OFF)
        common = everywhere | {
            "maid_api_exposure": self.exposure,
            "external_agent_emoji_formats": ["png", "gif"],
        }
        chat = common | turns | {"maid_agent_turn_mode": "native"}
        on = {"maid_api_call": self.actions, "bridge_server": True, "domain_response": True}
        return chat | {
            "server_name": "maidlink-sim",
            "mod_id": "maidbridge",
            "roles": ["agent", "message", "maid_api_query", "maid_api_call", "debug"],
            "subscriptions": ["maid.api.*"],
            "features": chat | features,
            "capabilities": common | capabilities | on,
        }


def _parse(data: bytes | str) -> Payload | None:
    with suppress(Invalid):
        frame = loads(data) if isinstance(data, str) else None
        if isinstance(frame, dict) and all(isinstance(frame.get(key), str) for key in ("type", "id")):
            return frame
    return None


def _failed(error: str) -> Payload:
    return {"error": error, "failed_type": _RESPONSE}
