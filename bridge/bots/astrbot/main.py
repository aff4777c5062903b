"""Where AstrBot calls the plugin."""

import logging
from collections.abc import AsyncIterator
from typing import Any

from astrbot.api.event import AstrMessageEvent, filter
from astrbot.api.provider import LLMResponse, ProviderRequest
from astrbot.api.star import Context, Star
from astrbot.core.star.filter.command import GreedyStr

from ..client import MENTION
from .bot import AstrBot
from .posts import as_text
from .prompt import Prompt, spare_the_log
from .runs import GameEvent
from .typed import MENTIONS, MendCommand, sender_of

FIRST = 1_000_000
LAST = -FIRST  # Our hooks must see the tools that other plugins add, and the reply as they leave it.


class Maidlink(Star):
    def __init__(self, context: Context, config: dict[str, Any]) -> None:
        super().__init__(context)
        self.bot = AstrBot(self, config)
        self.prompt = Prompt(self.bot)

    async def initialize(self) -> None:
        logging.getLogger("astrbot").addFilter(spare_the_log)
        self.bot.client.start()

    async def terminate(self) -> None:
        await self.bot.client.stop()
        logging.getLogger("astrbot").removeFilter(spare_the_log)

    @filter.custom_filter(MendCommand, priority=FIRST)
    async def mend_command(self, event: AstrMessageEvent) -> None:
        """识别 /maid状态、／maid 等写法 / Takes /maid with no space after it, or in full width"""

    # One command and no group: for a group, AstrBot would answer mistakes itself, and only in Chinese.
    @filter.command("maid")
    async def maid(self, event: AstrMessageEvent, line: GreedyStr) -> AsyncIterator[Any]:
        """车万女仆：/maid help 列出所有命令 / Touhou Little Maid: /maid help lists the commands"""
        event.should_call_llm(True)  # True forbids it.
        chat, mentions = event.unified_msg_origin, event.get_extra(MENTIONS) or []
        reply = await self.bot.client.chat_command(
            chat,
            line if mentions else line.replace(MENTION, ""),
            **sender_of(event),
            nickname=event.get_sender_name(),
            admin=event.is_admin(),
            mentions=mentions,
            prefix=self.bot.prefix_in(chat),
        )
        yield as_text(event.plain_result(reply))

    @filter.on_waiting_llm_request(priority=FIRST)
    async def past_the_allow_list(self, event: AstrMessageEvent) -> None:
        if isinstance(event, GameEvent) and event.is_private_chat():
            event.message_obj.group = None  # Or a memory plugin could file his talk under the group.

    @filter.on_llm_request(priority=LAST)
    async def before_model(self, event: AstrMessageEvent, request: ProviderRequest) -> None:
        await self.prompt.add_to(request, event)

    @filter.on_llm_response(priority=LAST)
    async def after_model(self, event: AstrMessageEvent, response: LLMResponse) -> None:
        # Some errors come here too, as "err".
        if isinstance(event, GameEvent) and response and response.role == "assistant":
            event.answer = response.completion_text
