"""What an MCP connection asks of the daemon."""

from contextlib import suppress
from typing import Any, Protocol, TypeVar

from attrs import define

from bridge.base import methods
from bridge.base.errors import MaidlinkError, Unavailable
from bridge.base.methods import ModelAnswer, OfferedTool
from bridge.base.methods.declare import Method
from bridge.chat.offered import offered_tools, with_hints
from bridge.game.schemas.portable import tools_of_games

R = TypeVar("R")


class Ask(Protocol):
    async def __call__(self, request: Method[R]) -> R:
        """Run a request, whose params may come from a model and so have to be checked."""


@define
class Tools:
    ask: Ask
    read_only: bool
    player: str | None = None  # The one who reads the answers, in private.
    _last: list[OfferedTool] | None = None

    async def schemas(self) -> list[OfferedTool]:
        with suppress(Unavailable):  # The daemon is restarting: the host keeps the tools that it had.
            self._last = await self.ask(methods.ModelTools(read_only=self.read_only))
        if self._last:
            return self._last
        of_any_game = tools_of_games([], portable=True)
        return [with_hints(tool) for tool in offered_tools(of_any_game, read_only=self.read_only)]

    async def call(self, name: str, arguments: dict[str, Any]) -> ModelAnswer:
        try:
            request = methods.ModelCall(
                tool=name,
                args=arguments,
                read_only=self.read_only,
                player=self.player,
                private=bool(self.player),
            )
            return await self.ask(request)
        except MaidlinkError as error:
            return {"text": str(error), "failed": True}
