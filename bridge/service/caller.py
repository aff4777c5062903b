"""Who is calling."""

from attrs import frozen

from bridge.errors import Forbidden
from bridge.mirror.index import owner_of
from protocol.messages import Maid


@frozen
class Caller:
    name: str
    control: bool = True
    servers: frozenset[str] | None = None  # None is all.
    owners: frozenset[str] | None = None  # UUIDs.
    chat_prefix: str = ""
    commands_per_second: float | None = None
    burst: int = 0

    @property
    def narrowed(self) -> bool:
        return self.servers is not None or self.owners is not None

    def sees_server(self, server: str) -> bool:
        return self.servers is None or server in self.servers

    def sees_owner(self, owner: str) -> bool:
        return self.owners is None or owner in self.owners

    def sees(self, server: str, maid: Maid) -> bool:
        return self.sees_server(server) and (self.owners is None or owner_of(maid) in self.owners)

    def need_control(self) -> None:
        if not self.control:
            raise Forbidden(f"the client {self.name} has read access only")

    def need_all(self) -> None:
        if self.narrowed:
            raise Forbidden(f"the client {self.name} sees only some maids, and this is about all")


# The socket's file mode decides who gets this far.
SOCKET = Caller("socket")
