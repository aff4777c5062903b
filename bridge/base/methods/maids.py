"""The methods that read maids, and their results."""

from typing import Annotated, NotRequired, TypedDict

from bridge.base.methods.declare import About, Method, Route
from bridge.base.methods.params import (
    Asked,
    HerOwner,
    Keys,
    MaidName,
    MaidOrDefault,
    Owner,
    ServerName,
)


class Age(TypedDict):
    fresh: bool
    age: float
    why: NotRequired[str]


class MaidSummary(TypedDict):
    """`id` changes at each revival, and `first_id` does not."""

    id: str
    first_id: str
    name: str
    server: str
    owner: str | None
    present: bool


class MaidRow(MaidSummary, Age):
    """Only a departed maid has the fields that start with `left`, and only a roster's rows the last four."""

    owner_name: str | None
    aliases: list[str]
    world: str
    left_reason: NotRequired[str]
    left_seen: NotRequired[bool]
    left_at: NotRequired[float]
    replaced_by: NotRequired[str]
    replacement_guessed: NotRequired[bool]
    values: NotRequired[dict[str, str]]
    held_back: NotRequired[list[str]]
    handle: NotRequired[str]
    task: NotRequired[str]
    health: NotRequired[float]
    max_health: NotRequired[float]


class RosterResult(TypedDict):
    text: str
    maids: list[MaidRow]


class ContextText(Age):
    text: str


class Maids(Method[list[MaidRow]], name="maids", routes=[Route("GET", "/v1/maids")]):
    """List the maids, present and departed."""

    server: ServerName | None = None
    owner: Owner | None = None
    keys: Keys | None = None


class Roster(Asked[RosterResult], name="roster", routes=[Route("GET", "/v1/roster")]):
    """Give a short line for each maid, the badly hurt first."""

    owner: Owner | None = None
    server: ServerName | None = None
    show: Annotated[list[str], About("Categories or keys, whose values follow each line", 0, 64)] | None = (
        None
    )
    containing: Annotated[str, About("Only maids with a value that contains this text", 0)] | None = None


class OneMaid(Asked[MaidRow], name="maid", routes=[Route("GET", "/v1/maids/{maid}")]):
    """Show one maid's values as the game sent them."""

    maid: MaidName
    owner: HerOwner | None = None
    server: ServerName | None = None


class Context(Asked[ContextText], name="context", routes=[Route("GET", "/v1/maids/{maid}/context")]):
    """Give a maid's <context> block."""

    maid: MaidOrDefault
    owner: HerOwner | None = None
    server: ServerName | None = None


class Query(Asked[ContextText], name="query", routes=[Route("GET", "/v1/maids/{maid}/context/{category}")]):
    """Give one context category of a maid."""

    maid: MaidName
    owner: HerOwner | None = None
    category: Annotated[str, About("The id of a context category")]
    server: ServerName | None = None
