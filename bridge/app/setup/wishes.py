"""What the user has asked of `maidlink setup`."""

from pathlib import Path

from attrs import frozen

from bridge.base.config.address import Address, is_loopback
from bridge.base.words import at_the_terminal


@frozen
class Wishes:
    config: Path
    name: str | None = None
    address: Address | None = None  # Where the game, or the bot, reaches this machine.
    language: str | None = None

    def language_for(self, *, is_new: bool) -> str | None:
        """What is set up already keeps its language. The mod's and the plugins' own default is Chinese."""
        return self.language or ("en_us" if is_new and at_the_terminal().is_english else None)

    @property
    def is_remote(self) -> bool:
        return self.address is not None and not is_loopback(self.address.host)
