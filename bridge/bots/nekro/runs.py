"""Who started each run of the model. Nekro does not tell a plugin, so it is worked out from the messages."""

import re
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

from nekro_agent.api.schemas import AgentCtx
from nekro_agent.models.db_chat_channel import DBChatChannel
from nekro_agent.models.db_chat_message import DBChatMessage

from .settings import player_of, plugin, settings

LINE_NOTE = "[In Minecraft] "  # How the notes start that carry a player's line from the game.
LONGEST_RUN = 1200.0  # A trigger older than this is waiting for no run.
# A message that the bot ignored, as when its quota was used up, must not lend rights to a later run.
RIGHTS_WITHIN = 120.0
MAX_CHATS = 1000
MAX_TRIGGERS = 20
MAX_MESSAGE = 500


@dataclass(frozen=True)
class Trigger:
    player: str | None
    text: str
    maid: str | None = None  # For a line from the game: the maid who was spoken to.
    time: float = field(default_factory=time.time)


@dataclass
class Run:
    """A chat's latest run, and the triggers that have come since it began."""

    triggers: list[Trigger] = field(default_factory=list)
    waiting: list[Trigger] = field(default_factory=list)
    began: float = 0.0
    calls_left: int | None = None
    newest_note: int = 0

    @property
    def message(self) -> str:
        return "\n".join(each.text for each in self.triggers)

    @property
    def speaker(self) -> str | None:
        """Whose maids "my maids" are. It grants nothing."""
        return _only(each.player for each in self.triggers)

    @property
    def spoken_to(self) -> str | None:
        """The maid whom the player addressed, if the run is only about lines from the game to her."""
        return _only(each.maid for each in self.triggers)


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


def add_trigger(chat: str, trigger: Trigger) -> None:
    waiting = run_of(chat).waiting
    waiting.append(trigger)
    if len(waiting) > MAX_TRIGGERS:  # What is dropped may have been a stranger's, so it stays as nobody's.
        waiting[:2] = [Trigger(None, "")]


@plugin.mount_on_user_message()
async def on_user_message(_ctx: AgentCtx, message: Any) -> None:
    """Never raises: in Nekro that would lose the message."""
    try:
        if not await _is_for_the_bot(message):
            return
        player = player_of(message.adapter_key, message.sender_id)
    except Exception:
        player = None
    add_trigger(message.chat_key, Trigger(player, message.content_text[:MAX_MESSAGE]))


async def _is_for_the_bot(message: Any) -> bool:
    if message.is_tome:
        return True
    channel, text = await DBChatChannel.get_channel(chat_key=message.chat_key), message.content_text
    patterns = (await channel.get_effective_config()).AI_CHAT_TRIGGER_REGEX
    return (await channel.get_preset()).name in text or any(re.search(each, text) for each in patterns)


async def begin(chat: str) -> Run:
    run, now = run_of(chat), time.time()
    waiting, run.waiting, run.began, run.calls_left = run.waiting, [], now, None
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
    if not run.triggers or run.began - run.triggers[-1].time > RIGHTS_WITHIN:
        return None
    if time.time() - run.began > LONGEST_RUN or await _newest_note(chat, run):
        return None
    if settings().OWNER_COMMANDS is not True and not all(each.maid for each in triggers):
        return None
    return _only(each.player for each in triggers)
