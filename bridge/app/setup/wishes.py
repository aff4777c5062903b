"""What the user has asked of `maidlink setup`."""

from pathlib import Path

from attrs import frozen

from bridge.base.config.address import Address, is_loopback


@frozen
class Wishes:
    config: Path
    name: str | None = None
    address: Address | None = None  # Where the game, or the bot, reaches this machine.
    language: str | None = None

    @property
    def is_remote(self) -> bool:
        return self.address is not None and not is_loopback(self.address.host)
