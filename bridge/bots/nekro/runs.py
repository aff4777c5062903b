"""Who started each run of the model. Nekro does not tell a plugin, so it is worked out from the messages."""

import asyncio
import re
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from nekro_agent.models.db_chat_channel import DBChatChannel
from nekro_agent.models.db_chat_message import DBChatMessage
from nekro_agent.services.message_service import message_service
from nekro_agent.services.plugin.collector import plugin_collector

from .settings import plugin, settings

LINE_NOTE = "[In Minecraft] "  # How the notes start that carry a player's line from the game.
LONGEST_RUN = 1200.0  # A trigger older than this is waiting for no run.
# A message that the bot ignored, as when its quota was used up, must not lend rights to a later run.
RIGHTS_WITHIN = 120.0
SCHEDULED_WITHIN = 5.0  # By then Nekro has either scheduled a run for a message, or ignored it.
MAX_CHATS = 1000
MAX_TRIGGERS = 20
MAX_MESSAGE = 500


@dataclass(frozen=True)
class Trigger:
    player: str | None
    text: str
    maid: str | None = None  # For a line from the game: the maid who was spoken to.
    time: float = field(default_factory=time.time)
    is_sure: bool = True  # If not, Nekro may have taken it for one. It can take rights away, and gives none.


@dataclass
class Run:
    """A chat's latest run, and the triggers that have come since it began."""

    triggers: list[Trigger] = field(default_factory=list)
    waiting: list[Trigger] = field(default_factory=list)
    began: float = 0.0
    calls_left: int | None = None
    newest_note: int = 0
    task: asyncio.Task[Any] | None = None

    @property
    def sure(self) -> list[Trigger]:
        return [each for each in self.triggers if each.is_sure]

    @property
    def message(self) -> str:
        return "\n".join(each.text for each in self.sure)

    @property
    def speaker(self) -> str | None:
        """Whose maids "my maids" are. It grants nothing."""
        return _only(each.player for each in self.sure)

    @property
    def spoken_to(self) -> str | None:
        """The maid whom the player addressed, if the run is only about lines from the game to her."""
        return _only(each.maid for each in self.sure)


_runs: OrderedDict[str, Run] = OrderedDict()


def _only(values: Any) -> str | None:
    distinct: set[str | None] = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def run_of(chat: str) -> Run:
    run = _runs.setdefault(chat, Run())
    _runs.move_to_end(chat)
    if len(_runs) > MAX_CHATS:
        _runs.popitem(last=False)
    return run


def _is_busy(chat: str) -> bool:
    """Whether a run is under way or scheduled. A run that is ending has left Nekro's table already."""
    task = run_of(chat).task
    is_listed = chat in message_service.running_tasks or chat in message_service.pending_messages
    return is_listed or bool(task and not task.done())


async def until_idle(chat: str) -> None:
    """Wait for the end of the runs that are under way or scheduled, however they end."""
    while _is_busy(chat):
        if task := message_service.running_tasks.get(chat):
            await asyncio.wait([task])
        await asyncio.sleep(0.05)


def _forget_ignored(chat: str) -> None:
    if not _is_busy(chat):
        run = run_of(chat)
        run.waiting = [each for each in run.waiting if time.time() - each.time < SCHEDULED_WITHIN]


def add_trigger(chat: str, trigger: Trigger) -> None:
    _forget_ignored(chat)
    waiting = run_of(chat).waiting
    waiting.append(trigger)
    if len(waiting) > MAX_TRIGGERS:  # What is dropped may have been a stranger's, so it stays as nobody's.
        is_sure = any(each.is_sure for each in waiting[:2])
        waiting[:2] = [Trigger(None, "", time=waiting[1].time, is_sure=is_sure)]


async def note_message(message: Any, player_of: Callable[[str, str], Awaitable[str | None]]) -> None:
    """Keep a person's message if it may start a run. Never raises."""
    player, is_sure = None, False
    with suppress(Exception):
        channel = await DBChatChannel.get_channel(chat_key=message.chat_key)
        config, text = await channel.get_effective_config(), message.content_text
        is_sure = bool(
            message.is_tome
            or (await channel.get_preset()).name in text
            or any(re.search(each, text) for each in config.AI_CHAT_TRIGGER_REGEX)
        )
        if not (is_sure or config.AI_CHAT_RANDOM_REPLY_PROBABILITY > 0 or _another_plugin_may_trigger()):
            return
        player = await player_of(message.adapter_key, message.sender_id)
    add_trigger(message.chat_key, Trigger(player, message.content_text[:MAX_MESSAGE], is_sure=is_sure))
    # A timer can start a run without a note, and must not find a message that Nekro ignored.
    asyncio.get_running_loop().call_later(SCHEDULED_WITHIN + 0.1, _forget_ignored, message.chat_key)


def _another_plugin_may_trigger() -> bool:
    """A plugin's hook for messages can force a run for any of them. Nekro's own hook is empty."""
    others = [each for each in plugin_collector.get_all_active_plugins() if each is not plugin]
    return any(each.on_user_message_method and not each.is_builtin for each in others)


async def begin(chat: str) -> Run:
    run, now = run_of(chat), time.time()
    waiting, run.waiting, run.began, run.calls_left = run.waiting, [], now, None
    run.task = message_service.running_tasks.get(chat)
    run.triggers = [Trigger(None, "")]  # It stays so, and grants nothing, if the query below fails.
    note = await _newest_note(chat, run)
    run.triggers = [each for each in waiting if now - each.time < LONGEST_RUN]
    if note:
        run.newest_note = note
        run.triggers.append(Trigger(None, ""))
    return run


async def _newest_note(chat: str, run: Run) -> int | None:
    """The id of the newest note that triggered the model since the run began, such as a timer's or an alert.

    Nekro's hook for notes does not say which of them are triggers, so they are read from its history.
    """
    notes = DBChatMessage.filter(
        chat_key=chat,
        sender_id="-1",
        is_tome=1,
        id__gt=run.newest_note,
        send_timestamp__gte=int(time.time() - LONGEST_RUN),
    )
    newest = await notes.exclude(content_text__startswith=LINE_NOTE).order_by("-id").first()
    return newest.id if newest else None


async def commander(chat: str, bindings: list[Any]) -> str | None:
    """The player in whose name the model's commands go to the daemon, and so whose rights they have."""
    run = run_of(chat)
    if all(each["access"] == "control" for each in bindings):  # A name adds no right here.
        return run.speaker
    # The model's later rounds also read what arrives during the run.
    triggers = [*run.triggers, *run.waiting]
    if not run.sure or run.began - run.sure[-1].time > RIGHTS_WITHIN or (run.task and run.task.done()):
        return None
    if time.time() - run.began > LONGEST_RUN or await _newest_note(chat, run):
        return None
    if settings().OWNER_COMMANDS is not True and not all(each.maid for each in triggers):
        return None
    return _only(each.player for each in triggers)
