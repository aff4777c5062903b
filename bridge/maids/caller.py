"""Who is calling."""

from attrs import evolve, frozen

from bridge.base.errors import Forbidden


@frozen
class Caller:
    name: str
    control: bool = True
    servers: frozenset[str] | None = None  # None is all.
    owners: frozenset[str] | None = None  # UUIDs.
    chat_prefix: str = ""
    commands_per_second: float | None = None
    burst: int = 0
    # For one request. Of each server's worlds it sees the last that was opened among these; None is all.
    worlds: frozenset[str] | None = None

    @property
    def narrowed(self) -> bool:
        return self.servers is not None or self.owners is not None

    def sees_server(self, server: str) -> bool:
        return self.servers is None or server in self.servers

    def sees_owner(self, owner: str | None) -> bool:
        return self.owners is None or (owner or "").lower() in self.owners

    def sees_world(self, world: str | None) -> bool:
        """Whether a hint may name those who are there. None stands for every world."""
        return self.worlds is None or world is None or world in self.worlds

    def sees(self, server: str, owner: str | None) -> bool:
        """Whether it sees a maid of this owner on this server."""
        return self.sees_server(server) and self.sees_owner(owner)

    def only_of(self, owner: str | None) -> "Caller":
        """The same caller, who sees at most the maids of the owner with this UUID."""
        return evolve(self, owners=frozenset([owner] if owner and self.sees_owner(owner) else []))

    def sees_chats_of(self, chat_prefix: str) -> bool:
        """A client sees its own chats, and the socket sees everyone's."""
        return self.chat_prefix in ("", chat_prefix)

    def need_control(self) -> None:
        if not self.control:
            raise Forbidden(f"the client {self.name} has read access only")

    def need_all(self) -> None:
        if self.narrowed:
            raise Forbidden(f"the client {self.name} sees only some maids, and this is about all")


# The rights on the socket's file decide who gets this far.
SOCKET = Caller("socket")
