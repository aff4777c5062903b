"""The methods about a chat's turns, bindings and pairings, and their results."""

from typing import Annotated, Literal, NotRequired, TypedDict

from bridge.base.methods.declare import About, Method, Route
from bridge.base.methods.maids import MaidSummary
from bridge.base.methods.params import (
    MAX_REQUEST_BYTES,
    Asked,
    ChatKey,
    HerOwner,
    MaidName,
    Owner,
    ServerName,
)

MAX_ACCOUNT = 200
Account = Annotated[str, About("A chat account, as platform:id", 3, MAX_ACCOUNT)]
Access = Literal["read", "control"]


class PairResult(TypedDict):
    code: str
    player_name: str
    seconds: float  # For which the code is good.


class PairingRow(TypedDict):
    client: str | None  # None for the socket.
    account: str
    nickname: str
    player: str
    player_name: str
    world: str | None  # None is every world.
    listed: bool  # It is a row of the bot's setting `players`.


class UnpairResult(TypedDict):
    unpaired: list[PairingRow]
    still_bound: list[str]  # The chats that see his maids through a binding that pairing did not make.
    listed: bool  # The bot's setting `players` still names him.


class TurnBlock(TypedDict):
    kind: Literal["plugin", "context"]
    name: str
    text: str


class SleepingPlugin(TypedDict):
    module_name: str
    name: str
    brief: str


class TurnResult(TypedDict):
    text: str
    blocks: list[TurnBlock]
    maids: list[MaidSummary]
    left_out: int
    sleeping: list[SleepingPlugin]
    notes: list[str]


class BindingRow(TypedDict):
    """It has either `maid` and `server`, or `owner`. `name` is that maid's or that player's.

    `voice` is what the chat asked for, and `voice_in_effect` whether it answers for any of these maids.
    In the two lists of chats, null stands for another client's. Only `bind` gives `voice_taken_from`.
    """

    chat: str
    access: Access
    voice: bool
    voice_in_effect: bool
    voice_lost_to: NotRequired[list[str | None]]
    voice_taken_from: NotRequired[list[str | None]]
    lapsed: bool
    share: bool
    maid: NotRequired[str]
    server: NotRequired[str]
    owner: NotRequired[str]
    name: str | None
    maids: list[MaidSummary]


class Turn(Asked[TurnResult], name="turn", routes=[Route("POST", "/v1/chats/{chat}/turn")], waits=True):
    """Make a player's message ready for the model."""

    for_model = True

    chat: ChatKey
    message: Annotated[str, About("What the player said", 0, MAX_REQUEST_BYTES)]
    nickname: Annotated[str, About("With account: what he is called in this chat", 0)] | None = None
    maid: MaidName | None = None
    owner: HerOwner | None = None
    server: ServerName | None = None
    brief: Annotated[bool, About("Only a roster line for a maid whom the message does not name")] | None = (
        None
    )


class Bind(Asked[list[BindingRow]], name="bind", routes=[Route("PUT", "/v1/chats/{chat}/maids")]):
    """Make a chat about a maid, or all of an owner's."""

    chat: ChatKey
    maid: MaidName | None = None
    owner: Owner | None = None
    access: Annotated[Access, About("What the chat may do; read unless given")] | None = None
    voice: Annotated[bool, About("Whether the chat answers for those maids in the game")] | None = None
    share: Annotated[bool, About("Whether the chat sees places; only their owner may allow it")] | None = None
    these_worlds: Annotated[bool, About("With owner: only in the worlds where he plays now")] | None = None
    if_free: Annotated[bool, About("With voice: do not take it from another chat")] | None = None
    server: ServerName | None = None


class Unbind(Asked[list[BindingRow]], name="unbind", routes=[Route("DELETE", "/v1/chats/{chat}/maids")]):
    """Undo a bind."""

    chat: ChatKey
    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None


class Bindings(Asked[list[BindingRow]], name="bindings", routes=[Route("GET", "/v1/chats/{chat}/maids")]):
    """List which maids the chats are about."""


class Pair(Method[PairResult], name="pair", routes=[Route("POST", "/v1/pair")]):
    """Ask to pair a chat account with a player, and give the code that he must type in the game."""

    account: Account
    player: Annotated[str, About("His name in the game, or his UUID")]
    chat: ChatKey
    nickname: Annotated[str, About("The account's, which the game shows him", 0)] | None = None
    private: Annotated[bool, About("The chat is that account's private one")] | None = None


class Unpair(Method[UnpairResult], name="unpair", routes=[Route("POST", "/v1/unpair")], waits=True):
    """End an account's pairings, or a player's, and undo what they made."""

    account: Account | None = None
    player: Owner | None = None


class Pairings(Method[list[PairingRow]], name="pairings", routes=[Route("GET", "/v1/pairings")]):
    """List which chat account is which player."""

    chat: ChatKey | None = None
