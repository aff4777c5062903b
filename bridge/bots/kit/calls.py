"""Runs a tool for one maid or several. The model's methods and people's commands both come here."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from .daemon import Daemon, Problem
from .text import keyword

SWITCH_TASK = "switch_work_task"
QUERY_CONTEXT = "query_game_context"
ACTED = ("OK", "NO_CHANGE", "MISSING_REQUIRED_ITEM", "PARTIAL_OK")
_ALL_MINE = ("all", "mine", "全部", "所有", "全体")
_EVERYONE = ("everyone",)


@dataclass(frozen=True)
class Selection:
    """One maid by name, the daemon's default if that is None, or `several`."""

    name: str | None = None
    several: bool = False
    names: list[str] | None = None
    owner: str | None = None


def as_list(given: object) -> list[str]:
    """A model may give one value, a list, a list as JSON, or a blank."""
    if isinstance(given, str) and given.lstrip().startswith('["'):
        with suppress(ValueError):
            given = json.loads(given)
    values = given if isinstance(given, list | tuple | set) else [given]
    return [str(each).strip() for each in values if each is not None and keyword(each) not in ("", "null")]


async def select(
    daemon: Daemon, chat: str, maid: object, speaker: str | None, owner: object = None
) -> Selection:
    names, of = as_list(maid), next(iter(as_list(owner)), None)
    word = keyword(names[0]) if len(names) == 1 else ""
    if word in _EVERYONE or (of and not names):
        return Selection(several=True, owner=of)
    if word in _ALL_MINE:
        if not (of or speaker):
            owners = {her["owner"] for row in await daemon.need_bindings(chat) for her in row["maids"]}
            if len(owners) > 1:
                raise Problem(
                    "unknown_speaker",
                    "It is not known which player is asking. Give owner, or maid='everyone' for all owners.",
                )
        return Selection(several=True, owner=of or speaker)
    if of or len(names) > 1:
        return Selection(several=True, names=names, owner=of)
    return Selection(name=names[0] if names else None)


async def call(daemon: Daemon, chat: str, maids: Selection, tool: str, args: Any, player: str | None) -> Any:
    """A result of `call`, or one of `call_many`, which has `results`."""
    if maids.several:
        return await daemon.command_with(
            "calls", tool=tool, args=args, maids=maids.names, owner=maids.owner, chat=chat, player=player
        )
    return await daemon.command("chats", chat, "tools", tool, body=args, maid=maids.name, player=player)


def choice_parameter(tool: Any) -> Any:
    """The category of the tool that reads one, or the task of the tool that switches to one."""
    return tool["parameters"]["properties"]["category_id" if tool["name"] == QUERY_CONTEXT else "task_id"]


def choices_of(tool: Any) -> list[str]:
    return list(choice_parameter(tool).get("enum", ()))
