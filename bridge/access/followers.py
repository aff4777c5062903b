"""Who reads the players' lines now, so that a dead bot does not pass for a healthy one."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from bridge.access.bindings import prefix_of
from bridge.maids.caller import Caller
from protocol.messages import CHAT


class Followers:
    def __init__(self, is_a_clients: Callable[[str], bool]) -> None:
        """`is_a_clients` says whether a stored chat key belongs to an HTTP client."""
        self._is_a_clients = is_a_clients
        self._of_one: Counter[str] = Counter()  # Streams, by the stored key of the chat that they name.
        self._of_all: Counter[str] = Counter()  # Those that name none, by their caller's prefix.

    @contextmanager
    def following(self, caller: Caller, chat: str | None, kinds: Collection[str] | None) -> Iterator[None]:
        """Hold this while a stream of the journal is open."""
        streams = self._of_all if chat is None else self._of_one
        own = Counter([caller.chat_prefix + (chat or "")] if not kinds or CHAT in kinds else [])
        streams += own
        try:
            yield
        finally:
            streams -= own

    def follow(self, chat: str) -> bool:
        """An admin's `tail` of everything, or a plugin's hook, does not stand in for a client."""
        return chat in self._of_one or (prefix_of(chat) if self._is_a_clients(chat) else "") in self._of_all
