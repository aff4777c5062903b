"""Where AstrBot calls the plugin."""

from collections.abc import AsyncIterator
from typing import Any

from astrbot.api.event import AstrMessageEvent, filter
from astrbot.api.provider import LLMResponse, ProviderRequest
from astrbot.api.star import Context, Star
from astrbot.core.star.filter.command import GreedyStr

from ..kit import Sender, run_command
from .bot import AstrBot, as_text
from .prompt import Prompt
from .runs import GameEvent

LAST = -1_000_000  # Our hooks must see the tools that other plugins add, and the reply as they leave it.


class Maidlink(Star):
    def __init__(self, context: Context, config: dict[str, Any]) -> None:
        super().__init__(context)
        self.bot = AstrBot(self, config)
        self.prompt = Prompt(self.bot)

    async def initialize(self) -> None:
        await self.bot.kit.start()

    async def terminate(self) -> None:
        await self.bot.kit.stop()

    # One command and no group: for a group, AstrBot would answer mistakes itself, and only in Chinese.
    @filter.command("maid")
    async def maid(self, event: AstrMessageEvent, line: GreedyStr) -> AsyncIterator[Any]:
        """车万女仆：/maid help 列出所有命令 / Touhou Little Maid: /maid help lists the commands"""
        event.should_call_llm(True)  # True forbids it.
        chat, (name, _, rest) = event.unified_msg_origin, line.partition(" ")
        sender = Sender(chat, event.get_platform_name(), event.get_sender_id(), event.is_admin())
        reply = await run_command(self.bot.kit, name, sender, rest)
        await self.bot.note_group(chat, event.get_group_id())
        yield as_text(event.plain_result(reply.text))

    @filter.on_llm_request(priority=LAST)
    async def before_model(self, event: AstrMessageEvent, request: ProviderRequest) -> None:
        await self.prompt.add_to(request, event)

    @filter.on_llm_response(priority=LAST)
    async def after_model(self, event: AstrMessageEvent, response: LLMResponse) -> None:
        if response and response.role == "assistant":  # Some errors come here too, as "err".
            if isinstance(event, GameEvent):
                event.answer = response.completion_text
            await self.prompt.mark_saved(event)
