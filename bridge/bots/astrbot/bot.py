"""What the kit asks of a bot, done in AstrBot's way."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from astrbot.api import logger
from astrbot.api.event import MessageChain

from ..kit import Bot, Greeting, Kit, Line, Settings, inert
from ..kit.stored import Stored
from . import runs

MODEL_TELLS_WITHIN = 120.0
MAX_UNSEEN_ALERTS = 3


def as_text(chain: Any) -> Any:
    """Names from the game must not become Markdown, and a reply must not go to a remote renderer."""
    return chain.use_markdown(False).use_t2i(False)


class AstrBot(Bot):
    def __init__(self, star: Any, config: dict[str, Any]) -> None:
        self._star, self._config = star, config
        prefixes = star.context.get_config().get("wake_prefix") or ["/"]
        self.command_prefix = f"{'/' if '/' in prefixes else prefixes[0]}maid "
        # For each chat, the alerts that are not in its model's history yet, as [time, text].
        self.unseen_alerts = Stored(self, "unseen_alerts")
        self._unreachable: set[str] = set()  # The chats whose last alert could not be sent.
        self.kit = Kit(self)

    def settings(self) -> Settings:
        return Settings(
            url=str(self._config["url"]),
            token=str(self._config["token"]),
            language=str(self._config["language"]),
            players=self._config["players"],
            bind_on_pair=self._config["bind_on_pair"] is True,
            greet_cooldown=self.number("greet_cooldown_minutes", 0, 1e6) * 60,
            greetings_a_day=int(self.number("greetings_a_day", 0, 10_000)),
        )

    def number(self, key: str, least: float, most: float) -> float:
        """AstrBot does not check a file that was edited by hand."""
        try:
            return max(least, min(most, float(self._config[key])))
        except (TypeError, ValueError):
            return float(self._config.schema[key]["default"])  # type: ignore[attr-defined]

    async def load(self, key: str, chat: str = "") -> str | None:
        value: str | None = await self._star.get_kv_data(f"{key}:{chat}", None)
        return value

    async def save(self, key: str, value: str, chat: str = "") -> None:
        await self._star.put_kv_data(f"{key}:{chat}", value)

    def warn(self, message: str) -> None:
        logger.warning(message)

    async def note_group(self, chat: str, group: str) -> None:
        """With `unique_session`, a chat's key does not tell its group's id."""
        if group and not chat.endswith(f":{group}") and await self.kit.daemon.was_bound(chat):
            await self.save("group", group, chat)

    async def post(self, chat: str, text: str, by_model: bool) -> None:
        retold = None
        if by_model and chat not in self._unreachable:  # Or each new try would cost a call of the model.
            with suppress(TimeoutError):
                async with asyncio.timeout(MODEL_TELLS_WITHIN):
                    retold = await self._run(chat, self.kit.words.say("for_agent", text))
        self._unreachable.add(chat)
        if not await self._star.context.send_message(
            chat, as_text(MessageChain().message(inert(retold or text)))
        ):
            raise LookupError("AstrBot has no such platform now")
        self._unreachable.discard(chat)
        if not retold:
            # Not straight into the history: a run that is under way would write over it.
            with suppress(Exception):  # It has been told, and must not be told again.
                async with self.unseen_alerts.changing() as chats:
                    chats[chat] = [*chats.get(chat, []), [time.time(), text]][-MAX_UNSEEN_ALERTS:]

    async def answer(self, line: Line) -> str | None:
        return await self._run(line.chat, f"{line.player_name} said to {line.name}: {line.quoted}", line)

    async def greet(self, greeting: Greeting) -> str | None:
        return await self._run(greeting.chat, greeting.request, greeting)

    async def _run(self, chat: str, text: str, cause: Line | Greeting | None = None) -> str | None:
        event = runs.GameEvent(chat, await self.load("group", chat) or "", f"[Minecraft] {text}", cause)
        return await runs.run(self._star.context, event)
