"""The methods that list and run tools, and their results."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from bridge.base.methods.declare import About, Method, Route
from bridge.base.methods.params import (
    MAX_ID,
    MAX_REQUEST_BYTES,
    MAX_TIMEOUT,
    MIN_TIMEOUT,
    Asked,
    ChatKey,
    HerOwner,
    MaidName,
    MaidOrDefault,
    Owner,
    ServerName,
)
from protocol.codes import Code

MAX_MAIDS_IN_CALL = 100
ToolName = Annotated[str, About("The name of a tool")]
Arguments = Annotated[dict[str, Any], About("The tool's arguments")]
ReadOnly = Annotated[bool, About("Only the tools that read")]
Timeout = Annotated[float, About("Seconds to wait for the game", MIN_TIMEOUT, MAX_TIMEOUT)]
When = Annotated[str, About("Order it for later: loaded, 10m, 20:00, dawn, every dusk, hurt, …", 0)]
DeclineReason = Literal["failed", "busy"]


class ToolSchema(TypedDict):
    """Only a plugin's tool has `read_only`."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    read_only: NotRequired[bool]


class OfferedTool(TypedDict):
    """A `destructive` one may do what cannot be undone. An `open_world` one may reach beyond the game."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    read_only: bool
    destructive: bool
    open_world: bool


class ModelAnswer(TypedDict):
    text: str
    failed: bool
    unknown_tool: NotRequired[bool]  # It failed because the name means no tool, or several.


class CallResult(TypedDict):
    """A command has the `args` that were meant, a query its freshness, and most refusals a `problem`.

    Where several maids fitted, `chosen` says in words which of them it went to. An order for later has
    its id as `order`, its `when`, the seconds to its time as `due_in`, and the id of one that it `replaced`.
    """

    code: Code
    text: str
    id: NotRequired[str]
    name: NotRequired[str]
    server: NotRequired[str]
    chosen: NotRequired[str]
    args: NotRequired[Mapping[str, Any]]
    order: NotRequired[int]
    when: NotRequired[str]
    due_in: NotRequired[int]
    replaced: NotRequired[int]
    problem: NotRequired[dict[str, Any]]
    fresh: NotRequired[bool]
    age: NotRequired[float]
    why: NotRequired[str]


class CallManyResult(TypedDict):
    text: str
    results: list[CallResult]


class OrderRow(TypedDict):
    """`id` is the maid's. One that is `due` waits only for her to be loaded."""

    order: int
    id: str
    name: str
    server: str
    tool: str
    args: Mapping[str, Any]
    when: str
    who: str
    due: bool
    due_in: NotRequired[int]
    held_back: NotRequired[list[str]]


class OrdersResult(TypedDict):
    text: str
    orders: list[OrderRow]
    more: int  # How many are not among them.


class Confirmed(CallManyResult):
    tool: str


class Tools(
    Asked[list[ToolSchema]],
    name="tools",
    routes=[Route("GET", "/v1/maids/{maid}/tools"), Route("GET", "/v1/tools", "all_tools")],
):
    """List a maid's tools for a model, or those of all maids."""

    maid: MaidName | None = None
    owner: HerOwner | None = None
    portable: Annotated[bool, About("Give names and schemas that every model provider accepts")] | None = None
    server: ServerName | None = None


class Call(
    Asked[CallResult],
    name="call",
    routes=[
        Route("POST", "/v1/maids/{maid}/tools/{tool}"),
        Route("POST", "/v1/chats/{chat}/tools/{tool}", "call_in_chat"),
    ],
    commands=True,
):
    """Run a tool and wait for its outcome."""

    tool: ToolName
    maid: MaidOrDefault | None = None
    owner: HerOwner | None = None
    args: Arguments | None = None
    when: When | None = None
    timeout: Timeout | None = None
    server: ServerName | None = None


class CallMany(Asked[CallManyResult], name="call_many", routes=[Route("POST", "/v1/calls")], commands=True):
    """Run one tool for the maids that fit all of maids, owner and chat."""

    tool: ToolName
    args: Arguments | None = None
    maids: Annotated[list[str], About("Their names or UUIDs", 1, MAX_MAIDS_IN_CALL)] | None = None
    owner: Owner | None = None
    when: When | None = None
    timeout: Timeout | None = None
    server: ServerName | None = None


class Orders(Asked[OrdersResult], name="orders", routes=[Route("GET", "/v1/orders")]):
    """List the orders that wait for later."""

    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None


class Cancel(Asked[OrdersResult], name="cancel", routes=[Route("POST", "/v1/cancel")], waits=True):
    """Take an order back."""

    order: Annotated[int, About("The order's id", 1, MAX_ID)]


class ModelTools(Asked[list[OfferedTool]], name="model_tools", routes=[Route("GET", "/v1/model/tools")]):
    """List the tools to offer a model, as MCP does: ours, and the games' with the argument maid."""

    for_model = True

    read_only: ReadOnly | None = None
    brief: Annotated[bool, About("Fewer tools in fewer words, for use beside a chat's turn")] | None = None


class ModelCall(
    Asked[ModelAnswer], name="model_call", routes=[Route("POST", "/v1/model/calls")], commands=True
):
    """Run a model's call of a tool from model_tools, and give the text for the model."""

    for_model = True

    tool: ToolName
    args: Arguments | None = None
    read_only: ReadOnly | None = None


class Confirm(
    Asked[Confirmed], name="confirm", routes=[Route("POST", "/v1/chats/{chat}/confirm")], commands=True
):
    """Run what a model asked for in a group, and what waits for this owner's word."""

    chat: ChatKey
    number: Annotated[int, About("Which request, if several wait", 1, MAX_ID)] | None = None


class Say(Asked[CallResult], name="say", routes=[Route("POST", "/v1/say")], commands=True):
    """Make a maid speak in the game."""

    text: Annotated[str, About("What she says", 0, MAX_REQUEST_BYTES)]
    maid: MaidOrDefault | None = None
    owner: HerOwner | None = None
    reply_to: Annotated[int, About("The id of the chat entry that this answers", 1, MAX_ID)] | None = None
    when: When | None = None
    timeout: Timeout | None = None
    server: ServerName | None = None


class Decline(Method[CallResult], name="decline", routes=[Route("POST", "/v1/decline")], commands=True):
    """Tell a player at once that his line will get no answer."""

    reply_to: Annotated[int, About("The id of the chat entry that gets no answer", 1, MAX_ID)]
    reason: Annotated[DeclineReason, About("Whether the agent has failed, or is busy")]
    chat: ChatKey | None = None
