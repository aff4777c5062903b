"""Delivers the outbox in Nekro's way, and holds the plugin's one client."""

import asyncio
from contextlib import suppress
from typing import Any

from nekro_agent.adapters import loaded_adapters
from nekro_agent.api.schemas import AgentCtx
from nekro_agent.models.db_chat_channel import DBChatChannel
from nekro_agent.models.db_user import DBUser
from nonebot.exception import ActionFailed, ApiNotAvailable

from ..client import Client, Item, Outcome, Settings, inert
from .own_channels import models_words
from .settings import plugin, settings

QQ = "onebot_v11"
MODEL_TELLS_WITHIN = 60.0
# QQ is not connected, its client has refused, or another adapter has said that it failed.
_NOT_SHOWN = (RuntimeError, ApiNotAvailable, ActionFailed, ValueError)


class Nekro:
    def settings(self) -> Settings:
        given = settings()
        return Settings(
            url=str(given.URL),
            token=str(given.TOKEN),
            certificate=str(given.CERTIFICATE),
            language=str(given.LANGUAGE),
            prefix=prefix_on(QQ),
            players={str(account): str(player) for account, player in dict(given.PLAYERS).items()},
            bind_on_pair=given.BIND_ON_PAIR is True,
        )

    def warn(self, message: str) -> None:
        plugin.logger.warning(message)

    async def load(self, key: str) -> str | None:
        value: str | None = await plugin.store.get(store_key=key)
        return value

    async def deliver(self, item: Item) -> Outcome:
        channel = await DBChatChannel.get_channel(chat_key=item.chat)
        if not channel.is_active:
            return "off"
        if item.kind == "post":
            return await _post(item, channel)
        if channel.observe_mode or (item.account and await is_banned(item.account)):
            return "off"
        item.answer = await models_words(item, channel) or None
        return "sent" if item.answer else "failed"


client = Client(Nekro())
plugin.on_disabled()(client.stop)
plugin.mount_cleanup_method()(client.stop)


@plugin.on_enabled()
async def start() -> None:
    client.start()


def prefix_on(adapter: str) -> str:
    return f"{loaded_adapters[adapter].config.COMMAND_PREFIX if adapter in loaded_adapters else '/'}maid "


async def is_banned(account: str) -> bool:
    adapter, _, id = account.partition(":")
    user = await DBUser.get_by_union_id(adapter_key=adapter, platform_userid=id)
    return bool(user and not user.is_active)


async def _post(item: Item, channel: Any) -> Outcome:
    retelling = None
    if item.for_model and not channel.observe_mode:
        with suppress(Exception):  # Then the post's own text goes out.
            async with asyncio.timeout(MODEL_TELLS_WITHIN):
                retelling = await models_words(item, channel)
    text = await client.retold(item, retelling)
    # Where mentions are switched off, Nekro fails on one that has no nickname.
    can_mention = channel.adapter.config.SESSION_ENABLE_AT and channel.channel_type == "group"
    accounts = [each.partition(":") for each in item.mentions if can_mention]
    mentions = "".join(f"[@id:{id}@] " for adapter, _, id in accounts if adapter == channel.adapter_key)
    ctx = await AgentCtx.create_by_chat_key(item.chat)
    item.may_be_shown = True
    try:
        # Nekro counts every recorded message of the bot against the chat's quota of replies, but no note.
        await ctx.send_text(mentions + text, record=False)
    except Exception as error:
        # NapCat can show a post, and then report a timeout with the code that all its failures have.
        why = error.__cause__
        return "failed" if isinstance(why, _NOT_SHOWN) and "timeout" not in str(why).lower() else "unknown"
    with suppress(Exception):
        await ctx.push_system(inert(f"You have told this chat:\n{text}"))
    return "sent"
