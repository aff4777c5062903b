"""The daemon's tools, as AstrBot takes them. They are asked for in each run, so they follow the game."""

import functools
import json
from collections.abc import Iterable
from typing import Any

from astrbot.api import FunctionTool, ToolSet

from ..client import Problem
from .bot import AstrBot
from .runs import GameEvent
from .typed import sender_of

MAX_CACHED = 512
# AstrBot passes a tool's arguments by keyword beside its own, so these would clash. They get a `_` added.
_TAKEN = ("cls", "context", "handler", "method_name", "run_context", "tool", "tool_call_timeout")


def asker_of(event: Any) -> dict[str, Any]:
    """The params that tell the daemon for whom a run asks."""
    return {"item": event.item.id} if isinstance(event, GameEvent) else sender_of(event)


class MaidTool(FunctionTool):
    """With a `handler`, AstrBot would drop undeclared arguments, though one may say which maid is meant."""

    def __init__(self, bot: AstrBot, name: str, offered: Any) -> None:
        parameters = dict(offered["parameters"])
        declared = parameters.get("properties", {})
        parameters["properties"] = {_free(key): each for key, each in declared.items()}
        if "required" in parameters:
            parameters["required"] = list(map(_free, parameters["required"]))
        super().__init__(name=name, description=offered["description"], parameters=parameters)
        self.bot, self.own_name, self.own_keys = bot, offered["name"], {_free(key): key for key in declared}

    async def call(self, context: Any, /, **given: Any) -> str:
        """Always a text: AstrBot ends the run on None, and calls any TimeoutError its own."""
        event = context.context.event
        args = {self.own_keys.get(key, key): value for key, value in given.items()}
        body = {"tool": self.own_name, "args": args, "chat": event.unified_msg_origin} | asker_of(event)
        try:
            answer = await self.bot.client.command("model", "calls", body=body)
        except Problem as problem:
            answer = {"text": f"Not done: {problem}"}
        text = f"{answer['code']}: {answer['text']}" if answer.get("code") else answer["text"] or "Nothing."
        return self.bot.shown_in(event.unified_msg_origin, text)


def _free(argument: str) -> str:
    return f"{argument}_" if argument in _TAKEN else argument


class Tools:
    def __init__(self, bot: AstrBot) -> None:
        self._bot = bot
        # AstrBot checks a schema each time that a tool is made, and blocks all chats meanwhile.
        self._made = functools.lru_cache(MAX_CACHED)(self._make)

    def beside(self, others: Iterable[Any], offered: list[Any]) -> Any:
        """The other plugins' tools, and ours. Where a name is taken, ours gets a prefix."""
        tools = {tool.name: tool for tool in others}
        for each in offered:
            name = f"maid_{each['name']}"[:64] if each["name"] in tools else each["name"]
            if tool := self._made(name, json.dumps(each)):
                tools.setdefault(name, tool)
        both = ToolSet()  # A new set, since another plugin may share its own between chats.
        both.tools = list(tools.values())  # Its constructor would check every schema again.
        return both

    def _make(self, name: str, offered: str) -> MaidTool | None:
        try:
            return MaidTool(self._bot, name, json.loads(offered))
        except Exception as error:
            self._bot.warn(f"maidlink: AstrBot does not take the tool {name!r} ({type(error).__name__})")
            return None
