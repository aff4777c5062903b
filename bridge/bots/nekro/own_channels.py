"""Runs the model for the outbox, in channels of Nekro's `web` adapter, from which nothing reaches QQ.

Each player has one for his talk in the game, and each chat one in which its alerts are retold.
"""

import asyncio
import hmac
import re
from collections import defaultdict
from typing import Any

from nekro_agent.api.schemas import AgentCtx
from nekro_agent.models.db_chat_channel import DBChatChannel
from nekro_agent.models.db_chat_message import DBChatMessage
from nekro_agent.schemas.chat_message import ChatType
from nekro_agent.services.agent.run_agent import run_agent
from nekro_agent.services.system_broadcast import AgentRuntimeStatusEvent, publish_system_event

from ..client import Item, inert
from .runs import RUNS, Run
from .settings import plugin, settings

# A script may speak first and command then, and the player's rights end with her answer.
REST_OF_SCRIPT = 0.5
_MENTION = re.compile(r"\[@id:[^;@\]]*(?:;nickname:([^@\]]*))?@\]|\[CQ:[^\]]*\]")
_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)


def without_mentions(text: str) -> str:
    """Outside the chat that it was written for, a mention would show as its code."""
    return _MENTION.sub(lambda match: match[1] or "", text)


async def models_words(item: Item, like: Any) -> str:
    """What the model gave to `maid_say`, or else sent. `like` is the channel of `item.chat`."""
    whose, title = (item.chat, like.channel_name) if item.kind == "post" else (item.player, item.player_name)
    # A script can name any channel whose key it knows, so nobody must be able to work this one out.
    id = "maidlink_" + hmac.new(str(settings().TOKEN).encode(), whose.encode(), "sha256").hexdigest()[:24]
    async with _locks[id]:  # Also since Nekro would make the channel twice.
        channel = await DBChatChannel.get_or_create("web", id, ChatType.PRIVATE, f"maidlink: {title}"[:64])
        if item.kind == "post" and channel.preset_id != like.preset_id:
            await channel.set_preset(like.preset_id)
        ctx = await AgentCtx.create_by_chat_key(channel.chat_key)
        await ctx.push_system(inert(item.for_model or item.text))
        messages = DBChatMessage.filter(chat_key=ctx.chat_key).order_by("id")
        before = (await messages.last()).id
        await _run_until_answered(ctx, item)
        if item.answer:  # So that the channel's history has both sides of the talk.
            await ctx.send_text(inert(item.answer))
            return item.answer
        sent = await messages.filter(id__gt=before, sender_id="-1").exclude(sender_name="SYSTEM")
        return without_mentions("\n".join(each.content_text for each in sent))


async def _run_until_answered(ctx: AgentCtx, item: Item) -> None:
    """After `maid_say` the run is left to end by itself, until the next one needs the channel."""
    if earlier := RUNS[ctx.chat_key].task:
        earlier.cancel()
        await asyncio.wait([earlier])
    task = asyncio.create_task(_run(ctx))
    run = RUNS[ctx.chat_key] = Run(task, item)
    task.add_done_callback(lambda _: run.answered.set())
    try:
        await run.answered.wait()
        await asyncio.wait([task], timeout=REST_OF_SCRIPT)
    except asyncio.CancelledError:
        task.cancel()
        raise


async def _run(ctx: AgentCtx) -> None:
    """Not through Nekro's scheduler, which waits for more messages first, and apologises for a failure."""
    try:
        await run_agent(ctx.chat_key, ctx=ctx)
    except Exception as error:
        plugin.logger.warning(f"maidlink: the model gave no answer ({type(error).__name__})")
    finally:  # Or the web UI would go on showing the channel as busy.
        await publish_system_event(AgentRuntimeStatusEvent(chat_key=ctx.chat_key, active=False))
