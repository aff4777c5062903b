"""The simulated game behind MaidBridge's protocol: its socket threads, and its queues."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count

import trio

from bridge.base.errors import Invalid, LinkError
from bridge.base.jsontext import loads
from bridge.game.transport.outbox import Outbox
from bridge.game.transport.wire import Wire
from bridge.sim.game import Game
from bridge.sim.maidbridge_api import Api, Failure, Payload, uuid_in
from bridge.sim.maidbridge_chat import REQUEST, Chat
from bridge.sim.maidbridge_client import Client, subscribes

MAX_WAITING_CALLS = 64  # For each maid.
MAX_QUEUED = 100_000  # The real mod has no limit on queries.
_INITIALIZE = "bridge.session.initialize"
_MESSAGE = "maid.message.in"
_COMPLETE = "maid.agent.turn.complete"
_RESPONSE = "maid.api.response"
# The type of the reply to each request that is not of the API. A completion has none.
_REPLIES = {_INITIALIZE: "bridge.session.ready", _MESSAGE: "maid.message.response"}


class MaidBridge:
    """One for the game. Its queues outlive connections: nothing that was asked is ever cancelled."""

    def __init__(self, game: Game) -> None:
        self.api = Api(game.world)
        self.chat = Chat(game)
        self.exposure = self.actions = True
        self.served = 0  # Requests that ran on the game thread.
        self.stack_traces = 0  # The real mod logs one for each request that fails there.
        self.queue: deque[Callable[[], None]] = deque()
        self._game = game
        self._calls: dict[str, deque[Callable[[], None]]] = {}
        self._game_thread = trio.lowlevel.ParkingLot()
        self._frame_numbers = count(1)

    def enable_chat(self) -> None:
        """Switch on the two settings that speech needs, and take the players' lines."""
        self.chat.agent_mode = self.chat.message_bridge = True
        self._game.intercept_chat = self.chat.hear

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
        outbox = Outbox(wire, MAX_QUEUED)
        self.chat.clients.append(client := Client(outbox, self._frame_numbers))
        try:
            with self._game.connection(), client.serving:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(outbox.run)
                    while True:
                        if frame := _parse(await wire.recv()):  # Other frames get no reply at all.
                            self._receive(client, frame)
        except* LinkError:
            pass
        finally:
            self.chat.forget(client)
        if client.close_reason:
            await wire.close(1000, client.close_reason)

    def _receive(self, client: Client, frame: Payload) -> None:
        kind = frame["type"]
        if kind != _INITIALIZE and client.hello_id is None:
            client.send("bridge.error", {"error": f"数据帧之前必须先完成 {_INITIALIZE}"}, frame)
        elif kind not in (_INITIALIZE, _MESSAGE, _COMPLETE) and kind not in self.api.routes:
            client.send("bridge.error", {"error": f"不支持的 MaidBridge 入站帧类型：{kind}"}, frame)
        else:
            try:
                self._route(client, frame)
            except Failure as failure:
                _refuse(client, frame, failure)

    def _route(self, client: Client, frame: Payload) -> None:
        kind, ask = frame["type"], frame["payload"]
        if kind == _INITIALIZE:
            if subscribes(ask, REQUEST):
                self.chat.claim(client, frame["id"], ask)
            client.hello_id, client.hello = frame["id"], ask
            client.send(_REPLIES[kind], self._ready(), frame)
            self.chat.catch_up(client)
            return
        is_call = kind.startswith("maid.api.call.")
        api_role = "maid_api_call" if is_call else "maid_api_query"
        if not client.has_role({_MESSAGE: "message", _COMPLETE: "agent"}.get(kind, api_role)):
            raise Failure("client 角色不允许发送此 MaidBridge 帧")
        if kind == _MESSAGE:
            self.chat.check_message(ask)
            self._queue_call(client, frame, partial(self.chat.inject, frame["id"], ask))
        elif kind == _COMPLETE:
            self.chat.check_completion(client, ask)
            self._queue_call(client, frame, partial(self.chat.complete, client, ask))
        elif not self.exposure:
            raise Failure("Maid API 暴露未启用")
        elif is_call and not self.actions:
            raise Failure(f"{kind} 已禁用")
        elif is_call:
            self._queue_call(client, frame, partial(self._run_api, kind, ask))
        else:
            self._submit(partial(self._answer, client, frame, partial(self._run_api, kind, ask)))

    def _run_api(self, kind: str, ask: Payload) -> Payload | None:
        if kind.endswith(".maid_tool") and ask.get("tool_id") in self.api.silent_tools:
            return None
        return self.api.routes[kind](ask) | {"request_type": kind}

    def _queue_call(self, client: Client, frame: Payload, work: Callable[[], Payload | None]) -> None:
        """A maid's calls reach the game thread one at a time, so queries overtake them."""
        uuid = uuid_in(frame["payload"])
        calls = self._calls.setdefault(uuid, deque())
        if len(calls) > MAX_WAITING_CALLS:
            raise Failure(f"女仆操作队列已满，key=uuid:{uuid}")

        def run() -> None:
            self._answer(client, frame, work)
            if frame["type"] in self.api.routes:
                self._game.report(f"command {frame['type'].rpartition('.')[2]} ran")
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

    def _answer(self, client: Client, frame: Payload, work: Callable[[], Payload | None]) -> None:
        try:
            if (reply := work()) is not None:
                client.send(_REPLIES.get(frame["type"], _RESPONSE), reply, frame)
        except Failure as failure:
            self.stack_traces += 1
            _refuse(client, frame, failure)

    def _ready(self) -> Payload:
        def named(names: str, value: bool) -> Payload:
            return dict.fromkeys(names.split(), value)

        agent = self.chat.agent_mode
        common = named("ai_chain_capture server_chat external_agent_emoji", False) | {
            "maid_message_bridge": self.chat.message_bridge,
            "maid_api_exposure": self.exposure,
            "external_agent_emoji_formats": ["png", "gif"],
        }
        chat = common | {
            "external_maid_agent_turns": agent,
            "maid_agent_turn_mode": "external_agent" if agent else "native",
        }
        return chat | {
            "server_name": "maidlink-sim",
            "mod_id": "maidbridge",
            "roles": ["agent", "message", "maid_api_query", "maid_api_call", "debug"],
            "subscriptions": ["maid.api.*"],
            "features": chat | named("external_server_chat_messages server_chat_maid_presentation", False),
            "capabilities": common
            | named("raw_ai_trace direct_llm_override", False)
            | named("maid_agent_turn_request maid_agent_turn_complete native_ai_chat_intercept", agent)
            | {"maid_api_call": self.actions, "bridge_server": True, "domain_response": True},
        }


def _parse(data: bytes | str) -> Payload | None:
    with suppress(Invalid):
        frame = loads(data) if isinstance(data, str) else None
        if isinstance(frame, dict) and all(isinstance(frame.get(key), str) for key in ("type", "id")):
            return frame if isinstance(frame.get("payload"), dict) else frame | {"payload": {}}
    return None


def _refuse(client: Client, frame: Payload, failure: Failure) -> None:
    error = {"error": str(failure)}
    if frame["type"] != _COMPLETE:
        error["failed_type"] = _REPLIES.get(frame["type"], _RESPONSE)
    client.send("bridge.error", error, frame)
