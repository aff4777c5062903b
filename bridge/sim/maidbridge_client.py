"""One connection to the simulated MaidBridge: what it declared, and the frames that it is sent."""

from collections.abc import Iterator
from contextlib import suppress

import trio

from bridge.base.errors import LinkError
from bridge.base.jsontext import dumps
from bridge.game.transport.outbox import Outbox
from bridge.sim.maidbridge_api import Payload


class Client:
    def __init__(self, outbox: Outbox, frame_numbers: Iterator[int]) -> None:
        self.hello_id: str | None = None  # The id and payload of its last handshake that was accepted.
        self.hello: Payload = {}
        self.serving = trio.CancelScope()
        self.close_reason: str | None = None
        self._outbox, self._frame_numbers = outbox, frame_numbers

    def has_role(self, role: str) -> bool:
        return role in _strings(self.hello, "roles")

    def hears(self, kind: str) -> bool:
        return subscribes(self.hello, kind)

    def send(self, kind: str, payload: Payload, request: Payload | None = None) -> None:
        """An event, or with `request` the reply to that frame."""
        id = f"00000000-0000-4000-8000-{next(self._frame_numbers):012}"
        frame = {
            "protocol": "maidbridge.maid",
            "type": kind,
            "id": id,
            "trace_id": (request or {}).get("trace_id") or f"trace-{id}",
            "direction": "java_to_client",
            "source_endpoint": "maidbridge-java",
            "target_endpoint": "external-agent",
            "payload": payload,
        }
        if request:
            frame["reply_to"] = request["id"]
        elif "request_id" in payload:
            frame["request_id"] = payload["request_id"]
        with suppress(LinkError):
            self._outbox.put(dumps(frame))

    def close(self, reason: str) -> None:
        self.close_reason = reason
        self.serving.cancel()


def subscribes(hello: Payload, kind: str) -> bool:
    """An event needs both a role and a subscription."""
    role = "agent" if kind.startswith("maid.agent.") else "message"
    return role in _strings(hello, "roles") and any(
        kind.startswith(each[:-1]) if each.endswith("*") else kind == each
        for each in _strings(hello, "subscriptions")
    )


def _strings(hello: Payload, name: str) -> list[str]:
    return [str(each) for each in found] if isinstance(found := hello.get(name), list) else []
