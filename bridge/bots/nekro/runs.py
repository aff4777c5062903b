"""For whom each run of the model is. Nekro does not tell a plugin, so it is read from the chat's history."""

import asyncio
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from nekro_agent.models.db_chat_channel import DBChatChannel
from nekro_agent.models.db_chat_message import DBChatMessage
from nekro_agent.services.plugin.collector import plugin_collector

from ..client import Item

STARTS_WITHIN = 5.0  # A message that has started no run by then was ignored, and lends no rights later.
SUSPECT_FOR = 120.0
NEKRO_ITSELF = "-1"  # The sender of its replies and of notes, such as a timer's.


@dataclass
class Run:
    """A channel's latest run."""

    task: asyncio.Task[Any] | None = None
    item: Item | None = None  # From the outbox. Only a run in a channel of our own has one.
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    triggers: list[Any] = field(default_factory=list)  # The messages that surely started it.
    after: int = 0  # What started it has a higher id than this message.
    seen: int = 0  # The newest message when it began.
    ended: float = 0.0
    is_private: bool = False
    forged_at: float = 0.0  # When a script last named this channel although it had no run.
    calls_left: int = 0

    @property
    def speaker(self) -> str | None:
        """The account whose maids "my maids" are. That alone grants nothing."""
        return _only_account(self.triggers)


RUNS: defaultdict[str, Run] = defaultdict(Run)  # One at most for each channel that Nekro has.


def _only_account(messages: list[Any]) -> str | None:
    # Not `sender_id`: for a poke that is the number of his row in Nekro's database.
    accounts = {f"{each.adapter_key}:{each.platform_userid}" for each in messages}
    is_one_person = len(accounts) == 1 and messages[0].sender_id != NEKRO_ITSELF
    return accounts.pop() if is_one_person else None


async def begin(chat: str) -> Run:
    """Call it from the run's own task."""
    run, task = RUNS[chat], asyncio.current_task()
    if task and run.task is not task:  # Otherwise we have started it, for an item.
        run.task, run.item, run.triggers = task, None, []
        task.add_done_callback(lambda _: setattr(run, "ended", time.time()))
    channel = await DBChatChannel.get_channel(chat_key=chat)
    config, history = await channel.get_effective_config(), DBChatMessage.filter(chat_key=chat).order_by("id")
    since = time.time() - config.AI_DEBOUNCE_WAIT_SECONDS - STARTS_WITHIN
    # What came during the last run has waited for its end.
    ignored = None if run.ended > since else await history.filter(send_timestamp__lt=int(since)).last()
    run.after, newest = max(run.seen, ignored.id if ignored else 0), await history.last()
    run.seen, run.is_private = newest.id if newest else 0, channel.channel_type == "private"
    run.calls_left = max(0, config.AI_SCRIPT_MAX_RETRY_TIMES - 1)  # The last script is for the reply.
    run.triggers = await _triggers(chat, only_sure=True)
    return run


async def _triggers(chat: str, only_sure: bool) -> list[Any]:
    """With random replies, or beside another plugin that hooks messages, any message may have been one."""
    channel = await DBChatChannel.get_channel(chat_key=chat)
    config, name = await channel.get_effective_config(), (await channel.get_preset()).name
    plugins = plugin_collector.get_all_active_plugins()
    is_hooked = any(each.on_user_message_method and not each.is_builtin for each in plugins)
    takes_any = not only_sure and (is_hooked or config.AI_CHAT_RANDOM_REPLY_PROBABILITY > 0)
    patterns = [""] if takes_any else [re.escape(name), *config.AI_CHAT_TRIGGER_REGEX]
    return [
        each
        for each in await DBChatMessage.filter(chat_key=chat, id__gt=RUNS[chat].after).order_by("id")
        if each.is_tome
        or (each.sender_id != NEKRO_ITSELF and any(re.search(one, each.content_text) for one in patterns))
    ]


async def has_speakers_rights(chat: str) -> bool:
    """Only while all that may be a trigger is his. The model's later rounds also read what has come since."""
    is_suspect = time.time() - RUNS[chat].forged_at < SUSPECT_FOR
    return bool(RUNS[chat].speaker and not is_suspect and _only_account(await _triggers(chat, False)))


async def asker(chat: str) -> dict[str, Any]:
    """What tells the daemon for whom a read is."""
    if (run := RUNS[chat]).item:
        return {"item": run.item.id}
    is_known = not run.is_private or await has_speakers_rights(chat)
    return {"account": run.speaker, "private": run.is_private} if is_known else {}
