"""Connects, runs the dialect's check, and if it cannot, looks for the usual mistakes."""

from urllib.parse import urlsplit

import trio
from attrs import evolve

from bridge.check.maidbridge import MaidBridgeCheck
from bridge.check.native import NativeCheck
from bridge.check.report import Report
from bridge.config.settings import MAIDBRIDGE, NATIVE, ServerConfig, public_url
from bridge.errors import CannotConnect, LinkError, first_leaf
from bridge.link.maidbridge.channel import Channel
from bridge.text import hide_token
from bridge.transport.dial import dial
from protocol.errors import ProtocolError

LOOK_AROUND = 3.0
_NOT_LISTENING = {
    NATIVE: "start the game, and check the host and port",
    MAIDBRIDGE: "start the world, and set bridgeServerEnabled = true in config/maidbridge-common.toml. "
    "If the game or its socket was just restarted, wait a minute and run /maidbridge ws restart",
}


async def check(server: ServerConfig, report: Report) -> None:
    try:
        async with dial(server) as wire:
            await (NativeCheck if server.dialect == NATIVE else MaidBridgeCheck)(wire, report).run()
            await wire.close(1000, "the check is over")
    except* (LinkError, ProtocolError) as group:
        error = first_leaf(group)
        text = str(error) if isinstance(error, CannotConnect) else hide_token(str(error), server.token)
        if isinstance(error, ProtocolError):
            text = f"the mod breaks the protocol: {text}"
        elif "nothing is listening" in text:
            text += f"; {_NOT_LISTENING[server.dialect]}"
        elif not report.findings:
            text += await _other_dialect(server)
        report.add("FAIL", text)
    if not report.failed and server.dialect == NATIVE and server.token:
        if await _answers(evolve(server, token="maidlink-check-wrong-token")):
            report.add("warn", "a wrong token is accepted too; it should get HTTP 401")
        else:
            report.add("ok", "a wrong token is refused")


async def _other_dialect(server: ServerConfig) -> str:
    """Try the same host and port in the ways that the user may have meant."""
    parts = urlsplit(server.url or "")
    for dialect, path in ((MAIDBRIDGE, "/maidbridge"), (NATIVE, "/maidlink"), (NATIVE, parts.path)):
        other = evolve(server, dialect=dialect, url=parts._replace(path=path, query="").geturl())
        if other != server and await _answers(other):
            return f'. The {dialect} dialect answers at url = "{public_url(other.url or "")}": use that' + (
                ', with dialect = "native"' * (dialect == NATIVE and path == "/maidbridge")
            )
    return ""


async def _answers(server: ServerConfig) -> bool:
    answered = False
    try:
        with trio.move_on_after(LOOK_AROUND):
            async with dial(server) as wire, trio.open_nursery() as nursery:
                if server.dialect == MAIDBRIDGE:
                    nursery.start_soon((channel := Channel(wire)).run)
                    await channel.handshake()
                answered = True
                nursery.cancel_scope.cancel()
    except* LinkError:
        pass
    return answered
