"""Which client a request is from."""

from attrs import frozen

from bridge.config.settings import HttpClient
from bridge.errors import Unauthorized
from bridge.service.caller import Caller
from bridge.service.service import Service
from bridge.transport.accept import bearer_is


@frozen
class Access:
    service: Service
    client: HttpClient
    caller: Caller

    def check(self) -> None:
        """For whatever outlasts a moment: a reload may have revoked or narrowed the client."""
        if self.client not in self.service.config.clients or self.service.caller(self.client) != self.caller:
            raise Unauthorized("this client's token or rights have changed")


def authenticate(service: Service, authorization: str) -> Access:
    # Every token is compared, so the time taken tells nothing.
    found = [client for client in service.config.clients if bearer_is(authorization, client.token)]
    if not found:
        raise Unauthorized("the token is wrong or missing; send the header Authorization: Bearer <token>")
    return Access(service, found[0], service.caller(found[0]))
