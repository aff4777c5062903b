"""Sends a post, and finds out what became of it. AstrBot's own answer, true, is no receipt."""

import re
from typing import Any

from astrbot.api import logger
from astrbot.api.event import MessageChain
from astrbot.api.message_components import At, Plain

from ..client import Item, Outcome

# Adapters share no type for this. NapCat can show a post and then answer with "Timeout: NTEvent ...".
_NO_ANSWER = re.compile(r"(?<!connect)(?<!connection)time(d ?)?out|超时|disconnected|reset", re.IGNORECASE)


def as_text(chain: Any) -> Any:
    """Names from the game must not become Markdown, and a reply must not go to a remote renderer."""
    chain.use_markdown_ = False
    return chain.use_t2i(False)


async def send(context: Any, item: Item, text: str) -> Outcome:
    adapter_id, kind, session = item.chat.split(":", 2)
    if not (adapter := context.get_platform_inst(adapter_id)):  # As while AstrBot starts.
        return "failed"
    platform, is_group = adapter.meta().name, kind == "GroupMessage"
    target = session.rpartition("_")[2]  # With `unique_session`, a member's id comes before a QQ group's.
    accounts = [each.partition(":") for each in item.mentions if is_group]
    ids = [id for his_platform, _, id in accounts if his_platform == platform]
    if platform.startswith("qq_official") and is_group and not _official_qq_would_send(adapter, target):
        return "failed"
    try:
        if platform == "aiocqhttp" and len(adapter.bot._wsr_api_clients) > 1:
            await _send_by_one_of_several(adapter.bot, item, is_group, int(target), ids, text)
        else:
            item.may_be_shown = True
            chain = as_text(MessageChain([*(At(qq=id) for id in ids), Plain(text)]))
            return "sent" if await context.send_message(item.chat, chain) else "failed"
    except Exception as error:
        logger.warning(f"maidlink: a post to {item.chat} was not confirmed ({type(error).__name__})")
        return "unknown" if item.may_be_shown and _NO_ANSWER.search(repr(error)) else "failed"
    return "sent"


def _official_qq_would_send(adapter: Any, group: str) -> bool:
    """That adapter silently skips a post to a group from which it has seen no message since its start."""
    if getattr(adapter, "_allow_group_proactive_send", False) and not group.isdigit():
        adapter.remember_session_scene(group, "group")  # It only lacks this. A channel's id is a number.
        return True
    return group in adapter._session_last_message_id


async def _send_by_one_of_several(
    onebot: Any, item: Item, is_group: bool, target: int, mentioned: list[str], text: str
) -> None:
    """With several QQ accounts on one adapter, AstrBot cannot choose. Take one that is in the chat."""
    listing, key, action = (
        ("get_group_list", "group_id", "send_group_msg")
        if is_group
        else ("get_friend_list", "user_id", "send_private_msg")
    )
    message = [{"type": "at", "data": {"qq": id}} for id in mentioned]
    message.append({"type": "text", "data": {"text": f" {text}" if mentioned else text}})
    for account in sorted(onebot._wsr_api_clients):
        if any(int(each[key]) == target for each in await onebot.call_action(listing, self_id=account)):
            item.may_be_shown = True
            await onebot.call_action(action, self_id=account, message=message, **{key: target})
            return
    raise LookupError("no account is in that chat")
