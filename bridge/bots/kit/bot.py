"""What the kit asks of a bot's glue, and what it hands to it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

from .text import inert


@dataclass(frozen=True)
class Settings:
    url: str
    token: str
    language: str = "zh"
    # From an account, or `platform:account`, to a player's name or UUID. It goes before pairing.
    players: Mapping[str, str] = field(default_factory=dict)
    bind_on_pair: bool = True
    greet_cooldown: float = 1800.0  # Seconds between two greetings of one player.
    greetings_a_day: int = 20  # For each chat, in any 24 hours.


@dataclass(frozen=True)
class Sender:
    """Who typed a command, and where."""

    chat: str
    platform: str
    account: str
    is_admin: bool = False


@dataclass(frozen=True)
class Line:
    """What a player said to a maid in the game. `maid` names exactly her, and `player` is his UUID."""

    id: int
    chat: str
    maid: str
    name: str
    player: str | None
    player_name: str
    text: str

    @property
    def quoted(self) -> str:
        """The text as a JSON string, so that it cannot end the quotation and pass for another speaker."""
        return inert(json.dumps(self.text, ensure_ascii=False))


@dataclass(frozen=True)
class Greeting:
    """Her owner has logged in. `news` is what befell his maids since his last login, and may be empty."""

    chat: str
    maid: str
    name: str
    player: str
    player_name: str
    news: str

    @property
    def request(self) -> str:
        """For the model."""
        news = f"\nSince his last login:\n{self.news}" if self.news else ""
        return f"{self.player_name} has just logged in. Greet him briefly, as his maid {self.name}.{news}"


class Bot(ABC):
    """The kit logs and survives whatever `post`, `answer` and `greet` raise."""

    command_prefix = "/maid "  # What stands in front of a command's name, in help and advice.

    @abstractmethod
    def settings(self) -> Settings:
        """It is called on each use, so a change needs no restart."""

    @abstractmethod
    async def load(self, key: str, chat: str = "") -> str | None:
        """What was saved under that key for that chat, or for the whole plugin."""

    @abstractmethod
    async def save(self, key: str, value: str, chat: str = "") -> None: ...

    @abstractmethod
    def warn(self, message: str) -> None: ...

    @abstractmethod
    async def post(self, chat: str, text: str, by_model: bool) -> None:
        """Tell a chat an alert, and let its model know. Raise unless it was told; it is then tried again.

        `kit.words.say("for_agent", text)` asks a model to tell it, and `"was_told"` is a note for it.
        """

    @abstractmethod
    async def answer(self, line: Line) -> str | None:
        """Run the model, and give her words. It is cancelled when the player's time is nearly up.

        If it gives none or raises, the line is declined, unless `kit.voice.say` has answered it meanwhile.
        """

    @abstractmethod
    async def greet(self, greeting: Greeting) -> str | None:
        """Run the model, and give her words, if there are any left to say. It is cancelled after a minute."""
