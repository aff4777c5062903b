"""Connects, runs the dialect's check, and if it cannot, looks for the usual mistakes."""

from contextlib import suppress
from urllib.parse import urlsplit

import trio
from attrs import evolve

from bridge.app.check.maidbridge import MaidBridgeCheck
from bridge.app.check.native import NativeCheck
from bridge.app.check.report import Report
from bridge.base.config.settings import ServerConfig, public_url
from bridge.base.dialects import DEFAULT, DIALECTS, MAIDBRIDGE, NATIVE, by_path
from bridge.base.errors import CannotConnect, HungUp, LinkError, NotListening, first_leaf
from bridge.base.text import hide_token
from bridge.game.transport.dial import dial
from protocol.errors import ProtocolError

LOOK_AROUND = 3.0
CHECKS: dict[str, type[NativeCheck | MaidBridgeCheck]] = {
    NATIVE.name: NativeCheck,
    MAIDBRIDGE.name: MaidBridgeCheck,
}


async def check(server: ServerConfig, report: Report) -> None:
    try:
        async with dial(server) as wire:
            await CHECKS[server.dialect](wire, report).run()
            await wire.close(1000, "the check is over")
    except* (LinkError, ProtocolError) as group:
        error = first_leaf(group)
        text = in_words(error, server.token)
        if isinstance(error, HungUp):
            text = await _other_scheme(server) or text
        elif not report.findings and not isinstance(error, ProtocolError | NotListening):
            text += await _other_dialect(server)
        report.add("FAIL", text)
    if not report.failed and server.dialect == NATIVE.name and server.token:  # MaidBridge's answer is known.
        if await _answers(evolve(server, token="maidlink-check-wrong-token")):
            report.add("warn", "a wrong token is accepted too; it should get HTTP 401")
        else:
            report.add("ok", "a wrong token is refused")


def in_words(error: BaseException, token: str | None) -> str:
    text = str(error) if isinstance(error, CannotConnect) else hide_token(str(error), token)
    return f"the mod breaks the protocol: {text}" if isinstance(error, ProtocolError) else text


async def _other_scheme(server: ServerConfig) -> str:
    """A peer also hangs up if only one side speaks TLS. No token is sent, since any answer will do."""
    parts = urlsplit(server.url or "")
    scheme = "ws" if parts.scheme == "wss" else "wss"
    bare = parts._replace(scheme=scheme, netloc=parts.netloc.rpartition("@")[2], query="")
    with trio.move_on_after(LOOK_AROUND):
        with suppress(LinkError):
            try:
                async with dial(evolve(server, url=bare.geturl(), token=None)):
                    pass
            except NotListening:
                return ""
        return f"what listens there speaks {'TLS' if scheme == 'wss' else 'no TLS'}; begin the url with {scheme}://"
    return ""


async def _other_dialect(server: ServerConfig) -> str:
    """Try the same host and port in the ways that the user may have meant."""
    parts = urlsplit(server.url or "")
    # A mod that is strict about its path goes first, since an answer from it leaves no doubt.
    prefix = parts.path.rpartition("/")[0]  # A reverse proxy's.
    paths = [
        (each, start + each.path)
        for start in dict.fromkeys([prefix, ""])
        for each in sorted(DIALECTS.values(), key=lambda each: not each.strict_path)
    ]
    for dialect, path in [*paths, (DEFAULT, parts.path)]:
        other = evolve(server, dialect=dialect.name, url=parts._replace(path=path, query="").geturl())
        if other != server and await _answers(other):
            advice = (
                f'. The {dialect.name} dialect answers at url = "{public_url(other.url or "")}": use that'
            )
            return advice if by_path(path) is dialect else f'{advice}, with dialect = "{dialect.name}"'
    return ""


async def _answers(server: ServerConfig) -> bool:
    answered = False
    try:
        with trio.move_on_after(LOOK_AROUND):
            async with dial(server) as wire:
                await CHECKS[server.dialect].greet(wire)
                answered = True
    except* LinkError:
        pass
    return answered
