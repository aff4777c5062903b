"""Which client a request is from, and which web page."""

import logging
from urllib.parse import urlsplit

from attrs import frozen
from starlette.requests import Request

from bridge.base.config import parsers
from bridge.base.config.address import is_loopback
from bridge.base.config.settings import HttpClient
from bridge.base.errors import Forbidden, Unauthorized
from bridge.base.text import one_line
from bridge.game.transport.accept import bearer_is
from bridge.handlers.service import Service
from bridge.maids.caller import Caller

log = logging.getLogger(__name__)


@frozen
class Access:
    service: Service
    client: HttpClient
    caller: Caller

    def check(self) -> None:
        """For whatever outlasts a moment: a reload may have revoked or narrowed the client."""
        if self.client not in self.service.config.clients or self.service.caller(self.client) != self.caller:
            raise Unauthorized("this client's token or rights have changed")


def authenticate(service: Service, request: Request) -> Access:
    authorization = request.headers.get("authorization", "")
    # Every token is compared, so the time taken tells nothing.
    found = [client for client in service.config.clients if bearer_is(authorization, client.token)]
    if not found:
        if authorization:  # The log counts the repeats of a warning, and does not write each.
            log.warning("http: refused a token that is no client's, from %s", request.scope["client"][0])
        raise Unauthorized("the token is wrong or missing; send the header Authorization: Bearer <token>")
    return Access(service, found[0], service.caller(found[0]))


def admits_origin(request: Request, allowed: tuple[str, ...]) -> bool:
    """A browser names the requesting page in `Origin`; other clients send none."""
    if (sent := request.headers.get("origin")) is None:
        return True
    try:
        origin = parsers.origin(sent)
        host, own_host = urlsplit(origin).hostname, urlsplit(f"//{request.headers.get('host', '')}").hostname
    except ValueError:
        return False
    return origin in allowed or bool(host and (is_loopback(host) or host == own_host))


def check_origin(request: Request, allowed: tuple[str, ...]) -> None:
    """MCP requires this."""
    if admits_origin(request, allowed):
        return
    sent = request.headers["origin"]
    raise Forbidden(
        f"a web page at {one_line(sent, 200)} may not use /mcp; to allow it, add that to http.origins"
    )
