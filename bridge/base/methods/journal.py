"""The methods that read and erase the journal, and their results."""

from contextlib import AbstractContextManager
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from bridge.base.methods.declare import About, Feed, Route, Stream
from bridge.base.methods.params import MAX_ID, Asked, MaidName, Owner, ServerName

Kinds = Annotated[list[str], About("Only entries of these kinds, such as died and hurt", 0, 64)]
After = Annotated[int, About("Only entries after this id", 0, MAX_ID)]
Forgettable = Literal["maid", "world", "talk"]


class Entry(TypedDict):
    """One thing that happened. `link` and `missed` are about no maid."""

    id: int
    time: float
    server: str | None
    maid: str | None
    first_id: str | None
    name: str | None
    owner: str | None
    owner_name: str | None
    kind: str
    data: dict[str, Any]
    text: str
    chats: list[str]
    held_back: NotRequired[list[str]]


class ForgetResult(TypedDict):
    """How much went or, unless `done`, would go when the request is made again with `confirm`."""

    done: bool
    confirm: str
    what: Forgettable
    name: str
    maids: int
    entries: int
    bindings: int
    pairings: int
    text: str


class HistoryResult(TypedDict):
    """`newest` is the highest id in the whole journal, from which a reader can follow it."""

    text: str
    entries: list[Entry]
    more: bool
    newest: int


class Gatherer(TypedDict):
    """A maid under one owner. `counted` is false if her game's mod does not count."""

    id: str
    first_id: str
    name: str
    server: str
    owner: str | None
    owner_name: str | None
    items: dict[str, int]
    last_gathered: float | None
    stopped: bool
    counted: bool
    game_live: bool
    left_reason: NotRequired[str]
    left_seen: NotRequired[bool]


class ReportResult(TypedDict):
    """`since` is the start of the first hour. `complete` is false if events were lost or are unwritten."""

    text: str
    maids: list[Gatherer]
    since: float
    complete: bool


class History(Asked[HistoryResult], name="history", routes=[Route("GET", "/v1/history")], waits=True):
    """Tell what happened, from the journal."""

    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None
    kinds: Kinds | None = None
    within: Annotated[float, About("Only what happened in this many last seconds", 0, 10**10)] | None = None
    after: After | None = None
    limit: Annotated[int, About("How many entries at most; 50 unless given", 1, 1000)] | None = None


class Report(Asked[ReportResult], name="report", routes=[Route("GET", "/v1/report")], waits=True):
    """Tell what the maids have gathered, and who has stopped."""

    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None
    within: Annotated[float, About("So many last seconds; 24 h unless given", 0, 10**10)] | None = None


class Forget(Asked[ForgetResult], name="forget", routes=[Route("POST", "/v1/forget")], waits=True):
    """Erase a departed maid, an old world or a player's talk for good. Without confirm it only lists that."""

    maid: Annotated[str, About("Her whole name or id")] | None = None
    world: Annotated[str, About("Its name or id, as status gives them")] | None = None
    talk: Annotated[bool, About("All that the player who asks and his maids said in the game")] | None = None
    confirm: Annotated[str, About("The code that the same request gave")] | None = None
    admin: Annotated[bool, About("Whoever asks is the bot's admin")] | None = None


class Tail(
    Stream[Entry],
    Asked[AbstractContextManager[Feed[Entry]]],
    name="tail",
    routes=[Route("GET", "/v1/history/stream")],
):
    """Stream the journal's entries, from an id or from now."""

    notification = "entry"

    maid: MaidName | None = None
    owner: Owner | None = None
    server: ServerName | None = None
    kinds: Kinds | None = None
    after: After | None = None
