"""A model in a group reads what everybody wrote, so a stranger can steer it while it answers an owner.

What it does there with his rights gets a receipt if it can be undone. All else waits for his word.
"""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import trio
from attrs import define, field, frozen

from bridge.base.errors import Ambiguous, NotFound, RateLimited
from bridge.base.methods import CallResult, OrderRow
from bridge.game.schemas.game_words import (
    COME,
    GO_HOME,
    NAMESPACE,
    SWITCH_FOLLOW,
    SWITCH_SCHEDULE,
    SWITCH_SIT,
    TASKS,
)
from bridge.maids.asker import Asker
from bridge.maids.directory import MaidRecord
from protocol.codes import Code
from protocol.messages import SAY, SWITCH_TASK

CONFIRM_WITHIN = 120.0
MAX_OF_AN_OWNER = 10  # In one chat.
MAX_WAITING = 1000
_BREED = f"{NAMESPACE}:feed_animal"  # With a weapon in her hand she also slaughters.


def can_be_undone(tool: str, args: Mapping[str, Any]) -> bool:
    """Nobody knows that of what an add-on brings."""
    if tool == SWITCH_TASK:
        task = args["task_id"]
        return task in TASKS and task != _BREED and not task.endswith("attack")
    if tool == SWITCH_FOLLOW:
        return args.get("follow") is True  # Staying moves her home to where she stands.
    return tool in (SWITCH_SIT, SWITCH_SCHEDULE, COME, GO_HOME, SAY)


@frozen
class Held:
    """One call, frozen to ids and arguments. `result` has her id, unless it named no maid."""

    tool: str
    args: Mapping[str, Any]
    names: Mapping[tuple[str, str], str]  # Of its maids, by their keys.
    result: CallResult


@define
class ModelRequest:
    """What goes along with one call by a model, to each maid that it is for."""

    ignored: Mapping[str, object] = field(factory=dict)  # The keys that it gave beside the tool's.
    done: dict[str, list[CallResult]] = field(factory=dict)  # By tool, for the receipt.
    held: list[Held] = field(factory=list)
    cancelled: Sequence[OrderRow] = ()
    read_only: bool = False

    def note_done(self, tool: str, result: CallResult) -> None:
        self.done.setdefault(tool, []).append(result)

    def hold(
        self, tool: str, args: Mapping[str, Any], maids: Sequence[MaidRecord], result: CallResult
    ) -> CallResult:
        """`result` says whom it is about. It comes back as the outcome for now."""
        waiting = result | CallResult(code=Code.UNCONFIRMED, text="Not done yet.")
        waiting.setdefault("args", args)
        self.held.append(Held(tool, args, {her.key: her.maid.name for her in maids}, waiting))
        return waiting


@frozen
class _Waiting:
    chat: str | None
    owners: list[str]
    until: float
    calls: list[Held]


class Confirmations:
    """They are kept in memory only, so a restart drops them, and nothing runs."""

    def __init__(self) -> None:
        self._waiting: dict[int, _Waiting] = {}
        self._numbers = count(1)

    def add(self, asker: Asker, calls: list[Held]) -> int:
        """Gives its number. It never replaces another, or he might confirm what he has not read."""
        if len(self._of(asker)) >= MAX_OF_AN_OWNER or len(self._waiting) >= MAX_WAITING:
            raise RateLimited("Not sent: too many requests wait for her owner's word already.")
        until = trio.current_time() + CONFIRM_WITHIN
        self._waiting[number := next(self._numbers)] = _Waiting(asker.chat_key, asker.uuids, until, calls)
        return number

    def take(self, asker: Asker, number: int | None) -> list[Held]:
        numbers = [each for each in self._of(asker) if number in (None, each)]
        if not numbers:
            raise NotFound("no such request waits for this player's word here", reason="nothing_waits")
        if len(numbers) > 1:
            raise Ambiguous("several requests wait; give the number", reason="several_wait", numbers=numbers)
        return self._waiting.pop(numbers[0]).calls

    def _of(self, asker: Asker) -> list[int]:
        now = trio.current_time()
        self._waiting = {number: each for number, each in self._waiting.items() if each.until > now}
        return [
            number
            for number, each in self._waiting.items()
            if each.chat == asker.chat_key and not set(each.owners).isdisjoint(asker.uuids)
        ]
