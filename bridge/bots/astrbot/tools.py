"""The daemon's tools, as AstrBot takes them. They are asked for in each run, so they follow the game."""

import functools
import json
from collections.abc import Iterable
from typing import Any

from astrbot.api import FunctionTool

from ..kit import Kit, Line, Problem, calls, inert, plain, reference
from .runs import GameEvent

MAX_CACHED = 512
# The model is not offered this one: `maid` takes "all" or a list, which is shorter and gets fewer mistakes.
COMMAND_MAIDS = "command_maids"
GET_ROSTER, GET_HISTORY = "get_roster", "get_history"
# AstrBot passes a tool's arguments by keyword beside its own, so these would clash. They get a `_` added.
_TAKEN = ("cls", "context", "handler", "method_name", "run_context", "tool", "tool_call_timeout")


async def player_behind(kit: Kit, event: Any) -> str | None:
    """Whose rights a run has. A name in a chat proves nothing."""
    if isinstance(event, GameEvent):
        return event.cause.player if isinstance(event.cause, Line) else None
    return await kit.pairing.player_of(event.get_platform_name(), event.get_sender_id())


class MaidTool(FunctionTool):
    """With a `handler`, AstrBot would drop undeclared arguments, though one may say which maid is meant."""

    def __init__(self, kit: Kit, name: str, offered: Any) -> None:
        parameters = dict(offered["parameters"])
        parameters["properties"] = {
            _free(key): each for key, each in parameters.get("properties", {}).items()
        }
        if "required" in parameters:
            parameters["required"] = list(map(_free, parameters["required"]))
        super().__init__(name=name, description=offered["description"], parameters=parameters)
        self.kit, self.offered = kit, offered

    async def call(self, context: Any, /, **given: Any) -> str:
        """Always a text: AstrBot ends the run on None, and calls any TimeoutError its own."""
        event, declared = context.context.event, self.offered["parameters"].get("properties", {})
        own_names = {_free(key): key for key in declared}
        args = {own_names.get(key, key): value for key, value in given.items()}
        chat, player = event.unified_msg_origin, await player_behind(self.kit, event)
        cause = event.cause if isinstance(event, GameEvent) else None
        try:
            tool, args = await self._aimed(chat, player, args, cause.maid if cause else None)
            body = {"tool": tool, "args": args, "chat": chat, "player": player}
            answer = await self.kit.daemon.command("model", "calls", body=body)
        except Problem as problem:
            answer = {"text": f"Not done: {problem}", "failed": True}
        lines = [f"{answer['code']}: {answer['text']}" if "code" in answer else answer["text"] or "Nothing."]
        if answer.get("failed") and not (player or self.offered["read_only"]):
            lines.append(self.kit.words.say("unknown_speaker"))
        return inert("\n".join(lines))

    async def _aimed(
        self, chat: str, player: str | None, args: dict[str, Any], spoken_to: str | None
    ) -> tuple[str, dict[str, Any]]:
        """The daemon's tool and arguments for the maids that the model means."""
        tool = self.offered["name"]
        if tool == GET_ROSTER:
            return tool, args
        maids = await calls.select(self.kit.daemon, chat, args.pop("maid", None), player)
        if not maids.several:
            maid = maids.name or (spoken_to if tool != GET_HISTORY else None)
            return tool, args | ({"maid": maid} if maid else {})
        declared = self.offered["parameters"].get("properties", {})
        owner = (None if "owner" in declared else args.pop("owner", None)) or maids.owner
        if tool == GET_HISTORY:
            return tool, ({"owner": owner} if owner else {}) | args
        names = maids.names
        if not (names or owner):
            rows = (await self.kit.daemon.ask("GET", "roster", chat=chat))["maids"]
            names = [reference(her) for her in rows if her.get("left_reason") != "died"]
        return COMMAND_MAIDS, {"tool": tool, "args": args, "maids": names, "owner": owner}


def _free(argument: str) -> str:
    return f"{argument}_" if argument in _TAKEN else argument


class Tools:
    def __init__(self, kit: Kit) -> None:
        self._kit = kit
        # AstrBot checks a schema each time that a tool is made, and blocks all chats meanwhile.
        self._made = functools.lru_cache(MAX_CACHED)(self._make)

    async def of_chat(self, chat: str) -> list[Any]:
        tools = await self._kit.daemon.ask("GET", "model", "tools", chat=chat, brief="true")
        return [tool for tool in tools if tool["name"] != COMMAND_MAIDS]

    def beside(self, others: Iterable[Any], offered: list[Any]) -> list[Any]:
        """The other plugins' tools, and ours. Where a name is taken, ours gets a prefix."""
        tools = {tool.name: tool for tool in others}
        for each in offered:
            name = f"maid_{each['name']}"[:64] if each["name"] in tools else each["name"]
            if tool := self._made(name, json.dumps(each)):
                tools.setdefault(name, tool)
        return list(tools.values())

    def _make(self, name: str, offered: str) -> MaidTool | None:
        try:
            return MaidTool(self._kit, name, json.loads(offered))
        except Exception as error:
            self._kit.bot.warn(
                f"maidlink: AstrBot does not take the tool {plain(name)} ({type(error).__name__})"
            )
            return None
