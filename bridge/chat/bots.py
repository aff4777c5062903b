"""The bots: those callers that have introduced themselves or followed an outbox, and their settings."""

from collections.abc import Callable, Mapping

import trio
from attrs import frozen

from bridge.base.store.records import Records
from bridge.base.words import Words


@frozen
class BotSettings:
    version: str | None = None
    language: str = "en"
    prefix: str = "/maid "
    players: Mapping[str, str] = {}  # From `id` or `platform:id` to a player's name or UUID.
    bind_on_pair: bool = True
    greet_cooldown: float = 1800.0  # Seconds between two greetings of one player.
    greetings_a_day: int = 20  # For each chat, in any 24 hours.
    has_handed_over: bool = False  # Whether we have taken what its plugin of 0.3.0 had stored.


class Bots:
    """A bot is named by its caller's `chat_prefix`."""

    def __init__(self, records: Records, prefix_of: Callable[[str], str]) -> None:
        """`prefix_of` gives the `chat_prefix` of the caller that a stored chat key belongs to."""
        self.known = records.shelf("bots", BotSettings)
        self.introducing = trio.StrictFIFOLock()  # Held through a hand-over, so that it is made once.
        self._prefix_of = prefix_of

    def settings(self, prefix: str) -> BotSettings:
        return self.known.get(prefix, BotSettings())

    def words(self, prefix: str) -> Words:
        settings = self.settings(prefix)
        return Words(settings.language, settings.prefix)

    def of_chat(self, chat: str) -> str | None:
        """The bot that serves a stored chat key. The socket never stands in for a client."""
        prefix = self._prefix_of(chat)
        return prefix if prefix in self.known else None
