"""Who is asking: a caller, and on whose behalf. `access/askers.py` makes one for every request."""

from typing import Literal, NamedTuple

from attrs import frozen

from bridge.maids.caller import Caller
from protocol.limits import REPLY_WITHIN


@frozen
class Talk:
    """A line or a greeting, which a run of a bot's model answers. What was said stays in the journal."""

    kind: Literal["line", "greeting"]
    chat: str  # The stored key of the one that has her voice.
    line: int  # The id of the entry that began it.
    time: float
    server: str
    maid: str
    player: str
    is_out: bool = False
    run: str = ""

    def seconds_left(self, now: float) -> float:
        return REPLY_WITHIN - abs(now - self.time)


class Asker(NamedTuple):
    caller: Caller
    chat: str | None = None  # As the caller names it, without its prefix.
    player: str | None = None  # A name or a UUID, for people to read. Rights come from `identities`.
    account: str | None = None
    private: bool = False  # Only that player reads the answer.
    by_model: bool = False
    # Who he is, as pairs of a world and a UUID. The world is None where he is that player in all of them.
    identities: frozenset[tuple[str | None, str]] = frozenset()
    item: Talk | None = None

    @property
    def chat_key(self) -> str | None:
        """The chat as it is stored, with its client's prefix."""
        return None if self.chat is None else self.caller.chat_prefix + self.chat

    @property
    def is_somebody(self) -> bool:
        """Whether the caller asks for a person, even for one whom we do not know, and not for itself."""
        return self.player is not None or self.account is not None

    @property
    def is_operator(self) -> bool:
        """Whether it is no client and asks for nobody, as whoever runs the daemon does on its socket."""
        return not (self.caller.chat_prefix or self.is_somebody)

    @property
    def uuids(self) -> list[str]:
        """The first is who he is in a world that his chat sees."""
        ranked = sorted((not self.caller.sees_world(world), uuid) for world, uuid in self.identities)
        return list(dict.fromkeys(uuid for _, uuid in ranked))

    def owns(self, world: str, owner: str) -> bool:
        return (None, owner) in self.identities or (world, owner) in self.identities

    def describe(self) -> str:
        return describe_asker(self.caller.name, self.chat, self.player)


def describe_asker(caller: str, chat: str | None, player: str | None) -> str:
    """For the log."""
    where = "" if chat is None else f" in the chat {chat[:100]}"
    return caller + where + ("" if player is None else f" for {player[:60]}")
