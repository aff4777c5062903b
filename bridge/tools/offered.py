"""The MCP tools, in terms of the daemon's methods."""

from contextlib import suppress
from typing import Any, Protocol, TypeVar

from attrs import define

from bridge import methods
from bridge.errors import Forbidden, Invalid, MaidlinkError, Unavailable
from bridge.jsontext import dumps
from bridge.methods.declare import Method
from bridge.methods.results import CallResult, MaidRow, ToolSchema
from bridge.mirror.records import DIED
from bridge.schemas.arguments import check_arguments
from bridge.schemas.catalog import properties_of
from bridge.schemas.portable import portable_schemas
from bridge.text import inline, listed, parse_duration
from bridge.tools import own_tools as schemas
from protocol.codes import ACTED
from protocol.messages import QUERY_CONTEXT

MAX_LISTED = 200

R = TypeVar("R")
Answer = tuple[str, bool]  # The text for the model, and whether it is an error.


class Ask(Protocol):
    async def __call__(self, request: Method[R]) -> R:
        """Run a request, whose params may come from a model and so have to be checked."""


def only_reads(tool: ToolSchema) -> bool:
    return tool in schemas.READS or tool["name"] == QUERY_CONTEXT or tool.get("read_only", False)


@define
class Tools:
    ask: Ask
    read_only: bool
    _of_games: list[ToolSchema] | None = None

    async def schemas(self) -> list[ToolSchema]:
        return [tool for tool in (await self._all()).values() if only_reads(tool) or not self.read_only]

    async def _all(self) -> dict[str, ToolSchema]:
        with suppress(Unavailable):  # The daemon is restarting: the host keeps the tools that it had.
            self._of_games = await self.ask(methods.Tools(portable=True))
        tools = dict(schemas.OWN)
        for tool in portable_schemas([]) if self._of_games is None else self._of_games:
            if tools.get(tool["name"]) not in schemas.FIXED and "maid" not in properties_of(
                tool["parameters"]
            ):
                tools[tool["name"]] = schemas.with_maid(tool)
        return tools

    async def call(self, name: str, arguments: dict[str, Any]) -> Answer:
        try:
            own = schemas.OWN.get(name)
            if own and own not in schemas.FIXED and (await self._all())[name] is not own:
                own = None
            if self.read_only and not (only_reads(own) if own else await self._only_reads(name)):
                raise Forbidden("this connection has read access only")
            return await (self._call_own(own, arguments) if own else self._call_game(name, arguments))
        except MaidlinkError as error:
            return str(error), True

    async def _only_reads(self, name: str) -> bool:
        return name == QUERY_CONTEXT or bool((tool := (await self._all()).get(name)) and only_reads(tool))

    async def _call_game(self, name: str, arguments: dict[str, Any]) -> Answer:
        args = dict(arguments)
        maid = check_arguments(schemas.GET_CONTEXT["parameters"], {"maid": args.pop("maid", None)}).args
        return _outcome(await self.ask(methods.Call(tool=name, args=args, **maid)))

    async def _call_own(self, tool: ToolSchema, arguments: dict[str, Any]) -> Answer:
        checked = check_arguments(tool["parameters"], _unbent(tool, arguments))
        args, failed = checked.args, False
        if tool is schemas.LIST_MAIDS:
            text = _listing(await self.ask(methods.Maids()))
        elif tool is schemas.GET_CONTEXT:
            text = (await self.ask(methods.Context(maid=args.get("maid", ""))))[
                "text"
            ] or "She has no context."
        elif tool is schemas.GET_ROSTER:
            text = (await self.ask(methods.Roster(**args)))["text"]
        elif tool is schemas.GET_HISTORY:
            text = (await self.ask(methods.History(**args)))["text"]
        elif tool is schemas.COMMAND_MAIDS:
            if not (args.get("maids") or args.get("owner")):
                raise Invalid("Give maids, or owner for all of a player's maids. get_roster lists both.")
            result = await self.ask(
                methods.CallMany(**{key: each for key, each in args.items() if each != []})
            )
            text, failed = result["text"], not any(each["code"] in ACTED for each in result["results"])
        else:
            if checked.ignored and not (args.get("maid") or args.get("reply_to")):
                await self._need_only_one_living_maid(checked.ignored)
            text, failed = _outcome(await self.ask(methods.Say(**args)))
        return "\n".join(filter(None, [text, checked.note])), failed

    async def _need_only_one_living_maid(self, ignored: tuple[str, ...]) -> None:
        maids = (await self.ask(methods.Roster()))["maids"]
        if sum(maid.get("left_reason") != DIED for maid in maids) > 1:
            raise Invalid(
                f"Not sent: {listed(ignored, 5)} is no argument. Say which maid, in the argument maid."
            )


def _unbent(tool: ToolSchema, arguments: dict[str, Any]) -> dict[str, Any]:
    """Mend what models do to our own tools, beyond what a schema can tell."""
    arguments = dict(arguments)
    if tool is schemas.GET_HISTORY and isinstance(within := arguments.get("within"), str):
        with suppress(ValueError):
            arguments["within"] = parse_duration(within)
    if tool is schemas.COMMAND_MAIDS:
        if arguments.get("maid") and not arguments.get("maids"):
            arguments["maids"] = arguments.pop("maid")
        beside = [key for key in arguments if key not in properties_of(tool["parameters"])]
        if beside and not arguments.get("args"):  # The tool's arguments were written beside ours.
            arguments["args"] = {key: arguments.pop(key) for key in beside}
    return arguments


def _outcome(result: CallResult) -> Answer:
    acted = result["code"] in ACTED
    return result["text"] if acted else f"{result['code']}: {result['text']}", not acted


def _listing(maids: list[MaidRow]) -> str:
    maids = sorted(
        (maid for maid in maids if "replaced_by" not in maid), key=lambda maid: not maid["present"]
    )
    rows = [
        {
            "id": maid["id"],
            "server": maid["server"],
            "present": maid["present"],
            "fresh": maid["fresh"],
            "name": inline(maid["name"], 100),
            "owner": inline(maid["owner_name"] or maid["owner"] or "", 100),
        }
        for maid in maids[:MAX_LISTED]
    ]
    more = len(maids) - len(rows)
    return dumps(rows) + (f"\n{more} more are not listed; ask for them by name." if more else "")
