"""What the client asks of a bot, done in AstrBot's way: its settings, and each item of the outbox."""

import asyncio
import re
from contextlib import suppress
from typing import Any

from astrbot.api import logger
from astrbot.core.star.session_llm_manager import SessionServiceManager
from astrbot.core.star.session_plugin_manager import SessionPluginManager

from ..client import Client, Item, Outcome, Settings, inert
from . import posts, runs

PLUGIN = "astrbot_plugin_maidlink"
MODEL_TELLS_WITHIN = 30.0
MAX_RUNS = 50
_PLAYER_ROW = re.compile(r"\s*(\S.*?)[\s=＝:：]+([^\s=＝:：]+)\s*")


class AstrBot:
    def __init__(self, star: Any, config: Any) -> None:
        self.star, self._context, self._config = star, star.context, config
        self.client = Client(self)
        self._talking: set[str] = set()  # The conversations in which a line or a greeting is running.
        if isinstance(players := config["players"], dict):  # As 0.3.0 had it. AstrBot 4.27 erases that type.
            config["players"] = [f"{account}={player}" for account, player in players.items()]
            config.save_config()
        for row in config["players"]:
            if not _PLAYER_ROW.fullmatch(str(row)):
                self.warn(f"maidlink: {row!r} in the setting players is ignored. Write it as 10002=Steve")

    def settings(self) -> Settings:
        rows = (_PLAYER_ROW.fullmatch(str(row)) for row in self._config["players"])
        return Settings(
            url=str(self._config["url"]),
            token=str(self._config["token"]),
            certificate=str(self._config["certificate"]),
            language="zh" if self._config["language"] == "zh" else "en",
            players={row[1]: row[2] for row in rows if row},
            bind_on_pair=self._config["bind_on_pair"] is True,
            greet_cooldown=self.number("greet_cooldown_minutes", 0, 1e6) * 60,
            greetings_a_day=int(self.number("greetings_a_day", 0, 10_000)),
        )

    def number(self, key: str, least: float, most: float) -> float:
        """AstrBot does not check a file that was edited by hand."""
        try:
            return max(least, min(most, float(self._config[key])))
        except (TypeError, ValueError):
            return float(self._config.schema[key]["default"])

    async def load(self, key: str) -> str | None:
        value: str | None = await self.star.get_kv_data(f"{key}:", None)
        return value

    def warn(self, message: str) -> None:
        logger.warning(message)

    def prefix_in(self, chat: str) -> str:
        """Each chat may have a profile with a prefix of its own."""
        prefixes = self._context.get_config(umo=chat)["wake_prefix"] or ["/"]
        return f"{'/' if '/' in prefixes else prefixes[0]}maid "

    def shown_in(self, chat: str, text: str) -> str:
        """A text of the daemon's, which knows only the usual prefix, as that chat and its model get it."""
        return inert(text.replace(Settings.prefix, self.prefix_in(chat)))

    async def is_on_in(self, chat: str) -> bool:
        """A session's rule stops only commands. Hooks and posts must ask for themselves."""
        plugins = self._context.get_config(umo=chat).get("plugin_set", ["*"])
        return bool(
            (plugins == ["*"] or PLUGIN in plugins)
            and await SessionPluginManager.is_plugin_enabled_for_session(chat, PLUGIN)
            and await SessionServiceManager.is_session_enabled(chat)
        )

    async def deliver(self, item: Item) -> Outcome:
        if not await self.is_on_in(item.chat):
            return "off"
        return await (self._post(item) if item.kind == "post" else self._talk(item))

    async def _post(self, item: Item) -> Outcome:
        retelling = None
        if item.for_model:
            with suppress(TimeoutError):
                async with asyncio.timeout(MODEL_TELLS_WITHIN):
                    retelling = await runs.run(self._context, item, item.chat, inert(item.for_model))
        text = self.shown_in(item.chat, await self.client.retold(item, retelling))
        return await posts.send(self._context, item, text)

    async def _talk(self, item: Item) -> Outcome:
        """In his private chat if he has one here, and else in a conversation that nobody can write to."""
        adapter_id = item.chat.partition(":")[0]
        platform, _, id = (item.account or "").partition(":")
        adapter = self._context.get_platform_inst(adapter_id)
        sessions = [id] if adapter and adapter.meta().name == platform else []
        for session in [*sessions, f"minecraft-{item.player}"]:
            if await self.is_on_in(chat := f"{adapter_id}:FriendMessage:{session}"):
                break
        else:
            return "off"  # Our hooks would not be called, so nothing would guard the run.
        if chat in self._talking or len(self._talking) >= MAX_RUNS:  # A conversation has one run at a time.
            return "busy"
        self._talking.add(chat)
        try:
            item.answer = await runs.run(self._context, item, chat, inert(item.text)) or None
        finally:
            self._talking.discard(chat)
        return "sent" if item.answer else "failed"
